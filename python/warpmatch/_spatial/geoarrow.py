"""Reading GeoArrow (https://geoarrow.org/format). The native kinds are used where they lie."""

import dataclasses
import warnings
from typing import Any

import numpy as np
import numpy.typing as npt
import pyarrow as pa

from warpmatch._spatial.arrays import read_columns, read_rows
from warpmatch._spatial.arrow_column import PREFIX, coordinate_fields, find_column
from warpmatch._spatial.layer import Geometry, Indices, Kind, Layer, Mask, offsets_of
from warpmatch._spatial.serialized import read_serialized

_ANTIMERIDIAN = 180.0

# By the count of lists around the coordinates: the kinds, under the name of the outermost list's child.
_NESTED = (
    {"": Kind.POINT},
    {"vertices": Kind.LINESTRING, "points": Kind.MULTIPOINT},
    {"rings": Kind.POLYGON, "linestrings": Kind.MULTILINESTRING},
    {"polygons": Kind.MULTIPOLYGON},
)

# ---- Native kinds ----


def _is_list_view(array: Any) -> bool:
    return bool(pa.types.is_list_view(array.type) or pa.types.is_large_list_view(array.type))


def _is_list(array: Any) -> bool:
    return bool(pa.types.is_list(array.type) or pa.types.is_large_list(array.type) or _is_list_view(array))


def _buffer(array: Any, number: int, dtype: npt.DTypeLike, count: int) -> npt.NDArray[Any]:
    if len(array) == 0:  # it need have no buffers
        return np.zeros(count, dtype)
    return np.frombuffer(array.buffers()[number], dtype, array.offset + count)[array.offset :]


def _open(lists: Any) -> tuple[Indices, Any]:
    """Returns the offsets, and the array that they cut. Views may come in any order, and so are copied."""
    if _is_list_view(lists):
        return offsets_of(_numbers(lists.value_lengths().fill_null(0))), lists.flatten()
    dtype = np.int32 if pa.types.is_list(lists.type) else np.int64
    return _buffer(lists, 1, dtype, len(lists) + 1), lists.values


def _numbers(array: Any) -> npt.NDArray[Any]:
    """Only nulls, which become NaN, cost a copy."""
    return np.asarray(array.to_numpy(zero_copy_only=False))


def _read_coordinates(array: Any, label: str) -> Layer | None:
    """Under a label the fields may have other names, since x and y come first."""
    if pa.types.is_fixed_size_list(array.type) and 2 <= (width := array.type.list_size) <= 4:
        values = _numbers(array.values.slice(array.offset * width, len(array) * width))
        return read_rows(values.reshape(-1, width)[:, :2])
    if not pa.types.is_struct(array.type):
        return None
    by_place = (0, 1) if label not in ("", "box") and 2 <= array.type.num_fields <= 4 else ()
    fields = coordinate_fields(array.type) or by_place
    return read_columns([_numbers(array.field(field)) for field in fields]) if fields else None


def _kind_of(array: Any, depth: int, label: str) -> Kind:
    kinds = _NESTED[depth]
    named = {kind.name.lower(): kind for kind in kinds.values()}
    if label in named:
        return named[label]
    if label:
        raise TypeError(f"the Arrow type is {array.type}, which is not a layout of {PREFIX}{label}")
    if len(kinds) == 1:
        return next(iter(kinds.values()))
    if array.type.value_field.name in kinds:
        return kinds[array.type.value_field.name]
    raise TypeError(
        f"the column could be {' or '.join(PREFIX + name for name in named)}; "
        "give it with that name, as table.select([column]) keeps it"
    )


def _without_empty_points(layer: Layer) -> Layer:
    """Two NaNs are an empty point, which does not spoil the rest of a multipoint."""
    first, last = layer.coordinates[0], layer.coordinates[-1]
    x, y = (first, last) if first.ndim == 1 else first.T
    if (kept := ~(np.isnan(x) & np.isnan(y))).all():
        return layer
    coordinates = tuple(array[kept] for array in layer.coordinates)
    offsets = offsets_of(kept).take(layer.offsets[0], mode="clip")
    return dataclasses.replace(layer, coordinates=coordinates, offsets=(offsets,))


def _cut_at_antimeridian(boxes: Layer, wraps: Mask) -> Layer:
    """Makes a multipolygon of each box, which has two parts if it wraps."""
    parts = offsets_of(1 + wraps)
    xmin, ymin, xmax, ymax = (np.repeat(side, 1 + wraps) for side in boxes.coordinates)
    xmax[parts[:-1][wraps]], xmin[parts[:-1][wraps] + 1] = _ANTIMERIDIAN, -_ANTIMERIDIAN
    xy = np.column_stack([xmin, ymin, xmax, ymin, xmax, ymax, xmin, ymax]).reshape(-1, 2)
    rings = np.arange(parts[-1] + 1)
    return Layer(Kind.MULTIPOLYGON, (xy,), (parts, rings, 4 * rings), valid=boxes.valid)


def _settle_boxes(boxes: Layer, label: str) -> Layer:
    """A range from infinity down to -infinity is empty. In degrees, an xmin above xmax wraps round."""
    xmin, ymin, xmax, ymax = boxes.coordinates
    empty = ((xmin == np.inf) & (xmax == -np.inf)) | ((ymin == np.inf) & (ymax == -np.inf))
    boxes = dataclasses.replace(
        boxes, valid=(valid := ~empty if boxes.valid is None else boxes.valid & ~empty)
    )
    if label != "box" or not (wraps := valid & (xmin > xmax)).any():
        return boxes
    is_off_globe = (
        (np.maximum(abs(xmin), abs(xmax)) > _ANTIMERIDIAN) | (ymin > ymax) | np.isinf(ymin) | np.isinf(ymax)
    )
    return boxes if (valid & is_off_globe).any() else _cut_at_antimeridian(boxes, wraps)


def _read_native(array: Any, label: str) -> Layer:
    offsets: list[Indices] = []
    inner = array
    while _is_list(inner) and len(offsets) < len(_NESTED) - 1:
        level, inner = _open(inner)
        offsets.append(level)
    layer = _read_coordinates(inner, label)
    if layer is None or (layer.kind == Kind.BOX and offsets):
        raise TypeError(f"the Arrow type is {array.type}, which is not one of GeoArrow's")
    valid = _numbers(array.is_valid()) if array.null_count else None
    if layer.kind == Kind.BOX:
        return _settle_boxes(dataclasses.replace(layer, valid=valid), label)
    layer = Layer(_kind_of(array, len(offsets), label), layer.coordinates, tuple(offsets), valid=valid)
    return _without_empty_points(layer) if layer.kind == Kind.MULTIPOINT else layer


# ---- Mixed kinds, by way of shapely ----


def _is_mixed(array: Any) -> bool:
    return bool(pa.types.is_union(array.type.value_type if _is_list(array) else array.type))


def _make_mixed(array: Any) -> Geometry:
    """Takes a dense union, or a list of those, which is a collection."""
    import shapely

    from warpmatch._spatial.to_shapely import gather, make_geometry

    if _is_list(array):
        offsets, inner = _open(array)
        members = _make_mixed(inner[offsets[0] : offsets[-1]])
        geometry = gather(shapely.geometrycollections, members, offsets - offsets[0])
        geometry[_numbers(array.is_null())] = None
        return geometry
    if array.type.mode != "dense" or not all(1 <= code % 10 <= max(Kind) for code in array.type.type_codes):
        raise TypeError(f"the Arrow type is {array.type}, which is not one of GeoArrow's")

    codes, places = _buffer(array, 1, np.int8, len(array)), _buffer(array, 2, np.int32, len(array))
    geometry = np.full(len(array), None)
    for number, code in enumerate(array.type.type_codes):
        child, chosen = array.field(number), codes == code
        if _is_mixed(child):
            geometry[chosen] = _make_mixed(child)[places[chosen]]
        else:  # the tens of a code stand for Z and M
            geometry[chosen] = make_geometry(
                _read_native(child, Kind(code % 10).name.lower()), places[chosen]
            )
    return geometry


def _read_column(column: Any, label: str, threads: int) -> Layer:
    if pa.types.is_null(column.type):
        column = column.cast(pa.binary())
    if str(column.type).removeprefix("large_").startswith(("binary", "string", "fixed_size_binary")):
        return read_serialized(column, threads)
    array = column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()
    if not _is_mixed(array):
        return _read_native(array, label)

    from warpmatch._spatial.from_shapely import read_geometry

    return read_geometry(_make_mixed(array), threads)


def read_arrow(source: Any, threads: int) -> Layer:
    """Takes an array, a chunked array or a table, of pyarrow or through the PyCapsule interface."""
    column, label, metadata = find_column(source)
    layer, edges = _read_column(column, label, threads), metadata.get("edges")
    if edges not in (None, "planar") and layer.kind not in (Kind.BOX, Kind.POINT, Kind.MULTIPOINT):
        warnings.warn(
            f"the geometry has {edges!r} edges, which are taken as straight; pairs near a long edge, or one "
            "that crosses the antimeridian, may be wrong",
            stacklevel=2,
        )
    is_opaque = metadata.get("crs_type") == "srid"
    return dataclasses.replace(layer, crs=None if is_opaque else metadata.get("crs"))
