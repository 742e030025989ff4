"""warpmatch dtw and warpmatch scan, against the textbook recurrence."""

import gzip
import io
from pathlib import Path

import numpy as np
import pytest

from harness import files_here


def warp(a, b, radius=None, power=2):
    a, b = sorted((np.reshape(x, (len(x), -1)) for x in (a, b)), key=len)
    cost = (abs(a[:, None] - b[None]) ** power).sum(axis=2)
    total = np.full((len(a) + 1, len(b) + 1), np.inf)
    total[0, 0] = 0
    for i, j in np.ndindex(cost.shape):
        if radius is None or -radius <= j - i <= radius + len(b) - len(a):
            total[i + 1, j + 1] = cost[i, j] + min(total[i, j], total[i, j + 1], total[i + 1, j])
    return total[-1, -1] ** (1 / power)


def z(x):
    return (x - x.mean()) / x.std()


def table(wm, *arguments, **options):
    heading, *rows = (line.split("\t") for line in wm.output(*arguments, **options).decode().splitlines())
    return [dict(zip(heading, row, strict=True)) for row in rows]


def column(rows, name, kind=int):
    return [kind(row[name]) for row in rows]


def write_set(path, seed, lengths):
    rng = np.random.default_rng(seed)
    series = [rng.normal(size=length) for length in lengths]
    Path(path).write_text("".join(f"s{i},{','.join(map(str, x))}\n" for i, x in enumerate(series)))
    return series


@pytest.fixture
def sets():
    return write_set("a.csv", 1, [9, 12, 20]), write_set("b.csv", 2, [10, 7, 11])


@pytest.fixture
def planted():
    """A query, and a signal that has it stretched in height at 20 and as it is at 60."""
    rng = np.random.default_rng(3)
    query, signal = rng.normal(size=10), rng.normal(size=90)
    signal[20:30], signal[60:70] = 3 * query + 5 + rng.normal(size=10) / 100, query
    np.savetxt("q.txt", query)
    np.save("s.npy", signal)
    return query, signal


# ---- dtw ----


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        ("", warp),
        ("--radius 1 --cost absolute", lambda a, b: warp(a, b, 1, 1)),
        ("--radius 14% --scaling z", lambda a, b: warp(z(a), z(b), 2)),
    ],
)
def test_every_pair(wm, sets, flags, expected):
    rows = table(wm, "dtw", "a.csv", "b.csv", *flags.split())
    assert [(r["a"], r["b"], r["a_label"], r["b_label"]) for r in rows] == [
        (f"{a}", f"{b}", f"s{a}", f"s{b}") for a in range(3) for b in range(3)
    ]
    assert column(rows, "distance", float) == pytest.approx(
        [expected(a, b) for a in sets[0] for b in sets[1]]
    )


def test_the_formats_of_a_matrix_agree_exactly(wm, sets):
    wm.output("dtw", "a.csv", "-o", "d.npy")
    matrix = np.load("d.npy")
    assert matrix == pytest.approx(np.array([[warp(a, b) for b in sets[0]] for a in sets[0]]))
    wide = table(wm, "dtw", "a.csv", "--format", "matrix")
    assert [[float(row[f"s{b}"]) for b in range(3)] for row in wide] == matrix.tolist()
    pairs = [(int(r["a"]), int(r["b"]), float(r["distance"])) for r in table(wm, "dtw", "a.csv")]
    assert pairs == [(a, b, matrix[a, b]) for a, b in [(0, 1), (0, 2), (1, 2)]]


def test_nearest(wm, sets):
    ranked = [sorted((warp(a, b), i) for i, b in enumerate(sets[1])) for a in sets[0]]
    rows = table(wm, "dtw", "a.csv", "b.csv", "--top", 2)
    assert column(rows, "b_label", str) == [f"s{i}" for row in ranked for _, i in row[:2]]
    limit = rows[1]["distance"]
    within = table(wm, "dtw", "a.csv", "b.csv", "--max-distance", limit)
    assert column(within, "b") == [i for row in ranked for d, i in row if d <= float(limit) + 1e-9]
    assert all(r["a"] != r["b"] for r in table(wm, "dtw", "a.csv", "--top", "all"))


def test_pairs_and_their_paths(wm, sets):
    distances = np.load(io.BytesIO(wm.output("dtw", "a.csv", "b.csv", "--paired", "--format", "npy")))
    assert distances == pytest.approx(list(map(warp, *sets)))
    steps = table(wm, "dtw", "a.csv", "b.csv", "--paired", "--path")
    for p, (a, b) in enumerate(zip(*sets, strict=True)):
        own = [row for row in steps if row["a"] == row["b"] == str(p)]
        assert set(column(own, "distance", float)) == {distances[p]}
        assert np.linalg.norm(a[column(own, "i")] - b[column(own, "j")]) == pytest.approx(distances[p])
    one = table(wm, "dtw", "-", "b.csv", "--paired", input=gzip.compress(b"1 2 3\n"))
    assert (column(one, "a"), column(one, "b")) == ([0, 0, 0], [0, 1, 2])


@pytest.mark.parametrize("flags", ["", "b.csv", "--top 2", "b.csv --max-distance 3.5", "--max-distance 0"])
def test_paths_are_those_of_the_pairs_in_the_table_of_distances(wm, sets, flags):
    write_set("a.csv", 1, [9, 12, 20, 1, 5])
    pairs, steps = (table(wm, "dtw", "a.csv", *flags.split(), *more) for more in ([], ["--path"]))
    starts = [step for step in steps if step["i"] == step["j"] == "0"]
    for name in "a", "b", "distance":
        assert column(starts, name, str) == column(pairs, name, str)
    assert bool(pairs) == (flags != "--max-distance 0")


def test_a_file_may_have_options_of_its_own(wm):
    Path("a.csv").write_text("t;x;y\n0;1,5;2\n1;3;4\n")
    np.array([2, 1, 4, 4], "i2").tofile("b.bin")
    flags = ["--columns", "x", "--a-columns", "y,x", "--dtype", "int16", "--b-channels", 2]
    assert column(table(wm, "dtw", "a.csv", "b.bin", *flags), "distance", float) == [1.25**0.5]


@pytest.mark.parametrize(
    "flags", ["", "--format matrix", "--format npy", "--top 200", "x.npy --paired --path"]
)
def test_a_small_budget_changes_nothing(wm, flags):
    np.save("x.npy", np.random.default_rng(4).integers(0, 3, (300, 10)).astype("f4"))
    line = ["dtw", "x.npy", *flags.split(), "--threads", 1]
    small = wm.run(*line, "--memory", "600K", "-v")
    assert small.stdout == wm.output(*line)
    assert small.stderr.endswith(b" parts\n")


def test_numbers_have_the_fewest_digits_that_read_back(wm):
    rng = np.random.default_rng(5)
    values = [
        *np.ldexp(rng.normal(size=3000), rng.integers(-30, 70, 3000)),
        *(np.nextafter(2.0**k, to) for k in range(-20, 60) for to in (0, 2.0**k, np.inf)),
        *(2.0**49 + k / 8 for k in range(8)),
        *[0.1, 0.3, 1e-5, 1e23, 5e-324, 1e140, 0.0],
    ]
    np.save("x.npy", values)
    shown = column(table(wm, "scan", "x.npy", "x.npy", "--show-queries", "--scaling", "raw"), "value", str)
    assert list(map(float, shown)) == values
    plain = [(text, repr(float(x))) for text, x in zip(shown, values, strict=True) if 1e-4 <= abs(x) < 1e15]
    assert [text for text, shortest in plain if text != shortest.removesuffix(".0")] == []


def test_labels_stay_text(wm):
    Path("a.csv").write_text('label,t1,t2\n007,1,2\n-1,1,2\n=A1,1,2\n"""x\ty",1,2\n')
    rows = table(wm, "dtw", "a.csv", "-", input=b"1")
    assert column(rows, "a_label", str) == ["007", "-1", "'=A1", "'\"x y"]


def test_guesses_are_told(wm):
    Path("a.csv").write_text("time,x\n0,5\n1,7\n9,6\n")
    assert (
        b"warning: a.csv: left out as times, labels or empty: column 1 'time'"
        in wm.run("dtw", "a.csv", "a.csv").stderr
    )
    assert wm.run("dtw", "a.csv", "a.csv", "--columns", "x").stderr == b""
    assert b"a.csv: a table split at ','; a header" in wm.run("dtw", "a.csv", "a.csv", "-v").stderr


# ---- scan ----


def test_scan_finds_normalised_windows(wm, planted):
    query, signal = planted
    rows = table(wm, "scan", "q.txt", "s.npy", "--top", "all", "--overlap", "--radius", "20%")
    assert column(rows, "begin")[:2] == [60, 20]
    assert sorted(column(rows, "end")) == list(range(10, 91))
    assert column(rows, "distance", float) == pytest.approx(
        [warp(z(query), z(signal[b : b + 10]), 2) for b in column(rows, "begin")]
    )
    assert column(table(wm, "scan", "q.txt", "s.npy", "--max-distance", 0.1), "begin") == [60, 20]
    assert column(
        table(wm, "scan", "q.txt", "s.npy", "--max-distance", 0.1, "--scaling", "raw"), "begin"
    ) == [60]


def test_a_percentage_is_of_each_query(wm, planted):
    queries = write_set("a.csv", 6, [10, 20, 21])
    for query, row in zip(queries, table(wm, "scan", "a.csv", "s.npy", "--radius", "10%"), strict=True):
        window = planted[1][int(row["begin"]) : int(row["end"])]
        assert float(row["distance"]) == pytest.approx(warp(z(query), z(window), len(query) // 10))


def test_locate_in_labelled_subjects_with_gaps(wm):
    Path("s.csv").write_text("up,9,1,2,NA,3,9\ndown,9,9,1,2,2,2,3,9\n")
    assert wm.output("scan", "-", "s.csv", "--locate", input=b"1\n2\n3\n") == (
        b"query\tsubject\tbegin\tend\tdistance\tsubject_label\n0\t1\t2\t7\t0\tdown\n"
    )


def test_statistics_and_rescaled_queries(wm, planted):
    query, signal = planted
    (row,) = table(wm, "scan", "s.npy", "--stats")
    assert list(map(float, row.values())) == pytest.approx(
        [0, 1, 90, 0, signal.mean(), signal.std(), signal.min(), signal.max()]
    )
    rows = table(wm, "scan", "q.txt", "s.npy", "--show-queries", "--scaling", "rescaled")
    assert column(rows, "value", float) == pytest.approx(z(query) * signal.std() + signal.mean())


# ---- Both ----


@pytest.mark.parametrize("line", ["dtw a.csv b.csv", "dtw a.csv b.csv --path", "scan a.csv s.npy --top 2"])
@pytest.mark.usefixtures("sets", "planted")
def test_gpus_give_the_same_bytes(wm, emulated, line):
    assert emulated.output(*line.split(), "--device", "cuda") == wm.output(*line.split(), "--device", "cpu")


@pytest.mark.parametrize(
    ("code", "line", "message"),
    [
        (2, "dtw", "A is missing"),
        (2, "scan a.csv", "SIGNAL is missing"),
        (2, "dtw a.csv --paired", "--paired needs two files"),
        (2, "dtw a.csv b.csv --paired --top 1", "does not go with --top"),
        (2, "dtw a.csv --top 1 -o d.npy", "not as .npy"),
        (2, "dtw a.csv --radius 0.1", "a percentage such as 10%"),
        (2, "dtw a.csv --radius -1", "a whole number of samples"),
        (2, "dtw a.csv --dtype float8", "float16 to float64"),
        (2, "dtw a.csv --signal-label 1", "unknown option"),
        (2, "scan a.csv b.csv --locate --radius 3", "--locate takes no --radius"),
        (1, "dtw a.csv two.csv --paired", "a.csv has 3 series and two.csv has 2"),
        (1, "dtw a.csv two.csv --b-layout channels", "a.csv has 1 and two.csv has 3"),
        (1, "dtw a.csv gap.csv -o out.tsv", "gap.csv: line 1, column 3: non-finite value"),
    ],
)
@pytest.mark.usefixtures("sets")
def test_refusals(wm, code, line, message):
    Path("two.csv").write_text("4,2,3\n1,5,6\n")
    Path("gap.csv").write_text("1,nan,3\n")
    before = files_here()
    assert message in wm.error(code, *line.split())
    assert files_here() == before


@pytest.mark.parametrize(
    "line",
    [
        "scan short.npy long.csv.gz --locate --top 3",
        "scan short.npy padded.npy --layout rows --radius 1 --top 3",
        "dtw short.npy padded.npy --layout rows --top 3",
        "dtw long.npy long.npy --radius 1 --scaling z --path",
    ],
)
def test_files_may_outgrow_the_budget(wm, line):
    x = np.random.default_rng(6).integers(-99, 99, 120_000).astype(float)
    np.save("short.npy", x[None, 50:54])
    np.save("long.npy", x[:70_000])
    np.save("padded.npy", np.where(np.arange(len(x)) % 10 == 9, np.nan, x).reshape(-1, 5))
    Path("long.csv.gz").write_bytes(gzip.compress("\n".join(map(str, x.tolist())).encode(), 1))
    assert wm.output(*line.split(), "--memory", "500K") == wm.output(*line.split())
