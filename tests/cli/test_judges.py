"""Outside judges: parasail and Biopython for scores, and BLAST for the table's conventions."""

import gzip
import random
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from harness import (
    AMINO_ACIDS,
    BASES,
    MODES,
    fields,
    need,
    reverse_complement,
    write_families,
    write_fasta,
    write_pairs,
)

FILES = ("q.fa", "db.fa")
ALL = ("--top", "all", "--evalue", "inf")
MATRICES = ["BLOSUM45", "BLOSUM50", "BLOSUM62", "BLOSUM80", "BLOSUM90", "PAM30", "PAM70", "PAM250"]
ROUTINES = {"local": "sw", "global": "nw", "fit": "sg_dx", "overlap": "sg"}


@pytest.fixture
def parasail():
    return pytest.importorskip("parasail")


def ncbi_matrix(name):
    """parasail's own BLOSUM62 differs from this one for B, Z and X."""
    return str(need(f"/usr/share/ncbi/data/{name}", "ncbi-data"))


def real_proteins(name):
    path = need(f"/usr/share/doc/mmseqs2/example-data/{name}.fasta.gz", "mmseqs2-examples")
    records = (text.partition("\n") for text in gzip.decompress(path.read_bytes()).decode()[1:].split("\n>"))
    return {title.split()[0]: letters.replace("\n", "") for title, _, letters in records}


def judged(align, mode, queries, targets, both_strands=False):
    """The score of every pair that is a hit. parasail forbids the empty overlap, which scores 0."""
    scores = {}
    for q, query in queries.items():
        strands = [query, reverse_complement(query)] if both_strands else [query]
        for t, target in targets.items():
            score = max(align(strand, target).score for strand in strands)
            if score > 0 or mode != "local":
                scores[q, t] = max(score, 0) if mode == "overlap" else score
    return scores


def searched(wm, *options):
    rows = wm.rows(*FILES, *ALL, *options, columns="qseqid,sseqid,score")
    return {(row["qseqid"], row["sseqid"]): int(row["score"]) for row in rows}


def aligner(parasail, routine, gaps, matrix):
    return lambda query, target: getattr(parasail, routine)(query, target, *gaps, matrix)


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("seed", range(len(MATRICES)))
def test_random_proteins(wm, parasail, mode, seed):
    rng = random.Random(seed)
    gaps = (rng.randint(3, 15), rng.randint(0, 3))
    path = ncbi_matrix(MATRICES[seed])
    sets = write_families(seed, AMINO_ACIDS + "BZX*")
    expected = judged(aligner(parasail, ROUTINES[mode], gaps, parasail.Matrix(path)), mode, *sets)
    for matrix in [MATRICES[seed], path]:
        options = ("--mode", mode, "--matrix", matrix, "--gap-open", gaps[0], "--gap-extend", gaps[1])
        assert searched(wm, *options) == expected


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("scale", [1, 9, 500])  # the larger ones overflow 8 and 16 bits
@pytest.mark.parametrize("strand", ["plus", "both"])
def test_random_nucleotides(wm, parasail, mode, scale, strand):
    match, mismatch, *gaps = (scale * n for n in (2, -3, 7, 2))
    sets = write_families(scale, BASES)
    align = aligner(parasail, ROUTINES[mode], gaps, parasail.matrix_create(BASES, match, mismatch))
    scoring = ("--match", match, "--mismatch", mismatch, "--gap-open", gaps[0], "--gap-extend", gaps[1])
    expected = judged(align, mode, *sets, both_strands=strand == "both")
    assert searched(wm, "--mode", mode, "--strand", strand, *(scoring if scale > 1 else ())) == expected


@pytest.mark.parametrize("mode", MODES)
def test_real_proteins(wm, parasail, mode):
    rng = random.Random(7)
    everything = [item for item in real_proteins("DB").items() if not re.search("[UO]", item[1])]
    targets = dict(rng.sample(everything, 150))
    queries = dict(rng.sample(list(real_proteins("QUERY").items()), 3) + list(targets.items())[:1])
    write_fasta("q.fa", queries)
    write_fasta("db.fa", targets)
    align = aligner(parasail, ROUTINES[mode], (12, 1), parasail.Matrix(ncbi_matrix("BLOSUM62")))
    assert searched(wm, "--mode", mode) == judged(align, mode, queries, targets)


def biopythons_aligner(mode, matrix, gap_open, gap_extend):
    align = pytest.importorskip("Bio.Align")
    judge = align.PairwiseAligner(mode="local" if mode == "local" else "global")
    judge.substitution_matrix = align.substitution_matrices.read(matrix)
    judge.open_gap_score, judge.extend_gap_score = -gap_open, -gap_extend
    if mode == "overlap":
        judge.end_gap_score = 0
    elif mode == "fit":
        judge.end_deletion_score = 0
    return lambda query, target: judge.score(target, query)


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("alphabet", [AMINO_ACIDS + "BZX", BASES])
def test_pairs(wm, parasail, mode, alphabet):
    queries, targets = write_pairs(5, alphabet)
    if alphabet == BASES:
        rows = [" ".join([a, *("2" if a == b else "-3" for b in BASES)]) for a in BASES]
        Path("matrix").write_text("\n".join(["  " + " ".join(BASES), *rows, ""]))
        path, ours, gaps, options = (
            "matrix",
            parasail.matrix_create(BASES, 2, -3),
            (7, 2),
            ["--strand", "both"],
        )
    else:
        path = ncbi_matrix("BLOSUM62")
        ours, gaps, options = parasail.Matrix(path), (12, 1), []
    by_parasail = aligner(parasail, ROUTINES[mode], gaps, ours)
    by_biopython = biopythons_aligner(mode, path, *gaps)
    scores = fields(wm.output("align", "q.fa", "t.fa", "--mode", mode, *options, "--columns", "score"))
    for (score,), query, target in zip(scores, queries.values(), targets.values(), strict=True):
        strands = [query, reverse_complement(query)] if options else [query]
        assert int(score) == max(by_biopython(strand, target) for strand in strands)
        theirs = max(by_parasail(strand, target).score for strand in strands)
        assert int(score) == (max(theirs, 0) if mode == "overlap" else theirs)


@pytest.mark.usefixtures("proteins")
@pytest.mark.parametrize("matrix", MATRICES)
def test_default_gap_costs_are_blastps(wm, matrix):
    if not shutil.which("blastp"):
        pytest.skip("needs Debian's ncbi-blast+")
    command = ["blastp", "-query", "q.fa", "-subject", "db.fa", "-matrix", matrix]
    report = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    existence, extension = map(int, re.search(r"Existence: (\d+), Extension: (\d+)", report).groups())
    notes = wm.run("search", *FILES, "--matrix", matrix, "--verbose").stderr.decode()
    assert f"{matrix}, gaps {existence + extension}/{extension}\n" in notes
    assert "warning" not in notes


def shape(number):
    """How a number is written, whatever its digits."""
    return re.sub(r"\d", "0", number)


@pytest.mark.parametrize(
    ("alphabet", "program"),
    [(AMINO_ACIDS, "blastp -comp_based_stats 0 -seg no"), (BASES, "blastn -task blastn -dust no")],
)
def test_columns_read_like_blasts(wm, alphabet, program):
    """Where BLAST finds the same alignment it must print the same row. blastp's E-values have a finite-size
    correction of their own, so only the way they are written is compared."""
    if not shutil.which(program.split()[0]):
        pytest.skip("needs Debian's ncbi-blast+")
    write_families(9, alphabet, queries=20, targets=400, longest=250)
    columns = (
        "qseqid sseqid sstrand qseq sseq qstart qend sstart send pident length mismatch gapopen bitscore "
    )
    columns += "score qlen slen nident gaps positive ppos qcovhsp evalue"
    command = [*program.split(), "-query", "q.fa", "-subject", "db.fa", "-outfmt", f"6 {columns}"]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()
    theirs = {tuple(row[:9]): row for row in map(str.split, lines)}
    ours = [list(row.values()) for row in wm.rows(*FILES, *ALL, columns=columns.replace(" ", ","))]
    pairs = [(row, theirs[tuple(row[:9])]) for row in ours if tuple(row[:9]) in theirs]
    assert len(pairs) > 100
    assert {row[2] for row, _ in pairs} == ({"plus", "minus"} if alphabet == BASES else {"N/A"})
    for row, blast in pairs:
        assert (row == blast) if alphabet == BASES else (row[:-1] == blast[:-1])
    assert {shape(row[-1]) for row, _ in pairs} >= {"0.00e-00", "0.000", "0.00", "0.0"}
