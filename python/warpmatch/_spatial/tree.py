"""One of the library's trees, with the context that made it."""

import enum
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Protocol, Self

import numpy as np
import numpy.typing as npt

from warpmatch import _native
from warpmatch._dlpack import view_of_ndarray
from warpmatch._frameworks import AnyArray
from warpmatch._series import Home
from warpmatch._session import Session, Settings
from warpmatch._shared import Loaded
from warpmatch._spatial.layer import Floats, Indices, Kind, Layer, view_of

if TYPE_CHECKING:
    from warpmatch._spatial.refine import Side


class Owner(Protocol):
    """It has the only context that a tree serves."""

    def call(self, settings: Settings, function: Callable[..., Any], *arguments: object) -> Any: ...


class Keeper(Loaded):
    """The owner of a tree that outlasts a call."""

    def __init__(self) -> None:
        super().__init__("tree", {})

    def call(self, settings: Settings, function: Callable[..., Any], *arguments: object) -> Any:
        return self._call(settings, function, *arguments)


class Borrower:
    """The owner of a tree for the length of one call."""

    def __init__(self, session: Session) -> None:
        self._session = session

    def call(self, settings: Settings, function: Callable[..., Any], *arguments: object) -> Any:
        return self._session.run(settings.get("progress"), function, *arguments)


class _Part(enum.IntEnum):
    """wm_rtree_part."""

    ROWS = 0
    IDS = 1
    MEMBER_OFFSETS = 2
    PATH_OFFSETS = 3
    VERTEX_OFFSETS = 4
    DIMENSIONS = 5
    COORDINATES = 6


class Tree:
    """Attributes not listed are those of wm_rtree_info.

    Attributes:
        home: The kind of array that a self-join gives.
        source: The layer that it was made of, if that is at hand and cannot have changed.
        crs: That layer's, unless the tree was read from a file.
    """

    def __init__(
        self, owner: Owner, handle: "_native._Tree", home: Home, source: Layer | None = None
    ) -> None:
        self.owner, self.handle, self.home, self.source = owner, handle, home, source
        kind, self.has_ids, self.rows, self.fanout, self.counts, self.bounds, self.device, self.bytes = (
            _native.describe_tree(handle)
        )
        self.kind, self.crs = Kind(kind), None if source is None else source.crs
        self._side: Side | None = None
        self._numbered: tuple[Tree, Indices] | None = None

    @classmethod
    def build(cls, owner: Owner, layer: Layer, ids: AnyArray, settings: Settings) -> Self:
        home = layer.home
        arguments = settings, _native.make_tree, layer.argument(), view_of(ids), home.stream
        return cls(owner, home.framework.persist(home.array, owner.call, *arguments), home, layer)

    def call(self, settings: Settings, function: Callable[..., Any], *arguments: object) -> Any:
        return self.owner.call(settings, function, self.handle, *arguments)

    def read_boxes(self, level: int, settings: Settings) -> Floats:
        boxes = np.empty((self.counts[level], 4))
        self.call(settings, _native.read_level, level, view_of_ndarray(boxes), None)
        return boxes

    def _read(self, part: _Part, count: int, dtype: npt.DTypeLike, settings: Settings) -> npt.NDArray[Any]:
        items = np.empty(count, dtype)
        self.call(settings, _native.read_part, part, view_of_ndarray(items))
        return items

    def _read_layer(self, settings: Settings) -> Layer:
        rows = self._read(_Part.ROWS, self.counts[0] if self.counts else 0, np.int32, settings)
        if self.kind <= Kind.POINT:
            table = np.full((self.rows, 4 if self.kind == Kind.BOX else 2), np.nan)
            if self.counts:
                table[rows] = self.read_boxes(0, settings)[:, : table.shape[1]]
            return Layer(self.kind, (table,), name="the tree")
        valid = np.zeros(self.rows, bool)
        valid[rows] = True
        members = self._read(_Part.MEMBER_OFFSETS, self.rows + 1, np.int32, settings)
        paths = self._read(_Part.PATH_OFFSETS, members[-1] + 1, np.int32, settings)
        vertices = self._read(_Part.VERTEX_OFFSETS, paths[-1] + 1, np.int32, settings)
        dimensions = self._read(_Part.DIMENSIONS, members[-1], np.int8, settings)
        xy = self._read(_Part.COORDINATES, 2 * int(vertices[-1]), np.float64, settings).reshape(-1, 2)
        return Layer(Kind.COLLECTION, (xy,), (members, paths, vertices), dimensions, valid, "the tree")

    # ---- For work that the library leaves to Python. Each result is kept for the next query. ----

    def layer(self, settings: Settings) -> Layer:
        """Its shapes on the host."""
        self.source = self._read_layer(settings) if self.source is None else self.source.on_host()
        return self.source

    def side(self, settings: Settings) -> "Side":
        from warpmatch._spatial.refine import Side

        if self._side is None:
            self._side = Side(self.layer(settings))
        return self._side

    def numbered(self, settings: Settings) -> tuple["Tree", Indices | None]:
        """Returns a tree whose pairs show row numbers, and the ids of those rows if there are any."""
        if not self.has_ids:
            return self, None
        if self._numbered is None:
            ids = self._read(_Part.IDS, self.rows, np.int64, settings)
            self._numbered = Tree.build(self.owner, self.layer(settings), None, settings), ids
        return self._numbered
