"""Small files in the shape of real exports, each with the trips that it must give."""

import json
import tomllib
from pathlib import Path

import pytest

FOLDER = Path(__file__).parent / "cases"
CASES = tomllib.loads((FOLDER / "cases.toml").read_text())["cases"]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["file"])
def test_the_file_gives_its_trips(cli, case):
    cli("trips", FOLDER / case["file"], *case.get("options", []), "-o", "trips.geojson")
    features = json.loads(Path("trips.geojson").read_text())["features"]
    trips = [feature["properties"] for feature in features]
    found = {
        "trips": len(trips),
        "start": min(trip["start_time"] or "" for trip in trips),
        "first_point": features[0]["geometry"]["coordinates"][0],
        "points": sum(trip["points"] for trip in trips),
        "duration_s": sum(trip["duration_s"] or 0 for trip in trips),
        "length_m": pytest.approx(sum(trip["length_m"] for trip in trips), rel=0.002),
    }
    expected = {name: value for name, value in case.items() if name not in ("file", "options")}
    assert {name: found[name] for name in expected} == expected
