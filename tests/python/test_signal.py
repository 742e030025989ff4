"""Signals: what they hold, and searches of them."""

import gc
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import warpmatch as wm

from . import series
from .series import padded, ragged, rows_of, walks
from .support import assert_same, run_python

SUBJECT = 1000 + walks(1, 300)
SUBJECT[[40, 200, 201]] = np.nan
QUERIES = [1000 + walks(2, 12), 1000 + walks(3, 7)]


def test_measures_and_reading_back(device):
    signal = wm.Signal(SUBJECT, device=device)
    assert (len(signal), signal.gaps, signal.channels, signal.dtype) == (300, 3, 1, "float64")
    assert (type(signal.mean), signal.minimum, signal.maximum) == (
        float,
        np.nanmin(SUBJECT),
        np.nanmax(SUBJECT),
    )
    assert (signal.mean, signal.deviation) == pytest.approx(
        (np.nanmean(SUBJECT), np.nanstd(SUBJECT)), rel=1e-12
    )
    np.testing.assert_array_equal(signal.export(), SUBJECT, strict=True)

    masked = np.ma.masked_equal(np.int16([[1, 10], [0, 7], [3, 30]]), 0)
    signal = wm.Signal([masked, [], np.float32([[5, 50]])], device=device)
    assert (signal.offsets.tolist(), signal.mean.tolist(), signal.gaps) == ([0, 3, 3, 4], [3, 30], 1)
    np.testing.assert_array_equal(
        signal.export(), np.float32([[1, 10], [np.nan] * 2, [3, 30], [5, 50]]), strict=True
    )
    assert repr(signal) == f"<warpmatch.Signal of 4 float32 samples, 3 subjects, 2 channels, on {device}>"


def test_an_empty_signal():
    signal = wm.Signal([])
    assert (len(signal), np.isnan(signal.mean), signal.export().shape) == (0, True, (0,))
    assert signal.scan([1, 2]).begin.tolist() == signal.locate([1, 2]).end.tolist() == [[-1]]


def test_scaled_queries(device):
    signal = wm.Signal(SUBJECT, device=device)
    for scaled, query in zip(signal.scale(QUERIES), QUERIES, strict=True):
        np.testing.assert_allclose(scaled, series.z(query), atol=1e-12)
    rescaled = [series.z(query) * signal.deviation + signal.mean for query in QUERIES]
    np.testing.assert_allclose(
        signal.scale(padded(QUERIES), scaling="rescaled"), padded(rescaled), rtol=1e-12
    )
    assert_same(signal.scale(QUERIES[0], scaling="raw"), QUERIES[0])


@pytest.mark.parametrize(
    "options",
    [{}, {"radius": 2, "cost": "absolute"}, {"scaling": "raw", "overlap": True}, {"scaling": "rescaled"}],
    ids=["usual", "banded", "raw", "rescaled"],
)
def test_scan_equals_brute_force(device, options):
    signal = wm.Signal(SUBJECT, device=device)
    best = signal.scan(QUERIES, 4, **options)
    for row, query in enumerate(QUERIES):
        begins, distances = np.array(series.scan(query, SUBJECT, **options)).T
        assert best.begin[row].tolist() == (best.end[row] - len(query)).tolist() == begins[:4].tolist()
        np.testing.assert_allclose(best.distance[row], distances[:4], rtol=1e-9)
        bound = distances[8:10].mean()
        assert signal.scan(query, max_distance=bound, **options).begin.tolist() == [begins[:9].tolist()]


def test_locate_finds_stretched_copies_in_their_subjects(device):
    pattern = np.array([5.0, 9, 2, 7])
    subjects = [np.r_[0, 0, 5, 9, 9, 9, 2, 8, 0], np.r_[0, 5, 9, 2, 2, 7], np.r_[5, 9, np.nan, 2, 7]]
    signal = wm.Signal(subjects, device=device)
    found = signal.locate(pattern, 3, max_distance=2)
    assert rows_of(found) == [(0, 1, 1, 6, 0), (0, 0, 2, 8, 1)]
    assert (found.index.tolist(), found.end.tolist()) == ([[1, 0, -1]], [[6, 8, -1]])
    scaled = signal.scale(100 * pattern, scaling="rescaled")
    assert rows_of(signal.locate(100 * pattern, 2, scaling="rescaled")) == rows_of(signal.locate(scaled, 2))


@pytest.mark.parametrize("channels", [1, 2])
def test_a_query_with_the_axes_of_the_subject_is_one_row(channels):
    subject = walks(4, channels, 60).T
    signal = wm.Signal(subject)
    assert signal.scan(subject[20:30]).begin.tolist() == [[20]]
    assert signal.locate(np.stack([subject[5:9], subject[50:54]])).begin.tolist() == [[5], [50]]
    assert signal.scale(subject[20:30]).shape == (10, channels)


def test_a_column_is_one_query():
    assert wm.Signal(SUBJECT).scan(SUBJECT[20:30, np.newaxis]).begin.tolist() == [[20]]


def test_a_signal_on_a_card_gives_results_there(card):
    here, there = wm.Signal(SUBJECT, device="cpu"), wm.Signal(wm.Array(SUBJECT).to(card))
    query = wm.Array(QUERIES[0]).to(card)
    for result, expected in (
        (there.scan(QUERIES, 2).distance, here.scan(QUERIES, 2).distance),
        (there.locate(query).begin, here.locate(QUERIES[0]).begin),
        (here.scan(query).end, here.scan(QUERIES[0]).end),
        (there.scale([query, query])[1], here.scale(QUERIES[0])),
        (here.scale(query), here.scale(QUERIES[0])),
        (there.export(), SUBJECT),
    ):
        assert result.device == card
        np.testing.assert_array_equal(result.to("cpu"), expected, strict=True)
    assert rows_of(here.scan(QUERIES, 2, device=card)) == rows_of(here.scan(QUERIES, 2))


def test_the_subject_is_copied_and_let_go():
    x = walks(5, 50)
    query, alive = x[10:20].copy(), weakref.ref(x)
    signal = wm.Signal(x)
    x[:] = 0
    del x
    found = signal.scan(query)
    del signal
    gc.collect()
    assert (alive(), found.begin.tolist()) == (None, [[10]])


def test_a_failure_leaves_the_signal_usable():
    signal = wm.Signal(SUBJECT)
    expected = rows_of(signal.scan(QUERIES))
    for call, error, message in (
        (lambda: signal.scan([[1], [2, np.nan, 3]]), ValueError, "^queries.*row 1, position 1"),
        (lambda: signal.locate([np.ones((3, 2))]), ValueError, "channel"),
        (lambda: signal.locate(QUERIES, radius=3), TypeError, "radius"),
        (lambda: signal.scan(QUERIES, scaling="Z"), ValueError, "scaling is 'Z'"),
        (lambda: signal.scan(QUERIES, memory=1, device="abacus"), ValueError, "abacus"),
        (lambda: signal.scan(QUERIES, memory=1), MemoryError, "budget"),
        (lambda: signal.scan(QUERIES, progress=lambda *_: signal.export()), RuntimeError, "another call"),
    ):
        with pytest.raises(error, match=message):
            call()
        assert rows_of(signal.scan(QUERIES)) == expected


def test_threads_share_a_signal():
    signal, queries = wm.Signal(SUBJECT), ragged(6, 12, 20)
    with ThreadPoolExecutor(4) as pool:
        begins = list(pool.map(lambda query: signal.locate(query).begin[0], queries))
    assert_same(np.array(begins), signal.locate(queries).begin)


def test_fork():
    run_python("""
        import os, threading
        import numpy as np, warpmatch as wm

        x = np.random.default_rng(1).random(500)
        idle, busy = wm.Signal(x), wm.Signal(x)
        inside, forked = threading.Event(), threading.Event()
        pause = {"progress": lambda *_: (inside.set(), forked.wait())}
        threading.Thread(target=busy.scan, args=[x[:9]], kwargs=pause).start()
        inside.wait()
        if os.fork() == 0:
            assert idle.scan(x[70:90]).begin.item() == 70
            try:
                busy.scan(x[:9])
            except RuntimeError as error:
                os._exit("forked in the middle" not in str(error))
            os._exit(1)
        forked.set()
        assert os.wait()[1] == 0
    """)


def test_a_mapped_signal_may_outgrow_the_budget(device, tmp_path, monkeypatch):
    x = np.random.default_rng(5).standard_normal(300_000, np.float32)
    np.save(tmp_path / "long.npy", x)
    mapped, queries = np.load(tmp_path / "long.npy", mmap_mode="r"), [x[7:15], x[-9:]]
    signal = wm.Signal(mapped, device=device, memory="600K")
    assert_same(signal.export(), x)
    assert signal.scan(queries, radius=1).begin.tolist() == [[7], [len(x) - 9]]
    assert signal.locate(queries).end.tolist() == [[15], [len(x)]]

    monkeypatch.setenv("TMPDIR", str(tmp_path / "absent"))
    with pytest.raises(OSError, match=r"absent.*set TMPDIR"):
        wm.Signal(mapped, device=device, memory="600K")


def test_locating_warns_of_normalised_queries_in_a_raw_signal():
    with pytest.warns(Warning, match="z-normalises only the queries.* the mean 100 and the deviation 1;"):
        wm.Signal([99, 101]).locate([1, 2], scaling="z")
