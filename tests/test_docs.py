"""The docs' examples run."""

import gzip
import os
import re
import subprocess
from pathlib import Path

import polars as pl
import pytest
from conftest import BINARY, DATA, ROOT, needs_real_data

# They never end, or need a server.
ENDLESS = ("--follow", "--serve", "kafka://", "nc ", "mosquitto_sub")


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / page).read_text(), re.M | re.S)


def run_commands(page):
    lines = "".join(blocks(page, "sh")).replace("|\n", "|").splitlines()
    commands = [line for line in lines if "trodden " in line and not line.startswith(("scripts/", "pip "))]
    environment = os.environ | {"PATH": f"{BINARY.parent}:{os.environ['PATH']}"}
    for command in commands:
        if any(word in command for word in ENDLESS):
            # Their options must at least exist.
            command = "trodden " + command.split("trodden ")[-1].split("#")[0].split(">")[0] + " --help"
        done = subprocess.run(
            ["bash", "-c", command], env=environment, capture_output=True, text=True, timeout=120
        )
        assert done.returncode == 0, f"{command}\n{done.stderr}"
    return commands


@pytest.mark.usefixtures("cli")
def test_the_python_tour(capsys):
    exec("\n".join(blocks("docs/python.md", "python")), {})
    assert "longer than the usual" in capsys.readouterr().out
    assert Path("fleet.html").exists()


@pytest.mark.usefixtures("cli")
@pytest.mark.parametrize(
    "page", ["README", "docs/trips", "docs/outliers", "docs/corridors", "docs/mipo", "docs/watch"]
)
def test_the_commands_of_a_page_on_a_simulated_fleet(fleet, page):
    """The fleet is moved to where and when the examples look."""
    fixes = pl.from_arrow(fleet)
    fare = fixes.filter(object="cab-7", occupied=1).row(0, named=True)
    fixes = fixes.with_columns(
        pl.col("time") + 1_748_852_100 - fare["time"], route=pl.when(object="cab-1").then(1)
    )
    for name in ("fleet", "bats", "buffalo", "ferries", "airport", "today", "examples"):
        fixes.write_csv(f"{name}.csv")
    fixes.write_parquet("may.parquet")
    Path("ais.csv.gz").write_bytes(
        gzip.compress(fixes.with_columns(pl.col("time") - 141_600_000).write_csv().encode())
    )
    steps = pl.DataFrame({"step": range(10)}).join(pl.DataFrame({"trip": range(9)}), how="cross")
    share = pl.col("step") / 9
    steps.with_columns(lon=-122.387 - 0.021 * share, lat=37.616 + 0.172 * share).write_parquet(
        "taxis.parquet"
    )
    assert run_commands(f"{page}.md")


@needs_real_data
@pytest.mark.usefixtures("cli")
def test_the_walk_through_on_the_real_files():
    names = {
        "porto.csv.gz": "taxis/porto*",
        "ais.csv.gz": "ships/new-york*",
        "buffalo.csv": "animals/movebank-buffalo*",
        "bats.csv": "animals/movebank-bat*",
        "labelled.csv": "labelled-routes/AiSq5D.*",
    }
    for name, pattern in names.items():
        Path(name).symlink_to(next(DATA.glob(pattern)))
    pl.read_csv("ais.csv.gz").sort("time").write_csv("feed.csv")
    run_commands("docs/walkthrough.md")
    for name in ("fares.csv", "voyages.csv", "flights.csv"):
        assert pl.read_csv(name, infer_schema_length=None)["score"].count() > 100
    for name in ("lanes.geojson", "trails.geojson", "seasons.geojson", "alerts.ndjson"):
        assert len(Path(name).read_text().splitlines()) > 10
