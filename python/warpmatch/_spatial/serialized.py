"""Reading Arrow columns of well-known binary and text."""

import functools
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
import numpy.typing as npt
import pyarrow as pa

from warpmatch import _native
from warpmatch._array import Array
from warpmatch._dlpack import view_of_ndarray
from warpmatch._session import Settings, run
from warpmatch._spatial.layer import Floats, Geometry, Indices, Kind, Layer
from warpmatch._spatial.nesting import TOO_DEEP, first_too_deep
from warpmatch._spatial.threads import in_blocks

_BLOCK = 2**16  # rows

# A point as nearly everyone writes it. Its order and type are both 1, and x + iy is copied in one go.
_PLAIN_POINT = np.dtype([("order", "u1"), ("type", "<u4"), ("xy", "<c16")])
_LONGEST_POINT = 41  # bytes, with Z, M and an SRID


def offsets_and_bytes(array: Any) -> tuple[Indices, npt.NDArray[np.uint8]]:
    """Views the buffers of an array of binary or text."""
    if len(array) == 0:  # it need have no buffers
        return np.zeros(1, np.int64), np.empty(0, np.uint8)
    _, offsets, content = array.buffers()
    dtype = np.int64 if array.type in (pa.large_binary(), pa.large_string()) else np.int32
    starts: Any = np.frombuffer(offsets, dtype, array.offset + len(array) + 1)[array.offset :]
    return starts, np.frombuffer(content or b"", np.uint8)


def _copy_plain_points(chunk: Any, xy: Floats) -> bool:
    starts, content = offsets_and_bytes(chunk)
    if chunk.null_count or (np.diff(starts) != _PLAIN_POINT.itemsize).any():
        return False
    points = content[starts[0] : starts[-1]].view(_PLAIN_POINT)
    xy.view(np.complex128)[:, 0] = points["xy"]
    return bool((points["order"] == 1).all() and (points["type"] == 1).all())


def _read_plain_points(column: Any, threads: int) -> Layer | None:
    """This takes a fifth of the time of parsing them. Gives None if any row is something else."""
    xy = np.empty((len(column), 2))
    are_plain = True

    def read(block: slice) -> None:
        nonlocal are_plain
        begin = block.start
        for chunk in filter(len, column[block].chunks):
            if not (are_plain and _copy_plain_points(chunk, xy[begin : begin + len(chunk)])):
                are_plain = False
            begin += len(chunk)

    in_blocks(read, len(column), _BLOCK, threads)
    return Layer(Kind.POINT, (xy,)) if are_plain else None


def _shapes_at(array: Any, rows: Indices) -> Geometry:
    import shapely

    items = array.take(rows).to_numpy(zero_copy_only=False)
    if (deep := first_too_deep(items, is_text=False)) is not None:
        raise ValueError(f"row {rows[deep]} cannot be read: {TOO_DEEP}")
    with np.errstate(invalid="ignore"):
        return np.asarray(shapely.from_wkb(items, on_invalid="fix"))


def _read_by_library(column: Any, threads: int) -> Layer | None:
    column = column.cast(pa.large_binary())
    array = column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()
    if array.null_count:  # a null may have bytes
        array = array.fill_null(b"")
    starts, content = offsets_and_bytes(array)
    settings = Settings(threads=threads, progress=False)
    try:
        kind, views = run(settings, _native.read_wkb, view_of_ndarray(content), view_of_ndarray(starts))
    except ValueError:
        return None
    xy, dimensions, *lists = (None if view is None else np.asarray(Array._of(view)) for view in views)
    offsets = tuple(level for level in lists if level is not None)
    parse = functools.partial(_shapes_at, array) if offsets else None
    return Layer(Kind(kind), (xy,), offsets, dimensions, parse=parse)


def read_wkb(column: Any, threads: int) -> Layer | None:
    """Takes a chunked array of binary. Gives None if a row is damaged, curved or short of vertices."""
    if column.type not in (pa.binary(), pa.large_binary()):
        column = column.cast(pa.large_binary())
    points = _read_plain_points(column, threads)
    return _read_by_library(column, threads) if points is None else points


def read_points(column: Any, threads: int) -> Layer | None:
    """Gives None unless all rows are points, null or empty."""
    for chunk in column.chunks:  # a look at the first rows saves parsing most other layers
        if np.diff(offsets_and_bytes(chunk[:16])[0]).max(initial=0) > _LONGEST_POINT:
            return None
    layer = read_wkb(column, threads)
    return layer if layer is not None and layer.kind == Kind.POINT else None


def _complaint(parse: Callable[..., Any], item: str | bytes, row: int) -> str:
    """Says why GEOS refuses a shape that is well formed. For one that is not, this raises."""
    import shapely

    try:
        parse(item)
    except (shapely.GEOSException, NotImplementedError) as error:
        kind, _, cause = str(error).strip().rpartition("Exception: ")
        if kind != "IllegalArgument":
            raise ValueError(
                f"row {row} is not {'WKT' if isinstance(item, str) else 'WKB'} that can be read: {cause}"
            ) from None
        return cause
    return ""


def _parse(parse: Callable[..., Any], column: Any) -> Geometry:
    """shapely's parsers hold the GIL, so threads would not help. Blocks bound the memory of their input."""
    import shapely

    geometry, refused = np.empty(len(column), object), {}
    for begin in range(0, len(column), _BLOCK):
        items = column[begin : begin + _BLOCK].to_numpy()
        if (deep := first_too_deep(items, parse is shapely.from_wkt)) is not None:
            raise ValueError(f"row {begin + deep} cannot be read: {TOO_DEEP}")
        shapes = geometry[begin : begin + _BLOCK]
        try:
            with np.errstate(invalid="ignore"):
                shapes[:] = parse(items, on_invalid="fix")
        except NotImplementedError:  # a curve, which the loop below finds
            shapes[:] = None
        for row in np.flatnonzero(shapely.is_missing(shapes) & items.astype(bool)).tolist():
            refused[begin + row] = _complaint(parse, items[row], begin + row)
    if refused:
        row, cause = next(iter(refused.items()))
        warnings.warn(
            f"{len(refused):,} of the shapes cannot be built, and match nothing; "
            f"the first is row {row}: {cause}",
            stacklevel=2,
        )
    return geometry


def read_serialized(column: Any, threads: int) -> Layer:
    """Takes a chunked array of WKB, or of WKT. A value without bytes counts as null.

    WKB that the library refuses is left to shapely, which may mend it.
    """
    is_text = "string" in str(column.type)
    if not is_text and (layer := read_wkb(column, threads)) is not None:
        return layer

    import shapely

    from warpmatch._spatial.from_shapely import read_geometry

    return read_geometry(_parse(shapely.from_wkt if is_text else shapely.from_wkb, column), threads)
