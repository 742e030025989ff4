"""What the table and the pairwise view say about an alignment."""

import itertools
import random
import re
from pathlib import Path

import pytest

from harness import (
    AMINO_ACIDS,
    BASES,
    EVERY_COLUMN,
    MODES,
    STANDARD,
    reverse_complement,
    write_families,
    write_fasta,
)

FILES = ("q.fa", "db.fa")
ALL = ("--top", "all", "--evalue", "inf")
OPEN, EXTEND = 5, 2


def write_matrix(seed, alphabet):
    """Scores with no symmetry, so that a swap of query and target, or of strands, shows."""
    rng = random.Random(seed)
    scores = {(a, b): rng.randint(3, 6) if a == b else rng.randint(-7, 1) for a in alphabet for b in alphabet}
    lines = [" ".join([a, *(str(scores[a, b]) for b in alphabet)]) for a in alphabet]
    Path("matrix").write_text("\n".join(["  " + " ".join(alphabet), *lines, ""]))
    return scores


def stretch(letters, first, last):
    return letters[first - 1 : last] if first else ""


def operation(a, b):
    if "-" in (a, b):
        return "D" if a == "-" else "I"
    return "=" if a == b else "X"


def check_row(row, query, target, scores):
    """Works out every column again from the aligned letters."""
    qstart, qend, sstart, send = (int(row[name]) for name in ("qstart", "qend", "sstart", "send"))
    top, bottom = row["qseq"], row["sseq"]
    assert top.replace("-", "") == stretch(query, qstart, qend)
    if row["sstrand"] == "minus":
        top, bottom, sstart, send = reverse_complement(top), reverse_complement(bottom), send, sstart
    assert bottom.replace("-", "") == stretch(target, sstart, send)

    pairs = list(zip(top, bottom, strict=True))
    operations = [operation(*pair) for pair in pairs]
    runs = [(kind, len(list(run))) for kind, run in itertools.groupby(operations)]
    gaps = [length for kind, length in runs if kind in "ID"]
    substitutions = [scores[pair] for pair in pairs if "-" not in pair]
    positives = sum(score > 0 for score in substitutions)
    expected = {
        "score": sum(substitutions) - sum(OPEN + (length - 1) * EXTEND for length in gaps),
        "cigar": "".join(f"{length}{kind}" for kind, length in runs) or "*",
        "length": len(pairs),
        "nident": operations.count("="),
        "mismatch": operations.count("X"),
        "gapopen": len(gaps),
        "gaps": sum(gaps),
        "positive": positives,
        "pident": f"{100 * operations.count('=') / max(len(pairs), 1):.3f}",
        "ppos": f"{100 * positives / max(len(pairs), 1):.2f}",
        "qlen": len(query),
        "slen": len(target),
    }
    assert {name: row[name] for name in expected} == {name: str(value) for name, value in expected.items()}


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize(("alphabet", "name"), [(AMINO_ACIDS, "protein"), (BASES, "nucleotide")])
def test_printed_alignments_rescore(wm, mode, alphabet, name):
    queries, targets = write_families(5, alphabet)
    scores = write_matrix(6, alphabet)
    scoring = ("--matrix", "matrix", "--alphabet", name, "--gap-open", OPEN, "--gap-extend", EXTEND)
    rows = wm.rows(*FILES, *ALL, *scoring, "--mode", mode)
    assert {row["sstrand"] for row in rows} == ({"plus", "minus"} if alphabet == BASES else {"N/A"})
    assert {(row["evalue"], row["bitscore"]) for row in rows} == {("NA", "NA")}
    for row in rows:
        check_row(row, queries[row["qseqid"]], targets[row["sseqid"]], scores)


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("strand", ["plus", "both"])
def test_a_column_does_not_depend_on_its_neighbours(wm, mode, strand, nucleotides):
    write_fasta("q.fa", {**nucleotides[0], "empty": "", "masked": "NNNN"})
    write_fasta("db.fa", {**nucleotides[1], "empty": ""})
    options = (*FILES, *ALL, "--mode", mode, "--strand", strand)
    together = wm.rows(*options)
    for column in EVERY_COLUMN.split(","):
        assert wm.rows(*options, columns=column) == [{column: row[column]} for row in together]


@pytest.mark.parametrize(
    ("kind", "columns", "detail"),
    [
        ("proteins", "qseqid,sseqid,score,evalue,bitscore,qlen,slen,sstrand,qtitle,stitle", "score"),
        ("proteins", "qend,send", "end"),
        ("nucleotides", "send", "span"),
        ("proteins", "qstart,sstart,qcovhsp", "span"),
        ("proteins", "std", "cigar"),
    ],
)
def test_no_more_is_worked_out_than_the_columns_need(wm, kind, columns, detail, request):
    request.getfixturevalue(kind)
    assert f"detail: {detail}\n".encode() in wm.run("search", *FILES, "--columns", columns, "-v").stderr


@pytest.mark.usefixtures("proteins")
def test_header_and_std(wm):
    table = wm.output("search", *FILES)
    assert wm.output("search", *FILES, "--format", "tsv", "--columns", STANDARD.replace(",", " ")) == table
    assert wm.output("search", *FILES, "--header") == STANDARD.replace(",", "\t").encode() + b"\n" + table
    extended = wm.output("search", *FILES, "--columns", "std,score")
    assert extended == wm.output("search", *FILES, "--columns", f"{STANDARD},score")


@pytest.mark.usefixtures("proteins")
def test_top_and_evalue_cut_one_ranking(wm):
    def rows(*options):
        return wm.rows(*FILES, *options, columns="qseqid,sseqid,score,evalue")

    everything = rows(*ALL)
    assert everything == sorted(
        everything, key=lambda r: (r["qseqid"], -int(r["score"]), int(r["sseqid"][1:]))
    )
    by_query = [list(group) for _, group in itertools.groupby(everything, lambda row: row["qseqid"])]
    assert rows("--evalue", "inf") == [row for group in by_query for row in group[:25]] != everything
    assert rows("--evalue", "inf", "--top", "2") == [row for group in by_query for row in group[:2]]
    assert rows("--top", "all") == rows("--top", "all", "--evalue", "10") != everything
    assert rows("--evalue", "1e-5") == [row for row in everything if float(row["evalue"]) <= 1e-5] != []


def test_strands(wm):
    write_fasta("q.fa", {"q": "TTACGGATCCAAGTGC"})
    write_fasta("db.fa", {"t": "GGGG" + reverse_complement("ACGGATCCAAGTGC") + "CC"})
    columns = ("--columns", "qstart,qend,sstart,send,sstrand,score")
    assert wm.output("search", *FILES, *columns) == b"3\t16\t18\t5\tminus\t28\n"
    assert b"\tplus\t" in wm.output("search", *FILES, *columns, "--strand", "plus")


def test_empty_alignments(wm):
    write_fasta("q.fa", {"q": "AAAA"})
    write_fasta("db.fa", {"unlike": "CCC", "empty": ""})
    columns = ("--columns", "std,score,qcovhsp,qseq,sseq,cigar")
    nothing = "0.000|0|0|0|0|0|0|0|NA|NA|0|0|||*"

    def lines(mode):
        return wm.output("search", *FILES, *columns, "--mode", mode).decode().replace("\t", "|").splitlines()

    assert lines("local") == []
    assert lines("overlap") == [f"q|unlike|{nothing}", f"q|empty|{nothing}"]
    assert "q|empty|0.000|4|0|1|1|4|0|0|NA|NA|-13|100|AAAA|----|4I" in lines("global")
    assert wm.output("search", *FILES, "--mode", "overlap", "--format", "pairwise").count(b"is empty") == 2
    assert b"\nSbjct  0  ----  0\n" in wm.output("search", *FILES, "--mode", "global", "--format", "pairwise")


def test_blasts_other_names_for_columns(wm):
    Path("db.fa").write_text(">t\nMKWVTFISLL\n")
    assert wm.output("search", "db.fa", "db.fa", "--columns", "qaccver saccver qcovs") == b"t\tt\t100\n"
    assert "follow the 6" in wm.error(2, "search", "db.fa", "db.fa", "--columns", "6 std")


@pytest.mark.parametrize("options", [(), ("--memory", "4M")])
def test_a_record_without_a_name_goes_by_its_number(wm, options):
    Path("q.fa").write_text(">\nMKWVTFISLL\n" * 5000)
    Path("db.fa").write_text(">named\nPP\n> \nMKWVTFISLL\n")
    rows = wm.rows(*FILES, "--evalue", "1e-3", *options, columns="qseqid,stitle,pident")
    assert [(row["qseqid"], row["stitle"]) for row in rows] == [
        (f"unnamed_{n}", "unnamed_2") for n in range(1, 5001)
    ]


@pytest.mark.usefixtures("proteins")
def test_losing_evalues_unawares_gets_a_warning(wm):
    def complaint(options):
        return wm.run("search", *FILES, *options.split()).stderr.decode()

    warning = complaint("--matrix PAM30 --gap-open 12")
    assert re.match("warpmatch: warning: .*PAM30, gaps 12/1.*E-values are NA.* 10/1,", warning)
    for options in ["--matrix PAM30", "--matrix PAM30 --gap-open 12 --evalue inf", "--mode global"]:
        assert complaint(options) == ""


def test_pairwise_view_of_proteins(wm):
    write_fasta("q.fa", {"q the query": "MKWVTFISLLFLFSSAYSRGVFRRD", "lonely": "PP"})
    write_fasta("db.fa", {"t the target": "GGGGGGGGMKWITFLSLLHHFLFSSAYSRGDFRRD"})
    [row] = wm.rows(*FILES)
    assert wm.output("search", *FILES, "--format", "pairwise").decode().splitlines() == [
        "Query= q the query",
        "Length=25",
        "",
        "> t the target",
        "Length=35",
        "",
        f" Score = {row['bitscore']} bits ({row['score']}),  Expect = {row['evalue']}",
        " Identities = 22/27 (81%), Positives = 24/27 (89%), Gaps = 2/27 (7%)",
        "",
        "Query  1   MKWVTFISLL--FLFSSAYSRGVFRRD  25",
        "           MKW+TF+SLL  FLFSSAYSRG FRRD",
        "Sbjct  9   MKWITFLSLLHHFLFSSAYSRGDFRRD  35",
        "",
        "",
        "Query= lonely",
        "Length=2",
        "",
        "***** No hits found *****",
        "",
        "",
    ]


def joined(lines, first, step):
    """The letters of one sequence's lines, whose positions must run on from `first`."""
    position = first - step
    for start, letters, end in lines:
        count = len(letters.replace("-", ""))
        assert (int(start), int(end)) == (position + step * (count > 0), position + step * count)
        position = int(end)
    return "".join(letters for _, letters, _ in lines)


@pytest.mark.usefixtures("nucleotides")
@pytest.mark.parametrize("mode", ["local", "global"])
def test_pairwise_view_agrees_with_the_table(wm, mode):
    view = wm.output("search", *FILES, *ALL, "--mode", mode, "--format", "pairwise").decode()
    for row, text in zip(wm.rows(*FILES, *ALL, "--mode", mode), view.split("\n> ")[1:], strict=True):
        assert text.startswith(f"{row['sseqid']}\nLength={row['slen']}\n")
        assert f"Expect = {row['evalue']}\n Identities = {row['nident']}/{row['length']} " in text
        assert f"Strand=Plus/{row['sstrand'].title()}" in text
        top, bottom = (re.findall(rf"\n{label}  (\d+) +(\S+)  (\d+)", text) for label in ("Query", "Sbjct"))
        assert joined(top, int(row["qstart"]), 1) == row["qseq"]
        assert joined(bottom, int(row["sstart"]), 1 if row["sstrand"] == "plus" else -1) == row["sseq"]
        assert text.count("|") == int(row["nident"])
