"""A layer of shapes, laid out as the library takes it."""

import dataclasses
import enum
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
import numpy.typing as npt

from warpmatch import _native
from warpmatch._array import Array
from warpmatch._frameworks import AnyArray, framework_of
from warpmatch._series import AT_HOME, Home
from warpmatch._spatial.systems import Stated

Indices: TypeAlias = npt.NDArray[np.signedinteger[Any]]
Floats: TypeAlias = npt.NDArray[np.floating[Any]]
Mask: TypeAlias = npt.NDArray[np.bool_]
Geometry: TypeAlias = npt.NDArray[np.object_]  # shapely's objects, and None


class Kind(enum.IntEnum):
    """wm_shape_kind."""

    BOX = 0
    POINT = 1
    LINESTRING = 2
    POLYGON = 3
    MULTIPOINT = 4
    MULTILINESTRING = 5
    MULTIPOLYGON = 6
    COLLECTION = 7


def view_of(array: AnyArray) -> _native.View | None:
    return None if array is None else framework_of(array).view(array)


def fetch(array: AnyArray) -> npt.NDArray[Any]:
    """Returns an array on the host, after the work that fills it."""
    return array if isinstance(array, np.ndarray) else np.asarray(Array(array).to("cpu"))


def is_missing(x: object) -> bool:
    """pandas marks what is missing with NaN or NA."""
    return x is None or type(x).__name__ == "NAType" or (isinstance(x, float) and x != x)


def offsets_of(counts: npt.NDArray[Any]) -> Indices:
    offsets = np.zeros(len(counts) + 1, np.int64)
    np.cumsum(counts, out=offsets[1:])
    return offsets


def owners_of(offsets: Indices) -> Indices:
    """For each item, the list that it is in."""
    return np.repeat(np.arange(len(offsets) - 1), np.diff(offsets))


@dataclasses.dataclass(frozen=True)
class Layer:
    """The fields are those of wm_shapes. Arrays on the host are NumPy's.

    Attributes:
        home: The kind of array that the caller gave, which results take.
        geometry: The shapely objects that the arrays were read from, if any.
        parse: Makes such objects of some rows that are not empty, if the arrays were read from WKB.
        start: The number that its first row has for "same_row", if it is a piece of a longer layer.
        crs: The reference system that it came with, which serves only to warn of a mismatch.
    """

    kind: Kind
    coordinates: tuple[AnyArray, ...]
    offsets: tuple[Indices, ...] = ()
    dimensions: npt.NDArray[np.int8] | None = None
    valid: Mask | None = None
    name: str = ""
    home: Home = AT_HOME
    geometry: Geometry | None = None
    parse: Callable[[Indices], Geometry] | None = None
    start: int = 0
    crs: Stated = None

    def __len__(self) -> int:
        return len(self.offsets[0]) - 1 if self.offsets else len(self.coordinates[0])

    def argument(self) -> "_native._Shapes":
        coordinates = tuple(map(view_of, (*self.coordinates, None, None, None)[:4]))
        offsets = tuple(map(view_of, (*self.offsets, None, None, None)[:3]))
        return self.kind, coordinates, offsets, view_of(self.dimensions), view_of(self.valid), self.name

    def on_host(self) -> "Layer":
        return dataclasses.replace(self, coordinates=tuple(map(fetch, self.coordinates)), home=AT_HOME)

    def take(self, rows: Indices) -> "Layer":
        """Copies some rows of a layer on the host, in float64 and with a row for each box or vertex."""
        items, offsets, dimensions = rows, [], self.dimensions
        for level, old in enumerate(self.offsets):
            begins = old[items]
            counts = old[items + 1] - begins
            offsets.append(new := offsets_of(counts))
            items = np.repeat(begins - new[:-1], counts) + np.arange(new[-1])
            if level == 0 and dimensions is not None:
                dimensions = dimensions[items]
        table = np.column_stack([array[items] for array in self.coordinates]).astype(np.float64, copy=False)
        coordinates = (table if self.kind == Kind.BOX else table[:, :2],)
        valid = None if self.valid is None else self.valid[rows]
        return Layer(self.kind, coordinates, tuple(offsets), dimensions, valid, self.name)
