"""The arguments that `align` and `Database.search` share."""

import warnings
from typing import Literal, TypeAlias

from warpmatch import _native
from warpmatch._arguments import read_choice
from warpmatch._scoring import NUCLEOTIDE, PROTEIN, Scoring
from warpmatch._sequences import Sequences

Mode: TypeAlias = Literal["local", "global", "fit", "overlap"]
Detail: TypeAlias = Literal["score", "end", "span", "cigar"]
Strand: TypeAlias = Literal["auto", "plus", "both"]

_MODES = {"local": 0, "global": 1, "fit": 2, "overlap": 3}
_DETAILS = {"score": 0, "end": 1, "span": 2, "cigar": 3}
_STRANDS = {"auto": 0, "plus": 1, "both": 2}
_ENOUGH_TO_JUDGE = 30  # letters: a shorter peptide may be all A, C, G, T and N by chance


def read_choices(mode: Mode, detail: Detail, strand: Strand) -> tuple[int, int, int]:
    return (
        read_choice("mode", mode, _MODES),
        read_choice("detail", detail, _DETAILS),
        read_choice("strand", strand, _STRANDS),
    )


def scoring_for(
    scoring: Scoring | None, strand: Strand, queries: Sequences, targets: Sequences
) -> "_native._Scoring":
    """Lets the targets decide the alphabet, if the scoring leaves it open."""
    if scoring is None:
        scoring = Scoring()
    elif not isinstance(scoring, Scoring):
        raise TypeError(f"scoring must be a warpmatch.Scoring, not {type(scoring).__name__}")
    if not scoring._is_open:
        return scoring._handle_for(PROTEIN)
    alphabet = targets.guessed_alphabet
    if alphabet == PROTEIN and strand == "both" and targets.total_length == 0:  # an empty batch of reads
        alphabet = NUCLEOTIDE

    # Nucleotides are all protein letters too, so this mix-up would pass in silence.
    mixed = alphabet == PROTEIN and queries.guessed_alphabet == NUCLEOTIDE
    if mixed and queries.total_length >= _ENOUGH_TO_JUDGE and targets.total_length:
        warnings.warn(
            "the queries look like nucleotides and the targets like proteins; warpmatch does not translate, "
            "and scores both as proteins unless the scoring names an alphabet",
            stacklevel=3,
        )
    return scoring._handle_for(alphabet)
