"""The joined frame: what it takes from each of the two, and putting that together."""

import copy
from collections.abc import Hashable
from typing import Any, NamedTuple

import geopandas
import numpy as np
import numpy.typing as npt
import pandas as pd

from warpmatch._session import Settings
from warpmatch._sjoin import labels
from warpmatch._sjoin.gather import Column, gather
from warpmatch._sjoin.rows import Pairs, Rows
from warpmatch._spatial.threads import count_threads

# pandas warns of adding a column to a frame of over 100 separate arrays, so it may merge those of a wide one.
_MOST_SEPARATE = 64


class Side(NamedTuple):
    frame: Any
    places: list[int]  # of the columns that the result takes
    names: labels.Names


class Plan(NamedTuple):
    kept: Side  # which gives the result its index and geometry
    other: Side
    keeps_right: bool


def shapes_of(frame: Any) -> npt.NDArray[np.object_]:
    return np.asarray(frame.geometry.array)


def _side(role: str, frame: Any, suffix: str | None, without: list[Hashable]) -> Side:
    # Among columns of several levels, the geometry's name is padded with empty strings.
    geometry = frame.active_geometry_name
    padded = (geometry, *[""] * (frame.columns.nlevels - 1))
    columns = [geometry if frame.columns.nlevels > 1 and name == padded else name for name in frame.columns]
    dropped = set(without)
    places = [place for place, name in enumerate(columns) if name not in dropped]
    levels, is_multi = list(frame.index.names), isinstance(frame.index, pd.MultiIndex)
    names = labels.Names(role, levels, [columns[place] for place in places], suffix, is_multi)
    return Side(frame, places, names)


def plan(
    left_df: Any, right_df: Any, how: str, suffixes: tuple[str | None, str | None], keys: list[Hashable]
) -> Plan:
    """This comes before the join, so that a clash of names is refused at once."""
    keeps_right = how == "right"
    left_geometry, right_geometry = left_df.active_geometry_name, right_df.active_geometry_name
    left = _side("left_df", left_df, suffixes[0], [left_geometry] if keeps_right else [])
    right = _side("right_df", right_df, suffixes[1], keys if keeps_right else [right_geometry, *keys])
    names = labels.settle(
        left.names, right.names, keeps_right, right_geometry if keeps_right else left_geometry
    )
    left, right = left._replace(names=names[0]), right._replace(names=names[1])
    return Plan(right, left, True) if keeps_right else Plan(left, right, False)


def _array_of(values: Any) -> Any:
    """The array of a Series or an Index: NumPy's if it has one."""
    return values.to_numpy() if isinstance(values.dtype, np.dtype) else values.array


def _columns_of(side: Side) -> list[Any]:
    return [_array_of(side.frame.iloc[:, place]) for place in side.places]


def _levels_of(index: Any) -> list[Any]:
    """Levels that hold objects get the dtype of those, as from reset_index."""
    # pandas reads a number as a level's name before it tries it as a place.
    nameless = index.set_names([None] * index.nlevels)
    return [_array_of(nameless.get_level_values(level).infer_objects()) for level in range(index.nlevels)]


def _take_index(side: Side, rows: Rows) -> Any:
    index = side.frame.index
    names = [None if old is None else new for old, new in zip(index.names, side.names.levels, strict=True)]
    if index.nlevels > 1:
        index = index.set_levels([level.infer_objects() for level in index.levels])
        return index.take(rows).remove_unused_levels().set_names(names)
    if isinstance(index, pd.RangeIndex) and (index.start, index.step) == (0, 1):
        values = rows
    else:
        values = _levels_of(index)[0].take(rows)
    taken = pd.Index(values, values.dtype, copy=False, name=names[0], tupleize_cols=False)
    if isinstance(taken, pd.DatetimeIndex | pd.TimedeltaIndex):
        taken.freq = None  # pandas 3.0 finds one wherever the rows happen to be evenly spaced
    return taken


def _wrap(table: Any, plan: Plan) -> Any:
    """Makes a GeoDataFrame of a table whose columns are numbered.

    Naming the geometry to the constructor or to set_geometry would check and copy it. pandas' way to pass on
    a frame's metadata does neither.
    """
    kept, other = plan.kept.frame, plan.other.frame
    joined = geopandas.GeoDataFrame(table, copy=False).__finalize__(kept)

    # The left frame passes on its class, and what that adds to the metadata, if it passes on any geometry.
    left = plan.other if plan.keeps_right else plan.kept
    if (
        type(left.frame) is not geopandas.GeoDataFrame
        and (left.frame.dtypes.iloc[left.places] == "geometry").any()
    ):
        joined = type(left.frame)(joined).__finalize__(left.frame).__finalize__(joined)
    joined.flags.allows_duplicate_labels = True
    joined.attrs = copy.deepcopy(kept.attrs) if kept.attrs and kept.attrs == other.attrs else {}
    return joined


def build(plan: Plan, pairs: Pairs, settings: Settings) -> Any:
    kept, other = plan.kept, plan.other
    ours = [Column(values, pairs.kept, False) for values in _columns_of(kept)]
    theirs = [
        Column(values, pairs.other, pairs.has_unmatched)
        for values in _levels_of(other.frame.index) + _columns_of(other)
    ]
    if plan.keeps_right:
        columns, names = theirs + ours, other.names.all + kept.names.columns
    else:
        columns, names = ours + theirs, kept.names.columns + other.names.all

    taken = gather(columns, count_threads(settings))
    table = pd.DataFrame(dict(enumerate(taken)), copy=len(columns) > _MOST_SEPARATE)
    joined = _wrap(table, plan)
    joined.columns = pd.Index(names, tupleize_cols=False)
    joined.index = _take_index(kept, pairs.kept)
    return joined
