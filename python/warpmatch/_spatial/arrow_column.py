"""Finding the geometry in an Arrow array, stream or table, and what GeoArrow's metadata says of it."""

import contextlib
import ctypes
import json
import types
from typing import Any, NamedTuple

import pyarrow as pa

PREFIX = "geoarrow."

_COORDINATES = {axis + end for axis in "xyzm" for end in ("", "min", "max")}
_SCHEMA_WORDS = 9  # the size of the C data interface's ArrowSchema

_capsule_pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)
_GetSchema = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_void_p)


class Column(NamedTuple):
    chunks: Any  # a chunked array, of no extension type
    label: str  # "point" for geoarrow.point, and so on, or else ""
    metadata: dict[str, Any]


def _label_of(field: Any) -> str:
    """Unless someone has registered the type with pyarrow, only the field's metadata has the name."""
    name = getattr(field.type, "extension_name", None)
    name = name or (field.metadata or {}).get(b"ARROW:extension:name", b"").decode(errors="replace")
    return name.removeprefix(PREFIX) if name.startswith(PREFIX) else ""


def _metadata_of(field: Any) -> dict[str, Any]:
    serialize = getattr(field.type, "__arrow_ext_serialize__", None)
    text = serialize() if serialize else (field.metadata or {}).get(b"ARROW:extension:metadata", b"")
    with contextlib.suppress(ValueError, RecursionError):
        if isinstance(metadata := json.loads(text), dict):
            return metadata
    return {}


def _field_of_stream(capsule: object) -> Any:
    """pyarrow keeps only the type of a stream that is no table. Its first member gives its schema."""
    stream, schema = _capsule_pointer(capsule, b"arrow_array_stream"), (ctypes.c_int64 * _SCHEMA_WORDS)()
    failure = _GetSchema.from_address(stream)(stream, schema)
    return None if failure else pa.Field._import_from_c(ctypes.addressof(schema))


def _import(source: Any) -> tuple[Any, Any]:
    """Returns a chunked array and its field."""
    if hasattr(source, "__arrow_c_array__"):
        schema, _ = source.__arrow_c_array__()
        field = pa.field(types.SimpleNamespace(__arrow_c_schema__=lambda: schema))
        return pa.chunked_array([pa.array(source)]), field
    if isinstance(source, pa.ChunkedArray):
        return source, pa.field("", source.type)
    capsule = source.__arrow_c_stream__()
    field = _field_of_stream(capsule)
    return pa.chunked_array(types.SimpleNamespace(__arrow_c_stream__=lambda *_, **__: capsule)), field


def coordinate_fields(struct: Any) -> tuple[str, ...]:
    """Those of a point or a box, by their names. Beside other fields, x and y may be mere attributes."""
    names = {field.name for field in struct}
    layouts = ("x", "y"), ("xmin", "ymin", "xmax", "ymax")
    return next((wanted for wanted in layouts if set(wanted) <= names <= _COORDINATES), ())


def find_column(source: Any) -> Column:
    """A table arrives as a struct. Its geometry is its one column with a label, or its only column."""
    column, found = _import(source)
    if not _label_of(found) and pa.types.is_struct(column.type):
        fields = list(column.type)
        chosen = [number for number, field in enumerate(fields) if _label_of(field) or len(fields) == 1]
        if len(chosen) == 1:
            column, found = column.flatten()[chosen[0]], fields[chosen[0]]
        elif chosen or not coordinate_fields(column.type):
            names = ", ".join(repr(field.name) for field in fields)
            raise ValueError(f"the table has the columns {names}; select the one with the geometry")
    if isinstance(column.type, pa.BaseExtensionType):
        column = pa.chunked_array([chunk.storage for chunk in column.chunks], column.type.storage_type)
    if pa.types.is_dictionary(column.type):
        column = column.cast(column.type.value_type)
    return Column(column, _label_of(found), _metadata_of(found))
