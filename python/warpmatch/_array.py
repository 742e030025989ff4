"""The package's own array."""

import math
import re
from collections.abc import Iterable
from typing import Any, Self

import numpy as np
import numpy.typing as npt

from warpmatch import _dlpack, _native
from warpmatch._arguments import read_integer
from warpmatch._dlpack import CUDA, HOST
from warpmatch._native import View
from warpmatch._session import run


def read_device(device: object) -> tuple[int, int]:
    name = str(device)
    if name == "cpu":
        return HOST
    if found := re.fullmatch(r"cuda(?::([0-9]{1,6}))?", name):
        return CUDA, int(found[1] or 0)
    raise ValueError(f"device is {name!r}; an array is on 'cpu', 'cuda' or 'cuda:N'")


def name_of_device(device: tuple[int, int]) -> str:
    return f"cuda:{device[1]}" if device[0] == CUDA else "cpu"


class Array:
    """Items on the host or a GPU, for moving, printing and sorting them without a framework.

    `Array(x)` shares the memory of whatever speaks DLPack, after waiting for the work that fills it. Anything
    else goes through `numpy.asarray`. Any framework's `from_dlpack` takes an Array without a copy. Every call
    on an Array is complete when it returns.
    """

    __slots__ = ("_view",)
    _view: View

    def __init__(self, x: object) -> None:
        if isinstance(x, np.ndarray) or not hasattr(x, "__dlpack__"):
            self._view = _dlpack.view_of_ndarray(_dlpack.as_numbers(x))
        elif any(getattr(x, flag, bool)() for flag in ("is_neg", "is_conj")):  # DLPack has no such bits
            raise ValueError("the tensor is a conjugated or negated view; resolve it first")
        else:
            self._view = _dlpack.view_of_producer(x)
            _dlpack.wait(self._view.device)

    @classmethod
    def _of(cls, view: View) -> Self:
        array = object.__new__(cls)
        array._view = view
        return array

    @property
    def shape(self) -> tuple[int, ...]:
        return self._view.shape

    @property
    def dtype(self) -> str:
        """The name of the items' type, such as "float32"."""
        return self._view.type_name or f"DLPack type {self._view.item_type}"

    @property
    def device(self) -> str:
        """Where the items are: "cpu", "cuda:0" and so on."""
        return name_of_device(self._view.device)

    def to(self, device: str) -> Self:
        """Returns a contiguous copy on "cpu" or "cuda:N". "cuda" is the first card."""
        view = run({}, _native.allocate, read_device(device), self._view.item_type, self.shape)
        run({}, _native.copy, self._view, view)
        return self._of(view)

    def reshape(self, shape: int | tuple[int, ...]) -> Self:
        """Returns the same items in another shape, where -1 takes the rest. The array must be contiguous."""
        lengths = [read_integer("shape", n) for n in (shape if isinstance(shape, Iterable) else [shape])]
        if lengths.count(-1) == 1 and (others := -math.prod(lengths)) > 0:
            lengths[lengths.index(-1)] = math.prod(self.shape) // others
        return self._of(self._view.reshape(tuple(lengths)))

    def _rows(self, begin: int, end: int) -> Self:
        """Returns a range along the first axis of a contiguous array, in the same memory."""
        row = self.shape[1:]
        items = self.reshape(-1)._view.part(begin * math.prod(row), end * math.prod(row))
        return self._of(items.reshape((end - begin, *row)))

    def __len__(self) -> int:
        if not self.shape:
            raise TypeError("an array without axes has no length")
        return self.shape[0]

    def __str__(self) -> str:
        return run({}, _native.text_of, self._view) if self._view.type_name else "..."

    def __repr__(self) -> str:
        items = re.sub(r"\n(?=.)", "\n" + " " * len("Array("), str(self))
        return f"Array({items}, dtype={self.dtype!r}, device={self.device!r})"

    def __array__(self, dtype: npt.DTypeLike | None = None, copy: bool | None = None) -> npt.NDArray[Any]:
        if self._view.device != HOST:
            raise TypeError(f"the array is on {self.device}; copy it with to('cpu') first")
        if self.dtype == "bfloat16":
            raise TypeError("NumPy has no bfloat16; give the array to torch's or JAX's from_dlpack")
        return np.asarray(np.from_dlpack(self), dtype=dtype, copy=copy)

    def __dlpack_device__(self) -> tuple[int, int]:
        return self._view.device

    def __dlpack__(
        self,
        /,
        *,
        stream: int | None = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> Any:
        """No work of ours is pending, so every stream may go ahead."""
        home = self._view.device
        goal = home if dl_device is None else (int(dl_device[0]), dl_device[1])
        if goal != HOST and goal[0] != CUDA:
            raise BufferError(f"an array can be exported to cpu or cuda, not to the DLPack device {goal}")
        if goal != home and copy is False:
            raise BufferError(
                f"the array is on {self.device}, and only a copy can be on {name_of_device(goal)}"
            )
        if stream is not None and home == goal == HOST:
            raise ValueError(f"stream is {stream!r}, but an array on the host has none")
        if stream == 0:
            raise ValueError(
                "stream 0 is ambiguous; give 1 for the legacy default stream, or 2 for a thread's"
            )
        source = self.to(name_of_device(goal)) if goal != home or copy else self
        return source._view.export(max_version is not None and max_version[0] >= 1, source is not self)


def on_host(x: object) -> npt.NDArray[Any]:
    """Returns the items of any array, with a copy only if they are on a GPU."""
    if isinstance(x, np.ndarray) or not hasattr(x, "__dlpack__"):
        return np.asarray(x)
    array = x if isinstance(x, Array) else Array(x)
    return np.asarray(array if array._view.device == HOST else array.to("cpu"))
