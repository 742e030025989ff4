"""Database search, with a shard of the targets on each worker."""

import bisect
import dataclasses
import math
from collections.abc import Callable
from typing import Any, Literal, Unpack

import numpy as np
from distributed import Client

import warpmatch as wm
from warpmatch._hits import Hits, Origin
from warpmatch._inputs import Packed, Source, is_one_sequence, pack
from warpmatch._options import Detail, Mode, Strand, read_choices, scoring_for
from warpmatch._scoring import Scoring
from warpmatch._sequences import Sequences, SequenceSet
from warpmatch._session import Settings, session_for_results
from warpmatch.distributed._files import File, open_file
from warpmatch.distributed._job import Job
from warpmatch.distributed._sequences import Labels, Outline, Remote, SentScoring, host_copy, label
from warpmatch.distributed._tables import Columns, pick, places_in, stack
from warpmatch.distributed._worker import Resident, here

Shard = Resident[wm.Database]


def _as_source(packed: Packed) -> Source:
    letters, offsets, names = packed
    if names is None:
        return letters, offsets
    return [(name, letters[offsets[i] : offsets[i + 1]].tobytes()) for i, name in enumerate(names)]


# ---- Tasks ----


def _open(targets: File | Packed, part: tuple[int, int], settings: Settings) -> wm.Database:
    source = targets.checked() if isinstance(targets, File) else _as_source(targets)
    return wm.Database(source, part=part, **here(settings) | {"progress": False})


def _load_shard(targets: File | Packed, part: tuple[int, int], settings: Settings) -> Shard:
    shard = Resident(_open, (targets, part, settings))
    shard.nbytes = shard.get()._targets.total_length
    return shard


def _outline(shard: Shard) -> tuple[int, Outline]:
    targets = shard.get()._targets
    return targets.numbers.stop, Outline(targets.whole_count, targets.whole_length, targets.guessed_alphabet)


def _search(
    shard: Shard, queries: Packed, scoring: SentScoring, choices: dict[str, Any], settings: Settings
) -> tuple[Columns, Labels]:
    database = shard.get()
    hits = database.search(_as_source(queries), scoring.receive(), **choices, **here(settings))
    columns = {name: getattr(hits, name) for name in hits._names() if not name.endswith("_name")}
    return columns, label(database._targets, hits.target)


def _look_up(shard: Shard, method: Callable[..., Any], *arguments: int) -> Any:
    return method(shard.get(), *arguments)


def _letters(database: wm.Database, target: int, begin: int, end: int) -> bytes:
    return database._targets.letters(target, begin, end)


# ---- The client ----


def _read_queries(queries: Source, settings: Settings) -> tuple[Sequences, Packed]:
    """The client reads them, and refuses what a search in one process would."""
    with session_for_results({}) as session:
        lone = is_one_sequence("queries", queries)
        asked = SequenceSet([queries] if lone else queries, session, settings.get("progress"))
    return asked, asked.unpack()


def _merge(tables: tuple[Columns, ...], top: float) -> Columns:
    """The shards are in the order of their targets, and the sort is stable."""
    hits = stack(tables)
    order = np.lexsort((-hits["score"].astype(np.int64), hits["query"]))
    return pick(hits, order[places_in(hits["query"][order]) < top])


class Database:
    """As `warpmatch.Database`, in shards that stay on the workers, and are loaded again if one is lost.

    Each worker reads its own shards of a file. Sequences in memory are all sent to every worker.

    Args:
        targets: As for `warpmatch.Database`. An index is best: a shard of FASTA reads the whole file.
        client: Dask's.
        shards: How many. The default is one for each task that the cluster runs at once.
    """

    def __init__(
        self,
        targets: Source,
        client: Client | None = None,
        shards: int | None = None,
        **settings: Unpack[Settings],
    ) -> None:
        self._settings = settings
        with Job(client, settings) as job:
            self._client, count = job.client, job.count_shards(shards)
            if isinstance(targets, str | bytes) or hasattr(targets, "__fspath__"):
                source = open_file(job, targets)  # type: ignore[arg-type]
            else:
                source = job.send(host_copy(pack(targets)))
            self._shards = [job.spread(_load_shard, source, (i, count), job.settings) for i in range(count)]
            outlines = job.gather("loading", job.map(_outline, [(shard,) for shard in self._shards]))
        self._ends = [end for end, _ in outlines]
        self._outline: Outline = outlines[0][1]

    def search(
        self,
        queries: Source,
        scoring: Scoring | None = None,
        *,
        top: int | Literal["all"] | None = 25,
        evalue: float | Literal["auto"] | None = "auto",
        detail: Detail = "score",
        mode: Mode = "local",
        strand: Strand = "auto",
        **settings: Unpack[Settings],
    ) -> Hits:
        """As `warpmatch.Database.search`, with the whole database's E-values. The client reads `queries`."""
        read_choices(mode, detail, strand)
        choices = {"top": top, "evalue": evalue, "detail": detail, "mode": mode, "strand": strand}
        settings = self._settings | settings
        asked, packed = _read_queries(queries, settings)
        targets = Remote(self._outline, lambda *place: self._ask(_letters, *place))
        scores = scoring_for(scoring, strand, asked, targets)
        with Job(self._client, settings) as job:
            arguments = job.send(packed), SentScoring.of(scoring, scores), choices, job.settings
            futures = job.map(_search, [(shard, *arguments) for shard in self._shards])
            tables, labels = zip(*job.results("searching", futures), strict=True)
        targets = dataclasses.replace(targets, labels=Labels(*map(np.concatenate, zip(*labels, strict=True))))
        most = math.inf if top is None or top == "all" else top
        return Hits(_merge(tables, most), Origin(asked, targets, scores))

    def _ask(self, method: Callable[..., Any], target: int, *more: int) -> Any:
        if not 0 <= target < len(self):
            raise IndexError(f"there is no sequence {target} among {len(self)}")
        shard = self._shards[bisect.bisect_right(self._ends, target)]
        with Job(self._client, {"progress": False}) as job:
            return job.ask("reading", _look_up, shard, method, target, *more)

    def name(self, target: int) -> str:
        """Returns the first word of a target's header."""
        return str(self._ask(wm.Database.name, target))

    def sequence(self, target: int) -> str:
        """Returns a target's letters, in upper case."""
        return str(self._ask(wm.Database.sequence, target))

    def __len__(self) -> int:
        return self._outline.sequences

    def __repr__(self) -> str:
        size = f"{len(self):,} sequences and {self._outline.letters:,} letters"
        return f"<warpmatch.distributed.Database of {size}, in {len(self._shards):,} shards>"
