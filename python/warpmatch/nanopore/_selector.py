"""Selective sequencing."""

import os
from typing import Any, Literal, Unpack

import numpy as np
import numpy.typing as npt

from warpmatch import _native
from warpmatch._arguments import read_choice
from warpmatch._dlpack import as_ndarray, view_of_ndarray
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


class Selector:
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
        self.reference, self.channels, self.goal = reference, read_count("channels", channels), goal
        options = (
            read_choice("goal", goal, _GOALS),
            self.channels,
            read_count("min_mapq", min_mapq),
            read_path(targets),
            read_amount("max_p_value", max_p_value),
            read_amount("max_seconds", max_seconds),
        )
        events, self._settings = split(settings, 0)
        self._handle = reference._call(
            self._settings, _native.make_selector, reference._handle, events, options
        )

    def _feed(
        self, chunks: AnyReads, channels: npt.ArrayLike, reads: npt.ArrayLike, matches: bool
    ) -> tuple[Reads, npt.NDArray[np.int32], NativeColumns]:
        packed = self.reference._check(pack(chunks, as_picoamperes))
        decisions = np.empty(len(packed), np.int32)
        found = self.reference._call(
            self._settings,
            _native.feed,
            self._handle,
            packed._argument(),
            _read_numbers("channels", channels, len(packed), np.int32),
            _read_numbers("reads", reads, len(packed), np.int64),
            view_of_ndarray(decisions),
            matches,
        )
        return packed, decisions, found

    def feed(self, chunks: AnyReads, channels: npt.ArrayLike, reads: npt.ArrayLike) -> Mappings:
        """Takes the newest samples of some channels, and returns a `decision` and its match for each.

        Once a read has a decision other than WAIT, its later chunks get the same at no cost.

        Args:
            chunks: In any form that `Reference.map` takes. Floats are taken for picoamperes.
            channels: The channel of each chunk, each at most once.
            reads: A number for each chunk's read. A chunk continues its channel's read if the number is the
                same as before, and otherwise begins one.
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
