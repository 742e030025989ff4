"""Joins and nearest neighbours between two layers."""

import contextlib
import dataclasses
import enum
from collections.abc import Iterator
from typing import NamedTuple, Unpack

import numpy as np

from warpmatch._frameworks import AnyArray
from warpmatch._session import Settings, session_for_results
from warpmatch._sort import sort_by_key
from warpmatch._spatial.inputs import Shapes, read_layer
from warpmatch._spatial.job import Job, present
from warpmatch._spatial.layer import Kind, Layer, fetch
from warpmatch._spatial.neighbours import Neighbours, list_nearest
from warpmatch._spatial.pairs import Pairs, count_pairs, find_pairs, list_chunks, list_pairs
from warpmatch._spatial.rtree import RTree
from warpmatch._spatial.systems import warn_if_unlike
from warpmatch._spatial.terms import (
    CHUNK_SIZE,
    CONVERSES,
    Asked,
    Count,
    Distance,
    Exclude,
    Metric,
    Predicate,
    Terms,
    read_chunk_size,
    read_k,
)
from warpmatch._spatial.tree import Borrower, Keeper, Tree

# On one core, swapping took 1.4 times as long at 16 points to a polygon, as long at 150, and half at 7,600.
_POINTS_TO_A_POLYGON = 256


class _Others(enum.Enum):
    """None cannot ask for a self-join, since it is also what a row with a null geometry gives."""

    ITSELF = enum.auto()

    def __repr__(self) -> str:
        return "<shapes>"


class _Request(NamedTuple):
    """A job whose tree may be yet to build."""

    left: Layer | None
    right: Layer | Tree
    terms: Terms
    settings: Settings

    @contextlib.contextmanager
    def job(self) -> Iterator[Job]:
        if isinstance(self.right, Tree):
            yield self.lasting_job()
            return
        with session_for_results(self.settings) as session:
            yield Job(self.left, Tree.build(Borrower(session), self.right, None, self.settings), *self[2:])

    def lasting_job(self) -> Job:
        right = self.right
        tree = right if isinstance(right, Tree) else Tree.build(Keeper(), right, None, self.settings)
        return Job(self.left, tree, self.terms, self.settings)

    def swapped(self) -> "tuple[_Request, Layer] | None":
        """For a few polygons against many points, returns the converse and the polygons.

        It needs no tree of the points, and the library has a shortcut for points on the left.
        """
        left, right, terms, settings = self
        if left is None or isinstance(right, Tree) or terms.exclude == "equal":
            return None
        converse = "within" if terms.predicate == "contains_properly" else CONVERSES.get(terms.predicate)
        suits = left.kind in (Kind.POLYGON, Kind.MULTIPOLYGON) and right.kind == Kind.POINT
        if not (converse and suits and len(right) >= _POINTS_TO_A_POLYGON * len(left)):
            return None
        terms = dataclasses.replace(terms, predicate=converse, diagonal=-terms.diagonal)
        return _Request(right, left, terms, settings), left


def _read_request(shapes: Shapes, others: Shapes, asked: Asked, settings: Settings) -> _Request:
    if others is None:
        raise TypeError("others is None; give [None] for a null shape, or leave it out for a self-join")
    if isinstance(shapes, RTree):
        if others is not _Others.ITSELF:
            raise TypeError("shapes can be an RTree only in a self-join; give the tree as others")
        terms = asked.terms(shapes._tree.home, len(shapes))
        return _Request(None, shapes._tree, terms, shapes._settings | settings)
    if isinstance(others, RTree):
        settings = others._settings | settings
    left = read_layer("shapes", shapes, settings)
    terms = dataclasses.replace(asked.terms(left.home, len(left)), diagonal=left.start)
    if others is _Others.ITSELF:
        return _Request(None, left, terms, settings)
    right = others._tree if isinstance(others, RTree) else read_layer("others", others, settings)
    warn_if_unlike(left.crs, right.crs)
    return _Request(left, right, terms, settings)


def join(
    shapes: Shapes,
    others: Shapes = _Others.ITSELF,
    predicate: Predicate = "intersects",
    distance: Distance = None,
    *,
    metric: Metric = "planar",
    exclude: Exclude = None,
    ordered: bool = True,
    index_type: object = None,
    **settings: Unpack[Settings],
) -> Pairs:
    """Returns the row numbers (left, right) of all pairs with predicate(shapes[left], others[right]).

    They are arrays of the kind of `shapes`, on its device. A row that is null, empty or has a NaN matches
    nothing.

    Args:
        shapes: Boxes (n, 4) or points (n, 2) in an array or a list, or their columns in a tuple. Or shapely's
            geometry, alone or in a list, an array, a GeoSeries or a GeoDataFrame. Or GeoArrow.
        others: The same, or an RTree. Without it `shapes`, which may then be an RTree, is joined with itself.
        predicate: "intersects", "within", "contains", "contains_properly", "covered_by", "covers", "touches",
            "crosses", "overlaps", "equals" or "dwithin". None compares bounding boxes.
        distance: For "dwithin": a number, or one for each row of `shapes`.
        metric: "spherical" measures between points of longitude and latitude, in metres.
        exclude: "same_row" leaves out the pairs (i, i), and "equal" those of topologically equal shapes.
        ordered: Sort by left, and then by right. False promises only the same set, and is quicker.
        index_type: int64, the default, or int32.
        **settings: `device`, `threads`, `memory` and `progress`; see `Settings`.
    """
    asked = Asked(predicate, distance, metric, exclude, ordered, index_type)
    request = _read_request(shapes, others, asked, settings)
    if not (swapped := request.swapped()):
        with request.job() as job:
            return list_pairs(job)
    converse, polygons = swapped
    with converse.job() as job:
        right, left = find_pairs(job)
    if ordered:
        sort_by_key(left, right, out=(left, right), **settings)
    return present(left, polygons.home), present(right, polygons.home)


def join_count(
    shapes: Shapes,
    others: Shapes = _Others.ITSELF,
    predicate: Predicate = "intersects",
    distance: Distance = None,
    *,
    metric: Metric = "planar",
    exclude: Exclude = None,
    **settings: Unpack[Settings],
) -> AnyArray:
    """Returns how many pairs of `join` each row of `shapes` has, as int64. They need not fit in memory."""
    request = _read_request(shapes, others, Asked(predicate, distance, metric, exclude), settings)
    if not (swapped := request.swapped()):
        with request.job() as job:
            return count_pairs(job)
    converse, polygons = swapped
    counts = np.zeros(len(polygons), np.int64)
    with converse.job() as job:
        for _, rows in job.with_terms(ordered=False, index_type="int32").chunks(CHUNK_SIZE):
            counts += np.bincount(fetch(rows), minlength=len(counts))
    return present(counts, polygons.home)


def join_chunks(
    shapes: Shapes,
    others: Shapes = _Others.ITSELF,
    predicate: Predicate = "intersects",
    distance: Distance = None,
    *,
    max_pairs: int = CHUNK_SIZE,
    metric: Metric = "planar",
    exclude: Exclude = None,
    ordered: bool = True,
    index_type: object = None,
    **settings: Unpack[Settings],
) -> Iterator[Pairs]:
    """Gives the pairs of `join` a chunk at a time. The arrays of shapes must not change meanwhile.

    A chunk has all the pairs of some consecutive rows of `shapes`: at least one pair, and at most
    `max_pairs` unless they are of a single row. Where chunks end depends on the device and the memory.
    """
    asked, most = Asked(predicate, distance, metric, exclude, ordered, index_type), read_chunk_size(max_pairs)
    return list_chunks(_read_request(shapes, others, asked, settings).lasting_job(), most)


def nearest(
    shapes: Shapes,
    others: Shapes = _Others.ITSELF,
    k: Count = 1,
    max_distance: Distance = None,
    *,
    metric: Metric = "planar",
    exclude: Exclude = None,
    index_type: object = None,
    **settings: Unpack[Settings],
) -> Neighbours:
    """Returns (left, right, distance) for the k nearest of each shape, and all that tie with the last.

    Pairs are sorted by left, and then by right. Shapes that intersect are at the distance 0.

    Args:
        k: How many, or None for all within `max_distance`.
        max_distance: The largest distance to report: a number, or one for each row of `shapes`.
        exclude: In a self-join each row is its own nearest, unless this is "same_row" or "equal".
        shapes, others, metric, index_type, **settings: As for `join`.
    """
    asked = Asked(metric=metric, exclude=exclude, index_type=index_type, max_distance=max_distance)
    most = read_k(k)
    with _read_request(shapes, others, asked, settings).job() as job:
        return list_nearest(job, most)
