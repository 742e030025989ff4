"""Finding shapes that are nested too deeply for GEOS, whose readers recurse until the stack overflows."""

import contextlib
import re
import struct
from collections.abc import Sequence

import numpy as np
import numpy.typing as npt

MOST_LEVELS = 1000
TOO_DEEP = f"its parts are nested over {MOST_LEVELS} levels deep"

_LEAST_LEVEL_BYTES = 9  # in text too, where each level but the last few needs a word
_POINT, _POLYGON, _PATHS = 1, 3, (2, 8)  # types of WKB; the others hold further shapes
_SRID, _M, _Z = 1 << 29, 1 << 30, 1 << 31


def _levels_of_text(text: str) -> int:
    marks = np.frombuffer(text.encode(errors="replace"), np.uint8)
    opens = marks[(marks == ord("(")) | (marks == ord(")"))] == ord("(")
    return int(np.cumsum(2 * opens - 1).max(initial=0))


def _levels_of_binary(wkb: bytes) -> int:
    """It stops past the limit, and where the bytes end."""
    at, order, deepest = 0, "<I", 0
    waiting = [1]  # the shapes still to come on each level

    def take() -> int:
        nonlocal at
        at += 4
        return int(struct.unpack_from(order, wkb, at - 4)[0])

    with contextlib.suppress(IndexError, struct.error):
        while (deepest := max(deepest, len(waiting))) <= MOST_LEVELS:
            while not waiting[-1]:
                waiting.pop()
            waiting[-1] -= 1
            order, at = {0: ">I", 1: "<I"}.get(wkb[at], order), at + 1
            thousands, kind = divmod((code := take()) & 0xFFFF, 1000)
            axes = 2 + bool(code & _Z or thousands in (1, 3)) + bool(code & _M or thousands in (2, 3))
            at += 4 * bool(code & _SRID)
            if kind == _POINT:
                at += 8 * axes
            elif kind == _POLYGON or kind in _PATHS:
                for _ in range(take() if kind == _POLYGON else 1):
                    vertices = take()
                    at += 8 * axes * vertices
            else:
                waiting.append(take())
    return deepest


def _levels_of(value: str | bytes, is_text: bool) -> int:
    if is_text:
        return _levels_of_text(value if isinstance(value, str) else value.decode("latin-1"))
    content = value.encode(errors="replace") if isinstance(value, str) else value
    digits = re.match(rb"(?:[0-9a-fA-F]{2})*+", content)
    return _levels_of_binary(bytes.fromhex(digits[0].decode()) if digits and digits[0] else content)


def first_too_deep(
    values: Sequence[str | bytes | None] | npt.NDArray[np.object_], is_text: bool
) -> int | None:
    """The row among WKT, or among WKB in bytes or in hexadecimal."""
    shortest = (MOST_LEVELS - 2) * _LEAST_LEVEL_BYTES
    long = ((row, value) for row, value in enumerate(values) if value and len(value) > shortest)
    return next((row for row, value in long if _levels_of(value, is_text) > MOST_LEVELS), None)
