"""Aligning letters that torch, CuPy or JAX hold."""

import gc

import numpy as np
import pytest

import warpmatch as wm

from .pairs import packed, random_pairs, rows_of

QUERIES, TARGETS = random_pairs(4, count=200)
OPTIONS = {"detail": "cigar", "strand": "both"}
SCORINGS = [None, wm.Scoring(match=2, mismatch=-3)]  # with the first, Python itself reads some letters
STALL = 200_000_000  # cycles: long enough for the host to get far ahead of the stream


@pytest.fixture(scope="module")
def expected():
    return wm.align(QUERIES, TARGETS, device="cpu", **OPTIONS)


def check_framework(convert, expected):
    """Results are of the kind of `convert`'s, on the same device, and outlive their table."""
    queries, targets = (tuple(map(convert, packed(side, np.int32))) for side in (QUERIES, TARGETS))
    like, listed = queries[0], convert(np.arange(400, dtype=np.int32).reshape(200, 2) // 2)
    for sides, pairs in ((queries, targets), None), ((QUERIES, targets), None), ((queries, TARGETS), listed):
        hits = wm.align(*sides, pairs=pairs, **OPTIONS)
        numeric = [column for name, column in hits.columns.items() if name != "cigar"]
        assert all(type(column) is type(like) and column.device == like.device for column in numeric)
        assert rows_of(hits) == rows_of(expected)
    hits = wm.align(queries, targets, **OPTIONS)
    assert rows_of(hits[hits.score > 50][::-3]) == rows_of(expected[expected.score > 50][::-3])
    assert (hits.pairwise(7), repr(hits)) == (expected.pairwise(7), repr(expected))
    empty = wm.align(queries, targets, pairs=[], **OPTIONS)
    assert (type(empty.score), empty.score.device, len(empty.cigar)) == (type(like), like.device, 0)

    score = hits.score
    del hits, numeric
    wm.release_memory()
    gc.collect()
    wm.align(targets, queries, **OPTIONS)
    assert score.tolist() == expected.score.tolist()


def test_torch(device, expected):
    torch = pytest.importorskip("torch")
    if device != "cpu" and not torch.cuda.is_available():
        pytest.skip("this torch has no CUDA")
    check_framework(lambda x: torch.tensor(x, device=device), expected)


def test_cupy(card, expected):
    check_framework(pytest.importorskip("cupy").asarray, expected)


def test_jax(expected):
    check_framework(pytest.importorskip("jax.numpy").asarray, expected)


@pytest.fixture
def torch(card):
    module = pytest.importorskip("torch")
    if not module.cuda.is_available():
        pytest.skip("this torch has no CUDA")
    return module


@pytest.mark.parametrize("scoring", SCORINGS)
def test_torch_fills_the_letters_on_its_stream(torch, scoring, expected):
    """Ahead of the stream the letters are zeros, which would be refused."""
    source, offsets = (torch.tensor(x, device="cuda") for x in packed(TARGETS))
    queries = tuple(torch.tensor(x, device="cuda") for x in packed(QUERIES))
    for stall in 1, STALL:  # the first round loads the kernels, which may wait
        letters = torch.zeros_like(source)
        torch.cuda.synchronize()
        with torch.cuda.stream(torch.cuda.Stream()):
            torch.cuda._sleep(stall)
            letters.copy_(source)
            score = wm.align(queries, (letters, offsets), scoring, **OPTIONS).score
            torch.cuda._sleep(stall)
            doubled = 2 * score
            del score  # the table must not go before the stream has read it
            wm.align(queries, queries, scoring, **OPTIONS)
            assert doubled.tolist() == (2 * expected.score).tolist()


@pytest.mark.parametrize("scoring", SCORINGS)
def test_cupy_fills_the_letters_on_its_stream(card, scoring, expected):
    cupy = pytest.importorskip("cupy")
    code = 'extern "C" __global__ void stall(long long n) { for (n += clock64(); clock64() < n;) {} }'
    stall = cupy.RawKernel(code, "stall")
    source, offsets = map(cupy.asarray, packed(TARGETS))
    queries = tuple(map(cupy.asarray, packed(QUERIES)))
    for cycles in 1, STALL:
        letters = cupy.zeros_like(source)
        cupy.cuda.runtime.deviceSynchronize()
        with cupy.cuda.Stream(non_blocking=True):
            stall((1,), (1,), (np.int64(cycles),))
            letters[...] = source
            hits = wm.align(queries, (letters, offsets), scoring, **OPTIONS)
            assert hits.score.tolist() == expected.score.tolist()


def test_two_frameworks_on_a_card_are_refused(torch):
    cupy = pytest.importorskip("cupy")
    letters, offsets = packed(QUERIES)
    with pytest.raises(TypeError, match="CuPy and torch"):
        wm.align((cupy.asarray(letters), offsets), (torch.tensor(letters, device="cuda"), offsets))
