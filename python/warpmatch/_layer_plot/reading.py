"""From the command's files to the map."""

import argparse
import contextlib
import os
import re
import shutil
import sys
import tempfile
from typing import IO, Any, NamedTuple

import numpy as np
from matplotlib.figure import Figure

from warpmatch._join.reading import choices_of, open_source
from warpmatch._join.shapes import ShapeError, Shapes
from warpmatch._join.source import Source, find_name, joined
from warpmatch._join.systems import Projection
from warpmatch._layer_plot import colours, drawing, marks
from warpmatch._paths import Floats
from warpmatch._picture import printable
from warpmatch._spatial.systems import Crs, are_same

# The columns that `join` adds. It numbers one whose name is taken, so the last is that of the latest join.
# A Shapefile cuts names to ten bytes.
_ADDED = re.compile(r"(count|index_right?)(_\d+)?")


class _Layer(NamedTuple):
    source: Source
    shapes: Shapes
    column: tuple[str, Any] | None


def _readable_again(path: str, file: IO[bytes], stack: contextlib.ExitStack) -> str:
    """A pipe has lost its start to `file`'s buffer, so all of it is copied."""
    if path != "-" and file.seekable():
        return path
    copy = stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
    shutil.copyfileobj(file, copy, 1 << 20)
    copy.seek(0)
    if path != "-":
        return f"/dev/fd/{copy.fileno()}"
    os.dup2(copy.fileno(), sys.stdin.fileno())
    return path


def _choose_column(source: Source, wanted: str | None) -> int | None:
    places = [
        place for place, column in enumerate(source.columns) if column.role in ("attribute", "fid", "id")
    ]
    names = [source.columns[place].name for place in places]
    if wanted is not None:
        return places[find_name(source.name, "column", wanted, names)]
    added = [place for place, name in zip(places, names, strict=True) if _ADDED.fullmatch(name)]
    return added[-1] if added else None


def _read(source: Source, column: int | None) -> _Layer:
    wanted = [source.geometry] if column is None else [column, source.geometry]
    batches = list(source.read(wanted))
    arrays = [joined([batch[i] for batch in batches], source.columns[c].type) for i, c in enumerate(wanted)]
    shapes = source.columns[source.geometry].shapes(arrays[-1])
    return _Layer(source, shapes, None if column is None else (source.columns[column].name, arrays[0]))


def _marks_of(layer: _Layer, target: Source) -> marks.Marks:
    source = layer.source
    try:
        geometry = layer.shapes.points() or layer.shapes.to_shapely()
    except ShapeError as error:
        raise ValueError(f"{source.name}: row {error.row}: {error}") from None
    if source.crs and target.crs and not are_same(source.crs, target.crs):
        geometry, _ = Projection(source, target.crs)(geometry)
    return marks.of_points(*geometry) if isinstance(geometry, tuple) else marks.of_shapes(geometry)


def _colouring(layer: _Layer, is_chosen: bool) -> colours.Colouring:
    if layer.column is None:
        return colours.plain(len(layer.shapes))
    is_of_matches = layer.column[0].startswith("index_righ") and not is_chosen
    try:
        return (colours.by_match if is_of_matches else colours.by_column)(*layer.column)
    except ValueError as error:
        raise ValueError(f"{layer.source.name}: {error}") from None


def _is_in_degrees(crs: Crs, bounds: Floats) -> bool:
    """CSV states no reference system, and what fits on the globe most likely lies there."""
    return bool(crs.is_geographic if crs else (np.abs(bounds) <= (360, 90, 360, 90)).all())


def _axis_labels(crs: Crs) -> tuple[str, str]:
    if not crs or not crs.axis_info:
        return "x", "y"
    unit = crs.axis_info[0].unit_name
    return ("Longitude", "Latitude") if crs.is_geographic else (f"x ({unit})", f"y ({unit})")


def _summary(layer: _Layer, colouring: colours.Colouring) -> str:
    rows = f"{len(layer.shapes):,} row{'s' * (len(layer.shapes) != 1)}"
    by = f", by {printable(colouring.title, 24)}" if colouring.title else ""
    return f"{printable(os.path.basename(layer.source.name), 32)}: {rows}{by}"


def draw(options: argparse.Namespace, file: IO[bytes]) -> Figure:
    """`file` is the input, of which nothing has been read."""
    own, of_outline = choices_of(options, ""), choices_of(options, "outline-")
    with contextlib.ExitStack() as stack:
        source = open_source(_readable_again(options.input, file, stack), own, stack)
        under = [_read(open_source(path, of_outline, stack), None) for path in options.series]
        layer = _read(source, _choose_column(source, options.column))
    crs = source.crs or (under[0].source.crs if under else None)
    shown, backdrop = _marks_of(layer, source), _marks_of(under[0], source) if under else None

    bounds = shown.bounds()
    if bounds is None and backdrop:
        bounds = backdrop.bounds()
    bounds = np.zeros(4) if bounds is None else bounds
    frame = drawing.frame_around(bounds, _is_in_degrees(crs, bounds))
    colouring = _colouring(layer, options.column is not None)
    title = _summary(layer, colouring) if options.title is None else options.title
    return drawing.draw(frame, _axis_labels(crs), title, shown, colouring, backdrop)
