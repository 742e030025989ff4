"""The arguments and results that all the sorts share."""

import math
from collections.abc import Callable
from typing import Literal, TypeAlias

import numpy as np

from warpmatch import _dlpack
from warpmatch._arguments import INDEX_TYPES, read_choice, read_flag, read_index_type, read_integer
from warpmatch._frameworks import NUMPY, AnyArray, Shape, framework_of
from warpmatch._native import View
from warpmatch._session import Settings, run

Axis: TypeAlias = int | tuple[int, ...] | None
Nan: TypeAlias = Literal["last", "largest"]

_NAN_ORDERS = {"last": 0, "largest": 1}
_ALL_AXES = 2**64 - 1


def read_axes(axis: Axis, count: int) -> list[int]:
    """Returns the axes in rising order."""
    if axis is None:
        return list(range(count))
    if type(axis) is int and -count <= axis < count:  # the usual case, a microsecond sooner
        return [axis % count]
    axes = []
    for given in axis if isinstance(axis, tuple) else (axis,):
        number = read_integer("axis", given)
        if not -count <= number < count:
            raise np.exceptions.AxisError(number, count)
        axes.append(number % count)
    if len(axes) != 1 and (not axes or len(set(axes)) < len(axes)):
        raise ValueError(f"axis is {axis}; give one axis or more, each once")
    return sorted(axes)


class SortCall:
    """The arrays and options of one call, between the caller's terms and the library's.

    The library's outputs have an axis for each axis of the keys. A result may have fewer: it is `folded`.
    """

    __slots__ = ("_outputs", "array", "axes", "folded", "framework", "given", "keys", "options", "shape")

    def __init__(
        self, keys: AnyArray, axis: Axis, descending: bool, nan: Nan, offsets: AnyArray, check: bool
    ) -> None:
        self.framework = framework_of(keys)
        self.given = keys
        self.array = self.framework.adopt_keys(keys)
        self.keys = self._view_keys(self.array)
        self.shape = self.keys.shape
        self.folded = (math.prod(self.shape),) if axis is None else self.shape
        self.axes = read_axes(axis, len(self.shape))
        mask = 0
        for number in self.axes:
            mask |= 1 << number
        self.options = (
            _ALL_AXES if axis is None else mask,
            read_flag("descending", descending),
            read_choice("nan", nan, _NAN_ORDERS),
            None if offsets is None else self._view_offsets(offsets),
            read_flag("check", check),
            self.framework.stream(self.array),
        )
        self._outputs: list[tuple[AnyArray, AnyArray, Shape | None]] = []

    def _view_keys(self, array: AnyArray) -> View:
        view = self.framework.view(array)
        if not view.type_name:
            raise _dlpack.unknown_type(array.dtype)
        return view

    def _view_offsets(self, offsets: AnyArray) -> View:
        if framework_of(offsets) is NUMPY:
            on_host = np.asarray(offsets)
            if on_host.size and on_host.dtype.kind not in "iu":
                raise TypeError(f"offsets must be integers, not {on_host.dtype}")
            array = self.framework.upload(np.require(on_host, np.int64, ["C", "A"]), self.array)
        else:
            array = self.framework.adopt(self.check_framework("offsets", offsets))
        view = self.framework.view(array)
        if view.type_name not in INDEX_TYPES:
            raise TypeError(f"offsets must be int32 or int64, not {array.dtype}")
        if len(view.shape) != 1 or view.shape == (0,):
            raise ValueError(
                f"offsets have the shape {view.shape}; give one axis, from 0 to the count of keys"
            )
        return view

    def check_framework(self, name: str, x: AnyArray) -> AnyArray:
        if (other := framework_of(x)) is not self.framework:
            raise TypeError(f"the keys are {self.framework.name}'s but {name} {other.name}'s; convert one")
        return x

    def column(self, x: AnyArray) -> View:
        """Takes in more keys."""
        return self._view_keys(self.framework.adopt_keys(self.check_framework("a column", x)))

    def output(self, out: AnyArray, like: AnyArray, trailing: Shape = ()) -> View:
        """Adds a result with the type of `like`, and `trailing` axes after those of the keys."""
        self.framework.refuse_gradient(like)
        if out is None:
            return self._make(like, trailing, None)
        array = self.framework.adopt_output(self.check_framework("out", out))
        if array.dtype != like.dtype:
            raise TypeError(f"out is {array.dtype}, and must be {like.dtype}")
        return self._take(out, array, trailing)

    def indices(self, out: AnyArray, index_type: object) -> View:
        """Adds a result of indices."""
        wanted = None if index_type is None else read_index_type("index_type", index_type)
        if out is None:
            return self._make(self.array, (), wanted or self.framework.usual_index_type)
        array = self.framework.adopt_output(self.check_framework("out", out))
        view = self._take(out, array, ())
        if view.type_name not in ((wanted,) if wanted else INDEX_TYPES):
            raise TypeError(f"out is {array.dtype}, and must be {wanted or 'int32 or int64'}")
        return view

    def _make(self, like: AnyArray, trailing: Shape, index_type: str | None) -> View:
        array = self.framework.empty(like, self.shape + trailing, index_type)
        self._outputs.append((None, array, None if self.folded == self.shape else self.folded + trailing))
        return self.framework.view(array)

    def _take(self, out: AnyArray, array: AnyArray, trailing: Shape) -> View:
        if array.shape != self.shape + trailing:
            if array.shape != self.folded + trailing:
                raise ValueError(f"out has the shape {tuple(array.shape)}, not {self.folded + trailing}")
            array = array.reshape(self.shape + trailing)  # this only splits axes, so it is never a copy
        self._outputs.append((out, array, None))
        return self.framework.view(array)

    def run(self, settings: Settings, function: Callable[..., None], *arguments: object) -> None:
        self.framework.persist(self.array, run, settings, function, *arguments)

    def results(self) -> list[AnyArray]:
        """Follows the call of the library."""
        self.framework.finish(self.array)
        present = self.framework.present
        return [
            present(array if folded is None else array.reshape(folded), self.given) if out is None else out
            for out, array, folded in self._outputs
        ]
