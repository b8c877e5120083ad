"""Each reader against the fastest one that Python can call: the best of five reads in a warm process."""

import gzip
import json
from collections.abc import Callable
from functools import partial
from pathlib import Path

import orjson
import polars as pl
import pyogrio

from .harness import ROOT, SAN_FRANCISCO, best_seconds, cached, output, print_table

ROWS = 2_000_000
Writer = Callable[[pl.DataFrame, Path], object]
Reader = Callable[[Path], object]


def with_iso_times(fixes: pl.DataFrame) -> pl.DataFrame:
    return fixes.with_columns(pl.from_epoch("time").dt.strftime("%Y-%m-%dT%H:%M:%SZ"))


def write_geojson(fixes: pl.DataFrame, path: Path) -> None:
    features = [
        {
            "type": "Feature",
            "properties": {"object": name, "time": time},
            "geometry": {"type": "Point", "coordinates": [lon, lat]},
        }
        for name, time, lon, lat in fixes.select("object", "time", "lon", "lat")[: ROWS // 4].iter_rows()
    ]
    path.write_text(json.dumps({"type": "FeatureCollection", "features": features}))


def write_gpx(fixes: pl.DataFrame, path: Path) -> None:
    rows = with_iso_times(fixes).select("lat", "lon", "time")[: ROWS // 4].iter_rows()
    points = "\n".join('<trkpt lat="{}" lon="{}"><time>{}</time></trkpt>'.format(*row) for row in rows)
    path.write_text(f'<?xml version="1.0"?><gpx version="1.1"><trk><trkseg>{points}</trkseg></trk></gpx>')


def write_gzip(fixes: pl.DataFrame, path: Path) -> None:
    path.write_bytes(gzip.compress(fixes.write_csv().encode(), compresslevel=6))


def write_iso(fixes: pl.DataFrame, path: Path) -> None:
    with_iso_times(fixes).write_csv(path)


def read_json(path: Path) -> object:
    return orjson.loads(path.read_bytes())


FORMATS: dict[str, tuple[Writer, dict[str, Reader]]] = {
    "csv": (pl.DataFrame.write_csv, {"Polars": pl.read_csv}),
    "iso.csv": (write_iso, {"Polars": partial(pl.read_csv, schema_overrides={"time": pl.Datetime()})}),
    "csv.gz": (write_gzip, {"Polars": pl.read_csv}),
    "parquet": (pl.DataFrame.write_parquet, {"Polars": pl.read_parquet}),
    "ndjson": (pl.DataFrame.write_ndjson, {"Polars": pl.read_ndjson}),
    "json": (pl.DataFrame.write_json, {"Polars": pl.read_json, "orjson": read_json}),
    "geojson": (write_geojson, {"GDAL": pyogrio.read_arrow, "orjson": read_json}),
    "gpx": (write_gpx, {"GDAL": partial(pyogrio.read_arrow, layer="track_points")}),
}


def speed() -> None:
    fixes = pl.read_parquet(SAN_FRANCISCO, n_rows=ROWS)
    rows = []
    for extension, (write, readers) in FORMATS.items():
        path = cached(f"sample.{extension}", partial(write, fixes))
        ours = float(output([str(ROOT / "target/release/examples/time_read"), str(path)]))
        best, name = min((best_seconds(partial(read, path), 5), name) for name, read in readers.items())
        size = f"{path.stat().st_size / 1e6:.0f} MB"
        rows.append(
            [extension, size, f"{ours * 1e3:.0f} ms", name, f"{best * 1e3:.0f} ms", f"{ours / best:.2f}"]
        )
    print_table(["Format", "Size", "Trodden", "Fastest other", "Its time", "Ratio"], rows)
