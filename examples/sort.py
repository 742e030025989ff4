"""Finds the two best scores in each row of a table, and then sorts its rows in place."""

import numpy as np

import warpmatch as wm

# The array could as well be one of torch, CuPy or JAX, on a GPU.
scores = np.array([[3, np.nan, 4, 1], [5, 9, 2, 9]], np.float32)

for best, places in zip(*wm.topk(scores, 2), strict=True):
    print(f"{best[0]:g} at {places[0]}, then {best[1]:g} at {places[1]}")

wm.sort(scores, out=scores)
for row in scores:
    print(*(f"{score:g}" for score in row))
