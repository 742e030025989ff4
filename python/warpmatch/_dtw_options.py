"""The arguments that the calls of dynamic time warping share."""

from typing import Literal, TypeAlias

import numpy as np

from warpmatch import _native
from warpmatch._arguments import read_bound, read_choice, read_flag, read_integer

Cost: TypeAlias = Literal["squared", "absolute"]
Count: TypeAlias = int | Literal["auto"] | None
Normalize: TypeAlias = bool | Literal["rescale"]

_COSTS = {"squared": 0, "absolute": 1}
_RAW, _Z_NORMALIZED, _RESCALED = 1, 2, 3
_NO_LIMIT = 2**63 - 1
_ANY_DISTANCE = -1.0


def _read_scaling(normalize: Normalize) -> int:
    if isinstance(normalize, (bool, np.bool_)):
        return _Z_NORMALIZED if normalize else _RAW
    if isinstance(normalize, str) and normalize == "rescale":
        return _RESCALED
    kind = ValueError if isinstance(normalize, str) else TypeError
    raise kind(f"normalize is {normalize!r}; give True, False or, for a Signal, 'rescale'")


def read_options(
    stream: int,
    normalize: Normalize,
    cost: Cost = "squared",
    radius: int | None = None,
    max_distance: float | None = None,
    overlap: bool = False,
) -> "_native._DtwOptions":
    return (
        read_choice("cost", cost, _COSTS),
        _read_scaling(normalize),
        read_flag("overlap", overlap),
        _NO_LIMIT if radius is None else read_integer("radius", radius),
        _ANY_DISTANCE if max_distance is None else read_bound("max_distance", max_distance),
        stream,
    )


def read_k(k: Count, max_distance: float | None) -> int:
    if isinstance(k, str) and k == "auto":
        return 1 if max_distance is None else _NO_LIMIT
    return _NO_LIMIT if k is None else read_integer("k", k)
