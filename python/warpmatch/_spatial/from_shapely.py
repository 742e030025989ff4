"""Reading shapely's geometry into a layer."""

from collections.abc import Callable
from typing import Any

import numpy as np
import numpy.typing as npt
import shapely

from warpmatch._spatial.layer import Geometry, Indices, Kind, Layer, Mask, is_missing, offsets_of
from warpmatch._spatial.threads import in_blocks

# Objects to a block. They are still in the cache for a second pass, and the GIL is seldom wanted.
_BLOCK = 2**14

# By shapely's type id, which counts a linear ring apart. The last is for None, whose id is -1.
_KINDS = np.array([1, 2, 2, 3, 4, 5, 6, 7, 0], np.int8)
_DIMENSIONS = np.array([0, 0, 1, 2, 0, 1, 2, 0], np.int8)  # by Kind


def _measure(function: Callable[..., Any], shapes: Geometry, threads: int) -> npt.NDArray[np.intc]:
    numbers = np.empty(len(shapes), np.intc)
    in_blocks(lambda block: function(shapes[block], out=numbers[block]), len(shapes), _BLOCK, threads)
    return numbers


def _kinds_of(shapes: Geometry, threads: int) -> npt.NDArray[np.int8]:
    return _KINDS[_measure(shapely.get_type_id, shapes, threads)]


def _read_points(geometry: Geometry, threads: int) -> Layer | None:
    """Gives None unless all are points, None or empty."""
    xy = np.empty((len(geometry), 2))
    only_points = True

    def read(block: slice) -> None:
        nonlocal only_points
        if not only_points:
            return
        shapes = geometry[block]
        types = shapely.get_type_id(shapes)
        if types.max() > 0 and shapely.get_num_coordinates(shapes[types > 0]).any():
            only_points = False
            return
        # Of the ways to a coordinate, only this one gives both, releases the GIL and takes empty points.
        with np.errstate(invalid="ignore"):
            xy[block].view(np.complex128)[:, 0] = shapely.bounds(shapes).view(np.complex128)[:, 0]

    in_blocks(read, len(geometry), _BLOCK, threads)
    return Layer(Kind.POINT, (xy,), geometry=geometry) if only_points else None


def _split(
    shapes: Geometry, chosen: Mask, counts: npt.NDArray[Any], pieces_of: Callable[[Geometry], Geometry]
) -> tuple[Geometry, Indices]:
    """Replaces each chosen shape by its pieces, which shapely has to copy. Returns their offsets too."""
    if not chosen.any():
        return shapes, np.arange(len(shapes) + 1)
    counts = np.where(chosen, counts, 1)
    pieces = np.repeat(shapes, counts)
    pieces[np.repeat(chosen, counts)] = pieces_of(shapes[chosen])
    return pieces, offsets_of(counts)


def _parts(shapes: Geometry, chosen: Mask, threads: int) -> tuple[Geometry, Indices]:
    return _split(shapes, chosen, _measure(shapely.get_num_geometries, shapes, threads), shapely.get_parts)


def _rings(shapes: Geometry, threads: int) -> tuple[Geometry, Indices]:
    """A shape without holes stands for its own one path."""
    holes = _measure(shapely.get_num_interior_rings, shapes, threads)
    return _split(shapes, holes > 0, holes + 1, shapely.get_rings)


def _vertex_offsets(shapes: Geometry, threads: int) -> Indices:
    return offsets_of(_measure(shapely.get_num_coordinates, shapes, threads))


def _cut_collections(geometry: Geometry, threads: int) -> tuple[tuple[Indices, ...], npt.NDArray[np.int8]]:
    members, rows = geometry, np.arange(len(geometry) + 1)
    while ((kinds := _kinds_of(members, threads)) == Kind.COLLECTION).any():
        members, inner = _parts(members, kinds == Kind.COLLECTION, threads)
        rows = inner[rows]
    parts, member_parts = _parts(members, kinds >= Kind.MULTILINESTRING, threads)
    paths, part_paths = _rings(parts, threads)
    return (rows, part_paths[member_parts], _vertex_offsets(paths, threads)), _DIMENSIONS[kinds]


def _cut(geometry: Geometry, kind: Kind, several: Mask, threads: int) -> tuple[Indices, ...]:
    """Returns the offsets of a layer of one dimension. `several` marks the rows that have parts."""
    shapes, offsets = geometry, []
    if kind in (Kind.MULTILINESTRING, Kind.MULTIPOLYGON):
        shapes, parts = _parts(shapes, several, threads)
        offsets.append(parts)
    if kind in (Kind.POLYGON, Kind.MULTIPOLYGON):
        shapes, rings = _rings(shapes, threads)
        offsets.append(rings)
    return (*offsets, _vertex_offsets(shapes, threads))


def _read_outlines(geometry: Geometry, threads: int) -> Layer:
    kinds = _kinds_of(geometry, threads)
    kinds[_measure(shapely.get_num_coordinates, geometry, threads) == 0] = 0  # the empty have no say
    present = np.flatnonzero(np.bincount(kinds)[1:]) + 1
    kind, dimensions = Kind(present[-1]), None
    if kind == Kind.COLLECTION or len(set(_DIMENSIONS[present])) > 1:
        kind, (offsets, dimensions) = Kind.COLLECTION, _cut_collections(geometry, threads)
    else:
        offsets = _cut(geometry, kind, kinds == kind, threads)
    return Layer(kind, (shapely.get_coordinates(geometry),), offsets, dimensions, geometry=geometry)


def _without_gaps(items: Geometry) -> Geometry:
    geometry = items.copy()
    for row in np.flatnonzero(~shapely.is_valid_input(items)):
        if not is_missing(item := items[row]):
            raise TypeError(f"row {row} holds a {type(item).__name__}, not a geometry")
        geometry[row] = None
    return geometry


def read_geometry(geometry: Geometry, threads: int) -> Layer:
    """The layer is of the simplest kind that holds all the rows."""
    if geometry.ndim != 1:
        raise ValueError(f"the geometry has the shape {geometry.shape}; give one axis")
    try:
        points = _read_points(geometry, threads)
        return _read_outlines(geometry, threads) if points is None else points
    except TypeError:
        if shapely.is_valid_input(geometry).all():
            raise
    return read_geometry(_without_gaps(geometry), threads)
