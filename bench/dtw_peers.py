"""Times dtaidistance and the UCR suite, and checks that they agree with us."""

import os
import re
import time
from concurrent.futures import ThreadPoolExecutor
from importlib import metadata
from pathlib import Path

import numpy as np

from dtw_checks import Array, load
from measure import Command, FailedError, SkippedError, Timing, run

BLOCK = 1 << 16


def time_dtaidistance(saved: Path, threads: int) -> Timing:
    """Its C code for a symmetric matrix, which works in float64: the faster of with and without pruning."""
    os.environ["OMP_NUM_THREADS"] = str(threads)
    try:
        from dtaidistance import dtw
    except ImportError as error:
        raise SkippedError(str(error)) from error
    series = np.array(load(saved / "a.npy")[..., 0], np.float64)
    ours = load(saved / "distance.npy").reshape(len(series), -1)[np.triu_indices(len(series), 1)]
    dtw.distance_matrix_fast(series[:threads])  # this starts its threads

    timings = []
    for pruning in (False, True):
        start = time.perf_counter()
        theirs = dtw.distance_matrix_fast(series, compact=True, use_pruning=pruning)
        note = f"version {metadata.version('dtaidistance')}, {'with' if pruning else 'without'} pruning"
        timing = Timing([time.perf_counter() - start], placement=f"same distances; {note}")
        if np.allclose(theirs, ours, rtol=1e-4):
            timings.append(timing)
    if not timings:
        raise FailedError("its distances differ")
    return min(timings, key=lambda timing: timing.seconds)


def _write_text(values: Array, path: Path) -> Path:
    with path.open("w") as file:
        for begin in range(0, len(values), BLOCK):
            block = values[begin : begin + BLOCK].tolist()
            file.write("%.9g\n" * len(block) % tuple(block))
    return path


def _search(command: Command) -> tuple[int, float]:
    """The best window, and the processor time that the program reports."""
    found = re.search(r"Location : (\d+).*Execution Time : (\S+)", run(command).output, re.DOTALL)
    if not found:
        raise FailedError("it gave no location")
    return int(found[1]), float(found[2])


def time_ucr_suite(
    program: Path | None, signal: Path, searches: list[tuple[Path, int]], begins: list[int], scratch: Path
) -> Timing:
    """It has one thread, so the searches run side by side and their times are added.

    It reads text. That time is taken off: it is what a search takes when the very first window is exact.
    """
    if not program:
        raise SkippedError("no program was given; see --ucr")
    text = signal.with_suffix(".txt")
    if not text.exists():
        _write_text(load(signal), text.with_suffix(".part")).rename(text)
    queries = [(load(query), radius) for query, radius in searches] + [(load(signal)[:16], 0)]
    commands: list[Command] = [
        [program.absolute(), text, _write_text(query, scratch / f"query-{i}.txt"), len(query), radius]
        for i, (query, radius) in enumerate(queries)
    ]
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        *results, (_, reading) = pool.map(_search, commands)
    if (theirs := [begin for begin, _ in results]) != begins:
        raise FailedError(f"its windows begin at {theirs}")
    parts = [seconds - reading for _, seconds in results]
    note = f"{' + '.join(f'{part:.1f}' for part in parts)} s, after {reading:.1f} s to read each time"
    return Timing([sum(parts)], placement=f"same windows; {note}")
