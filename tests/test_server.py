"""The server of `trodden watch`, and its page in Chromium."""

import contextlib
import http.client
import itertools
import json
import os
import socket
import subprocess
import time

import pytest
from conftest import BINARY
from playwright.sync_api import expect
from test_report import BLUE, HOSTILE, ORANGE, pixels

TOKEN = "correct-horse-battery"


class Watch:
    """A watch on standard input, serving on a free port of loopback."""

    def __init__(self, token, *options):
        command = [BINARY, "watch", "-", "--serve", "0", *options]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}
        self.process = subprocess.Popen(
            command, env=os.environ | {"TRODDEN_TOKEN": token}, text=True, **pipes
        )
        self.address = next(line for line in self.process.stderr if "Serving" in line).split()[-1]
        self.port, self.token, self.rows = int(self.address.strip("/").split(":")[-1]), token, -1

    def open(self, path, headers):
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)
        connection.request("GET", path, headers=headers)
        return connection.getresponse()

    def get(self, path):
        answer = self.open(path, {"Authorization": f"Bearer {self.token}"})
        assert answer.status == 200
        return answer.read().decode()

    def metrics(self):
        return dict(line.rsplit(" ", 1) for line in self.get("/metrics").splitlines() if line[0] != "#")

    def feed(self, lines):
        self.process.stdin.writelines(lines)
        self.process.stdin.flush()
        self.rows += len(lines)
        wait_until(lambda: self.metrics()["trodden_rows_read_total"] == str(self.rows))

    def corridors(self, query=""):
        return {
            one["properties"]["corridor"]: one
            for one in json.loads(self.get(f"/corridors{query}"))["features"]
        }


def wait_until(holds):
    deadline = time.monotonic() + 60
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.fixture
def start():
    started = []
    yield lambda token="", *options: started.append(Watch(token, *options)) or started[-1]
    for watch in started:
        watch.process.terminate()
        assert watch.process.wait(60) == 0


def voyage(name, hour, north=0.0, strays=False):
    """East for 11 km."""
    latitudes = (north + 0.002 * max(0, step - 50) * strays for step in range(100))
    return [
        f"{name},{1_700_000_000 + 3600 * hour + 10 * step},{10 + step / 1000},{lat}\n"
        for step, lat in enumerate(latitudes)
    ]


def voyages(hours, north=0.0):
    return [line for hour in hours for line in voyage(f"boat {hour}", hour, north)]


def first(events, field):
    line = next(line for line in itertools.islice(events, 12) if line.startswith(field))
    return line.decode().split(": ", 1)[1].strip()


HEADER = ["object,time,lon,lat\n"]


def test_a_corridor_keeps_its_id_when_a_busier_one_appears_and_in_a_range(start):
    watch = start()
    assert (watch.corridors(), json.loads(watch.get("/health"))) == ({}, {"status": "warming up"})
    watch.feed(HEADER + voyages(range(10)))
    wait_until(watch.corridors)
    [first] = watch.corridors()
    watch.feed(voyages(range(10, 40), north=0.05))
    wait_until(lambda: len(watch.corridors()) == 2)
    now = watch.corridors()
    assert [one["properties"]["objects"] for one in now.values()] == [30, 10]
    assert now[first]["properties"]["objects"] == 10
    assert list(watch.corridors("?until=2023-11-15T09:00:00+01:00")) == [first]
    assert list(watch.corridors("?from=2023-11-15T08:00:00Z&until=")) == [next(iter(now))]
    assert watch.open("/corridors?from=soon", {}).status == 400
    assert json.loads(watch.get("/health")) == {"status": "ok"}


def test_alerts_reach_a_client_and_one_that_never_reads_stalls_nothing(start):
    watch = start()
    with socket.create_connection(("127.0.0.1", watch.port)) as deaf:
        deaf.sendall(b"GET /alerts HTTP/1.1\r\nHost: localhost\r\n\r\n" * 2)
        events = watch.open("/alerts", {})
        watch.feed(
            HEADER + voyages(range(40)) + voyage("Åsa", 40, strays=True) + voyage("Bo", 41, strays=True)
        )

    last_id, alert = first(events, b"id"), json.loads(first(events, b"data"))
    assert (alert["alert"], alert["object"]) == ("off_corridor", "Åsa")
    assert json.loads(first(watch.open("/alerts", {"Last-Event-ID": last_id}), b"data"))["object"] == "Bo"
    wait_until(lambda: watch.metrics()['trodden_alerts_total{alert="off_corridor"}'] == "2")


def test_recent_alerts_survive_a_restart_and_an_unknown_id_is_told_that_it_missed_some(start, tmp_path):
    watch = start("", "--state", tmp_path)
    watch.feed(HEADER + voyages(range(40)) + voyage("Åsa", 40, strays=True) + voyages([41]))
    wait_until(lambda: watch.metrics()['trodden_alerts_total{alert="off_corridor"}'] == "1")
    watch.process.terminate()
    watch.process.wait(60)
    events = start("", "--state", tmp_path).open("/alerts", {"Last-Event-ID": "long gone"})
    assert (first(events, b"event"), first(events, b"data")) == ("missed", "unknown")
    assert json.loads(first(events, b"data"))["object"] == "Åsa"


def test_idle_connections_keep_no_one_out(start):
    watch = start("a+b/c=0123456789+")
    events = watch.open(f"/alerts?token={watch.token}", {})
    with contextlib.ExitStack() as stack:
        idle = [
            stack.enter_context(socket.create_connection(("127.0.0.1", watch.port), 60)) for _ in range(600)
        ]
        watch.feed(HEADER + voyages(range(40)) + voyage("Åsa", 40, strays=True) + voyages([41]))
        assert json.loads(first(events, b"data"))["object"] == "Åsa"
        assert idle[0].recv(1) == b""


def test_health_tells_when_nearly_all_rows_are_of_no_use(start):
    watch = start()
    watch.feed(HEADER + voyages(range(10)))
    watch.feed(["boat,noon,east,north\n"] * 200)
    answer = watch.open("/health", {})
    assert (answer.status, json.load(answer)["status"]) == (503, "unusable")
    assert watch.metrics()['trodden_health{status="unusable"}'] == "1"
    watch.feed(voyages(range(10, 12)))
    assert json.loads(watch.get("/health")) == {"status": "ok"}


def test_the_server_is_read_only_and_answers_only_its_own_names_and_token(start):
    watch = start()
    assert watch.open("/health", {"Host": "rebound.example"}).status == 403
    assert watch.open("/health", {"Host": f"localhost:{watch.port}"}).status == 200
    connection = http.client.HTTPConnection("127.0.0.1", watch.port)
    connection.request("POST", "/corridors")
    assert connection.getresponse().status == 405

    guarded = start(TOKEN)
    for path in ("/", "/map", "/corridors", "/alerts", "/metrics", "/health"):
        assert guarded.open(path, {"Authorization": "Bearer wrong"}).status == 401
        assert guarded.open(f"{path}?token={TOKEN}", {}).status == 200

    command = [BINARY, "watch", "-", "--serve", "0.0.0.0:0"]
    refused = subprocess.run(
        command, env=os.environ | {"TRODDEN_TOKEN": ""}, input="", capture_output=True, text=True
    )
    assert (refused.returncode, "TRODDEN_TOKEN" in refused.stderr) == (2, True)


def test_the_page_follows_the_feed_from_before_its_first_row(start, browser):
    watch, page, faults = start(TOKEN), browser.new_page(viewport={"width": 1100, "height": 650}), []
    page.on("pageerror", faults.append)
    page.on("dialog", faults.append)
    page.on("request", lambda request: request.url.startswith(watch.address) or faults.append(request))
    page.goto(f"{watch.address}?token={TOKEN}")
    expect(page.locator("#panel h2")).to_have_text("0 corridors")
    watch.feed(HEADER + voyages(range(40)))
    expect(page.locator("#panel h2")).to_have_text("1 corridor", timeout=60_000)
    pixels(page, BLUE)

    page.locator(".row").click()
    watch.feed(voyages(range(40, 45), north=0.01) + voyage(HOSTILE, 45, strays=True))
    expect(page.locator("#panel h2")).to_have_text("2 corridors", timeout=60_000)
    expect(page.locator("#card h2")).to_have_text("Corridor 1")
    page.keyboard.press("Escape")
    page.get_by_role("button", name="Alerts").click()
    expect(page.locator(".row")).to_contain_text(HOSTILE, timeout=60_000)
    page.get_by_role("button", name="Zoom out").click()
    pixels(page, ORANGE, at_least=10)
    page.close()
    assert not faults
