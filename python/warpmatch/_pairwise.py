"""One alignment, laid out for reading as the command lays it out."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import numpy.typing as npt

from warpmatch import _cigar, _native
from warpmatch._plain import plain
from warpmatch._scoring import PROTEIN
from warpmatch._sequences import Sequences

_COMPLEMENTS = bytes.maketrans(b"ACGTURYKMBVDH", b"TGCAAYRMKVBHD")
_GAP = ord("-")


class Summary(NamedTuple):
    """Counts of an alignment's columns.

    Attributes:
        length: All of them.
        identical: Those with the same letter twice.
        similar: Those that are identical or score above 0.
        gaps: Those with a letter against a gap.
    """

    length: int
    identical: int
    similar: int
    gaps: int

    @property
    def identity(self) -> float:
        """The share of identical columns, or NaN for an empty alignment."""
        return self.identical / self.length if self.length else math.nan

    @property
    def similarity(self) -> float:
        """The share of similar columns, or NaN for an empty alignment."""
        return self.similar / self.length if self.length else math.nan

    def __str__(self) -> str:
        shares = {"Identity": self.identical, "Similarity": self.similar, "Gaps": self.gaps}
        parts = (f"{name} = {n}/{self.length} ({percent(n, self.length)})" for name, n in shares.items())
        return f"Length = {self.length}, {', '.join(parts)}"


def percent(part: int, whole: int) -> str:
    """Rounded to the nearest tenth, except that 100.0% means all."""
    return f"{min(100 * part / max(whole, 1), 99.9 if part < whole else 100):.1f}%"


def _reverse_complement(letters: bytes) -> bytes:
    return letters[::-1].translate(_COMPLEMENTS)


def _spread(letters: bytes, filled: npt.NDArray[np.bool_]) -> npt.NDArray[np.uint8]:
    line = np.full(len(filled), _GAP, np.uint8)
    line[filled] = np.frombuffer(letters, np.uint8)
    return line


class Alignment:
    """The query reads as given, so on the minus strand the target is shown as its reverse complement."""

    def __init__(
        self, row: Mapping[str, Any], queries: Sequences, targets: Sequences, scoring: "_native._Scoring"
    ) -> None:
        self._row, self._queries, self._targets = row, queries, targets
        self._protein = _native.scoring_alphabet(scoring) == PROTEIN
        runs = _cigar.parse([row["cigar"]])
        operations = np.repeat(runs.operations, runs.lengths)
        in_query, in_target = operations != ord("D"), operations != ord("I")
        query = queries.letters(row["query"], row["query_begin"], row["query_end"])
        target = targets.letters(row["target"], row["target_begin"], row["target_end"])

        # Pairs are judged as they were scored, since a matrix need not score complements alike.
        step = row["strand"]
        scored = _spread(query if step > 0 else _reverse_complement(query), in_query)
        differ = operations == ord("X")
        codes = 256 * scored[differ].astype(np.int64) + _spread(target, in_target)[differ]
        liked = [
            code
            for code in np.unique(codes).tolist()
            if _native.substitution(scoring, *divmod(code, 256)) > 0
        ]
        similar = np.zeros_like(differ)
        similar[differ] = np.isin(codes, liked)

        self._identical, self._similar = (operations == ord("="))[::step], similar[::step]
        self._query = _spread(query, in_query[::step])
        self._target = _spread(target if step > 0 else _reverse_complement(target), in_target[::step])

    def summary(self) -> Summary:
        identical = self._row["matches"]
        return Summary(
            len(self._query), identical, identical + int(self._similar.sum()), self._row["gap_letters"]
        )

    def _heading(self) -> list[str]:
        row = self._row
        lines = [
            f"{label} {plain(sequences.name(i))}, length {sequences.length(i)}"
            for label, sequences, i in (
                ("Query: ", self._queries, row["query"]),
                ("Target:", self._targets, row["target"]),
            )
        ]
        score = f"Score = {row['score']}"
        if not math.isnan(row.get("evalue", math.nan)):
            score += f" ({row['bit_score']:.1f} bits), Expect = {row['evalue']:.2g}"
        if not self._protein:
            score += f", Strand = Plus/{'Plus' if row['strand'] > 0 else 'Minus'}"
        return [*lines, score, str(self.summary())]

    def text(self, width: int) -> str:
        row, step = self._row, self._row["strand"]
        margin = len(str(max(row["query_end"], row["target_end"]) + 1))
        same = self._query if self._protein else ord("|")
        marks = np.where(self._identical, same, np.where(self._similar, ord("+"), ord(" "))).astype(np.uint8)
        before_target = row["target_begin"] if step > 0 else row["target_end"] + 1
        blocks = zip(
            _track("Query", _lines(self._query, width), row["query_begin"], 1, margin),
            ((" " * (margin + len("Query    ")) + line).rstrip() for line in _lines(marks, width)),
            _track("Sbjct", _lines(self._target, width), before_target, step, margin),
            strict=True,
        )
        return "\n\n".join(map("\n".join, [self._heading(), *blocks]))


def _lines(letters: npt.NDArray[np.uint8], width: int) -> list[str]:
    text = letters.tobytes().decode("ascii", "replace")
    return [text[begin : begin + width] for begin in range(0, len(text), width)]


def _track(label: str, lines: list[str], position: int, step: int, margin: int) -> list[str]:
    """Positions count from 1. A line of nothing but gaps has that of the letter before them at both ends."""
    numbered = []
    for line in lines:
        letters = len(line) - line.count("-")
        first = position + step if letters else position
        position += step * letters
        numbered.append(f"{label}  {first:<{margin}}  {line}  {position}")
    return numbered
