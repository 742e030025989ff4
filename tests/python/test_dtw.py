"""Distances, paths and nearest series, and the forms that series may have."""

import json
import logging
import pickle
from pathlib import Path

import numpy as np
import pytest

import warpmatch as wm

from . import series
from .series import padded, ragged, rows_of, walks
from .support import TYPES, assert_same, run_python

CASES = [json.loads(line) for line in Path(__file__).with_name("dtw_cases.jsonl").read_text().splitlines()]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_case(case):
    a, b = ([float(value) for value in case[side]] for side in "ab")
    for first, second in (a, b), (b, a):
        for call in wm.dtw, lambda *given: wm.dtw_path(*given)[1]:
            if "error" in case:
                with pytest.raises(ValueError, match=case["error"]):
                    call(first, second, case["radius"])
            else:
                assert call(first, second, case["radius"]) == pytest.approx(
                    case["distance"], rel=1e-14, abs=0
                )


@pytest.mark.parametrize("channels", [(), (3,)])
@pytest.mark.parametrize(("radius", "cost", "scaling"), [(None, "squared", "raw"), (2, "absolute", "z")])
def test_every_call_gives_the_distances_of_the_definition(device, channels, radius, cost, scaling):
    a, b = ragged(1, 4, 14, *channels), ragged(2, 4, 14, *channels)
    options = {"radius": radius, "cost": cost, "scaling": scaling, "device": device}
    scale = series.z if scaling == "z" else np.asarray
    matrix = wm.dtw_matrix(a, b, **options)
    defined = [[series.distances(scale(x), scale(y)[None], radius, cost)[0] for y in b] for x in a]
    np.testing.assert_allclose(matrix, defined, rtol=1e-12)

    assert_same(wm.dtw_matrix(padded(a), padded(b), **options), matrix)
    assert_same(wm.dtw_matrix(a + b, **options)[:4, 4:], matrix)
    assert_same(wm.dtw(a, b, **options), matrix.diagonal())
    assert_same(wm.dtw(a[1], b, **options), matrix[1])
    assert_same(wm.dtw_pairs(padded(a), b, **options), matrix.diagonal())
    assert_same(wm.dtw_pairs(padded(a), b[2][None], **options), matrix[:, 2])
    assert_same(wm.dtw_path(a, b[3], **options)[1], matrix[:, 3])
    one = wm.dtw(a[0], b[1], **options)
    assert (type(one), one) == (float, matrix[0, 1])
    nearest = wm.dtw_nearest(a, padded(b), 3, **options)
    assert_same(nearest.index, np.argsort(matrix, kind="stable")[:, :3])
    assert_same(nearest.distance, np.sort(matrix)[:, :3])


def test_paths(device):
    path, distance = wm.dtw_path([1, 3, 4], [1, 1, 3, 5, 4], device=device)
    assert_same(path, np.array([[0, 0], [0, 1], [1, 2], [2, 3], [2, 4]]))
    assert (type(distance), distance) == (float, 1)
    a, b = ragged(3, 5, 30, 2), ragged(4, 5, 30, 2)
    for x, y, path, distance in zip(a, b, *wm.dtw_path(a, b, 3, device=device), strict=True):
        assert path[[0, -1]].tolist() == [[0, 0], [len(x) - 1, len(y) - 1]]
        assert np.linalg.norm(x[path[:, 0]] - y[path[:, 1]]) == pytest.approx(distance, rel=1e-12)


def test_arrays_on_a_card_give_results_there(card):
    a, b = walks(5, 3, 9), ragged(6, 3, 12)
    there = wm.Array(a).to(card)
    listed = [wm.Array(x).to(card) for x in b]
    for result, expected in (
        (wm.dtw_matrix(there, b), wm.dtw_matrix(a, b)),
        (wm.dtw_pairs(a, listed), wm.dtw_pairs(a, b)),
        (wm.dtw_nearest(b, there, 4).index, wm.dtw_nearest(b, a, 4).index),
        (wm.dtw_path(listed, a[0])[0][2], wm.dtw_path(b[2], a[0])[0]),
    ):
        assert result.device == card
        assert_same(result.to("cpu"), expected)
    assert wm.dtw(listed[0], a[1]) == wm.dtw(b[0], a[1])


# ---- Matches ----

LEVELS = np.array([[0.0], [1], [3], [7]])


def test_fewer_matches_are_filled_up_and_tables_leave_them_out():
    near = wm.dtw_nearest(LEVELS, k=4, max_distance=3)
    assert near.index.tolist() == [[1, 2, -1, -1], [0, 2, -1, -1], [1, 0, -1, -1], [-1] * 4]
    assert near.distance[2].tolist() == [2, 3, np.inf, np.inf]
    assert rows_of(near) == [(0, 1, 1), (0, 2, 3), (1, 0, 1), (1, 2, 2), (2, 1, 2), (2, 0, 3)]
    assert (len(near), near.shape, hasattr(near, "begin")) == (6, (4, 4), False)
    assert repr(near).splitlines()[:3] == [
        "6 matches of 4 queries",
        "query  index  distance",
        "    0      1         1",
    ]
    assert_same(wm.dtw_nearest(LEVELS, k=None, max_distance=3).index, near.index[:, :2])
    assert len(wm.dtw_nearest(LEVELS, k="all")) == len(LEVELS) * (len(LEVELS) - 1)
    assert_same(wm.dtw_nearest(LEVELS, max_distance=3).index, near.index[:, :2])
    assert wm.dtw_nearest(LEVELS, k=10**12).index.shape == (4, 3)
    assert wm.dtw_nearest([9], LEVELS, None, max_distance=1).distance.shape == (1, 0)
    assert_same(pickle.loads(pickle.dumps(near)).distance, near.distance)


def test_matches_convert_to_arrow_and_pandas():
    pyarrow, _ = pytest.importorskip("pyarrow"), pytest.importorskip("pandas")
    near = wm.dtw_nearest([[2], [9]], LEVELS, 2, max_distance=2)
    expected = {"query": [0, 0, 1], "index": [1, 2, 3], "distance": [1, 1, 2]}
    assert near.to_arrow().to_pydict() == pyarrow.table(near).to_pydict() == expected
    assert near.to_pandas().to_dict("list") == expected


def test_sets_without_series():
    some = walks(7, 2, 5, 3)
    assert wm.dtw_matrix([], some).shape == (0, 2)
    assert wm.dtw_matrix(some, some[:0]).shape == (2, 0)
    assert wm.dtw_pairs([], [1, 2]).shape == (0,)
    assert wm.dtw_nearest([], some, 2).index.shape == (0, 2)
    assert wm.dtw_nearest(some, []).index.tolist() == [[-1], [-1]]


# ---- Forms of input ----

A, B = np.array([1, 0, 1, 1, 0, 1, 1]), np.array([0, 0, 1, 0, 1])


@pytest.mark.parametrize("dtype", [*TYPES, ">i2", ">f8", "longdouble", "object"])
def test_every_type_is_computed_in_float32_or_float64(dtype):
    narrow = dtype in ("bool", "int8", "uint8", "int16", "uint16", ">i2", "float16", "float32")
    a, other = A.astype(dtype), np.float32(B / 3)
    expected = wm.dtw(A.astype(np.float32 if narrow else np.float64), other)
    assert wm.dtw(a, other) == wm.dtw([a, np.int16(B), np.uint16(B)], other)[0] == expected
    assert wm.dtw(np.float32(A), other) != wm.dtw(np.float64(A), other)


def test_any_strides():
    x = walks(8, 6, 10, 4)
    odd = np.frombuffer(b"\0" + x.tobytes(), offset=1).reshape(x.shape)
    for view in x[::-2, ::3, ::-1], x.transpose(2, 0, 1), np.broadcast_to(x[:, :1], x.shape), x[..., 1], odd:
        assert_same(wm.dtw_matrix(view), wm.dtw_matrix(view.copy()))
        assert wm.dtw(view[0], view[1]) == wm.dtw(view[0].copy(), view[1].copy())


def test_collections():
    expected = wm.dtw_matrix([A, B])
    objects = np.fromiter([A, B], object)
    for given in (A, B), iter([A, B]), objects, [A.tolist(), tuple(B)], [A[:, None], B]:
        assert_same(wm.dtw_matrix(given), expected)
    assert wm.dtw(range(3), iter([0.0, np.int8(1), np.array(4)])) == 2


def test_what_is_masked_is_missing():
    masked = np.ma.masked_equal(np.int16([[*A], [*B, 9, 9]]), 9)
    assert_same(wm.dtw_matrix(masked), wm.dtw_matrix([A, B]))
    assert wm.dtw(masked[0], B) == wm.dtw(A, B)
    with pytest.raises(ValueError, match=r"non-finite value.*position 5"):
        wm.dtw(masked[1], B)


def test_pandas_and_arrow():
    pandas, pyarrow = pytest.importorskip("pandas"), pytest.importorskip("pyarrow")
    expected = wm.dtw_matrix([A, B])
    frame = pandas.DataFrame([A, [*B, None, None]], dtype=float)
    for given in frame, frame.astype("Int64"), pandas.Series([A, B], [7, 3]), pyarrow.array([A, B]):
        assert_same(wm.dtw_matrix(given), expected)
    assert wm.dtw(pandas.Series(A, range(7, 0, -1)), pyarrow.array(B)) == expected[0, 1]
    assert wm.dtw(pandas.DataFrame({"x": A, "y": A > 0}), np.c_[B, B]) == wm.dtw(np.c_[A, A], np.c_[B, B])
    with pytest.raises(ValueError, match=r"non-finite value.*position 0"):
        wm.dtw([pandas.NA, 1], B)
    with pytest.raises(TypeError, match="a: row 0, position 1 holds a str"):
        wm.dtw_matrix(pandas.DataFrame({"x": [1], "label": ["2"]}, dtype=object))
    timed = pandas.DataFrame({"x": [1], "time": pandas.to_datetime(["2020"])})
    for given in timed, [timed]:
        with pytest.raises(TypeError, match="the column 'time' holds datetime64"):
            wm.dtw(given, A)
    groups = pandas.DataFrame({"id": [0] * len(A) + [1] * len(B), "x": [*A, *B]}).groupby("id")[["x"]]
    assert_same(wm.dtw_matrix([group for _, group in groups]), expected)
    with pytest.raises(TypeError, match="without their keys"):
        wm.dtw_matrix(groups)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: wm.dtw(A, [B, [1, 2, np.inf]]), ValueError, "^b.*row 1, position 2"),
        (lambda: wm.dtw(A, [1, None, 2]), ValueError, "non-finite value.*position 1"),
        (lambda: wm.dtw([[[1, 2], [3, np.nan]]], np.ones((2, 2))), ValueError, "position 1, channel 1"),
        (lambda: wm.dtw(np.array([[1], [np.nan]]), A), ValueError, "non-finite value"),
        (lambda: wm.dtw_matrix([np.ones((2, 3)), []]), ValueError, "empty series.*row 1"),
        (lambda: wm.dtw_nearest(A, np.full((2, 2), np.nan)), ValueError, "^series.*row 0"),
        (
            lambda: wm.dtw_matrix([A, B, np.ones((4, 2))]),
            ValueError,
            "a: unequal channel.*row 2 has 2.*row 0",
        ),
        (lambda: wm.dtw(A, np.ones((4, 2))), ValueError, "channel"),
        (lambda: wm.dtw([A, B], [A, B, A]), ValueError, "2.*3"),
        (lambda: wm.dtw(np.ones((2, 2, 2)), A), ValueError, r"a: the shape is \(2, 2, 2\)"),
        (lambda: wm.dtw(A, [B, 3]), ValueError, r"b: row 1: the shape is \(\)"),
        (lambda: wm.dtw(A, [B, ["x"]]), TypeError, "b: row 1: the type is <U1"),
        (lambda: wm.dtw(A * 1j, B), TypeError, "a: the type is complex128"),
        (lambda: wm.dtw(A, [None, np.complex64(1)]), TypeError, "b: position 1 holds a complex64"),
        (lambda: wm.dtw(A, [10**400]), ValueError, "b: an integer is too large"),
        (lambda: wm.dtw(A, None), TypeError, "b: give an array"),
        (lambda: wm.dtw({1, 2}, B), TypeError, "a: give an array or a list, not set"),
        (lambda: wm.dtw_matrix("a.csv"), TypeError, "read_series"),
        (lambda: wm.dtw(A, B, -1), ValueError, "radius"),
        (lambda: wm.dtw(A, B, 0.1), TypeError, "radius must be an integer"),
        (lambda: wm.dtw(A, B, cost="l1"), ValueError, "cost is 'l1'"),
        (lambda: wm.dtw(A, B, scaling="rescaled"), ValueError, "signal"),
        (lambda: wm.dtw(A, B, scaling=None), ValueError, "scaling is None"),
        (lambda: wm.dtw(A, B, window=3), TypeError, "window"),
        (lambda: wm.dtw_nearest(A, B, 0), ValueError, r"\bk\b"),
        (lambda: wm.dtw_nearest(A, B, max_distance=-1), ValueError, "max_distance is -1"),
    ],
)
def test_bad_input(call, error, message):
    with pytest.raises(error, match=message):
        call()


# ---- Settings ----


def test_progress_and_the_log(caplog):
    x, seen = walks(9, 20, 30), []
    with caplog.at_level(logging.DEBUG, "warpmatch"):
        wm.dtw_matrix(x, threads=1, memory="8M", progress=lambda *report: seen.append(report))
    assert (seen[-1][1], caplog.messages[0].startswith("dtw_matrix ran on cpu")) == (1, True)
    for call in wm.dtw, wm.dtw_path, wm.dtw_nearest:
        with pytest.raises(ZeroDivisionError):
            call(list(x), x[0], progress=lambda *_: 1 / 0)


def test_ctrl_c_stops_one_long_pair():
    """The pair would take an hour. The thread that interrupts it can run only if the GIL is free."""
    run_python("""
        import os, signal, sys, threading
        import numpy as np, warpmatch as wm

        signal.signal(signal.SIGINT, signal.default_int_handler)
        x = np.arange(4e6)
        try:
            threading.Timer(0.15, os.kill, (os.getpid(), signal.SIGINT)).start()
            wm.dtw(x, x[::-1], device="cpu", threads=1)
        except KeyboardInterrupt:
            assert wm.dtw([0, 0], [3, 4], device="cpu", threads=1) == 5
        else:
            sys.exit(1)
    """)
