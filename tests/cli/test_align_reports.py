"""What warpmatch align prints: PAF, SAM, the table and the pairwise view."""

import random
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from harness import AMINO_ACIDS, BASES, MODES, fields, reverse_complement, write_fasta, write_pairs

ALIGN = ("align", "q.fa", "t.fa")
SAM = ("--format", "sam")


@pytest.fixture
def example():
    """The query's reverse complement is CC, ten bases with one changed, an inserted T, ten more and A."""
    write_fasta("q.fa", {"q first": reverse_complement("CCGATTACCGGATCATGCAAGTCA"), "none": "NNN"})
    write_fasta("t.fa", {"t": "TTTGATTACAGGACATGCAAGTCGG"})
    return (*ALIGN, "--strand", "both")


def test_paf_at_each_detail(wm, example):
    def lines(detail):
        return wm.output(*example, "--detail", detail).decode().replace("\t", " ").splitlines()

    assert lines("cigar") == [
        "q 24 1 22 - t 25 3 23 19 21 255 NM:i:2 AS:i:28 cg:Z:6=1X3=1I10=",
        "none 3 0 0 + t 25 0 0 0 0 255 NM:i:0 AS:i:0",
    ]
    assert lines("span")[0] == "q 24 1 22 - t 25 3 23 0 21 255 AS:i:28"


def test_a_detail_too_low_for_paf_gives_the_table(wm, example):
    assert fields(wm.output(*example, "--detail", "score"))[0] == ["q", "t", "28", "minus"]
    assert "needs --detail span or cigar" in wm.error(2, *example, "--detail", "end", "--format", "paf")


def test_an_output_named_as_another_format_gets_a_warning(wm, example):
    def warning(name, *options):
        return wm.run(*example, *options, "-o", name).stderr

    assert b"a.sam will have the format paf, despite its name; give --format sam" in warning("a.sam")
    assert b"give --format paf" in warning("a.PAF", "--columns", "score")
    assert b"samtools view" in warning("a.bam", *SAM)
    assert warning("b.sam", *SAM) == warning("a.txt") == b""


def test_the_table_asks_only_for_what_it_prints(wm, example):
    assert wm.output(*example, "--format", "tsv", "--header").decode().replace("\t", " ").splitlines() == [
        "qseqid sseqid score sstrand qstart qend sstart send length pident mismatch gapopen cigar",
        "q t 28 minus 2 22 23 4 21 90.476 1 1 6=1X3=1I10=",
        "none t 0 plus 0 0 0 0 0 0.000 0 0 *",
    ]
    assert fields(wm.output(*example, "--detail", "end"))[0][2:] == [
        "28",
        "minus",
        "22",
        "4",
    ]
    result = wm.run(*example, "--columns", "qtitle,score,evalue", "--verbose")
    assert fields(result.stdout)[0] == ["q first", "28", "NA"]
    assert b"detail: score" in result.stderr


def test_the_pairwise_view(wm, example):
    assert wm.output(*example, "--format", "pairwise").decode().split("\n\n\n")[0].splitlines() == [
        "Query= q first",
        "Length=24",
        "",
        "> t",
        "Length=25",
        "",
        " Score = 28, Length = 21",
        " Identity = 19/21 (90.5%), Similarity = 19/21 (90.5%), Gaps = 1/21 (4.8%)",
        " Strand=Plus/Minus",
        "",
        "Query  2   GACTTGCATGATCCGGTAATC  22",
        "           |||||||||| ||| ||||||",
        "Sbjct  23  GACTTGCATG-TCCTGTAATC  4",
    ]
    write_fasta("q.fa", {"q": "WKIW"})
    write_fasta("t.fa", {"t": "WRPW"})
    assert b"Identity = 2/4 (50.0%), Similarity = 3/4 (75.0%)" in wm.output(*ALIGN, "--format", "pairwise")


@pytest.mark.parametrize("mode", MODES)
def test_each_cigar_spans_its_coordinates_and_rescores(wm, mode):
    queries, targets = write_pairs(6, BASES)
    for row in fields(wm.output(*ALIGN, "--mode", mode, "--strand", "both")):
        tags = dict(tag.split(":")[::2] for tag in row[12:])
        query, target = queries[row[0]][int(row[2]) : int(row[3])], targets[row[5]][int(row[7]) : int(row[8])]
        query, target = iter(reverse_complement(query) if row[4] == "-" else query), iter(target)
        score = 0
        for length, operation in re.findall(r"(\d+)(.)", tags.get("cg", "")):
            score -= 5 * (operation in "ID")
            for _ in range(int(length)):
                a, b = (
                    None if operation == gap else next(side) for gap, side in [("D", query), ("I", target)]
                )
                assert (a == b) == (operation == "=")
                score += {"=": 2, "X": -3}.get(operation, -2)
        assert (list(query), list(target), score) == ([], [], int(tags["AS"]))


def records(output):
    return [row for row in fields(output) if not row[0].startswith("@")]


@pytest.mark.usefixtures("example")
def test_sam_by_hand(wm):
    letters = reverse_complement("CCGATTACCGGATCATGCAAGTCA").replace("T", "u")
    Path("q.fq").write_text(f"@q\n{letters}\n+\nABCDEFGHIJKLMNOPQRSTUVWX\n@none\nNNU\n+\n123\n>empty\n")
    write_fasta("t.fa", {"t": "GGGGATTACAGGACATGCAAGTCGG", "u": "CCC", "v": ""})
    lines = (
        wm.output("align", "q.fq", "t.fa", *SAM, "--strand", "both").decode().replace("\t", " ").splitlines()
    )
    assert lines[:3] == ["@HD VN:1.6 SO:unsorted", "@SQ SN:t LN:25", "@SQ SN:u LN:3"]
    assert lines[3].startswith("@PG ID:warpmatch PN:warpmatch VN:")
    assert lines[4:] == [
        "q 16 t 4 255 2S6=1X3=1I10=1S * 0 0 CCGATTACCGGATCATGCAAGTCA XWVUTSRQPONMLKJIHGFEDCBA NM:i:2 AS:i:28",
        "none 4 * 0 0 * * 0 0 NNT 123 AS:i:0",
        "empty 4 * 0 0 * * 0 0 * * AS:i:0",
    ]


@pytest.mark.parametrize(("scoring", "cigar"), [((), "4=2X4="), (("--matrix", "NUC.4.4"), "10=")])
def test_nm_counts_equal_ambiguity_codes_under_any_scoring(wm, scoring, cigar):
    write_fasta("q.fa", {"q": "ACGTRNACGT"})
    (row,) = records(wm.output("align", "q.fa", "q.fa", *SAM, "--mode", "global", *scoring))
    assert (row[5], row[11]) == (cigar, "NM:i:2")


def test_an_alignment_of_only_gaps_is_unmapped(wm):
    write_fasta("q.fa", {"a": "AAAA", "b": "AAAA"})
    write_fasta("t.fa", {"c": "CCC", "empty": ""})
    rows = records(wm.output(*ALIGN, *SAM, "--mode", "global", "--mismatch", -99))
    assert [(row[1], row[5], row[-1]) for row in rows] == [("4", "*", "AS:i:-24"), ("4", "*", "AS:i:-13")]


def test_each_query_has_one_primary_line(wm):
    write_fasta("q.fa", {"a": "ACCA", "b": "NN"})
    write_fasta("t.fa", {"none": "GG", "part": "ACC", "all": "ACCA", "too": "GACCA"})
    assert [row[1] for row in records(wm.output(*ALIGN, *SAM, "--all"))] == [
        "260",
        "256",
        "0",
        "256",
        "4",
        "260",
        "260",
        "260",
    ]
    listed = wm.output(*ALIGN, *SAM, "--pair-list", "-", input=b"0 1\n1 1\n0 2\n")
    assert [row[1] for row in records(listed)] == ["0", "4", "256"]


def test_names_are_made_legal(wm):
    write_fasta("q.fa", {"a@b": "ACGT", "é" + "x" * 300: "ACGT"})
    write_fasta("t.fa", {"chr1:5-9(+)": "ACGT", "*a=b": "ACGT"})
    result = wm.run(*ALIGN, *SAM)
    assert [(row[0], row[2]) for row in records(result.stdout)] == [
        ("a_b", "chr1:5-9_+_"),
        ("__" + "x" * 252, "_a=b"),
    ]
    assert b"SN:chr1:5-9_+_\t" in result.stdout
    assert result.stderr.count(b"not legal in SAM") == 2


def test_a_repeated_target_is_listed_once_and_a_reused_name_refused(wm):
    Path("q.fa").write_text(">a\nACGT\n" * 3)
    Path("t.fa").write_text(">t\nACGT\n>u\nACGT\n>t again\nacgt\n")
    assert [row[1] for row in fields(wm.output(*ALIGN, *SAM)) if row[0] == "@SQ"] == ["SN:t", "SN:u"]
    Path("t.fa").write_text(">t\nACGT\n>u\nACGT\n>t\nACGA\n")
    assert "t.fa: record 3 't' has the same name" in wm.error(1, *ALIGN, *SAM)


def test_sam_refuses_proteins(wm):
    write_pairs(1, AMINO_ACIDS)
    assert "the targets look like proteins" in wm.error(2, *ALIGN, *SAM)


def write_reads_with_ambiguities():
    """Without R and its kin, which samtools lets equal themselves."""
    queries, targets = write_pairs(7, BASES * 5 + "NNX", count=60)
    rng = random.Random(7)
    qualities = {name: "".join(rng.choices("!+5@I~", k=len(queries[name]))) for name in queries}
    Path("q.fq").write_text("".join(f"@{name}\n{queries[name]}\n+\n{qualities[name]}\n" for name in queries))
    return queries, targets, qualities


@pytest.mark.parametrize(
    ("mode", "scoring"), list(zip(MODES, [(), ("--matrix", "NUC.4.4")] * 2, strict=True))
)
def test_samtools_accepts_it_and_agrees_on_nm(wm, mode, scoring):
    if not shutil.which("samtools"):
        pytest.skip("needs Debian's samtools")
    write_reads_with_ambiguities()
    wm.output("align", "q.fq", "t.fa", *SAM, "--mode", mode, "--strand", "both", *scoring, "-o", "out.sam")
    for command in ["view -b -o out.bam out.sam", "quickcheck out.bam", "calmd out.bam t.fa"]:
        result = subprocess.run(["samtools", *command.split()], capture_output=True, check=True)
        assert result.stderr == b""
    recomputed = records(result.stdout)
    assert [row[11] for row in recomputed] == [row[11] for row in records(Path("out.sam").read_bytes())]
    assert sum(row[-1].startswith("MD:Z:") for row in recomputed) > 30


def test_pysam_gives_back_the_reads(wm):
    pysam = pytest.importorskip("pysam")
    queries, targets, qualities = write_reads_with_ambiguities()
    wm.output("align", "q.fq", "t.fa", *SAM, "--strand", "both", "-o", "out.sam")
    with pysam.AlignmentFile("out.sam") as file:
        assert dict(zip(file.references, file.lengths, strict=True)) == {t: len(targets[t]) for t in targets}
        reads = list(file)
    assert {read.is_reverse for read in reads} == {True, False}
    for read, paf in zip(reads, fields(wm.output("align", "q.fq", "t.fa", "--strand", "both")), strict=True):
        assert "".join(chr(33 + q) for q in read.get_forward_qualities()) == qualities[read.query_name]
        if read.is_mapped:
            assert read.infer_read_length() == len(queries[read.query_name])
            assert (read.reference_start, read.reference_end) == (int(paf[7]), int(paf[8]))
