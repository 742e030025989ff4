"""Whole commands, while a call of the system or of CUDA fails. tests/faults/README.md says how.

A command either ends with the right output, or says why not in one line and changes no file.
"""

import gzip
import os
import random
import struct
from pathlib import Path

import pytest

from harness import BASES, files_here, write_pairs

EXHAUSTIVE = bool(os.environ.get("WARPMATCH_ALL_FAULTS"))
SAMPLED_BELOW = {"memory": 30, "file": 12, "thread": 2, "device": 60}
CAUSES = {"memory": "memory", "file": "cannot ", "thread": "thread", "device": "cuda"}

COMMANDS = [
    "search q.fa t.fa.gz",
    "align q.fa t.fa --format sam",
    "sort keys.npy --indices",
    "dtw series.csv --top 1",
    "scan series.csv signal.txt",
    "merge 1.shard 2.shard",
    "index t.fa",
]
if EXHAUSTIVE:
    COMMANDS += [
        "search q.fa t.fa --shard 2/2",
        "search q.fa t.fa --top all --memory 2M",
        "align - t.fa --format sam",
        "align q.fa - --format sam",
        "align q.fa t.fa --shard 1/2",
        "align q.fa t.fa --checkpoint saved",
        "sort long.npy --memory 1M",
        "sort long.npy --indices --memory 1M",
        "dtw series.csv series.csv --path",
        "dtw series.csv --shard 1/2",
        "merge 1.shard -",
    ]


def write_npy(path, count):
    header = f"{{'descr': '<i8', 'fortran_order': False, 'shape': ({count},)}}".ljust(117) + "\n"
    items = struct.pack(f"<{count}q", *(i * 7919 % 1009 for i in range(count)))
    Path(path).write_bytes(b"\x93NUMPY\1\0\x76\0" + header.encode() + items)


def write_inputs(wm, command):
    write_pairs(1, BASES, count=3, longest=40)
    Path("t.fa.gz").write_bytes(gzip.compress(Path("t.fa").read_bytes()))
    Path("series.csv").write_text("1,2,3,5,4\n2,2,4,1,0\n0,3,3,1,7\n")
    Path("signal.txt").write_text("".join(f"{i * i % 11}\n" for i in range(40)))
    write_npy("keys.npy", 50)
    if "long.npy" in command:
        write_npy("long.npy", 150_000)
    if "merge" in command:
        for part in 1, 2:
            wm.output("search", "q.fa", "t.fa", "--shard", f"{part}/2", "-o", f"{part}.shard")
    Path("out").write_text("old")
    Path("saved").mkdir()


class Command:
    def __init__(self, program, command, device):
        self.program = program
        self.arguments = [*command.split(), "-o", "out"]
        if not command.startswith(("merge", "index")):
            self.arguments += ["--device", device, "--threads", 2]
        piped = "2.shard" if command.startswith("merge") else "t.fa"
        self.input = Path(piped).read_bytes() if "-" in self.arguments else b""
        self.files = files_here()
        assert self.run("").returncode == 0
        self.expected = Path("out").read_bytes()

    def run(self, fault):
        Path("out").write_text("old")
        return self.program.run(*self.arguments, input=self.input, env={"WM_FAULT": fault, "TMPDIR": "."})

    def meets(self, kind, step, period):
        """Checks a run, and gives whether it came as far as the fault."""
        result = self.run(f"{kind} {step} {period}")
        story = kind, step, period, result.returncode, result.stderr.decode()
        lines = [line for line in story[-1].splitlines() if not line.startswith("warpmatch: warning: ")]
        met = bool(lines) and lines.pop(0).startswith("fault: ")
        assert files_here() == self.files, story
        if result.returncode == 0:
            assert not lines, story
            assert Path("out").read_bytes() == self.expected, story
        else:
            assert met, story
            assert result.returncode == 1, story
            assert len(lines) == 1 or (period and len(lines) == 2), story  # starting CUDA may fail too
            assert lines[0].startswith("warpmatch: error: "), story
            assert CAUSES[kind] in lines[0].lower(), story
            assert Path("out").read_bytes() == b"old", story
        return met


def sweep(command, kind, rng):
    if not EXHAUSTIVE:
        return command.meets(kind, rng.randrange(SAMPLED_BELOW[kind]), rng.randrange(2))
    step = 0
    while command.meets(kind, step, 0) | command.meets(kind, step, 1):
        step += 1
    return step > 0


@pytest.mark.parametrize("line", COMMANDS)
def test_a_command_outlasts_a_fault_or_says_why_not(emulated, line):
    write_inputs(emulated, line)
    rng = random.Random(line)
    on_cpu = Command(emulated, line, "cpu")
    met = [sweep(on_cpu, kind, rng) for kind in ("memory", "file", "thread")]
    if "--device" in on_cpu.arguments and "long.npy" not in line:
        on_card = Command(emulated, line, "cuda:1") if EXHAUSTIVE else on_cpu
        on_card.arguments[on_card.arguments.index("--device") + 1] = "cuda:1"
        met += [sweep(on_card, kind, rng) for kind in (CAUSES if EXHAUSTIVE else ["device"])]
    assert any(met)
