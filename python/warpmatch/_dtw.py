"""Dynamic time warping: distances, warping paths and nearest series."""

from collections.abc import Callable
from typing import Any, Unpack

import numpy as np

from warpmatch import _native
from warpmatch._array import Array, on_host
from warpmatch._dlpack import is_plain_vector, view_of_ndarray
from warpmatch._dtw_options import Cost, Count, Scaling, read_k, read_options
from warpmatch._frameworks import NUMPY, AnyArray, Shape
from warpmatch._matches import Matches, matches_of
from warpmatch._series import Series, cut, home_of, read_set
from warpmatch._session import Settings, run


class _Call:
    """The two sets of one call, in one place. Without a second, the first stands for it."""

    __slots__ = ("a", "arguments", "b", "home")

    def __init__(self, names: tuple[str, str], a: Series, b: Series | None, *, in_rows: bool) -> None:
        self.a = read_set(names[0], a, in_rows=in_rows)
        self.b = self.a if b is None else read_set(names[1], b, in_rows=in_rows)
        self.home = home = home_of(self.a.home, self.b.home)
        self.arguments = self.a.argument(home.device), None if b is None else self.b.argument(home.device)

    @classmethod
    def of_pairs(cls, a: Series, b: Series, *, in_rows: bool) -> "_Call":
        if b is None:
            raise TypeError("b: give an array or a list, not None")
        return cls(("a", "b"), a, b, in_rows=in_rows)

    @property
    def pairs(self) -> int:
        return self.b.count if self.a.count == 1 else self.a.count

    def run(self, settings: Settings, function: Callable[..., Any], *more: object) -> Any:
        home = self.home
        return home.framework.persist(home.array, run, settings, function, *self.arguments, *more)

    def distances(
        self, settings: Settings, function: Callable[..., None], options: "_native._DtwOptions", shape: Shape
    ) -> AnyArray:
        """Returns them as `Home.present` takes them."""
        made, view = self.home.empty(shape)
        self.run(settings, function, options, view)
        return made


def dtw(
    a: Series,
    b: Series,
    radius: int | None = None,
    *,
    cost: Cost = "squared",
    scaling: Scaling = "raw",
    **settings: Unpack[Settings],
) -> float | AnyArray:
    """Returns the distance between two series as a float, or an array of distances if either is a list.

    Args:
        a, b: A series, as an array of shape (time[, channels]) or a list of numbers. Or a list of series, of
            any lengths: series i of `a` goes with series i of `b`, and a single one with each of the others.
        radius: How far a path may stray, in samples, outside the diagonals through its matrix's two corners.
        cost: "squared" gives the root of the least sum of squared differences, and "absolute" the least sum
            of absolute differences.
        scaling: "z" gives each channel of each series the mean 0 and the deviation 1 first.
        **settings: `device`, `threads`, `memory` and `progress`; see `Settings`.
    """
    if is_plain_vector(a) and is_plain_vector(b):  # what loops give: this halves the cost of a short pair
        sets, one = ((view_of_ndarray(a), None, "a"), (view_of_ndarray(b), None, "b")), np.empty(1)
        run(settings, _native.dtw, *sets, read_options(0, scaling, cost, radius), view_of_ndarray(one))
        return one.item()
    call = _Call.of_pairs(a, b, in_rows=False)
    home = call.home
    made = call.distances(
        settings, _native.dtw, read_options(home.stream, scaling, cost, radius), (call.pairs,)
    )
    if not (call.a.alone and call.b.alone):
        return home.present(made)
    return float((made if home.framework is NUMPY else on_host(Array._of(home.framework.view(made))))[0])


def dtw_pairs(
    a: Series,
    b: Series,
    radius: int | None = None,
    *,
    cost: Cost = "squared",
    scaling: Scaling = "raw",
    **settings: Unpack[Settings],
) -> AnyArray:
    """Returns the distance from each row of `a` to that row of `b`, or from a single series to each row.

    Args:
        a, b: An array of shape (series, time[, channels]), in which NaNs at the end of a row are padding. Or
            a list of series, or one series of one axis.
        radius, cost, scaling, **settings: As for `dtw`.
    """
    call = _Call.of_pairs(a, b, in_rows=True)
    options = read_options(call.home.stream, scaling, cost, radius)
    return call.home.present(call.distances(settings, _native.dtw, options, (call.pairs,)))


def dtw_matrix(
    a: Series,
    b: Series | None = None,
    radius: int | None = None,
    *,
    cost: Cost = "squared",
    scaling: Scaling = "raw",
    **settings: Unpack[Settings],
) -> AnyArray:
    """Returns the distances with a row for each series of `a` and a column for each of `b`.

    Without `b`, it compares `a` with itself, at half the work. The arguments are as for `dtw_pairs`.
    """
    call = _Call(("a", "b"), a, b, in_rows=True)
    options = read_options(call.home.stream, scaling, cost, radius)
    shape = (call.a.count, call.b.count)
    return call.home.present(call.distances(settings, _native.dtw_matrix, options, shape))


def dtw_path(
    a: Series,
    b: Series,
    radius: int | None = None,
    *,
    cost: Cost = "squared",
    scaling: Scaling = "raw",
    **settings: Unpack[Settings],
) -> tuple[AnyArray, float | AnyArray]:
    """Returns the warping path and the distance; if either is a list, a list of paths and their distances.

    A path has the shape (steps, 2): from the start, a sample of `a` and the sample of `b` that it meets.
    Memory grows with the lengths, and not with their product. The arguments are as for `dtw`.
    """
    call = _Call.of_pairs(a, b, in_rows=False)
    options = read_options(call.home.stream, scaling, cost, radius)
    distances, offsets, steps = call.run(settings, _native.dtw_path, options)
    joined = call.home.deliver(np.frombuffer(steps, np.int64).reshape(-1, 2))
    if call.a.alone and call.b.alone:
        return joined, float(np.frombuffer(distances)[0])
    return cut(joined, np.frombuffer(offsets, np.int64)), call.home.deliver(np.frombuffer(distances))


def dtw_nearest(
    queries: Series,
    series: Series | None = None,
    k: Count = "auto",
    radius: int | None = None,
    *,
    cost: Cost = "squared",
    scaling: Scaling = "raw",
    max_distance: float | None = None,
    **settings: Unpack[Settings],
) -> Matches:
    """Finds each query's nearest series: exactly those that `dtw_matrix` would show, the earlier in a tie.

    Args:
        queries, series: As for `dtw_pairs`. Without `series`, each query is compared with the other queries.
        k: The most matches for a query, or "all" or None. By default 1, or all with `max_distance`.
        max_distance: The largest distance to report.
        radius, cost, scaling, **settings: As for `dtw`.
    """
    call = _Call(("queries", "series"), queries, series, in_rows=True)
    options = read_options(call.home.stream, scaling, cost, radius, max_distance)
    most = read_k(k, max_distance)
    found = call.run(settings, _native.dtw_nearest, most, options)
    return matches_of(found, call.a.count, most, call.home, in_signal=False)
