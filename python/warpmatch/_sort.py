"""Stable sorts, with the same bytes from every device."""

import math
from collections.abc import Iterable
from typing import Unpack

import numpy as np

from warpmatch import _native
from warpmatch._arguments import read_flag, read_integer
from warpmatch._frameworks import NUMPY, AnyArray, Shape
from warpmatch._session import Settings
from warpmatch._sort_call import Axis, Nan, SortCall


def _read_pair(out: tuple[AnyArray, AnyArray] | None) -> tuple[AnyArray, AnyArray]:
    if out is None:
        return None, None
    if not isinstance(out, tuple | list) or len(out) != 2:
        raise TypeError("out must be a pair of arrays, either of which may be None")
    return out


def sort(
    x: AnyArray,
    axis: Axis = -1,
    descending: bool = False,
    *,
    nan: Nan = "last",
    offsets: AnyArray = None,
    check: bool = True,
    out: AnyArray = None,
    **settings: Unpack[Settings],
) -> AnyArray:
    """Returns `x` sorted, as the same kind of array on the same device.

    Equal items keep their order, descending too, and no bit pattern changes. -0.0 equals +0.0, and all NaNs
    are equal. For torch and CuPy arrays on a GPU, the work is queued on the current stream.

    Args:
        x: bool, integers, float16, bfloat16, float32 or float64, with any strides.
        axis: The axis to sort along. With a tuple, the items along those axes make one sequence, in row-major
            order. None sorts the whole array, and flattens the result.
        descending: Put the largest first.
        nan: "last" puts NaNs last in both directions. "largest" ranks them above infinity, as torch does.
        offsets: Cuts an `x` of one axis into segments, each sorted by itself: number i is
            `x[offsets[i]:offsets[i + 1]]`. They start at 0, never fall, and end at `len(x)`.
        check: False skips the check of offsets on a GPU, which waits for the stream.
        out: Where to put the result. `out=x` sorts in place. With a `numpy.memmap` here and as `x`, the
            arrays may be larger than memory.
        **settings: `device`, `threads`, `memory` and `progress`; see `Settings`.
    """
    call = SortCall(x, axis, descending, nan, offsets, check)
    call.run(settings, _native.sort, call.keys, call.options, call.output(out, call.array))
    return call.results()[0]


def argsort(
    x: AnyArray,
    axis: Axis = -1,
    descending: bool = False,
    *,
    nan: Nan = "last",
    offsets: AnyArray = None,
    check: bool = True,
    index_type: object = None,
    out: AnyArray = None,
    **settings: Unpack[Settings],
) -> AnyArray:
    """Returns the place that each item of `sort(x)` comes from, counted from the start of its sequence.

    `index_type` is int32 or int64, by name or as a framework's type. The default is int64, or int32 for JAX
    without `jax_enable_x64`. The other arguments are those of `sort`.
    """
    call = SortCall(x, axis, descending, nan, offsets, check)
    call.run(settings, _native.argsort, call.keys, call.options, None, call.indices(out, index_type))
    return call.results()[0]


def sort_with_indices(
    x: AnyArray,
    axis: Axis = -1,
    descending: bool = False,
    *,
    nan: Nan = "last",
    offsets: AnyArray = None,
    check: bool = True,
    index_type: object = None,
    out: tuple[AnyArray, AnyArray] | None = None,
    **settings: Unpack[Settings],
) -> tuple[AnyArray, AnyArray]:
    """Returns both `sort` and `argsort`, from one pass. `out` is a pair."""
    call = SortCall(x, axis, descending, nan, offsets, check)
    values, indices = _read_pair(out)
    outputs = call.output(values, call.array), call.indices(indices, index_type)
    call.run(settings, _native.argsort, call.keys, call.options, *outputs)
    values, indices = call.results()
    return values, indices


def topk(
    x: AnyArray,
    k: int,
    axis: Axis = -1,
    largest: bool = True,
    *,
    nan: Nan = "last",
    offsets: AnyArray = None,
    check: bool = True,
    index_type: object = None,
    out: tuple[AnyArray, AnyArray] | None = None,
    **settings: Unpack[Settings],
) -> tuple[AnyArray, AnyArray]:
    """Returns the values and indices of the `k` largest or smallest items: the first `k` of the stable sort.

    In the results, one axis of length `k` takes the place of the last of the sorted axes, and the others are
    gone. With `offsets` the shape is (segments, k), and a shorter segment is filled up with zeros at index
    -1. `out` is a pair. The other arguments are those of `sort` and `argsort`.
    """
    call = SortCall(x, axis, read_flag("largest", largest), nan, offsets, check)
    k = read_integer("k", k)
    segments, shape, axes = call.options[3], list(call.shape), call.axes
    if k < 0:
        raise ValueError(f"k is {k}; it cannot be negative")
    if segments is not None:
        call.shape = call.folded = (segments.shape[0] - 1, k)
    elif not axes:
        raise ValueError("topk needs an array with an axis")
    else:
        length = 1
        for number in axes:
            length *= shape[number]
            shape[number] = 1
        if k > length:  # the library checks too, but only after the results are allocated
            raise ValueError(f"k is {k}, but there are only {length} items to choose from")
        shape[axes[-1]] = k
        call.shape = tuple(shape)
        for number in reversed(axes[:-1]):
            del shape[number]
        call.folded = tuple(shape)

    values, indices = _read_pair(out)
    outputs = call.output(values, call.array), call.indices(indices, index_type)
    call.run(settings, _native.topk, call.keys, k, call.options, *outputs)
    values, indices = call.results()
    return values, indices


def sort_by_key(
    keys: AnyArray,
    values: AnyArray,
    axis: Axis = -1,
    descending: bool = False,
    *,
    nan: Nan = "last",
    offsets: AnyArray = None,
    check: bool = True,
    out: tuple[AnyArray, AnyArray] | None = None,
    **settings: Unpack[Settings],
) -> tuple[AnyArray, AnyArray]:
    """Returns `keys` sorted, and `values` in their order.

    `values` are of any type. They have the shape of `keys`, and may have more axes after it, which move as
    one. `axis` counts the axes of `keys`. `out` is a pair, and `out=(keys, values)` sorts in place. The other
    arguments are those of `sort`.
    """
    call = SortCall(keys, axis, descending, nan, offsets, check)
    payload = call.framework.adopt(call.check_framework("the values", values))
    shape, trailing = tuple(payload.shape[: len(call.shape)]), tuple(payload.shape[len(call.shape) :])
    if shape != call.shape:
        raise ValueError(f"the values' shape, {shape + trailing}, must start with the keys', {call.shape}")
    sorted_keys, sorted_values = _read_pair(out)
    if call.framework is NUMPY and (payload.dtype.hasobject or payload.itemsize == 0):
        return _sort_objects(call, payload, sorted_keys, sorted_values, settings)
    outputs = call.output(sorted_keys, call.array), call.output(sorted_values, payload, trailing)
    call.run(settings, _native.sort_by_key, call.keys, call.framework.view(payload), call.options, *outputs)
    sorted_keys, sorted_values = call.results()
    return sorted_keys, sorted_values


def _check_host_output(out: AnyArray, like: AnyArray, shapes: tuple[Shape, Shape]) -> None:
    if NUMPY.adopt_output(out).dtype != like.dtype:
        raise TypeError(f"out is {out.dtype}, and must be {like.dtype}")
    if out.shape not in shapes:
        raise ValueError(f"out has the shape {out.shape}, not {shapes[-1]}")
    if not out.flags.writeable:
        raise ValueError("out is read-only")


def _sort_objects(
    call: SortCall, payload: AnyArray, sorted_keys: AnyArray, sorted_values: AnyArray, settings: Settings
) -> tuple[AnyArray, AnyArray]:
    """References are counted, so the library sorts their places, and NumPy moves them."""
    trailing = payload.shape[len(call.shape) :]
    if sorted_keys is None:
        sorted_keys = np.empty(call.folded, call.array.dtype)
    if sorted_values is None:
        sorted_values = np.empty(call.folded + trailing, payload.dtype)
    _check_host_output(sorted_keys, call.array, (call.shape, call.folded))
    _check_host_output(sorted_values, payload, (payload.shape, call.folded + trailing))
    if np.shares_memory(sorted_keys, sorted_values):
        raise ValueError("the outputs overlap each other")

    places = np.arange(math.prod(call.shape))
    view = NUMPY.view(places.reshape(call.shape))
    call.run(
        settings, _native.sort_by_key, call.keys, view, call.options, call.output(None, call.array), view
    )
    keys = call.results()[0].reshape(sorted_keys.shape)
    values = payload.reshape(places.shape + trailing)[places].reshape(sorted_values.shape)

    # No Python code runs between the two copies, so Ctrl-C cannot part the keys from their values.
    list(map(np.copyto, (sorted_keys, sorted_values), (keys, values)))
    return sorted_keys, sorted_values


def lexsort(
    keys: Iterable[AnyArray],
    axis: Axis = -1,
    descending: bool = False,
    *,
    nan: Nan = "last",
    offsets: AnyArray = None,
    check: bool = True,
    index_type: object = None,
    out: AnyArray = None,
    **settings: Unpack[Settings],
) -> AnyArray:
    """Returns the indices that sort by several columns of keys, with one shape and any types.

    As in NumPy, the last column decides, and each earlier one breaks ties. `keys` may be a framework's
    array whose first axis numbers the columns. The other arguments are those of `sort` and `argsort`.
    """
    columns = list(keys)
    if not columns:
        raise ValueError("lexsort needs at least one column of keys")
    call = SortCall(columns.pop(), axis, descending, nan, offsets, check)
    views = (call.keys, *map(call.column, reversed(columns)))
    call.run(settings, _native.lexsort, views, call.options, call.indices(out, index_type))
    return call.results()[0]
