"""Fitting a result to the types and limits of GDAL's formats."""

import warnings
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import shapely

from warpmatch._join.shapes import Kind, Shapes
from warpmatch._join.source import Batch, Column
from warpmatch._join.writers import text

_SHAPEFILE_TEXT_BYTES, _SHAPEFILE_COLUMNS = 254, 2046
_SHAPEFILE_INTEGERS = 10**17  # GDAL reads a wider field as floating point
_OTHERS = "write gpkg or parquet"


def _has_type(type: Any, format: str) -> bool:
    if pa.types.is_timestamp(type) or type in (pa.binary(), pa.large_binary()):
        return format != "shp"
    if type == pa.date32():
        return format != "fgb"
    return type in (pa.bool_(), pa.float32(), pa.float64()) or bool(pa.types.is_integer(type))


def _plain_type(column: Column, format: str) -> Any:
    type = column.type.value_type if pa.types.is_dictionary(column.type) else column.type
    return type if column.role != "geometry" and _has_type(type, format) else pa.string()


def plain(column: Column, array: Any, format: str) -> Any:
    """What the format has no type for becomes text."""
    if column.role == "geometry":
        return text.as_wkt(column, array)
    type = _plain_type(column, format)
    return text.per_value(lambda values: as_type(values, type), array)


def as_type(array: Any, type: Any) -> Any:
    return text.as_text(array) if type == pa.string() else array.cast(type)


def _narrowed(type: Any) -> Any:
    """GDAL has no unsigned 64 bits, and counts time in milliseconds."""
    if pa.types.is_timestamp(type):
        return pa.timestamp("ms", type.tz and "UTC")
    return pa.int64() if type == pa.uint64() else type


def change(before: Any, after: Any) -> str | None:
    """Describes the first difference, if there is one."""
    try:
        after = after.combine_chunks().cast(before.type, safe=False)
    except pa.ArrowException:
        return f"they become {after.type}"
    if before.equals(after):
        return None
    pairs = zip(before.to_pylist(), after.to_pylist(), strict=True)
    old, new = next(((old, new) for old, new in pairs if repr(old) != repr(new)), (None, None))
    return None if old is None and new is None else f"{_shown(old)} becomes {_shown(new)}"


def _shown(value: object) -> str:
    return "null" if value is None else repr(value[:40]) if isinstance(value, str) else str(value)


def _in_shapefile(kind: Kind) -> Kind:
    """It does not tell one line or polygon from several."""
    return kind if kind.name == "MultiPoint" else Kind(kind.name.removeprefix("Multi"), kind.dimensions)


class Survey:
    """What must be known of all the rows before the first is written."""

    def __init__(self, format: str, columns: list[Column]) -> None:
        if format == "shp" and len(columns) > _SHAPEFILE_COLUMNS:
            raise ValueError(f"a Shapefile cannot hold {len(columns):,} columns; {_OTHERS}")
        self.format, self.columns, self.rows = format, columns, 0
        self._types = [_narrowed(_plain_type(column, format)) for column in columns]
        self._widths = [1] * len(columns)
        self._kinds: set[Kind] = set()
        self._last_key, self._keys_rise = -1, True

    def add(self, batch: Batch) -> None:
        for i, column in enumerate(self.columns):
            if not self._fits(batch[i], self._types[i]):
                self._types[i] = pa.string()
                warnings.warn(f"{column.name!r} is written as text, to keep all its digits", stacklevel=1)
            if self.format == "shp" and batch[i].type == pa.string():
                self._widen(i, batch[i])
            if column.role == "fid":
                keys = batch[i].to_numpy()
                self._keys_rise &= bool(keys[0] > self._last_key and (keys[1:] > keys[:-1]).all())
                self._last_key = keys[-1]
        self._add_shapes(Shapes(batch[-1], "WKB"))
        self.rows += len(batch[-1])

    def _fits(self, array: Any, type: Any) -> bool:
        if type == pa.string():
            return True
        try:
            array = array.cast(type)
        except pa.ArrowInvalid:
            return False
        if self.format == "shp" and type == pa.int64():
            return all(abs(bound or 0) < _SHAPEFILE_INTEGERS for bound in pc.min_max(array).as_py().values())
        return True

    def _widen(self, column: int, cells: Any) -> None:
        self._widths[column] = max(self._widths[column], pc.max(pc.binary_length(cells)).as_py() or 0)
        if self._widths[column] > _SHAPEFILE_TEXT_BYTES:
            raise ValueError(
                f"{self.columns[column].name!r} has text of {self._widths[column]:,} bytes, and a Shapefile "
                f"holds {_SHAPEFILE_TEXT_BYTES}; {_OTHERS}"
            )

    def _add_shapes(self, shapes: Shapes) -> None:
        self._kinds |= shapes.kinds()
        if self.format != "gpkg" and shapely.is_empty(shapes.to_shapely()).any():
            warnings.warn("the output's format has no empty shapes, so they become null", stacklevel=1)

    def key(self) -> str | None:
        """A GeoPackage's rows are in the order of their key, so LEFT's serves only if it still rises."""
        return next((c.name for c in self.columns if c.role == "fid" and self._keys_rise), None)

    def fields(self) -> list[Any]:
        """A Shapefile's text is padded to its width, and GDAL rewrites the file each time that grows."""
        return [
            pa.field(column.name, type, metadata={"GDAL:OGR:width": str(width)} if width > 1 else None)
            for column, type, width in zip(self.columns, self._types, self._widths, strict=True)
        ]

    def layer_type(self) -> str:
        """As pyogrio spells it."""
        kinds = set(map(_in_shapefile, self._kinds)) if self.format == "shp" else self._kinds
        found = ", ".join(sorted(map(str, self._kinds)))
        if self.format == "shp" and (len(kinds) > 1 or any(k.name == "GeometryCollection" for k in kinds)):
            limit = "a Shapefile holds one simple kind of shape"
            raise ValueError(f"{limit}, and the result has {found}; {_OTHERS}")
        if self.format == "fgb" and len(kinds) > 1 and any(kind.dimensions for kind in kinds):
            raise ValueError(f"FlatGeobuf would lose the Z or M values of a mix of {found}; {_OTHERS}")
        if len(kinds) != 1:
            return "Unknown"
        ((name, dimensions),) = kinds
        measured = {"M": "PointM" if name == "Point" else f"Measured {name}", "ZM": f"Measured 3D {name}"}
        return measured.get(dimensions, str(Kind(name, dimensions)))
