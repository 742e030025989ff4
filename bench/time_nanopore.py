"""Times one row of nanopore mapping on simulated reads, checks its answers, and prints a JSON object.

The card's memory is watched in a first pass, which is not timed.
"""

import argparse
import json
import math
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple

import numpy as np

from measure import EXIT_SKIPPED, CardWatch
from workloads import nanopore as simulator
from workloads.nanopore import Array, Reads

if TYPE_CHECKING:
    from warpmatch.nanopore import Mappings, Reference, Selector

SMALL_GENOME, LARGE_GENOME = 30_000, 5_000_000
DISTINCT_READS = 10_000  # more are repeats, since simulating a read takes longer than mapping it
WHOLE_SHARE = 0.1  # of the anchored search's reads, for the exact search to take whole

CHUNK_SECONDS = 0.4
ROUNDS = 30  # of chunks
PROMPT_CHUNKS = 5  # 2 s of signal


class Report(NamedTuple):
    seconds: float
    cells: int
    passed: bool
    check: str


class Bench:
    def __init__(self, args: argparse.Namespace, scratch: Path, watch: CardWatch) -> None:
        self.args, self.scratch, self.watch = args, scratch, watch
        large = args.row in ("map-anchored", "select")
        self.scale = math.sqrt(args.scale) if large else args.scale  # the genome takes the rest
        bases = max(SMALL_GENOME, round(LARGE_GENOME * self.scale)) if large else SMALL_GENOME
        self.genome = simulator.read_genome(args.fasta) if args.fasta else simulator.random_genome([bases])
        k = 9 if args.row == "map-r10" else 6
        self.model = simulator.read_model(args.model) if args.model else simulator.synthetic_model(k)

    def scaled(self, count: int) -> int:
        return math.ceil(count * self.scale)

    def strangers(self, count: int, bases: int = 450) -> Reads:
        """Reads from another genome."""
        elsewhere = simulator.random_genome([LARGE_GENOME], seed=1)
        return simulator.simulate(self.model, elsewhere, count, bases=bases, seed=1)

    def reference(self) -> "Reference":
        from warpmatch.nanopore import Reference

        fasta, table = self.scratch / "genome.fasta", self.args.model or self.scratch / "pore.model"
        simulator.write_genome(self.genome, fasta)
        if not self.args.model:
            simulator.write_model(self.model, table)
        return Reference(fasta, table, device=self.args.device, threads=self.args.threads)

    def timed(
        self, reads: Reads, search: Literal["exact", "anchored"] = "exact"
    ) -> tuple["Reference", "Mappings", float]:
        """The median time of the warm passes, which must agree with the first."""
        with self.watch:
            reference = self.reference()
            first = reference.map((reads.samples, reads.offsets), search=search)
        passes = []
        for _ in range(self.args.repeat):
            start = time.perf_counter()
            again = reference.map((reads.samples, reads.offsets), search=search)
            passes.append(time.perf_counter() - start)
            if not np.array_equal(again.p_value, first.p_value):
                sys.exit("a pass gave other p-values than the first")
        return reference, first, statistics.median(passes)


def are_right(reads: Reads, found: "Mappings") -> Array:
    strand = np.where(found.strand > 0, "+", "-")
    return reads.are_placed(found.target, strand, found.target_begin, found.target_end)


def is_plausible(misses: int, count: int, rate: float) -> bool:
    """Whether so many could come of that rate. A small run gets the benefit of the doubt."""
    return misses <= rate * count + 2 * math.sqrt(rate * count)


def map_row(bench: Bench) -> Report:
    count = bench.scaled(100_000)
    copies = math.ceil(count / DISTINCT_READS)
    reads = simulator.joined([simulator.simulate(bench.model, bench.genome, count // copies)] * copies)
    reference, found, seconds = bench.timed(reads)
    right = are_right(reads, found)
    top = found.mapq == 60
    check = f"{len(right) / seconds:,.0f} reads/s; {right.mean():.2%} right"
    check += f"; {top.mean():.1%} at mapq 60, {np.sum(top & ~right)} of them wrong"
    passed = is_plausible(np.sum(~right), len(right), 0.05) and np.mean(top & ~right) <= 1e-3
    return Report(seconds, int(found.events.sum()) * reference.size, bool(passed), check)


def null_row(bench: Bench) -> Report:
    reference, found, seconds = bench.timed(bench.strangers(bench.scaled(20_000)))
    check = ", ".join(f"{np.mean(found.p_value < p):.2%} have p < {p}" for p in (0.01, 0.001))
    passed = is_plausible(int(np.sum(found.p_value < 0.01)), len(found), 0.02)
    return Report(seconds, int(found.events.sum()) * reference.size, passed, check)


def compare_exact(
    reference: "Reference", reads: Reads, right: Array, max_events: Literal["all"] | None
) -> tuple[str, bool]:
    """Times the exact search. `right` is the anchored one's record, on reads that begin with these."""
    start = time.perf_counter()
    found = reference.map((reads.samples, reads.offsets), max_events=max_events)
    seconds = time.perf_counter() - start
    exact = are_right(reads, found)
    placed, kept = int(exact.sum()), int(np.sum(exact & right[: len(exact)]))
    text = f"{len(exact) / seconds:,.1f} reads/s, and {kept} of its {placed} right places are kept"
    return text, placed > 0 and is_plausible(placed - kept, placed, 0.05)


def anchored_row(bench: Bench) -> Report:
    count = bench.scaled(500)
    reads = simulator.simulate(bench.model, bench.genome, count, bases=10_000)
    reference, found, seconds = bench.timed(reads, "anchored")
    right = are_right(reads, found)
    covered = (found.target_end - found.target_begin)[right].sum() / (reads.end - reads.begin).sum()
    few = math.ceil(WHOLE_SHARE * count)
    starts, keeps_starts = compare_exact(reference, reads, right, None)
    wholes, keeps_wholes = compare_exact(reference, reads.first(few), right, "all")
    check = f"{count / seconds:,.1f} reads/s; {right.mean():.1%} right, covering {covered:.0%} of the bases"
    check += f"; exact on the reads' starts: {starts}; exact on {few} whole reads: {wholes}"
    return Report(seconds, 0, keeps_starts and keeps_wholes, check)


class Session(NamedTuple):
    """A run of a sequencer. The last three have an item for each read that began."""

    seconds: Array  # of work on each round
    answers: Array  # for each chunk, the seconds from its arrival
    began: Array  # the round
    chunks: Array  # that it took to decide, or 0
    decision: Array


def sequence(selector: "Selector", pool: list[Array], size: int, rounds: int) -> Session:
    """Every channel delivers a chunk of `size` samples at the same instants, which is the hardest case, and
    starts its next read right after a decision. A round that finds the selector busy waits. The reads take
    their samples from the pool in turn."""
    channels = selector.channels
    began, chunks, decision = np.zeros((3, channels * (rounds + 1)), int)
    read, fed = np.arange(channels), np.zeros(channels, int)
    began[read] = opening = np.arange(channels) % PROMPT_CHUNKS  # so that the reads are out of step
    started, late, seconds, answers = channels, 0.0, [], []
    for now in range(rounds):
        live = np.flatnonzero(opening <= now)
        rests = [pool[read[i] % len(pool)][fed[i] * size :] for i in live]
        signal = [rest[:size] for rest in rests]
        start = time.perf_counter()
        said = selector.decide(signal, live, read[live])
        seconds.append(time.perf_counter() - start)
        late = max(late - CHUNK_SECONDS, 0) + seconds[-1]
        answers += [late] * len(live)

        fed[live] += 1
        decision[read[live]], chunks[read[live]] = said, np.where(said, fed[live], 0)
        free = live[(said != 0) | [len(rest) <= size for rest in rests]]
        read[free], fed[free] = started + np.arange(len(free)), 0
        began[read[free]] = now + 1
        started += len(free)
    return Session(np.array(seconds), np.array(answers), *(x[:started] for x in (began, chunks, decision)))


def judge_decisions(run: Session, among: Array, right: Array) -> tuple[str, bool]:
    """Both arrays have an item for each read that began."""
    judged = among & (run.began <= ROUNDS - PROMPT_CHUNKS)  # the others had no chance to be late
    prompt = judged & (run.chunks > 0) & (run.chunks <= PROMPT_CHUNKS)
    count, decided, wrong = int(judged.sum()), int(prompt.sum()), int(np.sum(prompt & ~right))
    text = f"{decided / max(count, 1):.1%} of {count:,} decided within 2 s"
    text += f", {1 - wrong / max(decided, 1):.2%} of them rightly"
    return text, is_plausible(count - decided, count, 0.1) and is_plausible(wrong, decided, 0.01)


def select_row(bench: Bench) -> Report:
    from warpmatch.nanopore import KEEP, Selector

    channels, targets = bench.scaled(512), bench.scratch / "targets.bed"
    halves = np.array([len(letters) // 2 for letters in bench.genome])
    targets.write_text("".join(f"s{i}\t0\t{half}\n" for i, half in enumerate(halves)))
    own = simulator.simulate(bench.model, bench.genome, 6 * channels, bases=2500)
    reads = simulator.joined([own, bench.strangers(2 * channels, bases=2500)])
    order = np.random.default_rng(0).permutation(len(reads.target))
    pool = [reads.samples[reads.offsets[i] : reads.offsets[i + 1]] for i in order]
    size = round(CHUNK_SECONDS * simulator.usual_chemistry(bench.model).sample_rate)
    with bench.watch:
        reference = bench.reference()
        sequence(Selector(reference, channels=channels, targets=targets), pool, size, PROMPT_CHUNKS + 1)
    run = sequence(Selector(reference, channels=channels, targets=targets), pool, size, ROUNDS)

    source = np.resize(order, len(run.began))
    inside = source < len(own.target)
    in_first_half = np.where(reads.strand == "+", reads.begin, reads.end) < halves[reads.target]
    right = (run.decision == KEEP) == (inside & in_first_half[source])
    insiders, insiders_pass = judge_decisions(run, inside, right)
    outsiders, outsiders_pass = judge_decisions(run, ~inside, right)
    median, most, worst = np.percentile(run.answers, [50, 99, 100]) * 1e3
    check = f"answers in {median:.0f} ms, 99% in {most:.0f}, all in {worst:.0f}"
    check += f"; reads from the reference: {insiders}; from elsewhere: {outsiders}"
    return Report(float(np.median(run.seconds)), 0, insiders_pass and outsiders_pass, check)


ROWS: dict[str, Callable[[Bench], Report]] = {
    "map": map_row,
    "map-r10": map_row,
    "map-null": null_row,
    "map-anchored": anchored_row,
    "select": select_row,
}


def why_skipped(device: str) -> str | None:
    try:
        import warpmatch
    except ImportError as error:
        return f"it needs the Python package: {error}"
    if "cuda" in device and not any(it.id != "cpu" and not it.unusable for it in warpmatch.devices()):
        return "there is no usable GPU"
    return None


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("row", choices=ROWS)
    parser.add_argument("--package", help="the directory to look for warpmatch in first")
    parser.add_argument("--device", default="cuda:0")
    parser.add_argument("--threads", type=int)
    parser.add_argument("--repeat", type=int, default=3, help="warm passes")
    parser.add_argument("--scale", type=float, default=1.0, help="of the work")
    parser.add_argument("--model", type=Path, help="a k-mer table; without it one is made up")
    parser.add_argument("--fasta", type=Path, help="the genome; without it one is made up")
    args = parser.parse_args()
    if args.package:
        sys.path.insert(0, args.package)
    watch = CardWatch()  # before CUDA starts
    if reason := why_skipped(args.device):
        print(reason, file=sys.stderr)
        return EXIT_SKIPPED
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(args, Path(scratch), watch)
        report = ROWS[args.row](bench)
    print(json.dumps(report._asdict() | {"device_bytes": watch.peak}))
    return 0


if __name__ == "__main__":
    sys.exit(main())
