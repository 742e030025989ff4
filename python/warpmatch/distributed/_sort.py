"""Sorts and top-k of Dask arrays. They return Dask arrays, and compute nothing themselves."""

import functools
import math
import operator
from collections.abc import Callable
from typing import Any, Unpack

import dask
import dask.array as da
import numpy as np
from dask.base import tokenize
from dask.highlevelgraph import HighLevelGraph
from dask.utils import parse_bytes

import warpmatch as wm
from warpmatch._arguments import read_flag, read_index_type, read_integer
from warpmatch._session import Settings
from warpmatch._sort_call import Axis, Nan, read_axes
from warpmatch.distributed import _sorting
from warpmatch.distributed._arrays import check_chunks
from warpmatch.distributed._job import for_workers
from warpmatch.distributed._sorting import Order

# A long sequence is cut into runs, and the tasks grow with their square. So small chunks are merged.
_MOST_SMALL_RUNS = 32
_SHORTEST_RUN = 2**20
_FAN_IN = 8  # lists of the best k that one task merges

Graph = dict[Any, Any]


def _run_length(x: da.Array) -> int:
    """The most items that a task sorts: those of the largest chunk, or more, up to Dask's usual chunk."""
    usual = parse_bytes(dask.config.get("array.chunk-size")) // x.dtype.itemsize
    return int(
        max(math.prod(x.chunksize), min(usual, max(_SHORTEST_RUN, x.shape[-1] // _MOST_SMALL_RUNS)), 1)
    )


def _with_whole_rows(x: da.Array, items: int) -> da.Array:
    if x.numblocks[-1] == 1:
        return x
    return x.rechunk(("auto",) * (x.ndim - 1) + (-1,), block_size_limit=items * x.dtype.itemsize)


class _Plan:
    """A graph that works along the last axis, and ends in a pair of values and indices for each chunk."""

    def __init__(self, x: da.Array, order: Order, *more: object) -> None:
        self.x, self.order, self.graph = x, order, Graph()
        self._token = tokenize(x, order, *more)

    def name(self, step: str) -> str:
        return f"warpmatch-{step}-{self._token}"

    def add(self, step: str, place: tuple[int, ...], task: Callable[..., Any], *inputs: object) -> Any:
        key = self.name(step), *place
        self.graph[key] = task, *inputs
        return key

    def start(self, row: tuple[int, ...], task: Callable[..., Any]) -> list[Any]:
        """Gives `task` each chunk of a row of chunks, and its first index."""
        firsts = np.cumulative_sum(self.x.chunks[-1], include_initial=True)[:-1].tolist()
        return [
            self.add("run", (*row, i), task, (self.x.name, *row, i), first) for i, first in enumerate(firsts)
        ]

    def finish(
        self, lengths: tuple[int, ...], ends: Callable[[tuple[int, ...]], list[Any]]
    ) -> list[da.Array]:
        """`ends` adds the tasks of a row of chunks, and returns the keys of its pairs."""
        outputs = {"values": self.x.dtype, "indices": self.order.index_type}
        pairs = {
            (*row, i): key for row in np.ndindex(self.x.numblocks[:-1]) for i, key in enumerate(ends(row))
        }
        shared = HighLevelGraph.from_collections(self.name("pairs"), self.graph, [self.x])
        arrays = []
        for side, (step, dtype) in enumerate(outputs.items()):
            name = self.name(step)
            layer = {(name, *place): (operator.itemgetter(side), key) for place, key in pairs.items()}
            graph = HighLevelGraph(
                shared.layers | {name: layer}, shared.dependencies | {name: {self.name("pairs")}}
            )
            meta = np.empty((0,) * self.x.ndim, dtype)
            arrays.append(da.Array(graph, name, (*self.x.chunks[:-1], lengths), meta=meta))
        return arrays


def _sort_long_row(plan: _Plan, row: tuple[int, ...]) -> list[Any]:
    lengths, add = plan.x.chunks[-1], plan.add
    step, count = _sorting.sample_step(lengths), len(lengths)
    runs = plan.start(row, functools.partial(_sorting.sort_chunk, plan.order))
    samples = [add("sample", (*row, i), _sorting.sample, run, step) for i, run in enumerate(runs)]
    cuts = add("cuts", row, functools.partial(_sorting.find_cuts, plan.order, lengths, step), samples)
    parts = [
        [add("part", (*row, i, j), _sorting.copy_part, run, cuts, i, j) for j in range(count)]
        for i, run in enumerate(runs)
    ]

    # Merges wait until every run is cut up. Otherwise Dask reads all the spilled runs again for each merge.
    done = [add("split", (*row, i), len, own) for i, own in enumerate(parts)]
    ready = add("ready", row, _sorting.after, cuts, done)
    merge = functools.partial(_sorting.merge, plan.order, len(row) + 1)
    return [add("merge", (*row, j), merge, [own[j] for own in parts], ready, j) for j in range(count)]


def _sort_rows(x: da.Array, order: Order) -> list[da.Array]:
    items = _run_length(x)
    if x.shape[-1] <= items or x.numblocks[-1] == 1:
        plan = _Plan(_with_whole_rows(x, items), order)
        return plan.finish(
            x.shape[-1:], lambda row: plan.start(row, functools.partial(_sorting.sort_chunk, order))
        )
    length = math.ceil(x.shape[-1] / math.ceil(x.shape[-1] / items))
    plan = _Plan(x.rechunk((1,) * (x.ndim - 1) + (length,)), order)
    return plan.finish(plan.x.chunks[-1], functools.partial(_sort_long_row, plan))


def _select_in_row(plan: _Plan, k: int, row: tuple[int, ...]) -> list[Any]:
    lists, level = plan.start(row, functools.partial(_sorting.select, plan.order, k)), 0
    merge = functools.partial(_sorting.select_again, plan.order, k)
    while len(lists) > 1:
        groups = [lists[i : i + _FAN_IN] for i in range(0, len(lists), _FAN_IN)]
        lists, level = (
            [plan.add("best", (*row, level, i), merge, group) for i, group in enumerate(groups)],
            level + 1,
        )
    return lists


def _select_rows(x: da.Array, order: Order, k: int) -> list[da.Array]:
    rows = math.prod(x.chunksize[:-1])
    if x.numblocks[-1] > 1 and rows * k * min(_FAN_IN, x.numblocks[-1]) > _run_length(x):
        return [result[..., :k] for result in _sort_rows(x, order)]
    plan = _Plan(x, order, k)
    return plan.finish((k,), functools.partial(_select_in_row, plan, k))


class _Call:
    """The caller's array, with its sorted axes made into one, the last."""

    def __init__(
        self, x: Any, axis: Axis, descending: bool, nan: Nan, index_type: object, settings: Settings
    ) -> None:
        x = da.asarray(x)
        check_chunks(x)
        if x.size == 0:  # Dask reshapes such an array only in one chunk
            x = da.empty(x.shape, dtype=x.dtype, chunks=tuple((length,) for length in x.shape))
        wm.sort(np.zeros((1,) * x.ndim, x.dtype), axis, descending, nan=nan, device="cpu")  # for its checks
        self._axes, self._flat = read_axes(axis, x.ndim), axis is None
        self._others = [number for number in range(x.ndim) if number not in self._axes]
        moved = x.transpose(*self._others, *self._axes) if x.ndim else x
        self._shape, kept = moved.shape, len(self._others)
        self.rows = moved.reshape((*moved.shape[:kept], math.prod(moved.shape[kept:])))
        indices = None if index_type is None else read_index_type("index_type", index_type)
        if indices and self.rows.shape[-1] > np.iinfo(indices).max + 1:
            raise ValueError(
                f"the indices of {self.rows.shape[-1]} items do not fit in {indices}; ask for int64"
            )
        self.order = Order(bool(descending), nan, indices, for_workers(settings))

    def sorted(self, side: int) -> da.Array:
        rows = _sort_rows(self.rows, self.order)[side]
        return (
            rows
            if self._flat
            else rows.reshape(self._shape).transpose(*np.argsort(self._others + self._axes).tolist())
        )

    def selected(self, k: int) -> list[da.Array]:
        length = self.rows.shape[-1]
        if k < 0:
            raise ValueError(f"k is {k}; it cannot be negative")
        if not self._axes:
            raise ValueError("topk needs an array with an axis")
        if k > length:
            raise ValueError(f"k is {k}, but there are only {length} items to choose from")
        place = sum(other < self._axes[-1] for other in self._others)
        return [da.moveaxis(result, -1, place) for result in _select_rows(self.rows, self.order, k)]


def sort(
    x: Any, axis: Axis = -1, descending: bool = False, *, nan: Nan = "last", **settings: Unpack[Settings]
) -> da.Array:
    """As `warpmatch.sort`, from a Dask array to another. The axis may be larger than any worker."""
    return _Call(x, axis, descending, nan, None, settings).sorted(0)


def argsort(
    x: Any,
    axis: Axis = -1,
    descending: bool = False,
    *,
    nan: Nan = "last",
    index_type: object = None,
    **settings: Unpack[Settings],
) -> da.Array:
    """As `warpmatch.argsort`, from a Dask array to another."""
    return _Call(x, axis, descending, nan, "int64" if index_type is None else index_type, settings).sorted(1)


def topk(
    x: Any,
    k: int,
    axis: Axis = -1,
    largest: bool = True,
    *,
    nan: Nan = "last",
    index_type: object = None,
    **settings: Unpack[Settings],
) -> tuple[da.Array, da.Array]:
    """As `warpmatch.topk`, from a Dask array to two. `dask.compute(values, indices)` does the work once."""
    index_type = "int64" if index_type is None else index_type
    call = _Call(x, axis, read_flag("largest", largest), nan, index_type, settings)
    values, indices = call.selected(read_integer("k", k))
    return values, indices
