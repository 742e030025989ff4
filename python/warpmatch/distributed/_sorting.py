"""The tasks of sorts. A sequence too long for one is sorted by regular sampling.

Each of its p chunks is sorted into a run, and gives the last of every `step` items as a sample. If the
samples up to one stand for W items, then between W and W + p * step items rank no later than it. That tells
which part of each run can reach each chunk of the result, and how many items lie before those parts. So the
result has the input's chunks, known before anything is computed. Parts go by rank and not by value, so ties
are spread like any other keys, and they are joined in the runs' order, so every sort stays stable.
"""

import dataclasses
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import numpy.typing as npt

import warpmatch as wm
from warpmatch._array import on_host
from warpmatch._session import Settings
from warpmatch._sort_call import Nan
from warpmatch.distributed._worker import here

Pair: TypeAlias = tuple[Any, Any]  # values, and their indices or None

_SAMPLES_A_PART = 16  # a merge then takes about 3/16 more items than it keeps


@dataclasses.dataclass(frozen=True)
class Order:
    descending: bool
    nan: Nan
    index_type: str | None  # None for the values alone
    settings: Settings

    def keywords(self) -> dict[str, Any]:
        return {"nan": self.nan, **here(self.settings)}


class Cuts(NamedTuple):
    """Chunk j of the result is the items `kept[j]` of the merge of run[i][begins[i, j] : ends[i, j]]."""

    begins: npt.NDArray[np.int64]
    ends: npt.NDArray[np.int64]
    kept: list[slice]


def _join(pairs: list[Pair]) -> Pair:
    values, indices = zip(*pairs, strict=True)
    return np.concatenate(values, -1), None if indices[0] is None else np.concatenate(indices, -1)


def sort_chunk(order: Order, chunk: Any, first: int) -> Pair:
    if order.index_type is None:
        return wm.sort(on_host(chunk), -1, order.descending, **order.keywords()), None
    values, indices = wm.sort_with_indices(
        on_host(chunk), -1, order.descending, index_type=order.index_type, **order.keywords()
    )
    indices += first
    return values, indices


# ---- Long sequences ----


def sample_step(lengths: tuple[int, ...]) -> int:
    return max(1, max(lengths) // (_SAMPLES_A_PART * len(lengths)))


def _group_ends(length: int, step: int) -> npt.NDArray[np.int64]:
    return np.arange(step, length + step, step).clip(max=length)


def sample(run: Pair, step: int) -> Any:
    values = run[0].ravel()
    return values[_group_ends(len(values), step) - 1]


def find_cuts(order: Order, lengths: tuple[int, ...], step: int, samples: list[Any]) -> Cuts:
    weights = np.concatenate([np.diff(_group_ends(length, step), prepend=0) for length in lengths])
    ranking = wm.argsort(np.concatenate(samples), -1, order.descending, **order.keywords())
    through = np.empty_like(weights)
    through[ranking] = np.cumsum(weights[ranking])

    borders, slack = np.cumulative_sum(lengths, include_initial=True), len(lengths) * (step - 1)
    runs = np.cumsum(list(map(len, samples)))[:-1]
    before = [np.searchsorted(own, borders[:-1] - slack, "right") for own in np.split(through, runs)]
    reached = [np.searchsorted(own, borders[1:]) + 1 for own in np.split(through - weights, runs)]
    begins, ends = (np.minimum(np.array(groups) * step, np.c_[list(lengths)]) for groups in (before, reached))
    skips = (borders[:-1] - begins.sum(axis=0)).tolist()
    return Cuts(
        begins, ends, [slice(skip, skip + length) for skip, length in zip(skips, lengths, strict=True)]
    )


def copy_part(run: Pair, cuts: Cuts, i: int, j: int) -> Pair:
    """A view would keep the whole run in memory."""
    part = slice(cuts.begins[i, j], cuts.ends[i, j])
    values, indices = (None if items is None else items.ravel()[part].copy() for items in run)
    return values, indices


def after(cuts: Cuts, _tasks: object) -> Cuts:
    return cuts


def merge(order: Order, axes: int, parts: list[Pair], cuts: Cuts, number: int) -> Pair:
    values, indices = _join(parts)
    if indices is None:
        wm.sort(values, -1, order.descending, out=values, **order.keywords())
    else:
        wm.sort_by_key(values, indices, -1, order.descending, out=(values, indices), **order.keywords())
    place = (None,) * (axes - 1) + (cuts.kept[number],)
    return values[place], None if indices is None else indices[place]


# ---- Top-k ----


def select(order: Order, k: int, chunk: Any, first: int) -> Pair:
    keys, keywords = on_host(chunk), order.keywords()
    values, indices = wm.topk(
        keys, min(k, keys.shape[-1]), -1, order.descending, index_type=order.index_type, **keywords
    )
    indices += first
    return values, indices


def select_again(order: Order, k: int, lists: list[Pair]) -> Pair:
    values, indices = _join(lists)
    values, places = select(order, k, values, 0)
    return values, np.take_along_axis(indices, places, -1)
