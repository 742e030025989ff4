"""Every form of input gives the same alignments."""

import gzip
import tracemalloc

import numpy as np
import pytest

import warpmatch as wm

from .pairs import packed, random_pairs, rows_of, without_names

QUERIES, TARGETS = random_pairs(3, count=6)
QUERIES[2] = ""
NAMES = [f"q{i}" for i in range(6)]


def align(queries, targets=TARGETS, **options):
    return wm.align(queries, targets, detail="cigar", strand="both", **options)


def assert_reads_as_queries(source):
    assert without_names(align(source)) == rows_of(align(QUERIES))
    assert without_names(align(TARGETS, source)) == rows_of(align(TARGETS, QUERIES))
    assert list(map(wm.Database(source).sequence, range(6))) == QUERIES


def test_collections():
    encoded = [letters.encode() for letters in QUERIES]
    assert rows_of(align(iter(QUERIES))) == rows_of(align(QUERIES))
    assert rows_of(align(tuple(QUERIES[:2]), TARGETS[:2])) == rows_of(align(QUERIES))[:2]
    for source in (
        encoded,
        [*map(str.lower, QUERIES[:3]), *map(bytearray, encoded[3:])],
        *(np.array(QUERIES, dtype) for dtype in ("U", "S", "T", object)),
        np.array(QUERIES[::-1])[::-1],
    ):
        assert_reads_as_queries(source)


def test_one_sequence():
    for query in QUERIES[0].encode(), bytearray(QUERIES[0].encode()), np.str_(QUERIES[0]):
        assert rows_of(align(query, TARGETS[0])) == rows_of(align(QUERIES))[:1]
    assert wm.align((("a", "AC"), ("b", "ACG")), "ACG").query_name.tolist() == ["a", "b"]
    assert wm.align("", "ACG", mode="global").score.tolist() == [-11]


def test_names_and_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    named = dict(zip((f"{name} and more" for name in NAMES), QUERIES, strict=True))
    text = "".join(f">{name}\n{letters}\n" for name, letters in named.items())
    (tmp_path / "reads").write_text(text)
    (tmp_path / "reads.gz").write_bytes(gzip.compress(text.encode()))
    wm.Database(named).save("reads.wm")
    for source in named, list(named.items()), "reads", b"reads.gz", tmp_path / "reads.wm":
        assert_reads_as_queries(source)
        assert align(source).query_name.tolist() == NAMES


def test_letters_and_offsets():
    letters, offsets = packed(["--", *QUERIES, "--"])
    offsets = offsets[1:-1]
    for source in (
        (letters, offsets),
        (letters.view(np.int8), offsets.astype(np.int32)),
        (letters.view("S1"), offsets.astype(np.uint16)),
        (letters.repeat(2)[::2], offsets.repeat(2)[::2]),
        (letters.tobytes(), offsets.tolist()),
        (letters, tuple(offsets)),
        (letters.tobytes().decode(), offsets),
    ):
        assert_reads_as_queries(source)


def test_biopython():
    seq, record = pytest.importorskip("Bio.Seq"), pytest.importorskip("Bio.SeqRecord").SeqRecord
    records = [record(seq.Seq(letters), name) for name, letters in zip(NAMES, QUERIES, strict=True)]
    for source in records, {each.id: each for each in records}, list(map(seq.MutableSeq, QUERIES)):
        assert_reads_as_queries(source)
    assert align(iter(records)).query_name.tolist() == NAMES
    assert without_names(align(records[0], seq.Seq(TARGETS[0]))) == rows_of(align(QUERIES))[:1]


def test_pandas():
    pandas, _ = pytest.importorskip("pandas"), pytest.importorskip("pyarrow")
    for dtype in object, "string[python]", "string[pyarrow]", "category", None:
        assert_reads_as_queries(pandas.Series(QUERIES, index=range(6, 0, -1), dtype=dtype))
        with pytest.raises((TypeError, ValueError), match="queries: sequence 1 is"):
            align(pandas.Series(["A", None], dtype=dtype))
    assert_reads_as_queries(tuple(map(pandas.Series, packed(QUERIES))))
    with pytest.raises(TypeError, match="DataFrame; give one column"):
        align(pandas.DataFrame({"A": QUERIES}))


@pytest.mark.parametrize("kind", ["string", "large_string", "binary", "large_binary", "string_view"])
def test_arrow(kind):
    pyarrow = pytest.importorskip("pyarrow")
    array = pyarrow.array([None, "--", *QUERIES, "--"], getattr(pyarrow, kind)())
    whole = array[2:-1]
    for chunks in [whole], [whole[:0], whole], [whole[:1], whole[1:1], whole[1:]]:
        assert_reads_as_queries(pyarrow.chunked_array(chunks))
    assert_reads_as_queries(whole)
    assert len(align(whole[:0], whole[:0])) == 0
    assert align(pyarrow.array([""], array.type), "A").score.tolist() == [0]
    with pytest.raises(ValueError, match="targets: sequence 6 is null"):
        align(QUERIES, pyarrow.chunked_array([whole, array]))


def test_other_arrow_types():
    pyarrow = pytest.importorskip("pyarrow")
    assert_reads_as_queries(pyarrow.array(QUERIES).dictionary_encode())
    assert wm.align(pyarrow.array([b"AC", b"GT"], pyarrow.binary(2))[1:], "GT").score.tolist() == [4]
    with pytest.raises(TypeError, match="Arrow type is int64"):
        align(pyarrow.array([1]))
    with pytest.raises(TypeError, match="one column"):
        align(pyarrow.table({"reads": QUERIES}))


def test_arrays_are_not_copied():
    pyarrow, pandas = pytest.importorskip("pyarrow"), pytest.importorskip("pandas")
    sequences = ["ACGT"] + ["C" * 40] * 100_000
    array = pyarrow.array(sequences, pyarrow.large_string())
    series = pandas.Series(array, dtype="string[pyarrow]")
    for source in packed(sequences), array, pyarrow.chunked_array([array]), series:
        before = pyarrow.total_allocated_bytes()
        tracemalloc.start()
        hits = wm.align(source, "ACGT", pairs=[(0, 0)])
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert hits.score.tolist() == [8]
        assert peak + pyarrow.total_allocated_bytes() - before < 400_000


@pytest.mark.parametrize("place", ["cpu", "card"])
def test_results_stay_with_the_letters(place, request, tmp_path):
    place = request.getfixturevalue("card") if place == "card" else place
    (letters, offsets), expected = packed(QUERIES), align(QUERIES)
    letters = wm.Array(letters).to(place)
    (path := tmp_path / "targets.fa").write_text("".join(f">t\n{target}\n" for target in TARGETS))
    moved = tuple(wm.Array(x).to(place) for x in packed(TARGETS, np.int32))
    listed = wm.Array(np.arange(12).reshape(6, 2) // 2).to(place)
    for targets, pairs in (TARGETS, None), (path, None), (moved, None), (moved, listed):
        hits = align((letters, offsets), targets, pairs=pairs)
        assert (type(hits.score), hits.score.device) == (wm.Array, place)
        assert without_names(hits) == rows_of(expected)
    hits = align(QUERIES, moved)
    assert (hits[[4, 1]].score.device, rows_of(hits[[4, 1]])) == (place, rows_of(expected[[4, 1]]))
    assert (hits.pairwise(4), repr(hits)) == (expected.pairwise(4), repr(expected))
    assert_reads_as_queries((letters, offsets))


LETTERS = np.frombuffer(b"ACGTACGT", np.uint8)
REFUSALS = [
    ("absent.fasta", FileNotFoundError, "absent.fasta"),
    ("AC-GT", ValueError, "queries names no file.*'-' at index 2"),
    (["ACGT", "AC-GT"], ValueError, "query.* 1.*index 2"),
    (["ACé"], ValueError, "query.* 0.*index 2"),
    (["ACE"], ValueError, "not a nucleotide"),
    (["ACGT", None], TypeError, "queries: sequence 1 is of type NoneType"),
    ({"ACGT", "AC"}, TypeError, "a set has no order"),
    (7, TypeError, "give a path"),
    (LETTERS, TypeError, r"the pair \(letters, offsets\)"),
    (np.array([["A", "C"]]), TypeError, "one column"),
    ((LETTERS.astype(int), [0, 8]), TypeError, "letters must be"),
    ((LETTERS.reshape(2, 4), [0, 8]), ValueError, "letters have the shape"),
    ((LETTERS, [0.0, 8.0]), TypeError, "offsets must be integers"),
    ((LETTERS, []), ValueError, "offsets have the shape"),
    ((LETTERS, [0, 9]), ValueError, "offset.* 9"),
    ((LETTERS, [-1, 8]), ValueError, "offset.* -1"),
    ((LETTERS, [0, 5, 3]), ValueError, "offset 2"),
]


@pytest.mark.parametrize(("source", "error", "message"), REFUSALS, ids=[row[2] for row in REFUSALS])
def test_refusal(source, error, message):
    with pytest.raises(error, match=message):
        wm.align(source, "ACGT")
    if isinstance(source, tuple):
        with pytest.raises(error, match=message):
            wm.align("ACGT", source)
        with pytest.raises(error, match=message):
            wm.Database(source)
