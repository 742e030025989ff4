"""Mapping whole reads."""

import os
from typing import Literal, Unpack

import numpy as np
import numpy.typing as npt

from warpmatch import _native
from warpmatch._arguments import read_choice, read_flag, read_integer
from warpmatch._dlpack import view_of_ndarray
from warpmatch._inputs import Source, is_one_sequence
from warpmatch._sequences import SequenceSet
from warpmatch._session import Settings, run
from warpmatch._shared import Loaded
from warpmatch.nanopore import _chemistry
from warpmatch.nanopore._model import MOLECULES, Molecule, PoreModel
from warpmatch.nanopore._options import EventSettings, read_amount, read_count, read_path, split
from warpmatch.nanopore._reads import AnyReads, Reads, by_spread, pack
from warpmatch.nanopore._tables import Events, Mappings

_SEARCHES = {"exact": 0, "anchored": 1}
_STRANDS: dict[object, int] = {"+": 1, "-": -1, 1: 1, -1: -1}


class Reference(Loaded):
    """The expected signal of some sequences, kept on each device with room for it.

    Threads may share a reference, and their calls take turns.

    Args:
        sequences: The path of a FASTA file or an index, or sequences in any form that `align` takes.
        model: A `PoreModel`, or its path.
        molecule: "dna" is read on either strand, and "rna" on the given one from 3' to 5'. The default is
            what the model says of itself, or else "dna".
        bed: A BED file of the only regions to include.
        weighted: Divide each cost by its k-mer's deviation, which the model must have.
        check_chemistry: Refuse `Reads` whose chemistry contradicts the model.
        **settings: `device`, `threads`, `memory` and `progress`, for loading and mapping; see `Settings`.

    Attributes:
        names, lengths: Of the sequences.
        size: The count of levels, over both strands.
    """

    def __init__(
        self,
        sequences: Source,
        model: PoreModel | str | os.PathLike[str],
        *,
        molecule: Molecule | None = None,
        bed: str | os.PathLike[str] | None = None,
        weighted: bool = False,
        check_chemistry: bool = True,
        **settings: Unpack[Settings],
    ) -> None:
        super().__init__("reference", settings)
        kind = 0 if molecule is None else read_choice("molecule", molecule, {"dna": 1, "rna": 2})
        options = kind, read_path(bed), read_flag("weighted", weighted)
        self._checks_chemistry = read_flag("check_chemistry", check_chemistry)
        self.model = model if isinstance(model, PoreModel) else PoreModel(model)
        if is_one_sequence("sequences", sequences):
            sequences = [sequences]
        targets = SequenceSet(sequences, self._session, settings.get("progress"))
        self._handle = self._call({}, _native.make_reference, targets.handle, self.model._handle, *options)

        self.size, self.k, kind = _native.describe_reference(self._handle)
        self.molecule: Molecule = MOLECULES[kind] or "dna"
        self.names = [targets.name(i) for i in range(targets.count)]
        self.lengths = np.fromiter(map(targets.length, range(targets.count)), np.int64)
        self._names = np.array([*self.names, None], object)

    def _check(self, reads: Reads) -> Reads:
        if self._checks_chemistry:
            source = reads.paths[0] if reads.paths else "reads"
            _chemistry.check(reads.chemistry, source, self.model, self.molecule)
        return reads

    def map(
        self,
        reads: AnyReads,
        *,
        search: Literal["exact", "anchored"] = "exact",
        paths: bool = False,
        min_events: int | None = None,
        block_events: int | None = None,
        blocks: int | None = None,
        warp_limit: float | None = None,
        **settings: Unpack[EventSettings],
    ) -> Mappings:
        """Finds each read's best match. A read's row depends on no other read, and on no device.

        Args:
            reads: An array of samples, a list of them, the tuple `(samples, offsets)`, or `Reads`.
            search: "exact" is subsequence DTW of all the events that are used, everywhere. "anchored" matches
                blocks of the read everywhere, and then the read around their chains.
            paths: Also give the path of each match.
            min_events: A read with fewer is unmapped.
            block_events, blocks: For the anchored search: the events of a block, and a read's most blocks.
            warp_limit: Likewise: the largest factor by which the pace between anchors may be unusual.
            **settings: See `EventSettings`. They replace the reference's for this call.
        """
        options = (
            read_choice("search", search, _SEARCHES),
            read_count("min_events", min_events),
            read_flag("paths", paths),
            read_count("block_events", block_events),
            read_count("blocks", blocks),
            read_amount("warp_limit", warp_limit),
        )
        packed = self._check(pack(reads, by_spread))
        events, rest = split(settings, packed.chemistry.sample_rate)
        found = self._call(rest, _native.map_reads, self._handle, packed._argument(), events, options)
        return Mappings(found, packed, self._names)

    def events(self, reads: AnyReads, **settings: Unpack[EventSettings]) -> Events:
        """Returns the events that an exact `map` would compare with this reference."""
        packed = self._check(pack(reads, by_spread))
        events, rest = split(settings, packed.chemistry.sample_rate)
        return Events(self._call(rest, _native.find_events, self._handle, packed._argument(), events))

    def _number_of(self, target: int | str) -> int:
        if not isinstance(target, str):
            if not 0 <= (number := read_integer("target", target)) < len(self.names):
                raise ValueError(f"there is no sequence {number} among {len(self.names)}")
            return number
        if target not in self.names:
            raise ValueError(f"no sequence has the name {target!r}")
        return self.names.index(target)

    def levels(
        self, target: int | str, begin: int = 0, end: int | None = None, *, strand: str | int = "+"
    ) -> npt.NDArray[np.float32]:
        """Returns the levels of k-mers, as events are compared with them. One that is left out is NaN.

        Args:
            target: A sequence's number or name.
            begin, end: The range of the k-mers' lowest positions on the plus strand. By default, all.
            strand: "+" or 1, or "-" or -1.
        """
        number = self._number_of(target)
        count = max(0, int(self.lengths[number]) - self.k + 1)
        begin, end = read_integer("begin", begin), count if end is None else read_integer("end", end)
        if not 0 <= begin <= end <= count:
            raise ValueError(f"{begin} to {end} is not a range within the sequence's {count} k-mers")
        if strand not in _STRANDS:
            raise ValueError(f"strand is {strand!r}; give '+' or '-'")
        levels = np.empty(end - begin, np.float32)
        view = view_of_ndarray(levels)
        self._call({}, _native.reference_levels, self._handle, number, _STRANDS[strand], begin, view)
        return levels

    def __repr__(self) -> str:
        return (
            f"<warpmatch.nanopore.Reference of {self.size:,} levels of {self.molecule.upper()} {self.k}-mers>"
        )


def false_discovery_rates(p_values: npt.ArrayLike, **settings: Unpack[Settings]) -> npt.NDArray[np.float64]:
    """Returns the least false discovery rate at which Benjamini and Hochberg would accept each p-value."""
    rates = np.array(p_values, np.float64, order="C")
    if rates.ndim != 1:
        raise ValueError(f"p_values has the shape {rates.shape}; give one axis")
    run(settings, _native.adjust_p_values, view_of_ndarray(rates))
    return rates
