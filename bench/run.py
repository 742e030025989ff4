"""Times warpmatch's searches, alignments, DTW, mapping, joins and sorts, checks each answer, and times peers.

A time is the median of the passes that follow a first, cold one. The rate is in 10^9 cells or keys a second.
Host memory is the peak resident set. Device memory is the peak in use on the card, CUDA's own included,
but a sort's is its scratch memory. The exit status is 1 if anything failed.
"""

import argparse
import fnmatch
import os
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import dask_rows
import dtw_rows
import nanopore_rows
import pair_rows
import search_rows
import sort_rows
import spatial_rows
from measure import FailedError, Result, SkippedError, Timing

HERE = Path(__file__).resolve().parent
LINE = "{:<24}{:>10}{:>9}{:>9}{:>11}  {}"

# Rows run in this order. NumPy and torch swell this process, and with it the peak memory of later children.
ROWS = {name: row.__doc__ for name, row in search_rows.ROWS.items()}
ROWS |= {name: row.work for name, row in pair_rows.ROWS.items()}
ROWS |= dask_rows.ROWS
ROWS |= nanopore_rows.ROWS | {name: row.work for name, row in spatial_rows.ROWS.items()}
ROWS |= {name: row.work for name, row in dtw_rows.ROWS.items()} | sort_rows.ROWS

# The first tables of docs/performance.md.
MAIN_ROWS = [
    *("search", "search-single", "search-all", "search-process"),
    *("reads-end", "reads-span", "reads-cigar", "reads-host", "proteins-end", "proteins-span"),
    *("unrelated", "long-score", "long-cigar", "dtw-127", "dtw-1023", "locate", "scan"),
    *("boxes-uniform", "boxes-clustered", "points"),
    *("sort-flat", "sort-[0-9]*", "sort-ragged", "sort-axis0", "argsort-[0-9b]*", "topk-*"),
    *("search-cpu", "*s-cpu-*", "matrix-cpu", "scan-cpu", "boxes-cpu", "sjoin-cpu", "*sort-cpu-*"),
]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__,
        epilog="rows:\n" + "\n".join(f"  {name:<24}{work}" for name, work in ROWS.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("rows", nargs="*", metavar="ROW", help="names, or patterns such as 'topk-*' (default: all)")
    add("--main", action="store_true", help="adds the rows of the manual's main tables")
    add("--device", default="cuda:0", help="for all but the CPU rows; sorts use one (default: cuda:0)")
    add("--threads", type=int, default=len(os.sched_getaffinity(0)), help="ours and the CPU peers'")
    add("--repeat", type=int, default=3, help="warm passes (default: 3)")
    add("--scale", type=float, default=1.0, help="scales the synthetic input, and the real queries")
    add("--build", type=Path, default=HERE.parent / "build", metavar="DIR", help="the build directory")
    add("--warpmatch", type=Path, metavar="PATH", help="default: BUILD/warpmatch")
    add("--time-search", type=Path, metavar="PATH", help="default: BUILD/bench/time_search")
    add("--time-align", type=Path, metavar="PATH", help="default: BUILD/bench/time_align")
    add("--time-dtw", type=Path, metavar="PATH", help="default: BUILD/bench/time_dtw")
    add("--time-join", type=Path, metavar="PATH", help="default: BUILD/bench/time_join")
    add("--time-sort", type=Path, metavar="PATH", help="default: BUILD/bench/time_sort")
    add("--data", type=Path, metavar="DIR", help="keeps the generated workloads (default: BUILD/workloads)")
    add(
        "--sample",
        type=Path,
        metavar="DIR",
        help="has QUERY.fasta.gz and DB.fasta.gz (default: BUILD/sample)",
    )
    add("--cpu-files", type=Path, nargs=2, metavar=("QUERIES", "TARGETS"), help="FASTA for search-cpu")
    add("--long-files", type=Path, nargs=2, metavar=("QUERY", "TARGET"), help="FASTA for long-cpu")
    add("--zones", type=Path, metavar="FILE", help="New York's taxi_zones.shp, for the rows of points")
    add("--gasal", type=Path, metavar="PATH", help="GASAL2's test program")
    add("--ucr", type=Path, metavar="PATH", help="the UCR suite's UCR_DTW program")
    add("--cudasw", type=Path, metavar="DIR", help="has CUDASW++4's makedb and align")
    add("--cudasw-options", default="--dpx", metavar="WORDS", help="for its align (default: --dpx)")
    add("--marv", type=Path, metavar="DIR", help="has makedb and align of MMseqs2's libmarv")
    nanopore_rows.add_arguments(parser)
    dask_rows.add_arguments(parser)

    args = parser.parse_intermixed_args()
    if args.main:
        args.rows += MAIN_ROWS
    if unknown := [pattern for pattern in args.rows if not fnmatch.filter(ROWS, pattern)]:
        parser.error(f"no row is named {unknown[0]}; the rows are {', '.join(ROWS)}")
    if min(args.threads, args.repeat, args.scale) <= 0:
        parser.error("--threads, --repeat and --scale must be above zero")
    args.rows = [name for name in ROWS if any(fnmatch.fnmatch(name, p) for p in args.rows or ["*"])]
    args.warpmatch = (args.warpmatch or args.build / "warpmatch").absolute()
    args.time_search = (args.time_search or args.build / "bench/time_search").absolute()
    args.time_align = (args.time_align or args.build / "bench/time_align").absolute()
    args.time_dtw = (args.time_dtw or args.build / "bench/time_dtw").absolute()
    args.time_join = (args.time_join or args.build / "bench/time_join").absolute()
    args.time_sort = (args.time_sort or args.build / "bench/time_sort").absolute()
    args.data = args.data or args.build / "workloads"
    args.sample = args.sample or args.build / "sample"
    return args


def print_timing(name: str, timing: Timing, work: int, *remarks: str) -> None:
    milliseconds = f"{timing.seconds * 1e3:.{3 if timing.seconds < 0.1 else 1}f}"
    rate = f"{work / timing.seconds / 1e9:.{1 if work / timing.seconds > 1e9 else 3}f}" if work else "-"
    memory = [f"{size / 1e6:.0f}" if size else "-" for size in (timing.host_bytes, timing.device_bytes)]
    remark = "; ".join(filter(None, (*remarks, timing.placement)))
    print(LINE.format(name, milliseconds, rate, *memory, remark), flush=True)


def print_trouble(name: str, error: SkippedError | FailedError) -> bool:
    """Says why a line has no time, and returns whether that is acceptable."""
    skipped = isinstance(error, SkippedError)
    print(f"{name:<24}{'skipped' if skipped else 'FAILED':>10}  {error}", flush=True)
    return skipped


def run_row(name: str, row: Callable[[], Result]) -> bool:
    try:
        result = row()
    except (SkippedError, FailedError) as error:
        return print_trouble(name, error)
    ours = result.timing
    print_timing(name, ours, ours.work, result.check)

    passed = True
    for peer_name, peer in result.peers.items():
        try:
            theirs = peer()
        except (SkippedError, FailedError) as error:
            passed &= print_trouble(f"  {peer_name}", error)
            continue
        ratio = f"{theirs.seconds / ours.seconds:.2f}x our time"
        difference = theirs.score_sum - ours.score_sum
        agreement = f"score sum differs by {difference:+,}" if difference else "same score sum"
        print_timing(f"  {peer_name}", theirs, ours.work, ratio, agreement if ours.hits else "")
    return passed


def main() -> int:
    args = parse_arguments()
    print(f"scale {args.scale:g}, {args.threads} threads, median of {args.repeat} warm passes")
    print(LINE.format("row", "ms", "rate", "host MB", "device MB", "check"), flush=True)
    with tempfile.TemporaryDirectory() as scratch:
        searches, sorts = search_rows.Bench(args, Path(scratch)), sort_rows.Bench(args, Path(scratch))
        rows = {name: partial(row, searches) for name, row in search_rows.ROWS.items()}
        pairs = pair_rows.Bench(args, Path(scratch))
        rows |= {name: partial(pairs.row, name) for name in pair_rows.ROWS}
        rows |= {name: partial(nanopore_rows.row, args, name) for name in nanopore_rows.ROWS}
        rows |= dict.fromkeys(dask_rows.ROWS, partial(dask_rows.row, args))
        joins = spatial_rows.Bench(args, Path(scratch))
        rows |= {name: partial(joins.row, name) for name in spatial_rows.ROWS}
        warpings = dtw_rows.Bench(args, Path(scratch))
        rows |= {name: partial(warpings.row, name) for name in dtw_rows.ROWS}
        rows |= {name: partial(sorts.row, name) for name in sort_rows.ROWS}
        passed = [run_row(name, rows[name]) for name in args.rows]
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
