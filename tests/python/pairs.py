"""Pairs of sequences, and what every alignment of them must satisfy."""

import random
import re

import numpy as np

import warpmatch as wm

AMINO_ACIDS, BASES = "ACDEFGHIKLMNPQRSTVWY", "ACGT"
MODES = ["local", "global", "fit", "overlap"]


def reverse_complement(letters):
    return letters[::-1].translate(str.maketrans("ACGT", "TGCA"))


def mutate(rng, alphabet, letters, rate=0.15):
    def change(letter):
        return rng.choice(
            [rng.choice(alphabet)] * 4 + ["", letter + rng.choice(alphabet) * rng.randint(1, 4)]
        )

    return "".join(change(letter) if rng.random() < rate else letter for letter in letters)


def random_pairs(seed, alphabet=BASES, count=24, longest=120):
    """Two in three are related, nucleotides on either strand. None is empty."""
    rng = random.Random(seed)

    def noise(most):
        return "".join(rng.choices(alphabet, k=rng.randint(1, most)))

    queries, targets = [noise(longest) for _ in range(count)], []
    for i, query in enumerate(queries):
        core = mutate(rng, alphabet, query[i % 5 :]) if i % 3 else ""
        targets.append(
            noise(20) + (reverse_complement(core) if alphabet == BASES and i % 2 else core) + noise(20)
        )
    return queries, targets


def packed(sequences, offset_type=np.int64):
    letters = np.frombuffer("".join(sequences).encode(), np.uint8).copy()
    return letters, np.cumsum([0, *map(len, sequences)]).astype(offset_type)


def rows_of(hits):
    """Lists, from the arrays of any framework."""
    columns = {
        name: (column if isinstance(column, np.ndarray) else np.asarray(wm.Array(column).to("cpu"))).tolist()
        for name, column in hits.columns.items()
    }
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def without_names(hits):
    return [{key: value for key, value in row.items() if "name" not in key} for row in rows_of(hits)]


def assert_rescores(row, query, target, substitution, gap_open, gap_extend):
    """The CIGAR spans the row's coordinates, and gives its score and counts."""
    query, target = (
        query[row["query_begin"] : row["query_end"]],
        target[row["target_begin"] : row["target_end"]],
    )
    query = query if row["strand"] > 0 else reverse_complement(query)
    found = dict.fromkeys(["score", "matches", "mismatches", "gap_opens", "gap_letters"], 0)
    assert re.fullmatch(r"([1-9]\d*[=XID])*", row["cigar"])
    i = j = 0
    for digits, operation in re.findall(r"(\d+)(.)", row["cigar"]):
        length = int(digits)
        if operation in "ID":
            found["score"] -= gap_open + (length - 1) * gap_extend
            found["gap_opens"] += 1
            found["gap_letters"] += length
        else:
            letters = list(zip(query[i : i + length], target[j : j + length], strict=True))
            assert all((a == b) == (operation == "=") for a, b in letters)
            found["score"] += sum(substitution(a, b) for a, b in letters)
            found["matches" if operation == "=" else "mismatches"] += length
        i, j = i + length * (operation != "D"), j + length * (operation != "I")
    assert (i, j) == (len(query), len(target))
    assert found == {name: row[name] for name in found}
