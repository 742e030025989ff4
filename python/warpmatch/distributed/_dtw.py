"""DTW matrices and nearest series, by tiles of some queries against some series."""

import contextlib
import itertools
import math
from collections.abc import Iterator
from typing import Any, Unpack

import numpy as np
import numpy.typing as npt
from distributed import Client

import warpmatch as wm
from warpmatch._dtw_options import Cost, Count, Scaling, read_k
from warpmatch._frameworks import AnyArray
from warpmatch._matches import Matches, matches_in
from warpmatch._series import Series, home_of
from warpmatch._session import Settings
from warpmatch.distributed._job import TASKS_A_SLOT, Job
from warpmatch.distributed._series import Piece, Pieces
from warpmatch.distributed._tables import Columns, pick, places_in, stack, within_best
from warpmatch.distributed._worker import here, rewording, rows_of

_TILE_SIDE = 4096  # a tile of the matrix has at most its square of distances


@contextlib.contextmanager
def _naming(names: tuple[str, str], first: Piece, second: Piece | None, *, one_set: bool) -> Iterator[None]:
    """Gives an error the caller's name for the set, and the caller's row."""
    with (
        rewording(f"^{names[1]}:", lambda found: f"{names[0]}:" if one_set else found[0]),
        rows_of(names[0], first.rows),
        rows_of(names[1], (second or first).rows),
    ):
        yield


# ---- Matrices ----


def _tile(a: Piece, b: Piece | None, one_set: bool, choices: dict[str, Any], settings: Settings) -> Any:
    with _naming(("a", "b"), a, b, one_set=one_set):
        return wm.dtw_matrix(a.read(), b and b.read(), **choices, **here(settings))


def _plan_tiles(job: Job, rows: Pieces, columns: Pieces | None) -> list[tuple[Piece, Piece | None]]:
    """A set against itself needs the upper triangle, with None for the second piece on the diagonal."""
    wanted = TASKS_A_SLOT * job.slots
    if columns is None:
        pieces = rows.cut(job, math.ceil(max(math.sqrt(2 * wanted), rows.count / _TILE_SIDE)))
        return [(a, None if a is b else b) for a, b in itertools.combinations_with_replacement(pieces, 2)]
    area = max(1, rows.count * columns.count)
    wanted = max(wanted, math.ceil(area / _TILE_SIDE**2))
    down = rows.cut(job, min(wanted, round(rows.count / math.sqrt(area / wanted))))
    return list(itertools.product(down, columns.cut(job, math.ceil(wanted / len(down)))))


def dtw_matrix(
    a: Series,
    b: Series | None = None,
    radius: int | None = None,
    *,
    cost: Cost = "squared",
    scaling: Scaling = "raw",
    client: Client | None = None,
    **settings: Unpack[Settings],
) -> AnyArray:
    """As `warpmatch.dtw_matrix`. A set may also be a Dask array, or the path of a .npy file."""
    choices = {"radius": radius, "cost": cost, "scaling": scaling}
    with Job(client, settings) as job:
        rows = Pieces(job, "a", a)
        columns = rows if b is None else Pieces(job, "b", b)
        matrix = np.empty((rows.count, columns.count))
        tiles = _plan_tiles(job, rows, None if b is None else columns)
        futures = job.map(_tile, [(*pair, b is None, choices, job.settings) for pair in tiles])
        for (first, second), tile in zip(tiles, job.results("warping", futures), strict=True):
            down, across = (slice(piece.rows.start, piece.rows.stop) for piece in (first, second or first))
            matrix[down, across] = tile
            if b is None:
                matrix[across, down] = tile.T
    return home_of(rows.home, columns.home).deliver(matrix)


# ---- Nearest series ----


def _nearest_in_tile(
    queries: Piece, series: Piece | None, one_set: bool, choices: dict[str, Any], settings: Settings
) -> Columns:
    with _naming(("queries", "series"), queries, series, one_set=one_set):
        found = wm.dtw_nearest(queries.read(), series and series.read(), **choices, **here(settings)).columns
    first = (series or queries).rows.start
    return found | {"query": found["query"] + queries.rows.start, "index": found["index"] + first}


def _shortlist(tables: list[Columns], k: int) -> Columns:
    """Keeps each query's k nearest of all the tiles, with ties. They stay in their order within a tile."""
    found = stack(tables)
    found = pick(found, np.lexsort((found["distance"], found["query"])))
    return pick(found, within_best(found["query"], found["distance"], k))


def _find_doubts(found: Columns, pieces: list[Piece]) -> npt.NDArray[np.bool_]:
    """Ranking is by the sum, and two sums can have one root. Marks the queries with such a tie of tiles."""
    query, distance = found["query"], found["distance"]
    piece = np.searchsorted([piece.rows.stop for piece in pieces], found["index"], "right")
    ties = (
        (np.diff(query) == 0) & (distance[1:] == distance[:-1]) & (distance[1:] > 0) & (np.diff(piece) != 0)
    )
    return np.isin(query, query[1:][ties])


def _copy_rows(piece: Piece, numbers: npt.NDArray[np.int64]) -> dict[int, Any]:
    """Each is a set of one series, in the form of the whole."""
    series, first = piece.read(), piece.rows.start
    return {i: series[i - first : i - first + 1] for i in numbers.tolist()}


def _rank_again(
    queries: Piece, found: Columns, copies: list[dict[int, Any]], choices: dict[str, Any], settings: Settings
) -> Columns:
    asked, settings, tables = _copy_rows(queries, np.unique(found["query"])), here(settings), []
    stored = {number: series for copy in copies for number, series in copy.items()}
    starts = np.searchsorted(found["query"], list(asked))
    for (query, one), indices in zip(asked.items(), np.split(found["index"], starts[1:]), strict=True):
        numbers = np.sort(indices)
        sets = [stored[number] for number in numbers.tolist()]
        series = [only for (only,) in sets] if isinstance(sets[0], list) else np.concatenate(sets)
        ranked = wm.dtw_nearest(one, series, **choices, **settings).columns
        tables.append(ranked | {"query": ranked["query"] + query, "index": numbers[ranked["index"]]})
    return stack(tables)


def _settle_doubts(
    job: Job, found: Columns, queries: list[Piece], series: list[Piece], choices: dict[str, Any]
) -> Columns:
    """Lets the library rank the shortlists that distances alone cannot."""
    doubtful, futures = _find_doubts(found, series), []
    for piece in queries:
        own = pick(
            found, doubtful & (found["query"] >= piece.rows.start) & (found["query"] < piece.rows.stop)
        )
        if len(numbers := np.unique(own["index"])):
            shares = np.split(numbers, np.searchsorted(numbers, [other.rows.start for other in series[1:]]))
            copies = job.map(_copy_rows, [pair for pair in zip(series, shares, strict=True) if len(pair[1])])
            futures.append(job.submit(_rank_again, piece, own, copies, choices, job.settings))
    found = stack([pick(found, ~doubtful), *job.results("ranking", futures)])
    return pick(found, np.argsort(found["query"], kind="stable"))


def dtw_nearest(
    queries: Series,
    series: Series | None = None,
    k: Count = "auto",
    radius: int | None = None,
    *,
    cost: Cost = "squared",
    scaling: Scaling = "raw",
    max_distance: float | None = None,
    client: Client | None = None,
    **settings: Unpack[Settings],
) -> Matches:
    """As `warpmatch.dtw_nearest`. A set may also be a Dask array, or the path of a .npy file."""
    most, one_set = read_k(k, max_distance), series is None
    choices = {
        "k": most,
        "radius": radius,
        "cost": cost,
        "scaling": scaling,
        "max_distance": max_distance,
    }
    with Job(client, settings) as job:
        asked = Pieces(job, "queries", queries)
        stored = asked if one_set else Pieces(job, "series", series)

        # The more series a query meets in one task, the more of them it can prune.
        wanted = TASKS_A_SLOT * job.slots
        down = asked.cut(job, math.ceil(math.sqrt(wanted)) if one_set else wanted)
        across = down if one_set else stored.cut(job, math.ceil(job.slots / len(down)))
        lists = []
        for a in down:
            calls = [(a, None if a is b else b, one_set, choices, job.settings) for b in across]
            lists.append(job.map(_nearest_in_tile, calls))
        found = stack(job.gather("warping", job.map(_shortlist, [(tiles, most) for tiles in lists])))
        if cost == "squared":
            found = _settle_doubts(job, found, down, across, choices)
    found = pick(found, places_in(found["query"]) < most)
    return matches_in(found, asked.count, most, home_of(asked.home, stored.home))
