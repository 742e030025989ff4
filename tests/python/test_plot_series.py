"""The pictures of warping paths and of matches in a signal."""

from pathlib import Path

import numpy as np
import pytest

from warpmatch import _plot_command

from .series import walks

PATHS = "a\tb\tdistance\ti\tj\n" + "".join(
    f"{pair}\t0\t1.5\t{i}\t{j}\n"
    for pair, steps in enumerate(["00 11", "00 10 21"])
    for i, j in steps.split()
)
MATCHES = "query\tsubject\tbegin\tend\tdistance\n0\t0\t10\t15\t0.5\n1\t0\t9000\t9009\t2\n"
SIGNAL = walks(1, 10_000)
SIGNAL[[7000, 9010]] = 1000, np.nan


@pytest.fixture(autouse=True)
def _among_files(tmp_path, monkeypatch):
    pytest.importorskip("matplotlib")
    monkeypatch.chdir(tmp_path)
    Path("a.ts").write_text("@classLabel false\n@data\n1,2:0,0\n5,7,6:1,0,3\n")
    Path("b.txt").write_text("9;4\n9;8\n")
    Path("c.txt").write_text("1\n2\n3\n")
    np.save("signal.npy", SIGNAL)


def draw(table, line=""):
    Path("table.tsv").write_text(table)
    options = _plot_command._parser().parse_intermixed_args(["table.tsv", "-o", "x.png", *line.split()])
    return _plot_command._draw(options)


def points(line):
    return line.get_xydata().tolist()


def test_a_path_lies_between_its_series():
    figure = draw(PATHS, "a.ts b.txt --pair 1 --channel 1 --b-layout channels --delimiter semicolon")
    plane, side, foot, links = figure.axes
    assert figure.get_suptitle() == "Warping path of 3 steps, distance 1.5"
    assert points(plane.lines[-1]) == [[0, 0], [0, 1], [1, 2]]
    assert (points(side.lines[0]), points(foot.lines[0])) == ([[1, 0], [0, 1], [3, 2]], [[0, 4], [1, 8]])
    assert [ends[:, 0].tolist() for ends in links.collections[0].get_segments()] == [[0, 0], [1, 0], [2, 1]]
    assert [points(axes.lines[-1]) for axes in draw(PATHS).axes] == [[[0, 0], [1, 1]]]


def test_one_file_is_read_as_dtw_reads_it():
    Path("both.csv").write_text("x,y\n1,2\n3,4\n")
    _, side, foot, _ = draw("a\tb\tdistance\ti\tj\n0\t1\t1\t0\t0\n0\t1\t1\t1\t1\n", "both.csv").axes
    assert (points(side.lines[0]), points(foot.lines[0])) == ([[1, 0], [3, 1]], [[0, 2], [1, 4]])


def test_a_query_lies_over_its_match():
    overview, _, panel = draw(MATCHES, "a.ts signal.npy").axes
    outline, marks = (line.get_xydata() for line in overview.lines)
    assert (len(outline) < 3000, outline[:, 1].max(), marks[:, 0].tolist()) == (True, 1000, [12.5, 9004.5])
    stretch, query = (line.get_xydata() for line in panel.lines)
    np.testing.assert_array_equal(stretch[:, 1], SIGNAL[8997:9012])
    assert query[:, 0].tolist() == [9000, 9004, 9008]
    assert (query[:, 1].mean(), query[:, 1].std()) == pytest.approx(
        (SIGNAL[9000:9009].mean(), SIGNAL[9000:9009].std())
    )
    _, panel = draw(MATCHES, "a.ts signal.npy --query 1 --scaling raw").axes
    assert points(panel.lines[1]) == [[9000, 5], [9004, 7], [9008, 6]]


@pytest.mark.parametrize(
    ("table", "line", "message"),
    [
        (PATHS + "1\t0\t1.5\t3\n", "", "table.tsv: line 7: it needs a number"),
        (PATHS + "1\t0\t1.5\t-1\t1\n", "", "table.tsv: line 7: it needs a number"),
        (PATHS + "1\t0\t1.5\t4\t1\n", "--pair 1", "no warping path"),
        (PATHS, "--pair 2", "no pair 2 among 2"),
        (PATHS, "a.ts c.txt", "c.txt: series 0 has 3 samples, but the path covers 2"),
        (PATHS, "a.ts a.ts --channel 2", "a.ts has no channel 2"),
        (MATCHES, "a.ts a.ts", "10 to 15 is not a range"),
        (MATCHES + "2\t0\t1\t2\t3\n", "a.ts signal.npy", "a.ts has 2 series, but the table names series 2"),
        (MATCHES, "a.ts signal.npy --query x", "no match has the query number 'x'"),
        (MATCHES.splitlines()[0], "a.ts signal.npy", "no rows"),
        ("a\tb\tdistance\n0\t0\t1\n", "", "give dtw --path"),
        ("-1.5e3\r\n2\r\n", "", "not series alone"),
        ("# about it\n@problemName x\n@data\n", "", "not series alone"),
    ],
    ids=range(13),
)
def test_bad_tables(table, line, message):
    with pytest.raises(ValueError, match=message):
        draw(table, line)


@pytest.mark.parametrize(
    ("table", "line", "message"),
    [
        (MATCHES, "", "QUERIES and SIGNAL"),
        (PATHS, "--window 3", "not for a warping path"),
        ("", "a b", "no table"),
    ],
    ids=range(3),
)
def test_wrong_usage(capsys, table, line, message):
    with pytest.raises(SystemExit, match="2"):
        draw(table, line)
    assert message in capsys.readouterr().err


def test_the_commands_tables_are_understood(command):
    np.save("query.npy", SIGNAL[300:340])
    table = command("dtw", "query.npy", "query.npy", "--path").stdout.decode()
    assert draw(table, "query.npy query.npy").get_suptitle() == "Warping path of 40 steps, distance 0"
    table = command("scan", "query.npy", "signal.npy", "--top", "2").stdout
    picture = command(
        "plot", "-", "query.npy", "signal.npy", "-o", "-", "--format", "svg", input=table
    ).stdout
    assert b"Query 0 at 300 to 340, distance 0" in picture
