"""Running the executable, and making inputs for it."""

import contextlib
import os
import pty
import random
import select
import signal
import subprocess
import time
from pathlib import Path

import pytest

AMINO_ACIDS = "ACDEFGHIKLMNPQRSTVWY"
BASES = "ACGT"
MODES = ["local", "global", "fit", "overlap"]
STANDARD = "qseqid,sseqid,pident,length,mismatch,gapopen,qstart,qend,sstart,send,evalue,bitscore"
OTHERS = "score,qlen,slen,nident,gaps,positive,ppos,sstrand,qseq,sseq,qcovhsp,qtitle,stitle,cigar"
EVERY_COLUMN = f"{STANDARD},{OTHERS}"
PATIENCE = 120  # seconds; only a hang takes this long


class Program:
    def __init__(self, path):
        self.path = str(Path(path).resolve())

    def command(self, *arguments):
        return [self.path, *map(str, arguments)]

    def run(self, *arguments, env=None, **options):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
        if "input" not in options:
            options.setdefault("stdin", subprocess.DEVNULL)
        env = {**os.environ, **(env or {})}
        return subprocess.run(self.command(*arguments), env=env, timeout=PATIENCE, check=False, **options)

    def output(self, *arguments, **options):
        """The standard output of a run that must succeed."""
        result = self.run(*arguments, **options)
        assert result.returncode == 0, result.stderr
        return result.stdout

    def error(self, code, *arguments, **options):
        """The message of a run that must fail with `code`, and print no results."""
        result = self.run(*arguments, **options)
        assert result.returncode == code, result.stderr
        assert not result.stdout
        message = result.stderr.decode()
        assert message.startswith("warpmatch: error: ")
        assert message.count("\n") == 1
        return message

    def rows(self, *arguments, columns=EVERY_COLUMN):
        """A search's table, as a dictionary of strings for each row."""
        lines = self.output("search", *arguments, "--columns", columns).decode().split("\n")
        assert lines.pop() == ""
        return [dict(zip(columns.split(","), line.split("\t"), strict=True)) for line in lines]


def need(path, package):
    if not Path(path).exists():
        pytest.skip(f"needs Debian's {package}")
    return Path(path)


def write_fasta(path, records):
    Path(path).write_text("".join(f">{name}\n{letters}\n" for name, letters in records.items()))
    return path


def random_letters(rng, alphabet, length):
    return "".join(rng.choices(alphabet, k=length))


def mutate(rng, alphabet, letters):
    changed = []
    for letter in letters:
        roll = rng.random()
        if roll < 0.12:
            changed.append(rng.choice(alphabet))
        elif roll < 0.14:
            changed.append(letter + random_letters(rng, alphabet, rng.randint(1, 4)))
        elif roll > 0.16:
            changed.append(letter)
    return "".join(changed)


def reverse_complement(letters):
    return letters[::-1].translate(str.maketrans("ACGT", "TGCA"))


def families(seed, alphabet, queries=5, targets=30, longest=160):
    """Queries, and targets of which two in three hold a relative of one, on either strand."""
    rng = random.Random(seed)
    asked = {f"q{i}": random_letters(rng, alphabet, rng.randint(1, longest)) for i in range(queries)}
    stored = {}
    for i in range(targets):
        core = mutate(rng, alphabet, rng.choice(list(asked.values()))) if i % 3 else ""
        if alphabet == BASES and i % 2:
            core = reverse_complement(core)
        before, after = (random_letters(rng, alphabet, rng.randint(least, 40)) for least in (0, 1))
        stored[f"t{i}"] = before + core + after
    return asked, stored


def write_families(seed, alphabet, **sizes):
    """Writes q.fa and db.fa, and gives their records."""
    queries, targets = families(seed, alphabet, **sizes)
    write_fasta("q.fa", queries)
    write_fasta("db.fa", targets)
    return queries, targets


def files_here():
    return sorted(path.name for path in Path().iterdir())


@contextlib.contextmanager
def running(program, *arguments, ignoring=(), **options):
    def set_signals():
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGPIPE):
            signal.signal(number, signal.SIG_IGN if number in ignoring else signal.SIG_DFL)

    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
    with subprocess.Popen(program.command(*arguments), preexec_fn=set_signals, **options) as process:  # noqa: PLW1509
        try:
            yield process
        finally:
            process.kill()


def await_note(process, text):
    assert any(text in line for line in process.stderr)


@contextlib.contextmanager
def on_a_terminal(program, *arguments):
    """Runs with a terminal as standard error, and gives the process and the terminal's other end."""
    ours, theirs = pty.openpty()
    with os.fdopen(ours, "rb", buffering=0) as screen, running(program, *arguments, stderr=theirs) as process:
        os.close(theirs)
        yield process, screen


def rest_of(screen):
    shown = b""
    with contextlib.suppress(OSError):  # a terminal that has closed gives EIO
        while piece := screen.read(4096):
            shown += piece
    return shown


def await_bars(screen, count):
    """What the terminal shows until so many progress bars have told the time left."""
    shown = b""
    deadline = time.monotonic() + PATIENCE
    while shown.count(b"left") < count:
        assert select.select([screen], [], [], max(deadline - time.monotonic(), 0))[0]
        assert time.monotonic() < deadline, shown[-200:]
        shown += screen.read(4096)
    return shown


def write_pairs(seed, alphabet, count=30, longest=120):
    """Writes q.fa and t.fa with as many records each, most of them related, on either strand."""
    rng = random.Random(seed)
    queries, targets = {}, {}
    for i in range(count):
        queries[f"q{i}"] = random_letters(rng, alphabet, rng.randint(1, longest))
        core = mutate(rng, alphabet, queries[f"q{i}"][rng.randint(0, 5) :]) if i % 5 else ""
        if alphabet.startswith(BASES) and i % 2:
            core = reverse_complement(core)
        before, after = (random_letters(rng, alphabet, rng.randint(least, 20)) for least in (0, 1))
        targets[f"t{i}"] = before + core + after
    write_fasta("q.fa", queries)
    write_fasta("t.fa", targets)
    return queries, targets


def fields(output):
    return [line.split("\t") for line in output.decode().splitlines()]
