"""Reading CIGAR strings, many at a time."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import numpy.typing as npt

OPERATIONS = b"MIDNSHP=X"
MOST_DIGITS = 10


class Runs(NamedTuple):
    """CIGAR i has the runs from offsets[i] to offsets[i + 1]."""

    lengths: npt.NDArray[np.int64]
    operations: npt.NDArray[np.uint8]  # their letters
    offsets: npt.NDArray[np.int64]

    def are(self, operations: bytes) -> npt.NDArray[np.bool_]:
        table = np.zeros(256, np.bool_)
        table[list(operations)] = True
        return table[self.operations]

    def totals(self, operations: bytes) -> npt.NDArray[np.int64]:
        """The summed length of some operations in each CIGAR."""
        return np.diff(running_sum(self.lengths * self.are(operations))[self.offsets])


def running_sum(items: npt.NDArray[np.int64]) -> npt.NDArray[np.int64]:
    """Starts with 0, and so is one longer."""
    return np.cumulative_sum(items, include_initial=True)


def parse(cigars: Sequence[str] | npt.NDArray[np.object_]) -> Runs:
    """Each must be well formed: lengths of up to MOST_DIGITS digits, each before one of OPERATIONS."""
    text = np.frombuffer("".join(cigars).encode(), np.uint8)
    places = np.flatnonzero(text > ord("9"))
    digits = np.diff(places, prepend=-1) - 1
    lengths = np.zeros(len(places), np.int64)
    for power in range(digits.max(initial=0)):
        longer = np.flatnonzero(digits > power)
        lengths[longer] += (text[places[longer] - 1 - power] - ord("0")).astype(np.int64) * 10**power
    bounds = running_sum(np.fromiter(map(len, cigars), np.int64, len(cigars)))
    return Runs(lengths, text[places], np.searchsorted(places, bounds))


def batches(cigars: npt.NDArray[np.object_], size: int = 1 << 20) -> list[npt.NDArray[np.int64]]:
    """Groups the rows that have a CIGAR into about `size` bytes each, which bounds the memory for parsing."""
    sizes = np.fromiter(map(len, cigars), np.int64, len(cigars))
    rows = np.flatnonzero(sizes)
    groups = np.cumsum(sizes[rows]) // size
    return np.split(rows, np.flatnonzero(np.diff(groups)) + 1) if len(rows) else []
