"""Values as text, with every digit, for the formats that have no type for them."""

import json
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import shapely

from warpmatch._join.shapes import Kind, Shapes
from warpmatch._join.source import Column
from warpmatch._spatial.serialized import offsets_and_bytes

Append: TypeAlias = Callable[[bytes], None]

_WKT_DECIMALS = 24  # GEOS prints the shortest digits that read back the same, but no more than this
_LEAST_PLAIN, _MOST_PLAIN = 1e-4, 1e10  # in between, neither GEOS nor Arrow writes an exponent
_BYTES = (pa.types.is_binary, pa.types.is_large_binary, pa.types.is_fixed_size_binary)


def each(convert: Callable[[Any], str], array: Any) -> Any:
    return pa.array([None if value is None else convert(value) for value in array.to_pylist()], pa.string())


def per_value(convert: Callable[[Any], Any], array: Any) -> Any:
    """Converts the values of a dictionary once each."""
    return (
        convert(array.dictionary).take(array.indices)
        if pa.types.is_dictionary(array.type)
        else convert(array)
    )


def _plain(value: object) -> str:
    return value.hex() if isinstance(value, bytes) else str(value)


def to_json(value: object) -> str:
    """JSON has no NaN or infinity, so they become null."""
    text = json.dumps(value, ensure_ascii=False, default=_plain)
    if "NaN" in text or "Infinity" in text:
        return json.dumps(json.loads(text, parse_constant=lambda _: None), ensure_ascii=False)
    return text


def as_text(array: Any) -> Any:
    type = array.type
    if pa.types.is_nested(type):
        return each(to_json, array)
    if any(test(type) for test in _BYTES) or getattr(type, "extension_name", "") == "arrow.uuid":
        return each(_plain, array)
    if isinstance(type, pa.BaseExtensionType):
        return as_text(array.storage)
    text = array.cast(pa.string())
    return pc.replace_substring(text, " ", "T", max_replacements=1) if pa.types.is_timestamp(type) else text


def _spelled_by_geos(shapes: Shapes) -> Any:
    written = shapely.to_wkt(shapes.to_shapely(), rounding_precision=_WKT_DECIMALS, output_dimension=4)
    return pa.array(written, pa.string())


def as_wkt(column: Column, array: Any) -> Any:
    """Arrow spells points several times as fast. A row's text must not depend on the others in its batch."""
    shapes = column.shapes(array)
    if not (shapes.kinds() == {Kind("Point", "")} and (points := shapes.points())):
        return _spelled_by_geos(shapes)
    x, y = (as_text(pa.array(axis + 0.0)) for axis in points)  # GEOS has no -0
    written, sizes = concatenated("POINT (", x, " ", y, ")"), np.abs(points)
    is_odd = ~((sizes == 0) | ((sizes >= _LEAST_PLAIN) & (sizes < _MOST_PLAIN))).all(axis=0)
    if not is_odd.any():
        return written
    odd = Shapes(shapes.array.filter(is_odd), shapes.encoding)
    return pc.replace_with_mask(written, pa.array(is_odd), _spelled_by_geos(odd))


def concatenated(*parts: Any) -> Any:
    """Joins arrays and constants row by row. A null counts as nothing."""
    return pc.binary_join_element_wise(*parts, "", null_handling="replace")


def bytes_of(lines: Any) -> bytes:
    offsets, content = offsets_and_bytes(lines)
    return content[offsets[0] : offsets[-1]].tobytes()
