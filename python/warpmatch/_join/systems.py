"""Reference systems: bringing both layers into one, and what a distance means there."""

import argparse
import dataclasses
import math
import warnings
from typing import Any, Literal

import numpy as np
import pyproj
import shapely

from warpmatch._command import USAGE, fail
from warpmatch._join.source import LONGITUDE_LATITUDE, Source
from warpmatch._spatial.systems import Crs, are_same, title_of


def is_wgs84(crs: Crs) -> bool:
    return are_same(crs, pyproj.CRS(LONGITUDE_LATITUDE))


def _lend_system(left: Source, right: Source) -> None:
    """A layer that states no system is taken to be in the other's."""
    for side, source, other in ("left", left, right), ("right", right, left):
        if source.crs is None and other.crs is not None:
            source.crs = other.crs
            warnings.warn(
                f"{source.name} states no reference system, and is taken to be in {title_of(other.crs)} "
                f"like {other.name}; --{side}-crs states one",
                stacklevel=1,
            )


def named_system(option: str, name: str) -> Crs:
    try:
        return pyproj.CRS(name)
    except pyproj.exceptions.CRSError:
        fail(USAGE, f"{option} {name!r} is not a known reference system; give one such as EPSG:4326")


def common_system(left: Source, right: Source, wanted: Crs) -> Crs:
    """The one in which the layers are compared."""
    if wanted is not None and not (wanted.is_projected or wanted.is_geographic):
        fail(USAGE, f"--project needs the system of a map, and {title_of(wanted)} is a {wanted.type_name}")
    _lend_system(left, right)
    if wanted is not None and left.crs is None:
        raise ValueError(f"{left.name} states no reference system to project from; give --left-crs")
    return wanted or left.crs


class Projection:
    def __init__(self, origin: Source, target: Crs) -> None:
        pyproj.network.set_network_enabled(False)
        self.route = f"{origin.name} from {title_of(origin.crs)} to {title_of(target)}"
        try:
            self._transformer = pyproj.Transformer.from_crs(origin.crs, target, always_xy=True)
        except pyproj.exceptions.ProjError as error:
            raise ValueError(f"cannot reproject {self.route}: {error}") from None
        self._sums: list[int] = []

    def _moved(self, x: Any, y: Any, direction: str = "FORWARD") -> Any:
        moved = np.array(self._transformer.transform(x, y, direction=direction), np.float64)
        self._sums.append(int(moved.view(np.uint64).sum(where=np.isfinite(moved).all(axis=0))))
        return moved

    def probe(self, xmin: float, ymin: float, xmax: float, ymax: float) -> None:
        """Gives the fingerprint something to go by: a grid of points, taken back from the target system."""
        self._moved(*np.meshgrid(np.linspace(xmin, xmax, 9), np.linspace(ymin, ymax, 9)), "INVERSE")

    def fingerprint(self) -> str:
        """Of the coordinates so far, in any order. Another PROJ, or another set of grids, gives others."""
        return f"{sum(self._sums) % 2**64:016x}"

    def __call__(self, geometry: Any) -> tuple[Any, int]:
        """Takes (x, y) or shapely's geometry. Also counts the shapes that have no place, and are now null."""
        if isinstance(geometry, tuple):
            x, y = self._moved(*geometry)
            is_placed = np.isfinite(x) & np.isfinite(y)
            lost = np.count_nonzero(np.isfinite(geometry[0]) & np.isfinite(geometry[1]) & ~is_placed)
            return (np.where(is_placed, x, np.nan), np.where(is_placed, y, np.nan)), int(lost)
        before, rows = shapely.get_coordinates(geometry, return_index=True)
        after = np.column_stack(self._moved(*before.T))
        is_lost = ~np.isfinite(after).all(axis=1)
        after[is_lost] = 0  # GEOS would refuse a ring that ends in NaN
        moved = shapely.set_coordinates(geometry.copy(), after)
        moved[lost_rows := np.unique(rows[is_lost])] = None
        return moved, len(lost_rows)


@dataclasses.dataclass(frozen=True)
class Measure:
    metric: Literal["planar", "spherical"]
    distance: float | None  # in the metric's units
    scale: float = 1.0  # from those to the units of the result


def _warn_of_degrees(options: argparse.Namespace, owner: str) -> None:
    if options.distance:
        what, advice = (
            f"--distance {options.distance.value:g} is",
            "for points give a unit, as in 500m, or else --project",
        )
    else:
        what, advice = "nearness is measured", "for points give --metres, or else --project"
    warnings.warn(
        f"{what} in degrees, the units of {owner}, whose length varies with direction and latitude; {advice}",
        stacklevel=1,
    )


def measure_for(options: argparse.Namespace, crs: Crs, owner: str) -> Measure:
    """`owner` is what messages call the layer or option whose system this is."""
    distance = options.distance and options.distance.value
    if not options.metres:
        if options.predicate in ("dwithin", "nearest") and crs and crs.is_geographic and distance != 0:
            _warn_of_degrees(options, owner)
        return Measure("planar", distance)
    if crs is None:
        raise ValueError(f"{owner} states no reference system, so metres mean nothing; give --left-crs")
    unit = crs.axis_info[0].unit_conversion_factor  # in metres or radians
    if crs.is_geographic:
        if not math.isclose(unit, math.radians(1)):
            raise ValueError(f"{owner} is in {crs.axis_info[0].unit_name}, and metres need degrees")
        return Measure("spherical", distance)
    if crs.coordinate_operation and crs.coordinate_operation.method_name.startswith(("Mercator", "Popular")):
        stretched = "whose metres are shorter than those on the ground, the more so towards the poles"
        warnings.warn(f"{owner} is in a Mercator projection, {stretched}", stacklevel=1)
    return Measure("planar", distance and distance / unit, unit)
