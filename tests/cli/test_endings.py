"""A closed pipe, a signal or a full disk ends every command cleanly, and leaves all as it was."""

import contextlib
import glob
import importlib.util
import itertools
import os
import resource
import select
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest

from harness import PATIENCE, files_here, running

# The first file of each is the one that may come slowly.
NATIVE = {
    "search": "search q.fa t.fa",
    "align": "align q.fa t.fa",
    "index": "index q.fa",
    "dtw": "dtw a.csv b.csv",
    "scan": "scan a.csv b.csv",
    "sort": "sort x.npy",
    "merge": "merge 1.shard",
    "devices": "devices",
}
IN_PYTHON = {
    "join": "join points.csv points.csv",
    "map": "map reads.slow5 t.fa --model pore.model",
    "plot": "plot pair.paf --format svg",
    "plot-layer": "plot points.csv --format svg",
}
COMMANDS = NATIVE | IN_PYTHON
NEEDS = {"join": ["pyarrow", "pyproj"], "map": ["pyslow5"], "plot": ["matplotlib"]}
NEEDS["plot-layer"] = NEEDS["join"] + NEEDS["plot"]

SLOW5 = """\
#slow5_version 0.2.0
#num_read_groups 1
@run_id run
#char* uint32_t double double double double uint64_t int16_t*
#read_id read_group digitisation offset range sampling_rate len_raw_signal raw_signal
read 0 8192 0 1400 4000 3 400,500,600
"""
FILES = {
    "q.fa": ">q\nGATTACAGATTACA\n",
    "t.fa": f">t\n{'GATTACA' * 20}\n",
    "a.csv": "1,2,3\n",
    "b.csv": "1,3,2,4\n",
    "points.csv": "x,y\n1,1\n",
    "pair.paf": "q 9 0 9 + t 9 0 9 0 9 255\n".replace(" ", "\t"),
    "reads.slow5": SLOW5.replace(" ", "\t"),
    "pore.model": "".join(f"{''.join(k)} {i}\n" for i, k in enumerate(itertools.product("ACGT", repeat=3))),
    "out": "old",
}


def closed_pipe(wm, line):
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer, "wb") as pipe:
        result = wm.run(*line, "-o", "-", stdout=pipe)
    assert (result.returncode, result.stderr) == (-signal.SIGPIPE, b"")


def full_disk(wm, line):
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (8, 8))

    # Python would leave bytecode that is cut short, and matplotlib says that it cannot save its fonts.
    result = wm.run(*line, "-o", "out", preexec_fn=limit_files, env={"PYTHONDONTWRITEBYTECODE": "1"})
    (message,) = (said for said in result.stderr.decode().splitlines() if "font" not in said)
    assert (result.returncode, message.startswith("warpmatch: error: ")) == (1, True)
    assert "File too large" in message
    assert "out: " in message or "TMPDIR" in message


def full_standard_output(wm, line):
    with open("/dev/full", "wb") as full:
        assert "standard output: " in wm.error(1, *line, "-o", "-", stdout=full)


def help_to_a_full_disk(wm, line):
    with open("/dev/full", "wb") as full:
        assert "No space left" in wm.error(1, line[0], "--help", stdout=full)


def await_truth(process, condition):
    while not (result := condition()):
        assert process.poll() is None, process.stderr.read()
        time.sleep(0.005)
    return result


def pipe_if_it_has_a_reader():
    with contextlib.suppress(OSError):
        return os.fdopen(os.open("pipe", os.O_WRONLY | os.O_NONBLOCK), "wb", buffering=0)


def signal_while_reading(wm, line, number):
    with (
        running(wm, line[0], "pipe", *line[2:], "-o", "out") as process,
        await_truth(process, pipe_if_it_has_a_reader) as pipe,
    ):
        pipe.write(Path(line[1]).read_bytes()[:-1])
        process.send_signal(number)
        assert (process.wait(PATIENCE), process.stderr.read()) == (-number, b"")
        assert select.select([pipe], [], [], PATIENCE)[0], "a child still has the pipe open"


def ctrl_c(wm, line):
    signal_while_reading(wm, line, signal.SIGINT)


def sigterm(wm, line):
    signal_while_reading(wm, line, signal.SIGTERM)


def ctrl_c_while_python_starts(wm, line):
    modules = os.pathsep.join([os.path.abspath("hook"), os.environ.get("PYTHONPATH", "")])
    with running(wm, *line, "-o", "out.gpkg", env=os.environ | {"PYTHONPATH": modules}) as process:
        assert (process.wait(PATIENCE), process.stderr.read()) == (-signal.SIGINT, b"")


def sigterm_with_a_temporary_folder(wm, line):
    with running(wm, line[0], line[1], "-", *line[2:], "-o", "out", stdin=subprocess.PIPE) as process:
        await_truth(process, lambda: glob.glob("tmp/*/*"))
        process.terminate()
        assert (process.wait(PATIENCE), process.stderr.read()) == (-signal.SIGTERM, b"")


# Python is slow to start, so what its commands share is tried with one of them.
READERS = [name for name in NATIVE if name != "devices"]
CASES = {
    closed_pipe: [*NATIVE, "join", "map"],
    full_disk: [*NATIVE, "join", "map", "plot"],
    full_standard_output: [*NATIVE],
    help_to_a_full_disk: [*NATIVE, "plot"],
    ctrl_c: [*READERS, "map"],
    sigterm: [*READERS, "join"],
    ctrl_c_while_python_starts: ["join", "map", "plot"],
    sigterm_with_a_temporary_folder: ["plot-layer"],
}


@pytest.mark.parametrize(("ending", "name"), [(ending, name) for ending in CASES for name in CASES[ending]])
def test_it_ends_cleanly(wm, monkeypatch, ending, name):
    if name in IN_PYTHON and not Path(wm.path).with_name("warpmatch-join").exists():
        pytest.skip("the Python commands were not built")
    if not all(map(importlib.util.find_spec, NEEDS.get(name, ()))):
        pytest.skip(f"needs {NEEDS[name]}")
    for path, text in FILES.items():
        Path(path).write_text(text)
    np.save("x.npy", np.arange(3))
    os.mkfifo("pipe")
    os.mkdir("tmp")
    os.mkdir("hook")
    Path("hook/sitecustomize.py").write_text("import os, signal\nos.kill(os.getpid(), signal.SIGINT)\n")
    monkeypatch.setenv("TMPDIR", os.path.abspath("tmp"))
    monkeypatch.setenv("PATH", os.path.dirname(sys.executable), prepend=os.pathsep)
    if name == "merge":
        wm.output(*NATIVE["align"].split(), "--shard", "1/1", "-o", "1.shard")
    before = files_here()

    ending(wm, COMMANDS[name].split())
    assert (files_here(), os.listdir("tmp"), Path("out").read_text()) == (before, [], "old")


def test_closed_standard_streams_lend_no_file_their_numbers(wm):
    Path("q.fa").write_text(FILES["q.fa"])
    align = ("align", "q.fa", "q.fa", "--verbose")
    wm.output(*align, "-o", "out", preexec_fn=lambda: os.closerange(1, 3))
    assert Path("out").read_bytes() == wm.output(*align)
    assert "standard output" in wm.error(1, *align[:-1], preexec_fn=lambda: os.close(1))
    assert "standard input" in wm.error(1, "align", "-", "q.fa", preexec_fn=lambda: os.close(0))
