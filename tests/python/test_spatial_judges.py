"""Spatial joins against GEOS."""

import itertools
import json
from pathlib import Path

import numpy as np
import pytest

import warpmatch as wm
from warpmatch._spatial import calls, pairs, refine

from .grid import KINDS, PREDICATES, assert_pairs, given, holds, nearest_by_geos, random_layer, shapely

CASES = [
    json.loads(line) for line in Path(__file__).with_name("spatial_cases.jsonl").read_text().splitlines()
]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_case(case, device):
    with np.errstate(invalid="ignore"):
        left, right = (shapely.from_wkt(np.array(case[side], object)) for side in ("left", "right"))
    if case["predicate"] == "nearest":
        found = wm.nearest(left, right, max_distance=case.get("distance"), device=device)[:2]
    else:
        found = wm.join(left, right, case["predicate"], case.get("distance"), device=device)
    assert np.column_stack(found).tolist() == case["pairs"]


@pytest.mark.parametrize("kinds", list(itertools.product(KINDS, repeat=2)), ids="-".join)
def test_every_predicate_and_distance(kinds):
    left, right = map(random_layer, kinds, (1, 2))
    ours = list(map(given, kinds, (left, right)))
    for predicate in PREDICATES:
        assert_pairs(wm.join(*ours, predicate), holds(predicate, left, right))
    assert_pairs(wm.join(*ours, None), holds("intersects", *map(boxes_of, (left, right))))
    distances = np.arange(len(left)) % 5 / 2
    assert_pairs(
        wm.join(*ours, "dwithin", distances), holds("dwithin", left, right, distances[:, np.newaxis])
    )
    assert_pairs(wm.nearest(*ours, 7), nearest_by_geos(left, right, 7))


def boxes_of(shapes):
    """GEOS is right about flat boxes only as the lines or points that they are."""
    return shapely.make_valid(shapely.box(*shapely.bounds(shapes).T))


@pytest.mark.parametrize("kind", KINDS)
def test_exclusion(kind):
    shapes = np.concatenate([random_layer(kind, 1), random_layer(kind, 2)[:8]])
    for exclude, allowed in (
        ("same_row", ~np.eye(len(shapes), dtype=bool)),
        ("equal", ~holds("equals", shapes, shapes)),
    ):
        for predicate in "intersects", "covers":
            found = wm.join(given(kind, shapes), predicate=predicate, exclude=exclude)
            assert_pairs(found, holds(predicate, shapes, shapes) & allowed)
        cutoffs = np.arange(len(shapes)) % 3
        for k, cutoff in (1, np.inf), (4, cutoffs):
            expected = nearest_by_geos(shapes, shapes, k, np.reshape(cutoff, (-1, 1)), allowed)
            assert_pairs(wm.nearest(given(kind, shapes), k=k, max_distance=cutoff, exclude=exclude), expected)


@pytest.mark.parametrize("kind", KINDS)
def test_a_saved_tree_refines_with_its_own_shapes(kind, tmp_path):
    left, right = random_layer("mixed", 3), random_layer(kind, 2)
    ids = 1000 - np.arange(len(right)) // 2
    wm.RTree(given(kind, right), ids).save(tmp_path / "tree")
    tree = wm.RTree.read(tmp_path / "tree")
    for predicate in PREDICATES:
        i, j = np.nonzero(holds(predicate, left, right))
        assert_pairs(tree.query(left, predicate), (i, ids[j]))
    i, j = np.nonzero(holds("covers", right, right))
    assert_pairs(wm.join(tree, predicate="covers"), (ids[i], ids[j]))
    i, j, distances = nearest_by_geos(right, right, 2, allowed=~holds("equals", right, right))
    assert_pairs(wm.nearest(tree, k=2, exclude="equal"), (ids[i], ids[j], distances))


def test_a_saved_tree_keeps_the_meaning_of_rings_that_it_has_sorted(tmp_path):
    x, y = np.divmod(np.random.default_rng(0).permutation(23 * 23), 23) * np.array(2)
    holes = shapely.get_exterior_ring(shapely.box(x, y, x + 1, y + 1))
    sieve = np.array([shapely.polygons(shapely.linearrings([(50, 50), (-1, 50), (-1, -1), (50, -1)]), holes)])
    wm.RTree(sieve).save(tmp_path / "tree")
    tree = wm.RTree.read(tmp_path / "tree")
    lines = shapely.linestrings([[(0.2, 0.5), (0.8, 0.5)], [(1, 0), (2, 0)], [(0.5, 0), (0.5, 1.5)]])
    for predicate, rows in ("intersects", [1, 2]), ("within", [1]), ("crosses", [2]):
        assert wm.join(lines, tree, predicate)[0].tolist() == rows


def test_refining_in_chunks_and_threads(device, monkeypatch):
    monkeypatch.setattr(pairs, "CANDIDATES", 3000)
    monkeypatch.setattr(refine, "_BLOCK", 2**14)
    left, right = np.tile(random_layer("mixed", 1), 40), random_layer("polygon", 2)
    expected = np.tile(holds("touches", left[:24], right), (40, 1))
    stages = []
    found = wm.join(left, right, "touches", device=device, threads=3, progress=lambda *at: stages.append(at))
    assert_pairs(found, expected)
    assert sum(stage == "refining" for stage, _ in stages) > 1
    assert wm.join_count(left, right, "touches", device=device).tolist() == expected.sum(axis=1).tolist()
    chunks = list(wm.join_chunks(left, right, "touches", max_pairs=500, index_type=np.int32, device=device))
    assert all(0 < len(i) <= 500 and i.dtype == j.dtype == np.int32 for i, j in chunks)
    assert_pairs(np.concatenate(chunks, axis=1), expected)


def test_a_few_pairs_of_huge_shapes_can_be_interrupted(monkeypatch):
    asked = []

    def interrupted(a, b):
        asked.append(len(a))
        raise KeyboardInterrupt

    monkeypatch.setattr(shapely, "touches", interrupted)
    circles = shapely.buffer(shapely.points(np.arange(10) / 10, 0), 1, quad_segs=5000)
    with pytest.raises(KeyboardInterrupt):
        wm.join(circles, circles, "touches", threads=1)
    assert sum(asked) < 20


def test_the_callers_geometry_is_left_as_it_was(monkeypatch):
    monkeypatch.setattr(refine, "_BLOCK", 2**14)
    circles = shapely.buffer(shapely.points([[0, 0], [3, 0]]), 2)
    shapely.prepare(circles[0])
    lines = shapely.linestrings([[[0, y], [3, y]] for y in np.linspace(-3, 3, 3000)])
    assert_pairs(wm.join(circles, lines, "crosses", threads=2), holds("crosses", circles, lines))
    assert shapely.is_prepared(circles).tolist() == [True, False]


def test_few_polygons_against_many_points(device, monkeypatch):
    monkeypatch.setattr(calls, "_POINTS_TO_A_POLYGON", 2)
    polygons = random_layer("multipolygon", 1)
    xy = np.mgrid[0:7:0.25, 0:7:0.5].reshape(2, -1).T
    for predicate in "intersects", "contains", "contains_properly", "covers", "touches", "within":
        expected = holds(predicate, polygons, shapely.points(xy))
        assert_pairs(wm.join(polygons, xy, predicate, device=device), expected)
        assert wm.join_count(polygons, xy, predicate, device=device).tolist() == expected.sum(axis=1).tolist()
    found = wm.join(polygons, wm.Array(xy).to(device), exclude="same_row", index_type="int32")
    assert [column.dtype for column in found] == [np.int32, np.int32]
    assert_pairs(found, holds("intersects", polygons, shapely.points(xy)) & ~np.eye(24, len(xy), dtype=bool))


def test_where_geos_throws_shapes_are_repaired(monkeypatch):
    def touches(a, b, real=shapely.touches):
        if not (shapely.is_valid(a) & shapely.is_valid(b)).all():
            raise shapely.GEOSException("TopologyException: side location conflict")
        return real(a, b)

    monkeypatch.setattr(shapely, "touches", touches)
    bow_tie = shapely.Polygon([(0, 0), (2, 2), (2, 0), (0, 2)])
    lines = shapely.linestrings([[(1, 0), (1, 2)], [(0, 1), (2, 1)], [(2, 0), (3, 0)]])
    assert wm.join(bow_tie, lines, "touches")[1].tolist() == [0, 2]


def test_boxes_without_limits():
    lines = random_layer("linestring", 1)
    windows = [[-np.inf, -np.inf, np.inf, np.inf], [2, -np.inf, np.inf, np.inf]]
    finite = shapely.box(*np.clip(windows, -99, 99).T)
    for predicate in PREDICATES:
        assert_pairs(wm.join(windows, lines, predicate), holds(predicate, finite, lines))
