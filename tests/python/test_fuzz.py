"""Each of fuzzers.py on mutations of its seeds, the same ones every time."""

import random

import pytest

from .fuzzers import FUZZERS

ROUNDS = {"paf": 200, "arguments": 100, "layer": 30, "geoparquet": 10, "merged_table": 40}  # or else 2
TELLING = [*(bytes([byte]) for byte in b'\0\t\n\r "(),-.019:;[]{}\x80\xff'), b"9" * 15, b"1e999", b"null"]


def mutated(rng, seed):
    content = bytearray(seed)
    for _ in range(rng.randint(1, 2)):
        at, start = rng.randint(0, len(content)), rng.randrange(len(seed))
        added = rng.choice([b"", rng.choice(TELLING), rng.randbytes(1), seed[start : start + 20]])
        content[at : at + rng.choice([0, len(added), len(added), rng.randint(1, 8)])] = added
    return bytes(content)


@pytest.mark.parametrize("name", FUZZERS)
def test_a_reader_takes_or_refuses_anything(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    function, make_seeds = FUZZERS[name]
    rng, seeds = random.Random(1), make_seeds()
    for _ in range(ROUNDS.get(name, 2)):
        function(mutated(rng, rng.choice(seeds)))
