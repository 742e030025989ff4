"""Runs programs, and takes their time, memory and results."""

import os
import shutil
import statistics
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

Command = list[str | Path | int]

EXIT_SKIPPED = 77


class SkippedError(Exception):
    """Something that a measurement needs is not at hand."""


class FailedError(Exception):
    """A program failed, or gave a wrong answer."""


class Search(NamedTuple):
    """A local search with BLOSUM62, in which a gap of length k costs gap_open + (k - 1)."""

    queries: Path
    targets: Path
    gap_open: int
    top: int


class Hit(NamedTuple):
    query: int
    target: int
    score: int


class Finished(NamedTuple):
    output: str
    seconds: float
    host_bytes: int  # peak resident set
    cpu_seconds: float


@dataclass
class Timing:
    """Passes over the same work, of which the first is cold."""

    passes: list[float] = field(default_factory=list)
    hits: list[Hit] = field(default_factory=list)
    work: int = 0  # cells or keys
    placement: str = ""
    host_bytes: int | None = None
    device_bytes: int | None = None

    @property
    def seconds(self) -> float:
        return statistics.median(self.passes[1:] or self.passes)

    @property
    def score_sum(self) -> int:
        return sum(hit.score for hit in self.hits)


Peer = Callable[[], Timing]


@dataclass
class Result:
    """A checked timing, and the peers to time beside it. A peer raises if its answer is wrong."""

    timing: Timing
    check: str
    peers: dict[str, Peer] = field(default_factory=dict)


def run(command: Command) -> Finished:
    """Runs a program to its end. Its peak memory is never reported below this process's own."""
    words = [str(word) for word in command]
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        start = time.perf_counter()
        try:
            process = subprocess.Popen(words, stdin=subprocess.DEVNULL, stdout=output, stderr=errors)
        except OSError as error:
            raise FailedError(f"cannot run {words[0]}: {error.strerror}") from error
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)

        output.seek(0)
        errors.seek(0)
        if process.returncode == EXIT_SKIPPED:
            raise SkippedError(errors.read().strip())
        if process.returncode != 0:
            raise FailedError(f"{' '.join(words)} ended with {process.returncode}: {errors.read().strip()}")
        return Finished(output.read(), seconds, usage.ru_maxrss * 1024, usage.ru_utime + usage.ru_stime)


def time_passes(command: Command) -> Timing:
    """Runs a program that reports as time_search.c does, and checks that its passes agree."""
    finished = run(command)
    timing = Timing(host_bytes=finished.host_bytes)
    hits: list[Hit] = []
    for line in finished.output.splitlines():
        match line.split("\t"):
            case ["hit", query, target, score]:
                hits.append(Hit(int(query), int(target), int(score)))
            case ["pass", seconds]:
                if timing.passes and hits != timing.hits:
                    raise FailedError(f"pass {len(timing.passes) + 1} found other hits than the first")
                timing.passes.append(float(seconds))
                timing.hits, hits = hits, []
            case ["cells", count]:
                timing.work = int(count)
            case ["placement", text]:
                timing.placement = text
    return timing


def _device_bytes_in_use() -> int:
    query: Command = ["nvidia-smi", "--query-gpu=memory.used", "--format=csv,noheader,nounits"]
    return sum(int(mebibytes) << 20 for mebibytes in run(query).output.split() if mebibytes.isdigit())


class CardWatch:
    """Finds the most that its block adds to the cards' memory in use, CUDA's own included.

    This samples nvidia-smi, which can miss a brief peak and disturbs timings, so do not time that block.
    """

    def __init__(self) -> None:
        self._samples = [_device_bytes_in_use()] if shutil.which("nvidia-smi") else []
        self._done = threading.Event()
        self._sampler = threading.Thread(target=self._sample)

    def _sample(self) -> None:
        while self._samples and not self._done.wait(0.02):
            self._samples.append(_device_bytes_in_use())

    def __enter__(self) -> "CardWatch":
        self._sampler.start()
        return self

    def __exit__(self, *error: object) -> None:
        self._done.set()
        self._sampler.join()

    @property
    def peak(self) -> int | None:
        return max(self._samples) - self._samples[0] or None if self._samples else None


def run_watched(command: Command) -> tuple[Finished, int | None]:
    """Also gives the peak of a `CardWatch`."""
    with CardWatch() as watch:
        finished = run(command)
    return finished, watch.peak


def peak_device_bytes(command: Command) -> int | None:
    return run_watched(command)[1] if shutil.which("nvidia-smi") else None
