"""Checks what time_dtw saved against NumPy in float64. Each raises FailedError if an answer is wrong."""

import math
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from measure import FailedError

Array = NDArray[Any]

SPOT_CHECKS = 3
END_SLACK = 10  # in samples: the first and last events of a read may fit a neighbour as well


def load(path: Path) -> Array:
    return np.asarray(np.load(path, mmap_mode="r"))


def distance(a: Array, b: Array, radius: int | None = None) -> float:
    """A row at a time: with the row's running cost taken off, steps along it are a running minimum."""
    a, b = (x.reshape(len(x), -1).astype(np.float64) for x in (a, b))
    row = np.full(len(b) + 1, np.inf)
    row[0] = 0
    for i, sample in enumerate(a):
        begin, end = (0, len(b)) if radius is None else (max(i - radius, 0), min(i + radius + 1, len(b)))
        cost = np.square(b[begin:end] - sample).sum(axis=1)
        entering = np.minimum(row[begin:end], row[begin + 1 : end + 1]) + cost
        running = cost.cumsum()
        row.fill(np.inf)
        row[begin + 1 : end + 1] = np.minimum.accumulate(entering - running) + running
    return math.sqrt(max(row[-1], 0))


def _check_distance(found: float, a: Array, b: Array, radius: int | None = None) -> None:
    expected = distance(a, b, radius)
    if not math.isclose(found, expected, rel_tol=1e-4, abs_tol=1e-6):
        raise FailedError(f"a distance is {found}, where NumPy has {expected}")


def nearest_row(query: Path, series: Path, saved: Path) -> tuple[int, float]:
    distances = load(saved / "distance.npy")
    best = int(distances.argmin())
    for row in (0, best, -1):
        _check_distance(distances[row], load(query), load(series)[row])
    return best, float(distances[best])


def check_matrix(saved: Path, radius: int | None) -> str:
    a = load(saved / "a.npy")
    b = load(saved / "b.npy") if (saved / "b.npy").exists() else a
    matrix = load(saved / "distance.npy").reshape(len(a), len(b))
    for i, j in np.random.default_rng(0).integers(matrix.shape, size=(SPOT_CHECKS, 2)):
        _check_distance(matrix[i, j], a[i], b[j], radius)
    return f"{SPOT_CHECKS} pairs agree with NumPy"


def check_nearest(saved: Path, of_matrix: Path, radius: int | None) -> str:
    check_matrix(of_matrix, radius)
    index, distances = load(saved / "index.npy"), load(saved / "distance.npy")
    matrix = load(of_matrix / "distance.npy").reshape(len(index), -1)
    if (index != matrix.argmin(axis=1)).any() or (distances != matrix.min(axis=1)).any():
        raise FailedError("the nearest are not those of the whole matrix")
    return "those of the whole matrix"


def check_paths(saved: Path, of_pairs: Path) -> str:
    a, b, distances, offsets = (load(saved / f"{name}.npy") for name in ("a", "b", "distance", "offsets"))
    if (distances != load(of_pairs / "distance.npy")).any():
        raise FailedError("the distances differ from those that come without paths")
    for pair, path in enumerate(np.split(load(saved / "steps.npy").reshape(-1, 2), offsets[1:-1])):
        moves = np.diff(path, axis=0, prepend=-1)
        if (
            moves.min() < 0
            or (moves.max(axis=1) != 1).any()
            or path[0].any()
            or (path[-1] != len(a[pair]) - 1).any()
        ):
            raise FailedError(f"path {pair} does not lead from corner to corner")
        costs = np.square(a[pair, path[:, 0]] - b[pair, path[:, 1]]).sum(axis=1)
        # Added in the path's order and in its type, even a million costs round as the matrix's did.
        if not math.isclose(math.sqrt(costs.cumsum()[-1]), distances[pair], rel_tol=1e-4):
            raise FailedError(f"path {pair} does not cost its distance")
    return "each path costs its pair's distance"


def check_locations(queries: Path, reference: Path, truth: Path, saved: Path) -> str:
    index, begin, end, distances = (load(saved / f"{n}.npy") for n in ("index", "begin", "end", "distance"))
    for i in range(min(SPOT_CHECKS, len(index))):
        _check_distance(distances[i], load(queries)[i], load(reference)[index[i], begin[i] : end[i]])
    strand, first, last = load(truth).T
    right = (index == strand) & (abs(begin - first) <= END_SLACK) & (abs(end - 1 - last) <= END_SLACK)
    check = f"{right.mean():.1%} have both ends within {END_SLACK} of the truth"
    if right.mean() < 0.95:
        raise FailedError(f"only {check}")
    return check


def best_window(query: Path, signal: Path, radius: int, saved: Path) -> int:
    begin, end = int(load(saved / "begin.npy")[0]), int(load(saved / "end.npy")[0])
    a, b = (x.astype(np.float64) for x in (load(query), load(signal)[begin:end]))
    _check_distance(
        load(saved / "distance.npy")[0], (a - a.mean()) / a.std(), (b - b.mean()) / b.std(), radius
    )
    return begin
