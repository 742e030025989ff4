"""The steps of `warpmatch join`, from its options to its output."""

import argparse
import contextlib
import dataclasses
import sys
import time
from collections.abc import Callable

import warpmatch as wm
from warpmatch import _command
from warpmatch._command import USAGE, fail, say
from warpmatch._join import naming, sharding, systems, writers
from warpmatch._join.matching import Matcher
from warpmatch._join.progress import Progress
from warpmatch._join.reading import choices_of, open_source
from warpmatch._join.result import Result, Tally
from warpmatch._join.sides import Side
from warpmatch._join.source import Source
from warpmatch._join.spooling import Shelf
from warpmatch._join.stored import StoredTable
from warpmatch._session import Session, resources_of
from warpmatch._shards import Fingerprint
from warpmatch._spatial.systems import Crs, are_same
from warpmatch._spatial.threads import count_threads

_BYTES_A_THREAD = 1 << 28  # about what a batch and a piece take on their way
_RIGHTS_SHARE = 4  # RIGHT's arrays may hold one part in this many of --memory
_MOST_THREADS, _MOST_READERS = 32, 6  # since each holds a piece or a batch


def _count_threads(settings: wm.Settings) -> int:
    """For reading and writing. It also checks the settings."""
    try:
        Session(resources := resources_of(settings))
    except ValueError as error:
        fail(USAGE, error)
    threads, memory = min(count_threads(settings), _MOST_THREADS), resources[2]
    return max(1, min(threads, memory // _BYTES_A_THREAD)) if memory else threads


def _reporter(left: Source, progress: Progress) -> Callable[[Tally], None]:
    def report(tally: Tally) -> None:
        if tally.is_whole:
            progress.show("writing")
        else:
            progress.show("joining", tally.reached, left.rows)

    return report


def _projection(source: Source, crs: Crs, options: argparse.Namespace) -> systems.Projection | None:
    if crs is None or are_same(source.crs, crs):
        return None
    projection = systems.Projection(source, crs)
    if not options.quiet:
        say(f"reprojecting {projection.route}")
    return projection


def _join(
    left: Source,
    right: Source,
    options: argparse.Namespace,
    settings: wm.Settings,
    threads: int,
    contents: dict[str, Fingerprint],
) -> None:
    began = time.monotonic()
    wanted = None if options.project is None else systems.named_system("--project", options.project)
    crs = systems.common_system(left, right, wanted)
    measure = systems.measure_for(options, crs, "the join" if wanted else left.name)

    def side_of(source: Source, columns: list[int]) -> Side:
        return Side(
            source, columns, _projection(source, crs, options), measure.metric == "spherical", threads
        )

    streamed = dataclasses.replace(
        side_of(left, naming.left_columns(left, options)), keep=sharding.dealer(options)
    )
    held = side_of(right, naming.right_columns(right, options))

    with contextlib.closing(Progress(options.quiet)) as progress:
        settings = settings | {"progress": progress.is_shown and progress.tick}
        shelf = Shelf(memory // _RIGHTS_SHARE if (memory := resources_of(settings)[2]) else None)
        attributes, geometry = held.load(shelf, lambda rows: progress.show("reading", rows, right.rows))
        progress.show("building the tree")
        tree = wm.RTree(geometry, **settings)
        del geometry  # of which the tree has a copy
        if options.verbose:
            progress.close()
            say(f"{right.name}: {len(tree):,} rows are in a tree after {time.monotonic() - began:.2f} s")

        progress.show("joining", 0, left.rows)
        matcher = Matcher(tree, options, measure, settings)
        kind = sharding.ShardResult if options.shard else Result
        result = kind(streamed, held, attributes, matcher, _reporter(left, progress))
        if isinstance(result, sharding.ShardResult):
            if streamed.projection:  # each shard has other rows of LEFT
                streamed.projection.probe(*tree.bounds)
            sharding.write(result, options, contents, {"LEFT": streamed.projection, "RIGHT": held.projection})
        else:
            writers.write(result, options.output, options.format)
    if options.verbose:
        rows = f"{result.tally.left_rows:,} rows give {result.tally.result_rows:,}"
        say(f"{left.name}: {rows} after {time.monotonic() - began:.2f} s")


def run(options: argparse.Namespace) -> None:
    settings = wm.Settings(
        device=options.device, threads=options.threads, memory=options.memory, progress=False
    )
    threads = _count_threads(settings)
    of_left, of_right = (
        choices_of(options, side, min(threads, _MOST_READERS)) for side in ("left-", "right-")
    )
    if options.verbose:
        _command.report_work()
    contents = {"left": Fingerprint(), "right": Fingerprint()} if options.shard else {}
    with contextlib.ExitStack() as stack:
        left = open_source(options.left, of_left, stack, contents.get("left"))
        right = open_source(options.right, of_right, stack, contents.get("right"))
        _join(left, right, options, settings, threads, contents)


def write_merged(options: argparse.Namespace) -> None:
    """Writes the table of some shards, which `warpmatch merge` has checked and sends to standard input."""
    threads = _count_threads(wm.Settings(device="cpu", threads=options.threads, memory=options.memory))
    table = StoredTable(sys.stdin.buffer, options, threads)
    writers.write(table, options.output, options.format)
