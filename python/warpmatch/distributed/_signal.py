"""Searching a long signal on a cluster."""

import functools
import math
import re
from typing import Any, Unpack

import numpy as np
import numpy.typing as npt
from distributed import Client, Future

import warpmatch as wm
from warpmatch._arguments import read_flag
from warpmatch._dtw_options import Cost, Count, SignalScaling, read_k
from warpmatch._matches import Matches, matches_in
from warpmatch._series import AT_HOME, Series, _float_for, cut, home_of, read_set
from warpmatch._session import Settings
from warpmatch.distributed import _scan
from warpmatch.distributed._arrays import Rows, remote_rows
from warpmatch.distributed._job import TASKS_A_SLOT, Job, even_ranges, for_workers
from warpmatch.distributed._series import Piece, Pieces, values_of
from warpmatch.distributed._tables import Columns, stack
from warpmatch.distributed._worker import Resident, here, rewording, rows_of

_FIRST_MARGIN = 4096  # samples by which a stretch runs on; a longer query makes the stretches be loaded anew
_BATCH_CANDIDATES = 2**20  # that one task lists
_MOST_EXPECTED = 2**15  # candidates of a query; where more are allowed, a distance limits them
_FLOAT32_LIMIT = 2**39  # one larger sample makes the library search a whole signal in float64

Offsets = npt.NDArray[np.int64]


def _find_subjects(starts: Offsets, places: Any) -> tuple[Any, Any]:
    """Turns places in subjects that lie end to end, with a gap after each, into subjects and places there."""
    subjects = np.searchsorted(starts, places, "right") - 1
    return subjects, places - starts[subjects]


# ---- Tasks ----


def _load(samples: Any, offsets: Offsets | None, settings: Settings) -> wm.Signal:
    """`offsets` are those of subjects with a gap after each."""
    values = np.asanyarray(samples)
    return wm.Signal(values if offsets is None else [x[:-1] for x in cut(values, offsets)], **here(settings))


def _keep(samples: Any, offsets: Offsets | None, settings: Settings) -> Resident[wm.Signal]:
    return Resident(_load, (samples, offsets, settings), np.asanyarray(samples).nbytes)


def _measure(stretch: _scan.Stretch, starts: Offsets) -> tuple[int, Any, Any]:
    def place(found: re.Match[str]) -> str:
        return "row {}, position {}".format(*_find_subjects(starts, stretch.own.start + int(found[1])))

    with rewording(r"row 0, position (\d+)", place):
        signal = stretch.signal.get()
    margin = wm.Signal(
        np.asanyarray(stretch.signal.arguments[0])[len(stretch.own) :], device="cpu", threads=1
    )
    return signal.gaps - margin.gaps, signal.minimum, signal.maximum


def _moments(whole: Resident[wm.Signal]) -> tuple[Any, Any]:
    return whole.get().mean, whole.get().deviation


def _search_whole(
    whole: Resident[wm.Signal], method: str, queries: Piece, choices: dict[str, Any], settings: Settings
) -> Columns:
    search = getattr(whole.get(), method)
    with rows_of("queries", queries.rows):
        found: Columns = search(queries.read(), **choices, **here(settings, in_turns=True)).columns
    return found | {"query": found["query"] + queries.rows.start}


class Signal:
    """As `warpmatch.Signal`, kept on the workers in stretches, which are loaded again if one is lost.

    `scan` splits the signal. `locate` cannot, since a match may be of any length: it splits the queries, and
    each worker loads the whole signal. So does a scan that rescales the queries, one of float32 samples
    beyond 2^39, and one whose matches could fill the signal. `mean` and `deviation` load it on one worker.

    Args:
        x: As for `warpmatch.Signal`. Or one subject, in a Dask array or at the path of a .npy file.
        client: Dask's.
        shards: How many stretches. The default is one for each task that the cluster runs at once, or as
            many as keep each within 128 MiB.
    """

    def __init__(
        self, x: Series, client: Client | None = None, shards: int | None = None, **settings: Unpack[Settings]
    ) -> None:
        self._settings = settings
        self._whole: Future | None = None
        with Job(client, settings) as job:
            self._client = job.client
            self._read(job, x)
            parts = job.count_shards(shards, self._samples.fewest)
            self._ranges = even_ranges(self._samples.shape[0], parts)
            self._load_stretches(job, _FIRST_MARGIN)
            measures = job.gather("loading", job.map(_measure, [(s, self._starts) for s in self._stretches]))
        gaps, lows, highs = zip(*measures, strict=True)
        self.gaps: int = sum(gaps) - (self._samples.shape[0] - len(self))
        ends = np.fmin.reduce(lows), np.fmax.reduce(highs)
        self.minimum, self.maximum = (end if end.ndim else float(end) for end in ends)

    def _read(self, job: Job, x: Series) -> None:
        """Several subjects become one, with a gap after each."""
        remote = remote_rows(job, x)
        stand_in = np.broadcast_to(np.zeros((), remote.dtype), remote.shape) if remote else x
        subjects = read_set("signal", stand_in, in_rows=False)
        shape = subjects.values.shape
        self.channels: int = (*shape, 1)[1]
        self.offsets: Offsets = np.array([0, shape[0]]) if subjects.offsets is None else subjects.offsets
        self._starts, self._several = self.offsets + np.arange(len(self.offsets)), subjects.count != 1
        self._home = AT_HOME if remote else subjects.home.stand_in()
        if remote is None:
            values = values_of(subjects)
            values = values.astype(_float_for(values.dtype))  # a copy, since the caller's may change
            values = np.insert(values, self.offsets[1:], np.nan, axis=0) if self._several else values
            remote = Rows(values, values.shape, values.dtype)
        self._samples, self.dtype = remote, np.dtype(_float_for(remote.dtype)).name

    def _load_stretches(self, job: Job, margin: int) -> None:
        pieces = self._samples.cut(job, [range(own.start, own.stop + margin) for own in self._ranges])
        signals = [job.spread(_keep, piece, None, for_workers(self._settings)) for piece in pieces]
        self._stretches, self._margin = list(map(_scan.Stretch, self._ranges, signals)), margin
        job.spare()

    def _load_whole(self, job: Job) -> Future:
        if self._whole is None:
            (samples,) = self._samples.cut(job, [range(self._samples.shape[0])])
            offsets = self._starts if self._several else None
            self._whole = job.submit(_keep, samples, offsets, for_workers(self._settings))
            job.spare()
        return self._whole

    @functools.cached_property
    def _moments(self) -> Any:
        with Job(self._client, self._settings) as job:
            return job.ask("loading", _moments, self._load_whole(job))

    @property
    def mean(self) -> Any:
        return self._moments[0]

    @property
    def deviation(self) -> Any:
        return self._moments[1]

    # ---- Searching ----

    def _split_queries(self, job: Job, method: str, asked: Pieces, choices: dict[str, Any]) -> Columns:
        whole, batches = self._load_whole(job), asked.cut(job, TASKS_A_SLOT * job.slots)
        futures = [job.spread(_search_whole, whole, method, b, choices, job.settings) for b in batches]
        return stack(job.gather("searching", futures))

    def _split_signal(self, job: Job, asked: Pieces, count: int, choices: dict[str, Any]) -> Columns:
        if asked.longest > self._margin:
            self._load_stretches(job, 2 * asked.longest)
        stretches, settings, futures = self._stretches, job.settings, []
        listing = choices | {"k": count, "overlap": True}
        for batch in asked.cut(job, math.ceil(asked.count * min(count, _MOST_EXPECTED) / _BATCH_CANDIDATES)):
            tables = job.map(_scan.list_candidates, [(s, batch, listing, settings) for s in stretches])
            runs = job.submit(_scan.find_runs, tables, count)
            copies = job.map(_scan.copy_runs, [(stretch, runs) for stretch in stretches])
            futures.append(job.submit(_scan.scan_runs, batch, runs, copies, choices, settings))
        found = stack(job.gather("scanning", futures))
        index, begin = _find_subjects(self._starts, found["begin"])
        return found | {"index": index, "begin": begin, "end": begin + found["end"] - found["begin"]}

    def _can_split(self, candidates: int, choices: dict[str, Any]) -> bool:
        widened = self.dtype == "float32" and (np.abs([self.minimum, self.maximum]) > _FLOAT32_LIMIT).any()
        few = candidates < len(self) or choices["max_distance"] is not None
        return few and choices["scaling"] != "rescaled" and not widened

    def _search(self, method: str, queries: Series, k: Count, settings: Settings, **choices: Any) -> Matches:
        choices["k"] = most = read_k(k, choices["max_distance"])
        with Job(self._client, self._settings | settings) as job:
            asked = Pieces(job, "queries", queries, self.channels)
            count = _scan.count_candidates(
                most, asked.longest, read_flag("overlap", choices.get("overlap", False))
            )
            count = min(count, len(self) + 1)
            if method == "scan" and self._can_split(count, choices):
                found = self._split_signal(job, asked, count, choices)
            else:
                found = self._split_queries(job, method, asked, choices)
        return matches_in(found, asked.count, most, home_of(asked.home, self._home))

    def scan(
        self,
        queries: Series,
        k: Count = "auto",
        radius: int | None = None,
        *,
        cost: Cost = "squared",
        scaling: SignalScaling = "z",
        max_distance: float | None = None,
        overlap: bool = False,
        **settings: Unpack[Settings],
    ) -> Matches:
        """As `warpmatch.Signal.scan`."""
        choices = {"cost": cost, "scaling": scaling, "max_distance": max_distance}
        return self._search("scan", queries, k, settings, radius=radius, overlap=overlap, **choices)

    def locate(
        self,
        queries: Series,
        k: Count = "auto",
        *,
        cost: Cost = "squared",
        scaling: SignalScaling = "raw",
        max_distance: float | None = None,
        **settings: Unpack[Settings],
    ) -> Matches:
        """As `warpmatch.Signal.locate`. The queries are split, and not the signal."""
        return self._search(
            "locate", queries, k, settings, cost=cost, scaling=scaling, max_distance=max_distance
        )

    def __len__(self) -> int:
        return int(self.offsets[-1])

    def __repr__(self) -> str:
        shards = len(self._ranges)
        return f"<warpmatch.distributed.Signal of {len(self):,} {self.dtype} samples, in {shards:,} shards>"
