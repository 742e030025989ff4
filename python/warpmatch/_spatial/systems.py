"""Comparing reference systems. pyproj is imported only when two are stated, and not alike as they stand."""

import warnings
from typing import Any, TypeAlias

Crs: TypeAlias = Any  # a pyproj.CRS, or None
Stated: TypeAlias = Any  # that, or PROJJSON or text that may stand for one


def title_of(crs: Crs) -> str:
    code = crs.to_json_dict().get("id")
    return f"{code['authority']}:{code['code']}" if code else str(crs.name)


def are_same(a: Crs, b: Crs) -> bool:
    """x is always the easting or longitude, and heights take no part in a join."""
    return bool(a.to_2d().equals(b.to_2d(), ignore_axis_order=True))


def warn_if_unlike(left: Stated, right: Stated) -> None:
    """A system that cannot be looked up counts as not stated."""
    if left is None or right is None or left == right:
        return
    try:
        import pyproj

        a, b = pyproj.CRS(left), pyproj.CRS(right)
    except (ImportError, RuntimeError):
        return
    if not are_same(a, b):
        warnings.warn(
            f"CRS mismatch: the left shapes are in {title_of(a)} and the right ones in {title_of(b)}. Their "
            "coordinates are compared as they stand; convert one side first, as with to_crs",
            stacklevel=4,
        )
