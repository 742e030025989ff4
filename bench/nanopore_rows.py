"""The rows of nanopore mapping. Each runs time_nanopore.py, in a process of its own for its peak memory."""

import argparse
import json
import sys

from measure import Command, FailedError, Result, Timing, run
from pairs import HERE

ROWS = {
    "map": "100,000 simulated R9 reads of about 5,000 samples, from host memory, against 30 kb",
    "map-r10": "the same with a 9-mer model",
    "map-null": "20,000 reads from elsewhere: how many get small p-values",
    "map-anchored": "the anchored search of 500 reads of 10 kb against 5 Mbp, beside the exact one",
    "select": "512 busy channels against 5 Mbp, 1 read in 4 from elsewhere: the time for 0.4 s of each",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    for option, what in {
        "--r9-model": "a DNA 6-mer table",
        "--r10-model": "a DNA 9-mer table",
        "--small-genome": "plain FASTA in place of 30 kb",
        "--large-genome": "plain FASTA in place of 5 Mbp",
    }.items():
        parser.add_argument(option, metavar="FILE", help=f"{what}, for nanopore rows (default: made up)")


def row(args: argparse.Namespace, name: str) -> Result:
    command: Command = [sys.executable, HERE / "time_nanopore.py", name, "--package", args.build / "python"]
    options = {
        "device": args.device,
        "threads": args.threads,
        "repeat": args.repeat,
        "scale": args.scale,
        "model": args.r10_model if name == "map-r10" else args.r9_model,
        "fasta": args.large_genome if name in ("map-anchored", "select") else args.small_genome,
    }
    finished = run(command + [f"--{key}={value}" for key, value in options.items() if value])
    report = json.loads(finished.output)
    if not report["passed"]:
        raise FailedError(f"too inaccurate: {report['check']}")
    timing = Timing([report["seconds"]], work=report["cells"], host_bytes=finished.host_bytes)
    timing.device_bytes = report["device_bytes"]
    return Result(timing, report["check"])
