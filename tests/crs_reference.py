"""Where PROJ puts points of a coordinate system, and how far from there Trodden puts them."""

import functools
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyproj
import shapely
from numpy.typing import NDArray
from pyproj.enums import PJType

import trodden

Floats = NDArray[np.float64]

LIMIT_M = 50.0
# Shares of an area's width and height. The centre comes first.
EASTWARDS = np.array([0.5, 0.3, 0.7, 0.7, 0.3])
NORTHWARDS = np.array([0.5, 0.3, 0.3, 0.7, 0.7])
KINDS = [PJType.PROJECTED_CRS, PJType.GEOGRAPHIC_2D_CRS, PJType.GEOGRAPHIC_3D_CRS, PJType.COMPOUND_CRS]
EARTH = pyproj.Geod(ellps="WGS84")


@dataclass
class Sample:
    lon: Floats
    lat: Floats
    x: Floats
    y: Floats

    def error_m(self, crs: str) -> float:
        """The worst distance from the right places. Raises if Trodden refuses the system."""
        table = pa.table({"trip": ["a"] * len(self.x), "x": self.x, "y": self.y})
        trips = trodden.trips(table, x="x", y="y", crs=crs, threads=1)
        found = shapely.get_coordinates(shapely.from_wkb(trips["geometry"].to_pylist()))
        if len(found) < len(self.x):
            return np.inf
        # A line gains corners where it crosses the antimeridian, so each place takes the nearest.
        pairs = np.broadcast_arrays(self.lon[:, None], self.lat[:, None], *found.T)
        return float(EARTH.inv(*(side.copy() for side in pairs))[2].min(axis=1).max())


def epsg_codes() -> list[int]:
    return sorted(
        {int(code) for kind in KINDS for code in pyproj.get_codes("EPSG", kind, allow_deprecated=True)}
    )


def horizontal(system: pyproj.CRS) -> pyproj.CRS:
    return system.sub_crs_list[0] if system.is_compound else system


@functools.cache
def shift_from_wgs84(geodetic_wkt: str) -> pyproj.Transformer:
    """Shared among the systems of a datum, as it takes PROJ far longer to find than a projection."""
    return pyproj.Transformer.from_crs(4326, geodetic_wkt, always_xy=True)


def epsg_sample(code: int) -> Sample:
    """Points inside the code's area of use. Raises `ProjError` if PROJ cannot place them."""
    whole = pyproj.CRS.from_epsg(code)
    west, south, east, north = whole.area_of_use.bounds
    lon = (west + (east - west + 360 * (east < west)) * EASTWARDS + 180) % 360 - 180
    lat = south + (north - south) * NORTHWARDS
    # A lone fix at 0, 0 is dropped, as from a receiver with no signal.
    lat[(lon == 0) & (lat == 0)] = 1
    system = horizontal(whole)
    geodetic = system.geodetic_crs
    x, y = shift_from_wgs84(geodetic.to_wkt()).transform(lon, lat, errcheck=True)
    # Outside the areas of a datum's shifts, as at sea, PROJ makes none. That is no right answer.
    is_shifted = abs(y * np.degrees(geodetic.axis_info[0].unit_conversion_factor) - lat) > 1e-9
    counts = is_shifted | ~is_shifted[0]
    if not is_shifted[0] and geodetic.ellipsoid.semi_major_metre != EARTH.a:
        # Told the system's own area, PROJ may yet choose a shift. This way is too slow for every code.
        x, y = pyproj.Transformer.from_crs(4326, system, always_xy=True).transform(lon, lat, errcheck=True)
    elif system.is_projected:
        x, y = pyproj.Transformer.from_crs(geodetic, system, always_xy=True).transform(x, y, errcheck=True)
    counts[1] |= counts.sum() == 1
    return Sample(lon[counts], lat[counts], x[counts], y[counts])
