"""The report in a real headless Chromium."""

import functools
import http.server
import io
import threading
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from playwright.sync_api import expect

HOSTILE = "</script><img src=x onerror=alert(1)>%%data%%"
BLUE, ORANGE, DARK_BLUE, GREEN = (0, 114, 178), (213, 94, 0), (86, 180, 233), (0, 255, 0)


@pytest.fixture
def visit(browser):
    """Opens a page, which must log no error, and ask for nothing outside `allowed`."""
    faults = []
    context = browser.new_context(viewport={"width": 1100, "height": 650})

    def open_page(name="report.html", allowed=()):
        page, address = context.new_page(), Path(name).resolve().as_uri()
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.on("pageerror", faults.append)
        page.on("dialog", faults.append)
        page.on(
            "request", lambda request: request.url.startswith((address, *allowed)) or faults.append(request)
        )
        page.goto(address)
        return page

    yield open_page
    context.close()
    assert not faults


def write_fleet(west=10.0, planar=False):
    """Forty vans drive east for 6 km, one an hour. The first makes a detour, and the second stands."""
    rows = []
    for van in range(40):
        steps = np.r_[0:30, [30] * 200, 30:61] if van == 1 else np.arange(61)
        north = np.random.default_rng(van).normal(0, 3, len(steps)) + (van == 0) * np.maximum(
            0, 1500 - 100 * abs(steps - 30)
        )
        position = {"lon": west + steps / 1113, "lat": north / 110_600}
        position = {"x": 5e5 + 100 * steps, "y": north} if planar else position
        times = 1_700_000_000 + 3600 * van + 10 * np.arange(len(steps))
        rows.append(
            pd.DataFrame(
                {"object": HOSTILE if van == 0 else f"van {van}", "trip": van, "time": times, **position}
            )
        )
    pd.concat(rows).to_csv("fleet.csv", index=False)


def pixels(page, colour, at_least=300):
    """Where the bare map has a colour, once it has enough of it."""
    for _ in range(40):
        shot = page.locator("#map").screenshot(style="#card, #key, #tip { visibility: hidden }")
        image = np.asarray(Image.open(io.BytesIO(shot)).convert("RGB"), int)
        found = np.argwhere(np.abs(image - colour).max(axis=2) < 45)
        if len(found) >= at_least:
            return found
        page.wait_for_timeout(250)
    pytest.fail(f"the map has only {len(found)} pixels of {colour}")


@pytest.mark.parametrize("place", [{}, {"west": 179.98}, {"planar": True}])
def test_a_chosen_trip_is_drawn_with_its_odd_stretch_and_its_reason(cli, visit, place):
    write_fleet(**place)
    cli("outliers", "fleet.csv", "--report", "report.html")
    page = visit()
    page.get_by_role("button", name="Detour").first.click()

    expect(page.locator("#card")).to_contain_text("none of 39 similar trips went this way")
    expect(page.locator("#card")).to_contain_text(HOSTILE)
    expect(page.locator("#card").get_by_role("img")).to_be_visible()
    assert page.locator("img").count() == 0
    trip, stretch = pixels(page, BLUE), pixels(page, ORANGE)
    # The trip is 6 km wide and 1.5 km high, and the stretch is its middle half.
    height, width = np.ptp(trip, axis=0)
    assert width / height == pytest.approx(4, rel=0.2)
    assert np.ptp(stretch[:, 1]) / width == pytest.approx(0.5, abs=0.1)
    scale = page.locator("#scale")
    amount, unit = scale.inner_text().split()
    metres_a_pixel = float(amount) * {"m": 1, "km": 1000}[unit] / scale.bounding_box()["width"]
    assert width * metres_a_pixel == pytest.approx(6000, rel=0.1)


def test_the_list_is_filtered_searched_sorted_and_walked_by_keyboard(cli, visit):
    write_fleet()
    cli("outliers", "fleet.csv", "--report", "report.html")
    page = visit()
    rows = page.locator(".row")
    page.get_by_label("Kind").select_option("long stop")
    expect(rows).to_have_count(1)
    page.get_by_label("Kind").select_option("")
    page.get_by_label("Search trips").fill("van 3")
    expect(rows).to_have_count(1)
    page.get_by_label("Search trips").fill("")
    page.get_by_label("Sort by").select_option("Duration")
    page.get_by_label("Sort by").press("Tab")
    page.keyboard.press("ArrowDown")
    expect(page.locator("#card")).to_contain_text("Stood for 33 min after 3 km")
    page.keyboard.press("Escape")
    expect(page.locator("#card")).to_be_hidden()

    page.get_by_role("button", name="Objects").click()
    page.get_by_role("button", name=HOSTILE).click()
    expect(rows).to_have_count(1)
    page.get_by_role("button", name="Method").click()
    expect(page.locator("#panel")).to_contain_text("on 2,640 of 2,640 rows")


def test_a_narrow_dark_window_keeps_the_map_and_the_list(cli, visit):
    write_fleet()
    cli("outliers", "fleet.csv", "--report", "report.html")
    page = visit()
    page.set_viewport_size({"width": 380, "height": 760})
    page.emulate_media(color_scheme="dark")
    page.get_by_role("button", name="Detour").first.click()
    pixels(page, DARK_BLUE)
    assert page.evaluate("document.documentElement.scrollWidth") == 380


def test_corridors_show_details_on_hover_and_follow_the_time_slider(cli, visit):
    write_fleet()
    cli("corridors", "fleet.csv", "--radius", "100m", "--life", "1h", "--report", "report.html")
    page = visit()
    lane = pixels(page, (36, 133, 187), at_least=2000)
    y, x = np.median(lane, axis=0)
    page.locator("#map").hover(position={"x": x, "y": y})
    expect(page.locator("#tip")).to_contain_text("Objects40")
    page.get_by_label("Time", exact=True).fill("0")
    expect(page.get_by_role("status")).to_contain_text("2023-11-14 22:13 UTC to 2023-11-14 23:5")
    expect(page.locator("#legend")).not_to_contain_text("39 passes")


def test_tiles_are_fetched_only_from_the_address_given(cli, visit):
    class OneTile(http.server.SimpleHTTPRequestHandler):
        def translate_path(self, _):
            return "tile.png"

        def end_headers(self):
            self.send_header("Access-Control-Allow-Origin", "*")
            super().end_headers()

    Image.new("RGB", (256, 256), GREEN).save("tile.png")
    write_fleet()
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), OneTile) as server:
        threading.Thread(target=functools.partial(server.serve_forever, 0.05), daemon=True).start()
        origin = f"http://127.0.0.1:{server.server_port}/"
        cli("corridors", "fleet.csv", "--report", "report.html", "--tiles", origin + "{z}/{x}/{y}.png")
        pixels(visit(allowed=[origin]), (66, 251, 64), at_least=100_000)
        server.shutdown()


def test_land_comes_with_data_that_spans_a_sea(cli, visit):
    routes = [
        {"trip": trip, "lon": lon, "lat": 36 + trip / 100}
        for trip in range(5)
        for lon in np.arange(-5, 30, 0.5)
    ]
    pd.DataFrame(routes).to_csv("sea.csv")
    cli("corridors", "sea.csv", "--report", "report.html")
    assert np.ptp(pixels(visit(), (150, 157, 164), at_least=2000)[:, 0]) > 300


def test_a_chosen_route_is_drawn_with_its_share(cli, visit):
    write_fleet()
    cli("routes", "fleet.csv", "--report", "report.html")
    page = visit()
    page.get_by_role("button", name="Group 1").click()
    expect(page.locator("#card")).to_contain_text("39, 98% of the group")
    assert np.ptp(pixels(page, ORANGE)[:, 1]) > 250
