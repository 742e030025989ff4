"""The forms in which reads are given."""

import dataclasses
import numbers
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, TypeAlias, overload

import numpy as np
import numpy.typing as npt

from warpmatch._dlpack import as_ndarray, view_of_ndarray
from warpmatch._native import View
from warpmatch.nanopore._chemistry import Chemistry

Samples: TypeAlias = npt.NDArray[np.int16]
Offsets: TypeAlias = npt.NDArray[np.int64]
Floats: TypeAlias = npt.NDArray[np.float64]

# About what a sequencer's converter gives: counts for a picoampere, and between the quartiles of a read.
_COUNTS_A_PICOAMPERE = 6
_COUNTS_BETWEEN_QUARTILES = 120
_INT16 = np.iinfo(np.int16)


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class Reads:
    """Reads of one chemistry, end to end. `reads[i]` gives the samples of one, and a slice gives `Reads`.

    Attributes:
        samples, offsets: Read i is `samples[offsets[i]:offsets[i + 1]]`.
        ids, paths: The id and the file of each read, or None.
    """

    samples: Samples
    offsets: Offsets
    ids: Sequence[str] | None = None
    paths: Sequence[str] | None = None
    chemistry: Chemistry = dataclasses.field(default_factory=Chemistry)

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @overload
    def __getitem__(self, read: int) -> Samples: ...

    @overload
    def __getitem__(self, read: slice) -> "Reads": ...

    def __getitem__(self, read: int | slice) -> "Samples | Reads":
        if not isinstance(read, slice):
            read = range(len(self))[read]
            return self.samples[self.offsets[read] : self.offsets[read + 1]]
        some = _end_to_end([self[i] for i in range(len(self))[read]])
        ids, paths = (None if names is None else names[read] for names in (self.ids, self.paths))
        return Reads(some.samples, some.offsets, ids, paths, self.chemistry)

    def __iter__(self) -> Iterator[Samples]:
        return (self[read] for read in range(len(self)))

    def __repr__(self) -> str:
        return (
            f"<warpmatch.nanopore.Reads: {len(self):,} with {len(self.samples):,} samples, {self.chemistry}>"
        )

    def _argument(self) -> tuple[View, View]:
        return view_of_ndarray(self.samples), view_of_ndarray(self.offsets)


AnyReads: TypeAlias = Reads | tuple[npt.ArrayLike, npt.ArrayLike] | Iterable[npt.ArrayLike] | npt.ArrayLike
Scaling: TypeAlias = Callable[[Floats], Floats]


def by_spread(read: Floats) -> Floats:
    """Serves a whole read in any unit. A spike moves no quartile."""
    low, middle, high = np.quantile(read, [0.25, 0.5, 0.75])
    return (read - middle) * (_COUNTS_BETWEEN_QUARTILES / (high - low or np.ptp(read) or 1))  # type: ignore[no-any-return]


def as_picoamperes(chunk: Floats) -> Floats:
    """The chunks of a read must all be scaled alike."""
    return chunk * _COUNTS_A_PICOAMPERE


def offsets_of(lengths: Sequence[int]) -> Offsets:
    return np.cumulative_sum(np.array(lengths, np.int64), include_initial=True)


def _as_samples(given: object, number: int, scale: Scaling) -> Samples:
    if isinstance(given, bytes | bytearray):
        raise TypeError(f"read {number} is bytes; give its type, as in numpy.frombuffer(read, numpy.int16)")
    read = as_ndarray(given)
    if read.ndim != 1:
        raise ValueError(f"read {number} has the shape {read.shape}; give one axis")
    if read.dtype == np.int16 or len(read) == 0:
        return read.astype(np.int16, copy=False)
    if read.dtype.kind == "f":
        for place in np.flatnonzero(~np.isfinite(read)):
            raise ValueError(f"read {number}: non-finite value ({read[place]}) at sample {place}")
        return np.rint(scale(read.astype(np.float64))).clip(_INT16.min, _INT16.max).astype(np.int16)
    if read.dtype.kind not in "iu":
        raise TypeError(f"read {number} has the type {read.dtype}; give integers or floats")
    for place in np.flatnonzero((read < _INT16.min) | (read > _INT16.max)):
        raise ValueError(f"read {number}: sample {place} is {read[place]}, which does not fit 16 bits")
    return read.astype(np.int16)


def _end_to_end(reads: list[Samples]) -> Reads:
    return Reads(np.concatenate([np.empty(0, np.int16), *reads]), offsets_of(list(map(len, reads))))


def _join(reads: Iterable[object], scale: Scaling) -> Reads:
    return _end_to_end([_as_samples(read, number, scale) for number, read in enumerate(reads)])


def _cut(given_samples: object, given_offsets: object, scale: Scaling) -> Reads:
    samples, offsets = as_ndarray(given_samples), as_ndarray(given_offsets)
    if offsets.dtype.kind not in "iu" or offsets.itemsize < 4:
        raise TypeError(f"offsets must be int32 or int64, not {offsets.dtype}; give two reads in a list")
    if samples.ndim != 1 or offsets.ndim != 1 or len(offsets) == 0:
        raise ValueError(
            f"samples and offsets have the shapes {samples.shape} and {offsets.shape}; "
            "give each one axis, and one more offset than reads"
        )
    offsets = offsets.astype(np.int64)  # a copy, which no other thread can change once it is checked
    for i in np.flatnonzero(offsets[1:] < offsets[:-1]):
        raise ValueError(f"the offsets fall from {offsets[i]} to {offsets[i + 1]} at read {i}")
    if offsets[0] < 0 or offsets[-1] > len(samples):
        raise ValueError(
            f"the offsets run from {offsets[0]} to {offsets[-1]}, but there are {len(samples)} samples"
        )
    if samples.dtype == np.int16:
        return Reads(np.ascontiguousarray(samples), offsets)
    return _join(Reads(samples, offsets), scale)


def pack(reads: Any, scale: Scaling) -> Reads:
    """Returns checked reads, with contiguous int16 samples. `scale` turns floats into counts."""
    if isinstance(reads, Reads):
        packed = _cut(reads.samples, reads.offsets, scale)
        if reads.ids is not None and len(reads.ids) != len(packed):
            raise ValueError(f"there are {len(reads.ids)} ids for {len(packed)} reads")
        return dataclasses.replace(reads, samples=packed.samples, offsets=packed.offsets)
    if isinstance(reads, tuple) and len(reads) == 2:
        return _cut(*reads, scale)
    if isinstance(reads, str | bytes) or not isinstance(reads, Iterable):
        raise TypeError(f"reads must be arrays of samples, not {type(reads).__name__}; `read` reads files")
    if getattr(reads, "ndim", None) == 1 and getattr(reads, "dtype", None) != np.dtype(object):
        return _join([reads], scale)
    items = list(reads)
    if items and isinstance(items[0], Reads):
        raise TypeError("reads holds batches; give them one at a time")
    return _join([items] if items and isinstance(items[0], numbers.Real) else items, scale)
