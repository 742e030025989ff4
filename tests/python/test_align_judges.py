"""Alignments beside those of parasail and Biopython, and cases that broke other tools."""

import json
import re
from pathlib import Path

import pytest

import warpmatch as wm

from .pairs import AMINO_ACIDS, BASES, MODES, assert_rescores, random_pairs, reverse_complement, rows_of

CASES = [json.loads(line) for line in Path(__file__).with_name("align_cases.jsonl").read_text().splitlines()]

# The judges' BLOSUM62 is ours for the 20 standard residues.
SCORINGS = [
    wm.Scoring("BLOSUM62", gap_open=12, gap_extend=1),
    wm.Scoring("BLOSUM62", gap_open=3, gap_extend=3),
    wm.Scoring(match=2, mismatch=-3, gap_open=7, gap_extend=2),
    wm.Scoring(match=1000, mismatch=-900, gap_open=1500, gap_extend=0),
]


def blosum62():
    return pytest.importorskip("Bio.Align.substitution_matrices").load("BLOSUM62")


def substitution_of(scoring):
    if scoring.matrix:
        matrix = blosum62()
        return lambda a, b: matrix[a][b]
    return lambda a, b: scoring.match if a == b else scoring.mismatch


def by_parasail(scoring, mode):
    parasail = pytest.importorskip("parasail")
    routine = getattr(parasail, {"local": "sw", "global": "nw", "fit": "sg_dx", "overlap": "sg"}[mode])
    matrix = (
        parasail.blosum62
        if scoring.matrix
        else parasail.matrix_create(BASES, scoring.match, scoring.mismatch)
    )

    def score(query, target):
        found = routine(query, target, scoring.gap_open, scoring.gap_extend, matrix).score
        return max(found, 0) if mode == "overlap" else found  # parasail forbids the empty overlap

    return score


def by_biopython(scoring, mode):
    aligner = pytest.importorskip("Bio.Align").PairwiseAligner(mode="local" if mode == "local" else "global")
    if scoring.matrix:
        aligner.substitution_matrix = blosum62()
    else:
        aligner.match_score, aligner.mismatch_score = scoring.match, scoring.mismatch
    aligner.open_gap_score, aligner.extend_gap_score = -scoring.gap_open, -scoring.gap_extend
    if mode == "fit":
        aligner.end_deletion_score = 0
    if mode == "overlap":
        aligner.end_gap_score = 0
    return lambda query, target: aligner.score(target, query)


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("judge", [by_parasail, by_biopython])
def test_scores_agree(judge, mode, device):
    for seed, scoring in enumerate(SCORINGS):
        score = judge(scoring, mode)
        queries, targets = random_pairs(seed, AMINO_ACIDS if scoring.matrix else BASES)
        plus = list(map(score, queries, targets))
        assert wm.align(queries, targets, scoring, mode=mode, device=device).score.tolist() == plus
        if not scoring.matrix:
            minus = list(map(score, map(reverse_complement, queries), targets))
            hits = wm.align(queries, targets, scoring, mode=mode, strand="both", device=device)
            assert hits.score.tolist() == list(map(max, plus, minus))
            assert hits.strand.tolist() == [1 if p >= m else -1 for p, m in zip(plus, minus, strict=True)]


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("band", [None, 2])
def test_cigars_rescore_and_less_detail_is_a_part(mode, band, device):
    for seed, scoring in enumerate(SCORINGS):
        queries, targets = random_pairs(seed, AMINO_ACIDS if scoring.matrix else BASES)
        queries, targets = [*queries, "", "", "ACG"], [*targets, "", "ACG", ""]
        options = {
            "mode": mode,
            "band": band,
            "strand": "plus" if scoring.matrix else "both",
            "device": device,
        }
        rows = rows_of(wm.align(queries, targets, scoring, detail="cigar", **options))
        substitution = substitution_of(scoring)
        for row, query, target in zip(rows, queries, targets, strict=True):
            assert_rescores(row, query, target, substitution, scoring.gap_open, scoring.gap_extend)
        for detail, count in ("score", 4), ("end", 6), ("span", 8):
            fewer = rows_of(wm.align(queries, targets, scoring, detail=detail, **options))
            assert len(fewer[0]) == count
            assert fewer == [{name: row[name] for name in fewer[0]} for row in rows]


def letters_of(case, side):
    """An expression is a sum of quoted letters, some repeated."""
    terms = re.findall(r'"(\w+)"(?:\*(\d+))?', case.get(f"{side}_expr", ""))
    return case.get(side, "".join(letters * int(count or 1) for letters, count in terms))


@pytest.mark.parametrize("case", CASES, ids=[case["name"] for case in CASES])
def test_case(case):
    parameters = {name: case.get(name) for name in ("matrix", "match", "mismatch", "gap_open", "gap_extend")}
    if "error" in case:
        with pytest.raises(ValueError, match=r"gap extend.*gap open"):
            wm.Scoring(**parameters)
        return
    scoring, pair = wm.Scoring(**parameters), [letters_of(case, side) for side in ("query", "target")]
    (row,) = rows_of(wm.align(*pair, scoring, mode=case["mode"], detail="cigar"))
    assert row["score"] == case["score"]
    plain = [letters.upper().replace("U", "T") for letters in pair]
    assert_rescores(row, *plain, substitution_of(scoring), scoring.gap_open, scoring.gap_extend)
