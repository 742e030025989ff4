"""GeoJSON, a feature on each line. GDAL's writer rounds 0.30000000000000004 to 0.3, whatever it is told."""

import json
import warnings
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import shapely

from warpmatch._join import naming, systems
from warpmatch._join.result import Table
from warpmatch._join.source import Batch, Column
from warpmatch._join.writers import text
from warpmatch._spatial.systems import Crs, title_of


def _embedded(value: str) -> str:
    """GDAL calls a property of mixed types JSON, and yet leaves its strings bare."""
    try:
        return text.to_json(json.loads(value))
    except json.JSONDecodeError:
        return text.to_json(value)


def _floats(array: Any, name: str) -> Any:
    is_finite = pc.is_finite(array.cast(pa.float64()))
    if is_finite.false_count:
        warnings.warn(f"JSON has no NaN or infinity, so those in {name!r} become null", stacklevel=1)
    digits = pc.replace_substring_regex(
        text.as_text(array), r"^(-?\d+)$", r"\1.0"
    )  # so that they stay floats
    return pc.if_else(is_finite, digits, None)


def _values(array: Any, name: str) -> Any:
    type = array.type
    if pa.types.is_floating(type):
        return _floats(array, name)
    if any(
        test(type)
        for test in (pa.types.is_integer, pa.types.is_boolean, pa.types.is_decimal, pa.types.is_nested)
    ):
        return text.as_text(array)
    is_json = getattr(type, "extension_name", "") == "arrow.json"
    return text.each(_embedded if is_json else json.encoder.encode_basestring, text.as_text(array))


def _property(column: Column, array: Any) -> Any:
    plain = text.as_wkt(column, array) if column.role == "geometry" else array
    return text.per_value(lambda values: _values(values, column.name), plain)


def _geometry(column: Column, array: Any) -> Any:
    shapes = column.shapes(array)
    if any("M" in kind.dimensions for kind in shapes.kinds()):
        warnings.warn("GeoJSON has no M values, so they are left out", stacklevel=1)
    written = pa.array(shapely.to_geojson(shapes.to_shapely()), pa.string())
    is_broken = pc.match_substring(written, "null")
    if is_broken.true_count:
        warnings.warn("JSON has no NaN or infinity, so shapes that have one become null", stacklevel=1)
    return pc.if_else(
        is_broken, None, pc.replace_substring(written, '"coordinates":[[]]', '"coordinates":[]')
    )


def _crs_member(crs: Crs) -> str:
    """RFC 7946 has only WGS 84. The member that it dropped keeps other coordinates as they came."""
    if crs is None:
        warnings.warn("LEFT states no reference system, and GeoJSON will be read as WGS 84", stacklevel=1)
    if crs is None or systems.is_wgs84(crs):
        return ""
    warnings.warn(
        f"the GeoJSON is in {title_of(crs)}, as its crs member says; GDAL and QGIS heed that, "
        "but web maps expect WGS 84",
        stacklevel=1,
    )
    code = crs.to_authority(min_confidence=100)
    name = "urn:ogc:def:crs:{}::{}".format(*code) if code else crs.to_wkt()
    return f'"crs":{json.dumps({"type": "name", "properties": {"name": name}})},'


def write_geojson(result: Table, append: text.Append) -> None:
    columns, geometry = result.columns, result.geometry
    assert geometry is not None
    ids = [i for i, column in enumerate(columns) if column.role == "id"]
    others = [i for i in range(len(columns)) if i not in (geometry, *ids)]
    keys = [text.to_json(column.name) for column in naming.made_distinct([columns[i] for i in others])]

    def encode(batch: Batch) -> bytes:
        parts: list[Any] = [',\n{"type":"Feature",']
        parts += [pc.binary_join_element_wise('"id":', _property(columns[i], batch[i]), ",", "") for i in ids]
        parts.append('"properties":{')
        for i, key in zip(others, keys, strict=True):
            parts += ["," * (i != others[0]) + f"{key}:", _property(columns[i], batch[i]).fill_null("null")]
        parts += ['},"geometry":', _geometry(columns[geometry], batch[geometry]).fill_null("null"), "}"]
        return text.bytes_of(text.concatenated(*parts))

    append(f'{{"type":"FeatureCollection",{_crs_member(result.crs)}"features":['.encode())
    with result.encoded(encode) as pieces:
        for number, piece in enumerate(pieces):
            append(piece if number else piece.removeprefix(b","))
    append(b"\n]}\n")
