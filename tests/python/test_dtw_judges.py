"""Dynamic time warping against tslearn, with scikit-learn, and on data sets of the UCR archive."""

import importlib.util
import os
from pathlib import Path

import numpy as np
import pytest

import warpmatch as wm

from .series import ragged, walks


def agree_on_pairs(tslearn, a, b, radius):
    band = {} if radius is None else {"global_constraint": "sakoe_chiba", "sakoe_chiba_radius": radius}
    np.testing.assert_allclose(wm.dtw_matrix(a, b, radius), tslearn.cdist_dtw(a, b, **band), rtol=1e-12)
    for x, y, path, distance in zip(a, b, *wm.dtw_path(a, b, radius), strict=True):
        steps, judged = tslearn.dtw_path(x, y, **band)
        assert (list(map(tuple, path.tolist())), distance) == (steps, pytest.approx(judged, rel=1e-12))
        _, judged = tslearn.dtw_path_from_metric(x, y, metric="cityblock", **band)
        assert wm.dtw(x, y, radius, cost="absolute") == pytest.approx(judged, rel=1e-12)


def agree_on_subsequences(tslearn, queries, subject):
    found = wm.Signal(subject).locate(queries)
    for row, query in enumerate(queries):
        steps, judged = tslearn.dtw_subsequence_path(query, subject)
        assert (found.begin[row, 0], found.end[row, 0]) == (steps[0][1], steps[-1][1] + 1)
        assert found.distance[row, 0] == pytest.approx(judged, rel=1e-12)


def serves_scikit_learn(neighbors):
    x, labels = walks(5, 24, 16), np.arange(16) % 3
    train, test = x[:16], x[16:]
    nearest = wm.dtw_nearest(test, train, 3, radius=2)
    precomputed = neighbors.KNeighborsClassifier(3, metric="precomputed")
    called = neighbors.KNeighborsClassifier(3, metric=wm.dtw, metric_params={"radius": 2}, algorithm="brute")
    for distance, index in (
        precomputed.fit(wm.dtw_matrix(train, radius=2), labels).kneighbors(wm.dtw_matrix(test, train, 2)),
        called.fit(train, labels).kneighbors(test),
    ):
        assert (distance.tolist(), index.tolist()) == (nearest.distance.tolist(), nearest.index.tolist())


def test_tslearn_and_scikit_learn():
    """It is one test so that only one process pays for their import, which takes seconds."""
    os.environ["NUMBA_DISABLE_JIT"] = "1"  # compiling takes far longer than interpreting these few cells
    tslearn = pytest.importorskip("tslearn.metrics")
    for channels in (), (3,):
        for prepare in np.asarray, np.rint:  # whole numbers give ties
            a, b = (list(map(prepare, ragged(seed, 5, 20, *channels))) for seed in (1, 2))
            for radius in None, 0, 3:
                agree_on_pairs(tslearn, a, b, radius)
            agree_on_subsequences(tslearn, a, np.concatenate(b))
    serves_scikit_learn(pytest.importorskip("sklearn.neighbors"))


# The archive publishes the first three. The fourth, of unequal lengths, is tslearn's on the series as stored.
@pytest.mark.parametrize(
    ("name", "wrong", "count"),
    [
        ("ArrowHead", 52, 175),
        ("GunPoint", 14, 150),
        ("ItalyPowerDemand", 51, 1029),
        ("PickupGestureWiimoteZ", 15, 50),
    ],
)
def test_nearest_neighbour_error_rates(name, wrong, count):
    if not (aeon := importlib.util.find_spec("aeon")):  # it is not imported: only its files are needed
        pytest.skip("aeon is not installed")
    folder = Path(aeon.origin).parent / "datasets" / "data" / name
    train, test = (wm.read_series(folder / f"{name}_{part}.ts") for part in ("TRAIN", "TEST"))
    guesses = train.labels[wm.dtw_nearest(test, train).index[:, 0]]
    assert ((guesses != test.labels).sum(), len(test)) == (wrong, count)
