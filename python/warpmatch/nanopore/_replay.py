"""Playing recorded reads to a selector in chunks, as the channels of a sequencer would."""

import array
import dataclasses
import itertools
import sys
import time
from collections.abc import Callable, Iterable, Iterator

import numpy as np

from warpmatch.nanopore import _lines
from warpmatch.nanopore._reads import Reads, Samples
from warpmatch.nanopore._selector import EJECT, KEEP, WAIT, Selector

_DECISIONS = {WAIT: "none", KEEP: "keep", EJECT: "eject"}


@dataclasses.dataclass
class _Playing:
    number: int  # in the order of the files
    name: str
    samples: Samples
    fed: int = 0


class Replay:
    """A channel takes the next read as soon as its last one is decided or has ended."""

    def __init__(self, chunk_seconds: float, selector_for: Callable[[float], Selector]) -> None:
        """`selector_for` gets the sample rate."""
        self._chunk_seconds, self._selector_for = chunk_seconds, selector_for
        self._counts = dict.fromkeys(_DECISIONS, 0)
        self._needed = array.array("f")  # the seconds of signal behind each decision
        self._waits = array.array("f")  # the seconds that each call took
        self._recorded = self._saved = 0.0  # seconds of signal

    def lines(self, batches: Iterable[Reads], rate_of: Callable[[Reads], float]) -> Iterator[str]:
        """Yields a line for each read, in their order."""
        for rate, alike in itertools.groupby(batches, rate_of):
            reads = (read for batch in alike for read in zip(batch.ids or (), batch, strict=True))
            yield from self._play((_Playing(number, *read) for number, read in enumerate(reads)), rate)

    def _play(self, waiting: Iterator[_Playing], rate: float) -> Iterator[str]:
        selector = self._selector_for(rate)
        playing: dict[int, _Playing] = {}  # by channel
        idle, finished, written = list(range(selector.channels)), dict[int, str](), 0
        while True:
            playing.update(zip(idle, waiting, strict=False))
            if not playing:
                return
            lines = self._feed(selector, playing, rate)
            finished.update((playing.pop(channel).number, line) for channel, line in lines.items())
            idle = list(lines)
            while written in finished:
                yield finished.pop(written)
                written += 1

    def _feed(self, selector: Selector, playing: dict[int, _Playing], rate: float) -> dict[int, str]:
        """Feeds a chunk of each read. Returns the lines of those that are over, by channel."""
        size = max(1, round(min(self._chunk_seconds * rate, sys.maxsize)))
        channels, reads = list(playing), list(playing.values())
        chunks = [read.samples[read.fed : read.fed + size] for read in reads]
        began = time.perf_counter()
        found = selector.feed(chunks, channels, [read.number for read in reads])
        self._waits.append(time.perf_counter() - began)

        for read, chunk in zip(reads, chunks, strict=True):
            read.fed += len(chunk)
        decisions = found.decision.tolist()
        over = [i for i, read in enumerate(reads) if decisions[i] != WAIT or read.fed == len(read.samples)]
        matches = _lines.matches(found, selector.reference, over)
        return {
            channels[i]: self._conclude(reads[i], decisions[i], match, rate)
            for i, match in zip(over, matches, strict=True)
        }

    def _conclude(self, read: _Playing, decision: int, match: str, rate: float) -> str:
        length = len(read.samples)
        self._counts[decision] += 1
        self._recorded += length / rate
        if decision != WAIT:
            self._needed.append(read.fed / rate)
        if decision == EJECT:
            self._saved += (length - read.fed) / rate
        tags = f"dn:Z:{_DECISIONS[decision]}\tns:i:{read.fed}\tsn:f:{read.fed / rate:.6g}"
        return f"{read.name}\t{length}\t{match}\t{tags}\n"

    def summary(self) -> Iterator[str]:
        counts = self._counts
        yield (
            f"of {sum(counts.values()):,} reads, {counts[KEEP]:,} were kept, {counts[EJECT]:,} ejected, "
            f"and {counts[WAIT]:,} ended before a decision"
        )
        if self._needed:
            half, most = np.quantile(self._needed, [0.5, 0.9], method="inverted_cdf")
            yield f"half of the decisions needed at most {half:.3g} s of signal, and 90% at most {most:.3g} s"
            yield f"ejecting saved {self._saved:,.1f} of {self._recorded:,.1f} s of signal"
        half, most = 1000 * np.quantile(self._waits, [0.5, 0.99], method="inverted_cdf")
        yield f"half of the rounds of chunks took at most {half:,.0f} ms, and 99% at most {most:,.0f} ms"
