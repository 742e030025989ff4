"""Dynamic time warping by its definition, in NumPy, and seeded series."""

import numpy as np


def walks(seed, *shape):
    return np.random.default_rng(seed).normal(size=shape).cumsum(axis=min(1, len(shape) - 1))


def ragged(seed, count, longest, *channels):
    rng = np.random.default_rng(seed)
    return [rng.normal(size=(length, *channels)).cumsum(0) for length in rng.integers(1, longest, count)]


def padded(series):
    matrix = np.full((len(series), max(map(len, series)), *series[0].shape[1:]), np.nan, series[0].dtype)
    for row, values in zip(matrix, series, strict=True):
        row[: len(values)] = values
    return matrix


def z(x, axis=0):
    deviation = x.std(axis, keepdims=True)
    return (x - x.mean(axis, keepdims=True)) / np.where(deviation > 0, deviation, 1)


def distances(a, many, radius=None, cost="squared"):
    """From one series to each row of `many`."""
    a, many = a.reshape(len(a), -1), many.reshape(*many.shape[:2], -1)
    rows, columns = len(a), many.shape[1]
    radius = rows + columns if radius is None else radius
    lowest, highest = min(0, columns - rows) - radius, max(0, columns - rows) + radius
    sums = np.full((rows + 1, columns + 1, len(many)), np.inf)
    sums[0, 0] = 0
    for i in range(rows):
        costs = (abs(many - a[i]) ** (2 if cost == "squared" else 1)).sum(2).T
        for j in range(max(0, i + lowest), min(columns, i + highest + 1)):
            sums[i + 1, j + 1] = costs[j] + np.minimum(np.minimum(sums[i, j], sums[i, j + 1]), sums[i + 1, j])
    return np.sqrt(sums[-1, -1]) if cost == "squared" else sums[-1, -1]


def scan(query, subject, radius=None, cost="squared", scaling="z", overlap=False):
    """Every match, from the nearest on, as (begin, distance)."""
    windows = subject[np.arange(len(subject) - len(query) + 1)[:, None] + np.arange(len(query))]
    if scaling == "rescaled":
        query = z(query) * np.nanstd(subject, 0) + np.nanmean(subject, 0)
    elif scaling == "z":
        query, windows = z(query), z(windows, 1)
    found, matches = distances(query, windows, radius, cost), []
    for begin in np.argsort(found, kind="stable")[: np.isfinite(found).sum()].tolist():
        if overlap or all(abs(begin - taken) >= len(query) for taken, _ in matches):
            matches.append((begin, found[begin]))
    return matches


def rows_of(matches):
    return list(zip(*(column.tolist() for column in matches.columns.values()), strict=True))
