"""Long runs of warpmatch align: their progress bar, and resuming after a kill."""

import os
import random
import re
import signal
import subprocess
import time
from pathlib import Path

import pytest

from harness import (
    BASES,
    PATIENCE,
    await_bars,
    files_here,
    mutate,
    on_a_terminal,
    random_letters,
    running,
    write_fasta,
    write_pairs,
)

ALIGN = ("align", "q.fa", "t.fa", "--device", "cpu", "--threads", "1")
SAVING = ("--checkpoint", "saved/here", "--checkpoint-seconds", "0")
SAVED = Path("saved/here")


def kill_once_saved(process, name):
    deadline = time.monotonic() + PATIENCE
    while not (SAVED / name).exists():
        assert process.poll() is None
        assert time.monotonic() < deadline
        time.sleep(0.001)
    process.kill()
    assert process.wait(PATIENCE) == -signal.SIGKILL


def test_a_long_pair_resumes_after_earlier_batches(wm):
    queries, targets = write_pairs(1, BASES, count=2100, longest=20)
    rng = random.Random(1)
    long = random_letters(rng, BASES, 20_000)
    write_fasta("q.fa", {**queries, "long": long})
    write_fasta("t.fa", {**targets, "long": mutate(rng, BASES, long)})
    command = (*ALIGN, *SAVING, "--memory", "8M", "-o", "out")
    slowly = {**os.environ, "WARPMATCH_ISA": "portable"}
    with running(wm, *command, env=slowly) as process:
        kill_once_saved(process, "warpmatch.checkpoint")
    assert files_here() == ["q.fa", "saved", "t.fa"]
    assert b"taken from the checkpoint: 1\n" in wm.run(*command, "--verbose").stderr
    assert Path("out").read_bytes() == wm.output(*ALIGN)
    assert list(SAVED.iterdir()) == []


@pytest.fixture
def interrupted(wm):
    """A run that was killed while its second batch waited for a reader. Gives its command."""
    write_pairs(2, BASES, count=3000, longest=30)
    command = (*ALIGN, *SAVING, "--memory", "2M", "--format", "pairwise")
    with running(wm, *command, stdout=subprocess.PIPE) as process:
        kill_once_saved(process, "batch-2.results")
    return command


def test_finished_batches_are_not_aligned_again(wm, interrupted):
    result = wm.run(*interrupted, "--verbose")
    assert result.stdout == wm.output(*ALIGN, "--format", "pairwise")
    assert re.search(rb"taken from the checkpoint: [23]\n", result.stderr)
    assert list(SAVED.iterdir()) == []


def test_the_checkpoint_of_other_work_is_refused(wm, interrupted):
    for options in [("--mode", "fit"), ("--mismatch", "-2"), ("--memory", "3M"), ("--shard", "2/2")]:
        assert "belongs to other" in wm.error(2, *interrupted, *options)
    Path("t.fa").write_text(Path("t.fa").read_text().replace("A", "C", 1))
    assert "belongs to other" in wm.error(2, *interrupted)


def test_short_pairs_keep_out_of_a_long_pairs_directory(wm):
    write_pairs(3, BASES, count=2)
    SAVED.mkdir(parents=True)
    (SAVED / "warpmatch.checkpoint").touch()
    assert "warpmatch.checkpoint: the checkpoint belongs to other" in wm.error(2, *ALIGN, *SAVING)
    assert os.listdir(SAVED) == ["warpmatch.checkpoint"]


def test_a_damaged_checkpoint_is_refused(wm, interrupted):
    file = SAVED / "batch-1.results"
    whole = file.read_bytes()
    for damaged in [b"", whole[:-8], whole[:99] + bytes([whole[99] ^ 1]) + whole[100:]]:
        file.write_bytes(damaged)
        assert "batch-1.results: the checkpoint is damaged" in wm.error(1, *interrupted)


def test_a_directory_that_cannot_be_made(wm):
    write_pairs(3, BASES)
    assert "Not a directory" in wm.error(1, *ALIGN, "--checkpoint", "q.fa/saved")


def test_one_long_pair_shows_the_time_left(wm):
    rng = random.Random(4)
    for name in ["q", "t"]:
        write_fasta(f"{name}.fa", {name: random_letters(rng, BASES, 400_000)})
    with on_a_terminal(wm, *ALIGN, "-o", "out") as (process, screen):
        assert re.search(rb"\raligning +\d+% \[=* *\] [\d:]+ left", await_bars(screen, 1))
        process.send_signal(signal.SIGINT)
        assert process.wait(PATIENCE) == -signal.SIGINT
    assert files_here() == ["q.fa", "t.fa"]
