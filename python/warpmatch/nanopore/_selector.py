"""Selective sequencing."""

import os
from typing import Any, Literal, Unpack

import numpy as np
import numpy.typing as npt

from warpmatch import _native
from warpmatch._arguments import read_choice
from warpmatch._dlpack import as_ndarray, view_of_ndarray
from warpmatch._shared import Shared
from warpmatch.nanopore._options import EventSettings, read_amount, read_count, read_path, split
from warpmatch.nanopore._reads import AnyReads, Reads, as_picoamperes, pack
from warpmatch.nanopore._reference import Reference
from warpmatch.nanopore._tables import Mappings, NativeColumns

WAIT, KEEP, EJECT = 0, 1, 2

_GOALS = {"enrich": 0, "deplete": 1}


def _read_numbers(name: str, given: npt.ArrayLike, count: int, dtype: type[np.integer[Any]]) -> _native.View:
    numbers = np.atleast_1d(as_ndarray(given))
    if numbers.shape != (count,):
        raise ValueError(f"{name} has the shape {numbers.shape}; give a number for each of {count} chunks")
    if count and numbers.dtype.kind not in "iu":
        raise TypeError(f"{name} must be integers, not {numbers.dtype}")
    narrowed = numbers.astype(dtype)
    for i in np.flatnonzero(narrowed != numbers):
        raise ValueError(f"{name} has {numbers[i]}, which is out of range")
    return view_of_ndarray(narrowed)


def _number_reads(reads: npt.ArrayLike) -> npt.ArrayLike:
    """The library only asks whether a channel's number has changed, so an id's 64-bit hash serves."""
    given = np.atleast_1d(as_ndarray(reads))
    if given.dtype.kind in "UO" and given.ndim == 1 and all(isinstance(read, str) for read in given):
        return np.fromiter(map(hash, given.tolist()), np.int64)
    return given


class Selector(Shared):
    """Follows the read in each channel of a sequencer, and says whether to go on with it.

    Making one starts the devices, so that the first chunks are not kept waiting. Its calls take turns with
    those of its reference.

    Args:
        channels: How many there are. They are numbered from 0.
        goal: "enrich" keeps the reads that are placed on a target, and ejects the rest. "deplete" does the
            reverse.
        targets: A BED file. By default the whole reference is the target.
        min_mapq: With `targets`, what a match needs if its runner-up would be judged otherwise.
        max_p_value: Of a match that places a read.
        max_seconds: Of signal, after which a read that is not placed counts as off target.
        **settings: See `EventSettings`. They replace the reference's for this selector's calls.
    """

    def __init__(
        self,
        reference: Reference,
        *,
        channels: int = 512,
        goal: Literal["enrich", "deplete"] = "enrich",
        targets: str | os.PathLike[str] | None = None,
        min_mapq: int | None = None,
        max_p_value: float | None = None,
        max_seconds: float | None = None,
        **settings: Unpack[EventSettings],
    ) -> None:
        if not isinstance(reference, Reference):
            raise TypeError(f"reference must be a nanopore.Reference, not {type(reference).__name__}")
        super().__init__("selector")
        self.reference, self.channels, self.goal = reference, read_count("channels", channels), goal
        self._options = (
            read_choice("goal", goal, _GOALS),
            self.channels,
            read_count("min_mapq", min_mapq),
            read_path(targets),
            read_amount("max_p_value", max_p_value),
            read_amount("max_seconds", max_seconds),
        )
        self._given, self._settings = settings, split(settings, 0)[1]
        self._sample_rate: float | None = None  # that of the first chunks, or 0 if they gave none
        self._handle: Any = self._make(0)

    def _make(self, sample_rate: float) -> Any:
        reference, events = self.reference, split(self._given, sample_rate)[0]
        return reference._call(
            self._settings, _native.make_selector, reference._handle, events, self._options
        )

    def _follow_rate(self, rate: float) -> None:
        """The library's selector has one rate, which is so settled by the first chunks."""
        if self._given.get("sample_rate") is not None:
            return
        if self._sample_rate is None:
            if rate or self._handle is None:
                self._handle = None  # its memory goes to the next
                self._handle = self._make(rate)
            self._sample_rate = rate
        elif rate not in (0, self._sample_rate):
            earlier = f"had {self._sample_rate:g} Hz" if self._sample_rate else "gave no rate"
            raise ValueError(
                f"the chunks have {rate:g} Hz, but the first {earlier}; "
                "make a selector for each rate, and give it sample_rate"
            )

    def _feed(
        self, chunks: AnyReads, channels: npt.ArrayLike, reads: npt.ArrayLike, matches: bool
    ) -> tuple[Reads, npt.NDArray[np.int32], NativeColumns]:
        packed = self.reference._check(pack(chunks, as_picoamperes))
        decisions = np.empty(len(packed), np.int32)
        channel_numbers = _read_numbers("channels", channels, len(packed), np.int32)
        read_numbers = _read_numbers("reads", _number_reads(reads), len(packed), np.int64)
        with self._turn():
            self._follow_rate(packed.chemistry.sample_rate)
            arguments = packed._argument(), channel_numbers, read_numbers, view_of_ndarray(decisions), matches
            found = self.reference._call(self._settings, _native.feed, self._handle, *arguments)
        return packed, decisions, found

    def feed(self, chunks: AnyReads, channels: npt.ArrayLike, reads: npt.ArrayLike) -> Mappings:
        """Takes the newest samples of some channels, and returns a `decision` and its match for each.

        Once a read has a decision other than WAIT, its later chunks get the same at no cost.

        Args:
            chunks: In any form that `Reference.map` takes. Floats are taken for picoamperes. Without
                `sample_rate`, the first chunks settle it if they are `Reads`.
            channels: The channel of each chunk, each at most once.
            reads: A number or an id for each chunk's read. A chunk continues its channel's read if that is
                the same as before, and otherwise begins one.
        """
        packed, decisions, found = self._feed(chunks, channels, reads, True)
        return Mappings(found, packed, self.reference._names, decision=decisions)

    def decide(
        self, chunks: AnyReads, channels: npt.ArrayLike, reads: npt.ArrayLike
    ) -> npt.NDArray[np.int32]:
        """As `feed`, but returns the decisions alone."""
        return self._feed(chunks, channels, reads, False)[1]

    def __repr__(self) -> str:
        return f"<warpmatch.nanopore.Selector to {self.goal}, with {self.channels:,} channels>"
