"""Calls of the emulated package, while a call of the system or of CUDA fails. test_emulated.py runs this.

Each must raise what suits the fault, let go of its arguments, change no file, and be right the next time.
"""

import ctypes
import gc
import itertools
import os
import random
import sys
from pathlib import Path

import numpy as np

import warpmatch as wm

EXHAUSTIVE = bool(os.environ.get("WARPMATCH_ALL_FAULTS"))

# In the order of tests/support/injection.h: what each kind may raise, and the steps that are sampled.
KINDS = [((MemoryError, OSError), 12), (MemoryError, 1), ((OSError, MemoryError), 5)]
KINDS += [((wm.DeviceError, MemoryError), 40)]
DEVICE = 3

library = ctypes.CDLL(wm._native.__file__)
library.inject_fault.argtypes = ctypes.c_int, ctypes.c_int64, ctypes.c_int64
library.injected_call.restype = ctypes.c_char_p

ROWS = np.sin(np.arange(24.0)).reshape(3, 8)
BOXES = np.array([[0.0, 0, 2, 2], [1, 1, 3, 3], [5, 5, 6, 6]])
TEXTS = ["ACGTTGCAAGGCTTAACC", "TTGCAAGGCTAACC"]


def sorts(device):
    return wm.argsort(ROWS, device=device), *wm.topk(ROWS, 2, device=device)


def pairs(device):
    result = wm.align(TEXTS, TEXTS[::-1], detail="cigar", device=device)
    return result.score, list(result.cigar)


def search(device):
    wm.Database("in.fa").save("out")
    hits = wm.Database("out", device=device).search(TEXTS, detail="cigar")
    return hits.target, hits.score, list(hits.cigar)


def warping(device):
    return wm.dtw_matrix(ROWS, device=device), wm.dtw_nearest(ROWS, ROWS, device=device).distance


def signal(device):
    subject = wm.Signal(ROWS.ravel(), device=device)
    return subject.scan(ROWS[0]).distance, subject.locate(ROWS[1]).end


def spatial(device):
    tree = wm.RTree(BOXES, device=device)
    tree.save("out")
    return *tree.query(BOXES), *wm.nearest(BOXES, BOXES, device=device)


def state():
    gc.collect(1)
    return (
        sorted(os.listdir()),
        len(os.listdir("/proc/self/fd")),
        sys.getrefcount(ROWS),
        sys.getrefcount(BOXES),
    )


def meets(job, device, kind, step, expected):
    """Checks a call, and gives whether it came as far as the fault."""
    wm.release_memory()
    written, before = Path("out").read_bytes(), state()
    library.inject_fault(kind, step, 0)
    try:
        result, error = job(device), None
    except KINDS[kind][0] as raised:
        result, error = None, repr(raised)
    call = library.injected_call()
    library.inject_fault(kind, -1, 0)
    story = job.__name__, device, step, call, error
    assert call or not error, story
    assert Path("out").read_bytes() == written, story
    np.testing.assert_equal(job(device) if error else result, expected, err_msg=str(story))
    del result
    assert state() == before, story
    return bool(call)


def main():
    Path("in.fa").write_text(f">a\n{TEXTS[0]}\n>b\n{TEXTS[1]}\n")
    Path("out").touch()
    rng, met = random.Random(0), 0
    for job, (kind, (_, sampled)) in itertools.product(
        [sorts, pairs, search, warping, signal, spatial], enumerate(KINDS)
    ):
        expected = job("cpu")
        for device in ["cuda:1"] if kind == DEVICE else ["cpu", "cuda:1"][: 1 + EXHAUSTIVE]:
            steps = itertools.count() if EXHAUSTIVE else [rng.randrange(sampled)]
            met += sum(
                itertools.takewhile(bool, (meets(job, device, kind, step, expected) for step in steps))
            )
    print(met, "faults met")
    assert met >= 10


if __name__ == "__main__":
    main()
