"""Which columns the result has, and their names."""

import argparse
import dataclasses
import itertools
import warnings
from collections.abc import Callable, Iterator, Sequence

import pyarrow as pa

from warpmatch._join.source import Column, Source, find_name


def left_columns(left: Source, options: argparse.Namespace) -> list[int]:
    """Text keeps geometry as LEFT spelled it, and only Parquet has a use for the rows' boxes."""
    if options.pairs:
        return []
    if options.format is None:  # a shard, which must serve any
        return list(range(len(left.columns)))
    is_text = options.format in ("csv", "tsv")
    unwanted = {"wkt": not is_text, "covering": options.format != "parquet"}
    kept = [i for i, column in enumerate(left.columns) if not unwanted.get(column.role)]
    return [i for i in kept if not (i == left.geometry and left.is_spelled and is_text)]


def right_columns(right: Source, options: argparse.Namespace) -> list[int]:
    if options.pairs or options.count or options.how == "anti":
        return []
    stored = right.columns[: -1 if right.is_spelled else None]
    if options.columns is not None:
        names = [column.name for column in stored]
        return list(dict.fromkeys(find_name(right.name, "column", name, names) for name in options.columns))
    return [
        i for i, column in enumerate(stored) if i != right.geometry and column.role not in ("wkt", "covering")
    ]


def _spellings(name: str, most_bytes: int | None) -> Iterator[str]:
    """The name, name_2, name_3 and so on, cut to fit."""
    for ending in itertools.chain([""], (f"_{number}" for number in itertools.count(2))):
        yield name.encode()[: most_bytes and most_bytes - len(ending)].decode(errors="ignore") + ending


def unused(name: str, is_taken: Callable[[str], bool], most_bytes: int | None = None) -> str:
    return next(itertools.filterfalse(is_taken, _spellings(name, most_bytes)))


def _renamed(columns: list[Column], names: Sequence[str]) -> list[Column]:
    return [dataclasses.replace(column, name=name) for column, name in zip(columns, names, strict=True)]


def warn_of_renaming(before: list[str], after: list[str]) -> None:
    if changes := [f"{old!r} to {new!r}" for old, new in zip(before, after, strict=True) if old != new]:
        warnings.warn(f"to suit the output's format, columns are renamed: {', '.join(changes)}", stacklevel=1)


def made_distinct(
    columns: list[Column], fold: Callable[[str], str] = str, most_bytes: int | None = None
) -> list[Column]:
    """For a format that needs a name for each column, and no two that `fold` makes alike."""
    names, taken = [""] * len(columns), set()
    for i, column in enumerate(columns):  # the names that can stay come first
        fits = next(_spellings(column.name, most_bytes)) == column.name
        if column.name and fits and fold(column.name) not in taken:
            names[i] = column.name
            taken.add(fold(column.name))
    untried: dict[str, Iterator[str]] = {}  # so that many columns of one name need not each start at 2
    for i, column in enumerate(columns):
        if not names[i]:
            first = next(spellings := _spellings(column.name or f"column_{i + 1}", most_bytes))
            rest = untried.setdefault(first, itertools.chain([first], spellings))
            names[i] = next(name for name in rest if fold(name) not in taken)
            taken.add(fold(names[i]))
    warn_of_renaming([column.name for column in columns], names)
    return _renamed(columns, names)


def _suffixed(name: str, suffix: str) -> str:
    return f"{name}_{suffix}" if suffix else name


def _new_name(name: str, taken: set[str]) -> str:
    found = unused(name, taken.__contains__)
    if found != name:
        warnings.warn(f"there is already a column {name!r}, so the new one is {found!r}", stacklevel=1)
    taken.add(found)
    return found


def _value_columns(options: argparse.Namespace, taken: set[str]) -> list[Column]:
    if options.count:
        return [Column(_new_name("count", taken), pa.int64())]
    if options.predicate != "nearest" or (options.pairs and not options.distance_column):
        return []
    return [Column(_new_name(options.distance_column or "distance", taken), pa.float64())]


def _told_apart(columns: list[Column], shared: set[str], suffix: str, taken: set[str]) -> list[Column]:
    def name_of(name: str) -> str:
        return _new_name(_suffixed(name, suffix), taken) if suffix and name in shared else name

    return _renamed(columns, [name_of(column.name) for column in columns])


def result_columns(
    left: list[Column], geometry: int | None, right: list[Column], options: argparse.Namespace
) -> list[Column]:
    """LEFT's, the row in RIGHT, RIGHT's, and a distance or count. The geometry never gets a suffix."""
    if options.pairs:
        numbers = [Column("left", pa.int64()), Column("right", pa.int64())]
        return numbers + _value_columns(options, {"left", "right"})
    left_suffix, right_suffix = options.suffixes or ("left", "right")
    right = [c if c.role == "geometry" else Column(c.name, c.type) for c in right]  # only LEFT's ids identify
    shared = {column.name for column in left} & {column.name for column in right}
    taken = {column.name for column in (*left, *right)}
    columns = _told_apart([c for i, c in enumerate(left) if i != geometry], shared, left_suffix, taken)
    if geometry is not None:
        name = _new_name(left[geometry].name, {column.name for column in columns})
        columns.insert(geometry, dataclasses.replace(left[geometry], name=name))
    if options.how == "anti":
        return columns
    if not options.count:
        columns.append(Column(_new_name(_suffixed("index", right_suffix), taken), pa.int64()))
    return columns + _told_apart(right, shared, right_suffix, taken) + _value_columns(options, taken)
