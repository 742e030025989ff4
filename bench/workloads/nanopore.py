"""Simulated raw nanopore reads, with the places that they come from.

    python3 nanopore.py OUTDIR [--model FILE | --k 5|6|9] [--fasta FILE | --genome BASES] [--reads N] ...

It writes genome.fasta, pore.model and reads.npz, whose arrays are the fields of `Reads`. The same arguments
give the same reads, on any number of cores.

A read is a run of *steps*, each a level held for some samples. DNA begins with a stall, a peak and an
adapter. RNA begins with a slow DNA adapter and a poly-A tail, and then runs from 3' to 5'. Levels and noise
are in standard deviations of the model's levels.
"""

import argparse
import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Genome = Sequence[Array]  # of sequences, with 0 to 3 for A, C, G and T
Random = np.random.Generator

LETTERS = np.frombuffer(b"ACGT", np.uint8)
BLOCK_BASES = 50_000  # made at a time, which keeps the samples in the cache


@dataclass(frozen=True)
class Model:
    levels: Array  # 4^k, in alphabetical order
    deviations: Array | None
    rna: bool

    @property
    def k(self) -> int:
        return len(self.levels).bit_length() // 2


@dataclass(frozen=True)
class Chemistry:
    sample_rate: float
    bases_per_second: float
    dwell_spread: float  # the deviation of a dwell's logarithm
    skips: float  # the share of k-mers that leave no sample
    level_error: float  # the scale of a step's heavy-tailed distance from the model
    noise: float  # of a sample, before the filter
    flickers: float  # the share of steps that go back a base for a moment


# Aligned sample by sample to their truth, R9 reads made with these lie at least as far from the model as real
# ones do. R10's level error follows the deviations of a table trained on real reads. RNA004's is a guess.
R9_DNA = Chemistry(4000, 450, dwell_spread=0.7, skips=0.02, level_error=0.12, noise=0.16, flickers=0.02)
R10_DNA = replace(R9_DNA, sample_rate=5000, bases_per_second=400, level_error=0.15)
R9_RNA = Chemistry(3000, 70, dwell_spread=0.9, skips=0.03, level_error=0.19, noise=0.22, flickers=0.05)
RNA004 = replace(R9_RNA, sample_rate=4000, bases_per_second=130)


def usual_chemistry(model: Model) -> Chemistry:
    if model.rna:
        return RNA004 if model.k >= 9 else R9_RNA
    return R10_DNA if model.k >= 9 else R9_DNA


class Reads(NamedTuple):
    """Read i has samples[offsets[i]:offsets[i + 1]]. The truth of a chimera is that of its first part."""

    samples: Array
    offsets: Array
    target: Array
    strand: Array  # "+" or "-"
    begin: Array  # bases of the plus strand
    end: Array
    first_sample: Array  # of the read, after the adapter and any tail
    chimeric: Array

    def first(self, count: int) -> "Reads":
        return Reads(self.samples, self.offsets[: count + 1], *(column[:count] for column in self[2:]))

    def are_placed(self, target: Array, strand: Array, begin: Array, end: Array) -> Array:
        """Which of these places have the right sequence and strand, and overlap the truth."""
        on_strand = (target == self.target) & (np.asarray(strand).astype("U1") == self.strand)
        return np.asarray(on_strand & (begin < self.end) & (end > self.begin))


# ---- Models and genomes ----

# The pull of each base in the pore on the current. R10 has a second, weaker constriction.
PULLS = {
    5: (0.12, 1.0, 0.65, 0.25, 0.1),
    6: (0.06, 0.2, 1.0, 0.4, 0.22, 0.07),
    9: (0.08, 0.13, 0.1, 0.04, 0.12, 0.48, 1.0, 0.15, 0.04),
}


def synthetic_model(k: int, rna: bool = False) -> Model:
    """A 9-mer model is normalised and has no deviations, like R10's. The others are in picoamperes."""
    rng = np.random.default_rng([1, k])
    bases = np.arange(4**k)[:, None] >> 2 * np.arange(k - 1, -1, -1) & 3
    levels = np.array([-0.4, 0.3, -1.2, 1.3])[bases] @ PULLS[k]
    for i in range(k - 1):
        levels += rng.normal(0, 0.6 * min(PULLS[k][i : i + 2]), (4, 4))[bases[:, i], bases[:, i + 1]]
    levels = standardised(levels + rng.normal(0, 0.1, 4**k))
    if k >= 9:
        return Model(levels, None, rna)
    return Model(90 + 13 * levels, 2 * rng.lognormal(0, 0.25, 4**k), rna)


def standardised(levels: Array) -> Array:
    return np.asarray((levels - levels.mean()) / levels.std(), np.float32)


def read_model(path: Path, rna: bool = False) -> Model:
    """Reads a sorted table of k-mers from 5' to 3'. It is of RNA if `rna`, or if the file says so."""
    text = path.read_text()
    rows = [line.split() for line in text.splitlines() if line and not line.startswith(("#", "kmer"))]
    deviations = np.array([row[2] for row in rows], float) if len(rows[0]) > 2 else None
    rna = rna or "rna" in text[:500].lower() or "U" in rows[-1][0]
    return Model(np.array([row[1] for row in rows], float), deviations, rna)


def write_model(model: Model, path: Path) -> None:
    """Writes R9's format if there are deviations, and otherwise R10's two columns."""
    bases = np.arange(4**model.k)[:, None] >> 2 * np.arange(model.k - 1, -1, -1) & 3
    letters = np.frombuffer(b"ACGU", np.uint8) if model.rna else LETTERS
    kmers = letters[bases].view(f"S{model.k}").ravel().astype(str).tolist()
    rows = [f"{kmer}\t{level:.6f}" for kmer, level in zip(kmers, model.levels.tolist(), strict=True)]
    if model.deviations is not None:
        rows = [f"{row}\t{deviation:.6f}" for row, deviation in zip(rows, model.deviations, strict=True)]
        rows = [f"#k\t{model.k}", "kmer\tlevel_mean\tlevel_stdv", *rows]
    path.write_text("\n".join(rows) + "\n")


def random_genome(lengths: Sequence[int], seed: int = 0) -> Genome:
    rng = np.random.default_rng([2, seed])
    return [rng.integers(0, 4, length, np.uint8) for length in lengths]


def read_genome(path: Path) -> Genome:
    """Reads plain FASTA. An ambiguous letter becomes A."""
    codes = np.zeros(256, np.uint8)
    codes[list(b"CGTU")] = 1, 2, 3, 3
    records = [record.partition(b"\n")[2] for record in path.read_bytes().split(b">")[1:]]
    return [codes[np.frombuffer(b"".join(record.upper().split()), np.uint8)] for record in records]


def write_genome(genome: Genome, path: Path) -> None:
    """The sequences are named s0, s1 and so on."""
    path.write_bytes(b"".join(b">s%d\n%s\n" % (i, LETTERS[s].tobytes()) for i, s in enumerate(genome)))


# ---- Reads ----


class Steps(NamedTuple):
    """Some steps of each read of a block, in the order of time."""

    read: Array
    level: Array
    dwell: Array  # in samples, and not whole
    noise: Array


class Pore:
    """Makes the reads of one genome, a block at a time."""

    def __init__(self, model: Model, genome: Genome, chemistry: Chemistry) -> None:
        self.k, self.rna, self.chemistry = model.k, model.rna, chemistry
        self.levels = standardised(model.levels)
        deviations = np.ones(len(self.levels)) if model.deviations is None else model.deviations
        self.spreads = (deviations / deviations.mean()).astype(np.float32)
        self.lengths = np.array([len(sequence) for sequence in genome])
        self.starts = np.cumsum(self.lengths) - self.lengths
        self.bases = np.concatenate(genome)
        self.adapter = np.random.default_rng(3).integers(0, 4, 100)  # the same in every read

    def kmers(self, bases: Array, first: Array, minus: Array) -> Array:
        """The numbers of the k-mers whose lowest positions are `first`."""
        forward, backward = np.zeros((2, len(first)), np.int32)
        for i in range(self.k):
            base = bases[first + i].astype(np.int32)
            forward = forward << 2 | base
            backward |= (3 - base) << 2 * i
        return np.where(minus, backward, forward)

    def places(self, rng: Random, count: int, bases: int) -> tuple[Array, Array, Array, Array]:
        """The sequence, whether the strand is minus, the begin and the end. RNA starts at its 3' end."""
        odds = (self.lengths >= self.k) * (1 if self.rna else self.lengths)
        target = rng.choice(len(odds), count, p=odds / odds.sum())
        room = self.lengths[target]
        length = np.clip(rng.gamma(25, bases / 25, count).astype(int), self.k, room)
        begin = room - length if self.rna else rng.integers(0, room - length + 1)
        return target, rng.random(count) < (0 if self.rna else 0.5), begin, begin + length

    def passage(self, rng: Random, read: Array, kmers: Array, pace: Array) -> Steps:
        """The steps of some k-mers. `pace` is each read's mean dwell."""
        c, count = self.chemistry, len(kmers)
        back = np.flatnonzero(rng.random(count - 1) < c.flickers) + 1
        order = np.insert(np.arange(count), np.repeat(back + 1, 2), np.stack([back - 1, back], 1).ravel())
        order = order[read[order] == np.maximum.accumulate(read[order])]
        read, kmers, count = read[order], kmers[order], len(order)
        dwell = rng.lognormal(-(c.dwell_spread**2) / 2, c.dwell_spread, count) * pace[read]
        dwell *= np.where(rng.random(count) < 0.001, 20, 1) * (rng.random(count) >= c.skips)  # pauses, skips
        spread = self.spreads[kmers]
        level = self.levels[kmers] + c.level_error * spread * rng.standard_t(4, count)
        return Steps(read, level, dwell, c.noise * spread * rng.lognormal(0, 0.25, count))

    def molecule(self, rng: Random, places: Sequence[Array], reads: Array, pace: Array) -> Steps:
        target, minus, begin, end = (column[reads] for column in places)
        owner, step = ragged(end - begin - self.k + 1)
        position = np.where(minus[owner] | self.rna, end[owner] - self.k - step, begin[owner] + step)
        kmers = self.kmers(self.bases, self.starts[target][owner] + position, minus[owner])
        return self.passage(rng, reads[owner], kmers, pace)

    def adapter_steps(self, rng: Random, lengths: Array, pace: Array) -> Steps:
        read, step = ragged(lengths)
        return self.passage(rng, read, self.kmers(self.adapter, step, np.array(False)), pace)

    def leader(self, rng: Random, pace: Array) -> list[Steps]:
        """What comes before the molecule itself."""
        count, noise = len(pace), self.chemistry.noise
        open_pore = plateau(rng.normal(4, 1, count), rng.uniform(0, 3, count), noise)
        if self.rna:
            stall = plateau(rng.normal(-1.6, 0.2, count), rng.lognormal(6.5, 0.6, count), noise / 2)
            peak = plateau(rng.normal(0.8, 0.2, count), rng.lognormal(5.7, 0.5, count), noise)
            read, level, dwell, spread = self.adapter_steps(rng, rng.integers(40, 70, count), 4 * pace)
            tail_level = self.levels[0] if self.levels[0] > 0.5 else 0.9  # AAAAA is high in a real pore
            tail = plateau(rng.normal(tail_level, 0.1, count), pace * rng.lognormal(4, 0.6, count), noise)
            return [open_pore, stall, peak, Steps(read, 0.5 * level - 1, dwell, 0.7 * spread), tail]
        stall = plateau(rng.normal(-0.1, 0.2, count), 40 + rng.lognormal(5, 1.1, count), noise)
        peak = plateau(rng.normal(3.2, 0.3, count), rng.uniform(20, 50, count), 2 * noise)
        return [open_pore, stall, peak, self.adapter_steps(rng, rng.integers(30, 60, count), pace)]

    def block(self, rng: Random, count: int, bases: int, chimeras: float) -> Reads:
        pace = self.chemistry.sample_rate / self.chemistry.bases_per_second * rng.lognormal(0, 0.12, count)
        target, minus, begin, end = places = self.places(rng, count, bases)
        chimeric = rng.random(count) < chimeras
        leader = self.leader(rng, pace)
        parts = [*leader, self.molecule(rng, places, np.arange(count), pace)]
        if chimeric.any():
            parts.append(self.molecule(rng, self.places(rng, count, bases), np.flatnonzero(chimeric), pace))
        if not self.rna:
            parts.append(self.adapter_steps(rng, rng.integers(5, 25, count), pace))
        steps = Steps(*map(np.concatenate, zip(*parts, strict=True)))
        order = np.argsort(steps.read, kind="stable")
        samples, offsets = digitised(rng, Steps(*(column[order] for column in steps)), count)
        first = sum(np.bincount(part.read, part.dwell, count) for part in leader)
        strand = np.where(minus, "-", "+")
        return Reads(samples, offsets, target, strand, begin, end, np.asarray(first, np.int64), chimeric)


def ragged(lengths: Array) -> tuple[Array, Array]:
    """For rows of these lengths laid end to end, each item's row and its place in it."""
    row = np.repeat(np.arange(len(lengths)), lengths)
    return row, np.arange(len(row)) - (np.cumsum(lengths) - lengths)[row]


def plateau(level: Array, dwell: Array, noise: float) -> Steps:
    return Steps(np.arange(len(level)), level, dwell, np.full(len(level), noise))


def digitised(rng: Random, steps: Steps, count: int) -> tuple[Array, Array]:
    """Samples and offsets. Each read has its own shift, scale and drift, and is sampled between its steps."""
    ends = np.cumsum(steps.dwell)
    edges = np.concatenate([[0], ends.astype(np.int64)])
    offsets = edges[np.searchsorted(steps.read, np.arange(count + 1))]
    phase, period = rng.uniform(0, 2 * np.pi, count), rng.uniform(1000, 10_000, count)
    drift = rng.normal(0, 0.08, count)[steps.read] * np.sin(ends / period[steps.read] + phase[steps.read])
    scale = (75 * rng.lognormal(0, 0.08, count))[steps.read]
    level = (rng.normal(450, 30, count)[steps.read] + scale * (steps.level + drift)).astype(np.float32)

    dwell = np.diff(edges)
    x = rng.standard_normal(edges[-1], np.float32)
    x *= np.repeat((scale * steps.noise).astype(np.float32), dwell)
    x += np.repeat(level, dwell)
    blend = -np.diff(level) * (ends[:-1] % 1)  # a step begins within a sample
    np.add.at(x, np.minimum(edges[1:-1], len(x) - 1), blend.astype(np.float32))
    x[1:] += np.float32(0.2) * (x[:-1] - x[1:])  # the amplifier's low-pass filter
    spikes = rng.integers(0, len(x), rng.poisson(len(x) / 10_000))
    x[spikes] += rng.normal(0, 300, len(spikes))
    return x.astype(np.int16), offsets


def simulate(
    model: Model,
    genome: Genome,
    count: int,
    *,
    bases: int = 450,
    chimeras: float = 0.0,
    seed: int = 0,
    chemistry: Chemistry | None = None,
) -> Reads:
    """Makes `count` reads of about `bases` each. The share `chimeras` of them go on from a second place."""
    pore = Pore(model, genome, chemistry or usual_chemistry(model))
    size = max(1, BLOCK_BASES // bases)

    def block(first: int) -> Reads:
        return pore.block(np.random.default_rng([4, seed, first]), min(size, count - first), bases, chimeras)

    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        return joined(list(pool.map(block, range(0, count, size))))


def joined(parts: Sequence[Reads]) -> Reads:
    lengths = np.concatenate([[0], *(np.diff(part.offsets) for part in parts)])
    return Reads(*map(np.concatenate, zip(*parts, strict=True)))._replace(offsets=np.cumsum(lengths))


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("outdir", type=Path)
    parser.add_argument("--model", type=Path, help="a k-mer table; without it one is made up")
    parser.add_argument("--k", type=int, choices=PULLS, default=6, help="of the made-up table")
    parser.add_argument("--rna", action="store_true")
    parser.add_argument("--fasta", type=Path, help="the genome; without it one is made up")
    parser.add_argument("--genome", type=int, default=30_000, help="bases of the made-up genome")
    parser.add_argument("--reads", type=int, default=1000)
    parser.add_argument("--bases", type=int, default=450, help="of a read, on average")
    parser.add_argument("--chimeras", type=float, default=0.0, help="their share of the reads")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    model = read_model(args.model, args.rna) if args.model else synthetic_model(args.k, args.rna)
    genome = read_genome(args.fasta) if args.fasta else random_genome([args.genome], args.seed)
    reads = simulate(model, genome, args.reads, bases=args.bases, chimeras=args.chimeras, seed=args.seed)
    args.outdir.mkdir(parents=True, exist_ok=True)
    write_model(model, args.outdir / "pore.model")
    write_genome(genome, args.outdir / "genome.fasta")
    np.savez(args.outdir / "reads.npz", **reads._asdict())


if __name__ == "__main__":
    main()
