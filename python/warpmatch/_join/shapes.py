"""A column of geometry in one of GeoParquet's encodings, and its other forms."""

import dataclasses
import warnings
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import numpy.typing as npt
import pyarrow as pa
import pyarrow.compute as pc
import shapely

from warpmatch._spatial.nesting import TOO_DEEP, first_too_deep
from warpmatch._spatial.serialized import offsets_and_bytes, read_points

Points: TypeAlias = tuple[npt.NDArray[np.float64], npt.NDArray[np.float64]]

# In the order of their numbers in well-known binary, from 1.
KINDS = (
    "Point",
    "LineString",
    "Polygon",
    "MultiPoint",
    "MultiLineString",
    "MultiPolygon",
    "GeometryCollection",
)

# For each native encoding, the WKB type of each level of lists and then of a vertex. 0 has no header.
NATIVE = {
    "point": (1,),
    "linestring": (2, 0),
    "polygon": (3, 0, 0),
    "multipoint": (4, 1),
    "multilinestring": (5, 2, 0),
    "multipolygon": (6, 3, 0, 0),
}

_HEADER = 5  # bytes of WKB: the byte order and the type
_EXTENDED_Z, _EXTENDED_M = 1 << 31, 1 << 30  # PostGIS's flags, where ISO adds 1000 and 2000
_CURVES = "its type is for curves, which cannot be joined; ogr2ogr -nlt CONVERT_TO_LINEAR converts it"


class ShapeError(ValueError):
    """The cause of a row's failure. The caller knows the file, and where the batch starts."""

    def __init__(self, row: int, cause: str) -> None:
        super().__init__(cause)
        self.row = row


class Kind(NamedTuple):
    name: str
    dimensions: str  # "", "Z", "M" or "ZM"

    def __str__(self) -> str:
        return f"{self.name} {self.dimensions}".rstrip()


def _kind_of(code: int) -> Kind:
    thousands, number = divmod(code & 0xFFFF, 1000)
    z, m = thousands & 1 or code & _EXTENDED_Z, thousands & 2 or code & _EXTENDED_M
    name = KINDS[number - 1] if 1 <= number <= len(KINDS) else f"WKB type {number}"
    return Kind(name, "Z" * bool(z) + "M" * bool(m))


def fits_encoding(type: Any, encoding: str) -> bool:
    if encoding == "WKB":
        return type in (pa.binary(), pa.large_binary())
    for _ in NATIVE[encoding][1:]:
        if not (pa.types.is_list(type) or pa.types.is_large_list(type)):
            return False
        type = type.value_type
    is_numeric = pa.types.is_struct(type) and all(pa.types.is_floating(field.type) for field in type)
    return is_numeric and "".join(field.name for field in type) in ("xy", "xyz", "xym", "xyzm")


def _records(code: int, count: int, values: list[npt.NDArray[Any]]) -> Any:
    """For each of `count` rows, a header unless `code` is 0, and then the row's values."""
    parts: list[Any] = [np.uint8(1), np.uint32(code), *values] if code else values
    records = np.empty(count, [("", part.dtype.newbyteorder("<")) for part in parts])
    for name, part in zip(records.dtype.names or (), parts, strict=True):
        records[name] = part
    fixed = pa.Array.from_buffers(pa.binary(records.itemsize), count, [None, pa.py_buffer(records)])
    return fixed.cast(pa.binary())


def _axes(type: Any) -> str:
    while not pa.types.is_struct(type):
        type = type.value_type
    return "".join(field.name for field in type)


def _native_to_wkb(array: Any, levels: tuple[int, ...]) -> Any:
    axes = _axes(array.type)
    code = levels[0] and levels[0] + 1000 * ("z" in axes) + 2000 * ("m" in axes)
    if len(levels) == 1:
        return _records(code, len(array), [_numbers(axis) for axis in array.flatten()])
    counts = pc.list_value_length(array).fill_null(0).to_numpy().astype(np.uint32)
    offsets = np.concatenate([[0], counts.cumsum()]).astype(np.int32)
    members = pa.ListArray.from_arrays(offsets, _native_to_wkb(array.flatten(), levels[1:]))
    return pc.binary_join_element_wise(
        _records(code, len(array), [counts]), pc.binary_join(members, b""), b""
    )


def _numbers(array: Any) -> npt.NDArray[np.float64]:
    """A null becomes NaN."""
    return np.asarray(array.to_numpy(zero_copy_only=False), np.float64)


def _with_nulls(wkb: Any) -> Any:
    """Some writers store a null as no bytes."""
    is_blank = pc.equal(pc.binary_length(wkb), 0)
    return pc.if_else(is_blank, None, wkb) if is_blank.true_count else wkb


def parse(read: Any, values: npt.NDArray[np.object_]) -> npt.NDArray[np.object_]:
    """Applies shapely's reader of WKB or WKT. It closes rings, and gives None for too few points."""
    if (deep := first_too_deep(values, read is shapely.from_wkt)) is not None:
        raise ShapeError(deep, TOO_DEEP)
    with np.errstate(invalid="ignore"):
        try:
            shapes: npt.NDArray[np.object_] = read(values, on_invalid="fix")
            doubtful = np.flatnonzero(shapely.is_missing(shapes) & ~np.equal(values, np.array(None)))
        except NotImplementedError:
            doubtful = np.arange(len(values))
        for row in doubtful.tolist():
            try:
                read(values[row])
            except NotImplementedError:
                raise ShapeError(row, _CURVES) from None
            except shapely.errors.GEOSException as error:
                kind, _, cause = str(error).strip().partition(": ")
                if kind == "ParseException":
                    raise ShapeError(row, cause) from None
    if len(doubtful):
        warnings.warn("some lines or rings have too few points; their rows count as null", stacklevel=1)
    return shapes


@dataclasses.dataclass(frozen=True)
class Shapes:
    array: Any
    encoding: str  # "WKB", or one of NATIVE

    @staticmethod
    def of_points(points: Points) -> "Shapes":
        return Shapes(pa.StructArray.from_arrays(points, "xy"), "point")

    def __len__(self) -> int:
        return len(self.array)

    def __arrow_c_array__(self, requested_schema: object = None) -> tuple[object, object]:
        name = {"ARROW:extension:name": f"geoarrow.{self.encoding.lower()}"}
        field = pa.field("geometry", self.array.type, metadata=name)
        return field.__arrow_c_schema__(), self.array.__arrow_c_array__()[1]

    def kinds(self) -> set[Kind]:
        if self.array.null_count == len(self):
            return set()
        if self.encoding != "WKB":
            return {Kind(KINDS[NATIVE[self.encoding][0] - 1], _axes(self.array.type)[2:].upper())}
        headers = pc.unique(pc.binary_slice(self.array, 0, _HEADER)).to_pylist()
        return {_kind_of(int.from_bytes(h[1:], "little" if h[0] else "big")) for h in headers if h}

    def points(self) -> Points | None:
        """x and y, with NaN for a null, if the rows are all points."""
        if self.encoding == "WKB":
            layer = read_points(pa.chunked_array([self.array]), threads=1)
            return None if layer is None else (layer.coordinates[0][:, 0], layer.coordinates[0][:, 1])
        axes = self.array.flatten() if self.encoding == "point" else None
        return axes and (_numbers(axes[0]), _numbers(axes[1]))

    def to_wkb(self) -> Any:
        if self.encoding == "WKB":
            return self.array
        wkb = _native_to_wkb(self.array, NATIVE[self.encoding])
        return pc.if_else(self.array.is_valid(), wkb, None) if self.array.null_count else wkb

    def to_iso_wkb(self) -> Any:
        """As the standards of files want it: without PostGIS's flags, and with nulls that are null."""
        wkb = _with_nulls(self.to_wkb())
        if self.encoding != "WKB" or wkb.null_count == len(wkb):
            return wkb
        offsets, content = offsets_and_bytes(wkb)
        starts = offsets[:-1]
        flags = content.take(np.where(content.take(starts, mode="clip"), starts + 4, starts + 1), mode="clip")
        if not (is_extended := (flags > 0) & wkb.is_valid().to_numpy(zero_copy_only=False)).any():
            return wkb
        try:
            shapes = Shapes(wkb.filter(is_extended), "WKB").to_shapely()
        except ShapeError:  # in a column that is not joined, and so is only passed on
            return wkb
        return pc.replace_with_mask(
            wkb, is_extended, pa.array(shapely.to_wkb(shapes, flavor="iso"), wkb.type)
        )

    def to_shapely(self) -> npt.NDArray[np.object_]:
        return parse(shapely.from_wkb, _with_nulls(self.to_wkb()).to_numpy(zero_copy_only=False))
