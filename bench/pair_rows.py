"""The rows that align pairs: what each one runs, how its answer is checked, and who it is compared with."""

import argparse
import re
import sys
from functools import cached_property, partial
from pathlib import Path
from typing import Literal, NamedTuple

import fasta
import gasal
from measure import Command, FailedError, Result, SkippedError, Timing, run, run_watched
from pairs import (
    GENOMES,
    HERE,
    PROTEINS,
    READS,
    Pairs,
    PairTiming,
    Workload,
    directory_for,
    generate,
    time_details,
)

ALL_READS, SOME_READS = Workload("reads", READS, 557_999_216), Workload("reads", READS, share=0.1)
ALL_PROTEINS, SOME_PROTEINS = (
    Workload("proteins", PROTEINS, 226_305_387),
    Workload("proteins", PROTEINS, share=0.1),
)
LONG, UNRELATED = Workload("long", GENOMES, 1_602_662), Workload("unrelated", GENOMES, 19)
MIXED, CHROMOSOME, NEEDLE = (
    Workload("mixed", READS),
    Workload("chromosome", GENOMES),
    Workload("needle", GENOMES),
)


class Row(NamedTuple):
    way: Literal["call", "once", "process", "cpu"]  # "once" is a call that is too long to repeat
    workload: Workload | None  # None for the --long-files
    detail: str
    work: str


ROWS = {
    "reads-end": Row("call", ALL_READS, "end", "2M reads of 150 bp, each against 300 bp: scores and ends"),
    "reads-span": Row("call", ALL_READS, "span", "with begins"),
    "reads-cigar": Row("call", ALL_READS, "cigar", "with CIGARs"),
    "reads-host": Row("call", ALL_READS, "host-span", "with begins, from host memory to host memory"),
    "reads-sam": Row("process", ALL_READS, "sam", "the whole command, from FASTQ to SAM"),
    "proteins-end": Row("call", ALL_PROTEINS, "end", "500,000 pairs of proteins: scores and ends"),
    "proteins-span": Row("call", ALL_PROTEINS, "span", "with begins"),
    "mixed": Row("call", MIXED, "cigar", "20,000 related pairs of 1 to 30 kbp, with CIGARs"),
    "unrelated": Row("process", UNRELATED, "score", "the whole command: the score of two random 1 Mbp"),
    "long-score": Row("process", LONG, "score", "the whole command: the score of two related 2 Mbp"),
    "long-cigar": Row("process", LONG, "paf", "with the alignment"),
    "chromosome": Row("once", CHROMOSOME, "host-cigar", "two related 20 Mbp, with the CIGAR"),
    "needle-query": Row("once", NEEDLE, "host-cigar", "100 kbp against 250 Mbp, with the CIGAR"),
    "needle-target": Row("once", NEEDLE._replace(swapped=True), "host-cigar", "the other way round"),
    "reads-cpu-end": Row("cpu", SOME_READS, "end", "on the CPU, a tenth of the reads: scores and ends"),
    "reads-cpu-cigar": Row("cpu", SOME_READS, "cigar", "with CIGARs"),
    "proteins-cpu-end": Row(
        "cpu", SOME_PROTEINS, "end", "on the CPU, a tenth of the proteins: scores and ends"
    ),
    "proteins-cpu-cigar": Row("cpu", SOME_PROTEINS, "cigar", "with CIGARs"),
    "long-cpu": Row("cpu", None, "end", "on one core, the pair of --long-files: the score and ends"),
}


def sum_of_score_tags(path: Path) -> int:
    """Of a SAM or PAF file, which is read in parts to keep this process small."""
    total = 0
    with path.open("rb") as file:
        while part := file.read(1 << 20) + file.readline():
            total += sum(map(int, re.findall(rb"\tAS:i:(-?\d+)", part)))
    return total


def rescore_paf(line: str, pairs: Pairs) -> int:
    """The score of a nucleotide alignment's CIGAR, which must be true to the letters and span its ends."""
    query, target = fasta.read(pairs.queries)[0], fasta.read(pairs.targets)[0]
    fields, scoring = line.split("\t"), pairs.scoring
    i, j, score = int(fields[2]), int(fields[7]), 0
    for digits, op in re.findall(r"(\d+)([=XID])", line.partition("\tcg:Z:")[2].partition("\t")[0]):
        length = int(digits)
        if op in "ID":
            score -= scoring.gap_open + (length - 1) * scoring.gap_extend
        elif (query[i : i + length] == target[j : j + length]) == (op == "="):
            score += length * (scoring.match if op == "=" else scoring.mismatch)
        else:
            raise FailedError(f"the CIGAR is not true to the letters at {i} and {j}")
        i, j = i + length * (op != "D"), j + length * (op != "I")
    if (i, j) != (int(fields[3]), int(fields[8])):
        raise FailedError("the CIGAR does not span its ends")
    return score


class Bench:
    def __init__(self, args: argparse.Namespace, scratch: Path) -> None:
        self.args = args
        self.output = scratch / "alignments"
        self.passes: int = args.repeat + 1
        self.chosen = [ROWS[name] for name in args.rows if name in ROWS]
        self.timings: dict[tuple[str, Workload | None], dict[str, PairTiming]] = {}

    # ---- Inputs ----

    @cached_property
    def _why_no_device(self) -> str | None:
        try:
            run([self.args.time_search, "--device", self.args.device])
        except SkippedError as error:
            return str(error)
        return None

    def _can_run(self, row: Row) -> bool:
        return row.way == "cpu" or not self._why_no_device

    def _pairs(self, workload: Workload | None) -> Pairs:
        if not workload:
            if not self.args.long_files:
                raise SkippedError("no pair was given; see --long-files")
            return Pairs(self.args.long_files[0], self.args.long_files[1], GENOMES)
        wanted = [row.workload for row in self.chosen if row.workload and self._can_run(row)]
        generate(self.args.data, [(one.name, one.share * self.args.scale) for one in wanted])
        directory = directory_for(self.args.data, workload.share * self.args.scale)
        roles = ("target", "query") if workload.swapped else ("query", "target")
        queries, targets = (directory / f"{workload.name}.{role}.fasta" for role in roles)
        return Pairs(queries, targets, workload.scoring, workload.score_sum if self.args.scale == 1 else None)

    def _threads(self, row: Row) -> int:
        return int(self.args.threads) if row.workload else 1  # parasail has no way to share a pair out

    def _options(self, row: Row, pairs: Pairs) -> Command:
        device = "cpu" if row.way == "cpu" else self.args.device
        options = pairs.scoring.options()
        return [pairs.queries, pairs.targets, *options, "--device", device, "--threads", self._threads(row)]

    # ---- Calls ----

    def _time_calls(self, row: Row, pairs: Pairs) -> dict[str, PairTiming]:
        """One process serves all the chosen rows of a workload, and always gives CIGARs to check them by."""
        key = (row.way, row.workload)
        if key not in self.timings:
            details = [one.detail for one in self.chosen if (one.way, one.workload) == key]
            if not any(detail.endswith("cigar") for detail in details):
                details.append("cigar")
            passes = 1 if row.way == "once" else self.passes
            command = [self.args.time_align, *self._options(row, pairs), "--passes", passes]
            self.timings[key] = time_details([*command, "--detail", ",".join(details)])
        return self.timings[key]

    @staticmethod
    def _check_sum(found: int, known: int | None) -> str:
        if known not in (None, found):
            raise FailedError(f"the scores sum to {found:,}, not {known:,}")
        return f"scores sum to {found:,}" + ("" if known is None else ", as they should")

    def _call_row(self, row: Row, pairs: Pairs) -> Result:
        timings = self._time_calls(row, pairs)
        ours = timings[row.detail]
        proven = next(timing.sums for detail, timing in timings.items() if detail.endswith("cigar"))
        if any(part not in (0, whole) for part, whole in zip(ours.sums, proven, strict=True)):
            raise FailedError("the results differ from those that come with CIGARs")
        result = Result(ours, self._check_sum(ours.sums.score, pairs.score_sum) + "; CIGARs rescore")
        if row.way == "cpu":
            result.peers["parasail"] = partial(self._parasail, row, pairs, ours)
        elif row.workload == ALL_READS and self.args.gasal:
            peer = partial(gasal.time_pairs, self.args.gasal, pairs, row.detail, self.args.threads)
            result.peers["GASAL2"] = partial(peer, self.passes, ours.sums.score)
        return result

    def _parasail(self, row: Row, pairs: Pairs, ours: PairTiming) -> Timing:
        loop = self.args.time_align.with_name("parasail_loop.so")
        command: Command = [sys.executable, HERE / "parasail_pairs.py", pairs.queries, pairs.targets]
        command += ["--scoring", *pairs.scoring, "--detail", row.detail, "--loop", loop]
        theirs = time_details([*command, "--threads", self._threads(row), "--passes", self.passes])[
            row.detail
        ]
        if theirs.sums[:2] != ours.sums[:2]:
            raise FailedError(f"its scores differ, and sum to {theirs.sums.score:,}")
        theirs.placement = f"same scores; {theirs.placement}"
        return theirs

    # ---- The whole command ----

    def _process_row(self, row: Row, pairs: Pairs) -> Result:
        given = pairs._replace(queries=pairs.queries.with_suffix(".fastq")) if row.detail == "sam" else pairs
        form = ["--columns", "score"] if row.detail == "score" else ["--format", row.detail]
        command = [self.args.warpmatch, "align", *self._options(row, given), *form, "-o", self.output]
        cold, device_bytes = run_watched(command) if self.args.device != "cpu" else (run(command), None)
        timing = Timing([cold.seconds], host_bytes=cold.host_bytes, device_bytes=device_bytes)
        for _ in range(self.args.repeat):
            self.output.unlink()  # so that removing it is not timed
            timing.passes.append(run(command).seconds)

        score = int(self.output.read_text()) if row.detail == "score" else sum_of_score_tags(self.output)
        if row.detail == "paf" and rescore_paf(self.output.read_text(), pairs) != score:
            raise FailedError("the CIGAR does not give its score")
        self.output.unlink()
        if pairs.score_sum is None:
            call: Command = [self.args.time_align, *self._options(row, pairs), "--passes", 1]
            self._check_sum(score, time_details([*call, "--detail", "cigar"])["cigar"].sums.score)
        return Result(timing, self._check_sum(score, pairs.score_sum))

    def row(self, name: str) -> Result:
        row = ROWS[name]
        if not self._can_run(row):
            raise SkippedError(self._why_no_device)
        return (self._process_row if row.way == "process" else self._call_row)(row, self._pairs(row.workload))
