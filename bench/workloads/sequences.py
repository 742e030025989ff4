"""Deterministic sequence-alignment workloads, written as FASTA.

    python3 sequences.py NAME OUTDIR [--scale FRACTION]

Each workload writes NAME.query.fasta and NAME.target.fasta, one line per sequence.
All are local alignments in which a gap of length k costs open + (k - 1) * extend.

NAME      what is aligned                                scores     open  extend
reads     2M pairs: 150 bp read, 300 bp window           +2 / -4       6       2
proteins  500k pairs, every second one homologous        BLOSUM62     11       1
database  20 queries against 570k proteins               BLOSUM62     11       1
long      one pair of 2 Mbp, about 95% identical         +1 / -3       5       2
unrelated one random pair of 1 Mbp                       +1 / -3       5       2
chromosome  as `long`, of 20 Mbp                         +1 / -3       5       2
needle    100 kbp, and 250 Mbp that hold its relative    +1 / -3       5       2
mixed     20k pairs of 1 to 30 kbp, about 90% identical  +2 / -4       6       2

Except in `database`, query i is paired with target i. `reads` also writes its queries as FASTQ.
"""

from __future__ import annotations

import argparse
from collections.abc import Callable, Iterable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.random import RandomState  # unlike Generator, frozen across numpy versions
from numpy.typing import NDArray

Letters = NDArray[np.uint8]
Lengths = NDArray[np.int64]

CHUNK = 20_000  # sequences made at a time, to bound temporary memory

QUERY_LENGTHS = (
    144, 189, 222, 375, 464, 567, 657, 729, 850, 1000,
    1500, 2005, 2504, 3005, 3564, 4061, 4548, 4743, 5147, 5478,
)  # fmt: skip

SWISS_PROT_PERCENT = {
    "A": 8.25, "R": 5.53, "N": 4.06, "D": 5.46, "C": 1.38,
    "Q": 3.93, "E": 6.72, "G": 7.07, "H": 2.27, "I": 5.91,
    "L": 9.65, "K": 5.80, "M": 2.41, "F": 3.86, "P": 4.74,
    "S": 6.65, "T": 5.36, "W": 1.10, "Y": 2.92, "V": 6.85,
}  # fmt: skip
SWISS_PROT_LONGEST = 35_213


class Batch(NamedTuple):
    """Sequences stored end to end."""

    letters: Letters
    lengths: Lengths

    def starts(self) -> Lengths:
        return np.cumsum(self.lengths) - self.lengths

    def split(self) -> list[bytes]:
        text = self.letters.tobytes()
        spans = zip(self.starts().tolist(), self.lengths.tolist(), strict=True)
        return [text[start : start + length] for start, length in spans]


class Alphabet:
    """Draws letters independently with given weights."""

    def __init__(self, weights: dict[str, float]) -> None:
        bounds = np.cumsum(list(weights.values()))
        quantiles = (np.arange(1 << 16) + 0.5) / (1 << 16) * bounds[-1]
        codes = np.frombuffer("".join(weights).encode(), np.uint8)
        self.table = codes[np.searchsorted(bounds, quantiles)]

    def draw(self, rng: RandomState, count: int) -> Letters:
        letters: Letters = self.table.take(np.frombuffer(rng.bytes(2 * count), "<u2"))
        return letters

    def batch(self, rng: RandomState, lengths: Lengths) -> Batch:
        return Batch(self.draw(rng, int(lengths.sum())), lengths)


DNA = Alphabet(dict.fromkeys("ACGT", 1.0))
PROTEIN = Alphabet(SWISS_PROT_PERCENT)


def indel_sites(rng: RandomState, size: int, rate: float) -> tuple[Lengths, Lengths]:
    """Sorted positions of insertion or deletion events, and their lengths (mean 2)."""
    count = round(size * rate / 2)
    return np.sort(rng.randint(0, size, count)), rng.geometric(0.5, count)


def mutate(
    rng: RandomState,
    batch: Batch,
    alphabet: Alphabet,
    redraw: float | NDArray[np.float64],
    indel: float,
) -> Batch:
    """Copy `batch` with substitutions, deletions and insertions.

    `redraw` is the chance, overall or per sequence, that a letter is drawn afresh
    (possibly as itself); `indel` is the number of gap events per letter.
    """
    letters, ends = batch.letters.copy(), np.cumsum(batch.lengths)
    odds = np.broadcast_to(np.round(redraw * 256), ends.shape).astype(np.uint8)
    dice = np.frombuffer(rng.bytes(letters.size), np.uint8)
    redrawn = np.flatnonzero(dice < odds.repeat(batch.lengths))
    letters[redrawn] = alphabet.draw(rng, redrawn.size)

    sites, runs = indel_sites(rng, letters.size, indel)
    deleted = (sites - runs.cumsum() + runs).repeat(runs) + np.arange(runs.sum())
    deleted = np.unique(deleted[deleted < letters.size])
    letters = np.delete(letters, deleted)
    ends -= np.searchsorted(deleted, ends)

    sites, runs = indel_sites(rng, letters.size, indel)
    inserted = sites.repeat(runs)
    letters = np.insert(letters, inserted, alphabet.draw(rng, inserted.size))
    ends += np.searchsorted(inserted, ends)
    return Batch(letters, np.diff(ends, prepend=0))


def protein_lengths(rng: RandomState, count: int, low: int, high: int) -> Lengths:
    """A log-normal body with a thin power-law tail, as in Swiss-Prot."""
    body = rng.lognormal(np.log(280), 0.66, count)
    tail = 2000 * (1 + rng.pareto(2.6, count))
    lengths = np.where(rng.random_sample(count) < 0.003, tail, body)
    return lengths.clip(low, high).astype(np.int64)


def chunk_sizes(total: int) -> list[int]:
    return [min(CHUNK, total - done) for done in range(0, total, CHUNK)]


def write(stem: Path, queries: Iterable[bytes], targets: Iterable[bytes]) -> None:
    for role, prefix, sequences in (("query", b"q", queries), ("target", b"t", targets)):
        with open(f"{stem}.{role}.fasta", "wb", buffering=1 << 20) as file:
            file.writelines(b">%s%d\n%s\n" % (prefix, i, s) for i, s in enumerate(sequences))


def reads(out: Path, scale: float) -> None:
    """2% substitutions; about one read in four has an indel."""
    rng = RandomState(1)
    queries: list[bytes] = []
    targets: list[bytes] = []
    for count in chunk_sizes(round(2_000_000 * scale)):
        windows = DNA.batch(rng, np.full(count, 300))
        copies = mutate(rng, windows, DNA, redraw=0.02 * 4 / 3, indel=0.002)
        starts = copies.starts() + rng.randint(0, copies.lengths - 150 + 1)
        letters = sliding_window_view(copies.letters, 150)[starts].ravel()
        queries += Batch(letters, np.full(count, 150)).split()
        targets += windows.split()
    write(out / "reads", queries, targets)
    with open(out / "reads.query.fastq", "wb", buffering=1 << 20) as file:
        record = b"@q%d\n%s\n+\n" + b"I" * 150 + b"\n"
        file.writelines(record % numbered for numbered in enumerate(queries))


def proteins(out: Path, scale: float) -> None:
    """Lengths 30..1000. Even pairs are 30-95% identical, odd pairs unrelated."""
    rng = RandomState(2)
    queries: list[bytes] = []
    targets: list[bytes] = []
    for count in chunk_sizes(round(250_000 * scale)):
        originals, left, right = (PROTEIN.batch(rng, protein_lengths(rng, count, 30, 1000)) for _ in range(3))
        homologs = mutate(rng, originals, PROTEIN, rng.uniform(0.05, 0.75, count), 0.015)
        for original, stranger in zip(originals.split(), left.split(), strict=True):
            queries += (original, stranger)
        for homolog, stranger in zip(homologs.split(), right.split(), strict=True):
            targets += (homolog[:1000].ljust(30, b"A"), stranger)
    write(out / "proteins", queries, targets)


def database(out: Path, scale: float) -> None:
    """About 205M residues. Each query has 50 homologs, from 100% to 25% identical."""
    rng = RandomState(3)
    queries = PROTEIN.batch(rng, np.array(QUERY_LENGTHS))
    targets = PROTEIN.batch(rng, np.array([SWISS_PROT_LONGEST])).split()
    for redraw in np.linspace(0, 0.8, 50):
        targets += mutate(rng, queries, PROTEIN, redraw, indel=0.03 * redraw).split()
    for count in chunk_sizes(round(570_000 * scale) - len(targets)):
        lengths = protein_lengths(rng, count, 2, SWISS_PROT_LONGEST)
        targets += PROTEIN.batch(rng, lengths).split()
    write(out / "database", queries.split(), (targets[i] for i in rng.permutation(len(targets))))


def related_pair(rng: RandomState, length: int) -> tuple[list[bytes], list[bytes]]:
    genome = DNA.batch(rng, np.array([length]))
    return genome.split(), mutate(rng, genome, DNA, redraw=0.044 * 4 / 3, indel=0.003).split()


def long(out: Path, scale: float) -> None:
    """It rewards pruning and banding."""
    write(out / "long", *related_pair(RandomState(4), round(2_000_000 * scale)))


def unrelated(out: Path, scale: float) -> None:
    """It defeats pruning and banding. Its letters follow those of `long` in one random stream."""
    rng = RandomState(4)
    related_pair(rng, round(2_000_000 * scale))
    query, target = DNA.batch(rng, np.full(2, round(1_000_000 * scale))).split()
    write(out / "unrelated", [query], [target])


def chromosome(out: Path, scale: float) -> None:
    write(out / "chromosome", *related_pair(RandomState(5), round(20_000_000 * scale)))


def needle(out: Path, scale: float) -> None:
    """The relative lies after three fifths of the target."""
    rng = RandomState(6)
    query, relative = related_pair(rng, round(100_000 * scale))
    fours = (
        np.frombuffer(b"ACGT", np.uint8)[np.arange(256)[:, None] >> np.arange(0, 8, 2) & 3]
        .view("<u4")
        .ravel()
    )
    parts = [fours[np.frombuffer(rng.bytes(round(250_000 * scale)), np.uint8)].tobytes() for _ in range(250)]
    write(out / "needle", query, [b"".join(parts[:150] + relative + parts[150:])])


def mixed_part(seed: int, count: int) -> tuple[list[bytes], list[bytes]]:
    rng = RandomState([7, seed])
    originals = DNA.batch(rng, (1000 * 30 ** rng.random_sample(count)).astype(np.int64))
    return mutate(rng, originals, DNA, redraw=0.04 * 4 / 3, indel=0.03).split(), originals.split()


def mixed(out: Path, scale: float) -> None:
    """The logarithms of the lengths are uniform."""
    with ProcessPoolExecutor() as pool:
        parts = list(pool.map(mixed_part, range(40), [max(1, round(500 * scale))] * 40))
    write(out / "mixed", (s for part in parts for s in part[0]), (s for part in parts for s in part[1]))


WORKLOADS: dict[str, Callable[[Path, float], None]] = {
    make.__name__: make for make in (reads, proteins, database, long, unrelated, chromosome, needle, mixed)
}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("name", choices=WORKLOADS)
    parser.add_argument("outdir", type=Path)
    parser.add_argument("--scale", type=float, default=1.0, help="size relative to the standard")
    args = parser.parse_args()
    args.outdir.mkdir(parents=True, exist_ok=True)
    WORKLOADS[args.name](args.outdir, args.scale)


if __name__ == "__main__":
    main()
