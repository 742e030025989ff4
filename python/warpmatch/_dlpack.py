"""Views of other libraries' arrays, through DLPack."""

import functools
from typing import Any

import numpy as np
import numpy.typing as npt

from warpmatch import _native
from warpmatch._native import View
from warpmatch._session import run

VERSION = (1, 1)
CPU, CUDA, CUDA_MANAGED = 1, 2, 13  # kinds of device
HOST = (CPU, 0)
LEGACY_STREAM = 1  # DLPack's number for CUDA's legacy default stream
NO_ORDERING = -1  # as a stream: the consumer orders its own work

# The NumPy types that the library knows, but for bfloat16, which is not NumPy's own.
_NUMBERS = frozenset(map(np.dtype, "?bBhHiIlLqQefd"))


def is_number(dtype: np.dtype[Any]) -> bool:
    return dtype in _NUMBERS or (dtype.type.__name__ == "bfloat16" and dtype.isnative)


def is_plain_vector(x: object) -> bool:
    """Whether `view_of_ndarray` takes it as it is, and it has one axis."""
    return type(x) is np.ndarray and x.ndim == 1 and x.dtype in _NUMBERS and x.flags.aligned


def as_ndarray(x: object) -> npt.NDArray[Any]:
    """Copies only what is not an array yet, or holds numbers at odd addresses."""
    if type(x) is not np.ndarray and isinstance(x, np.ma.MaskedArray):
        raise TypeError("a masked array would lose its mask; use its filled() or compressed()")
    array = np.asarray(x)
    return array if array.flags.aligned or not is_number(array.dtype) else array.copy()


def as_numbers(x: object) -> npt.NDArray[Any]:
    """As as_ndarray, in the machine's byte order and of a type that the library knows."""
    array = as_ndarray(x)
    if is_number(array.dtype):
        return array
    if array.dtype.isnative or not is_number(native := array.dtype.newbyteorder()):
        raise unknown_type(array.dtype)
    return array.astype(native)


def unknown_type(dtype: object) -> TypeError:
    if isinstance(dtype, np.dtype) and dtype.kind in "mM":
        return TypeError(f"the type is {dtype}; give its view('int64'), in which NaT is the least")
    return TypeError(f"the type is {dtype}; give bool, integers, or floats of 16 to 64 bits")


def view_of_ndarray(array: npt.NDArray[Any]) -> View:
    """Items that are not numbers become a last axis of bytes."""
    if array.dtype in _NUMBERS:
        return View(array.__dlpack__(max_version=VERSION))  # unversioned capsules cannot be read-only
    if is_number(array.dtype):
        return View(array.view(np.uint16).__dlpack__(max_version=VERSION), True)
    return view_of_ndarray(array[..., np.newaxis].view(np.uint8))


def view_of_producer(x: Any, *, shared: bool = False) -> View:
    """On a GPU, the items are ready for work on the legacy default stream. Unless they must be `shared`, the
    producer is free to give a copy."""
    on_card = x.__dlpack_device__()[0] in (CUDA, CUDA_MANAGED)
    stream = {"stream": LEGACY_STREAM} if on_card else {}
    try:
        capsule = x.__dlpack__(max_version=VERSION, **stream, **({"copy": False} if shared else {}))
    except TypeError:  # a producer from before DLPack 1.0
        capsule = x.__dlpack__(**stream)
    return View(capsule)


@functools.cache
def _one_segment(device: tuple[int, int]) -> tuple[View, View]:
    offsets, key = (run({}, _native.allocate, device, (0, 64, 1), (length,)) for length in (2, 1))
    run({}, _native.copy, view_of_ndarray(np.arange(2, dtype=np.int64)), offsets)
    return offsets, key


def wait(device: tuple[int, int]) -> None:
    """Returns when the work on a device's legacy default stream is done."""
    if device != HOST:
        # The library's one way to wait for a caller's stream is to check offsets on it.
        offsets, key = _one_segment(device)
        run({}, _native.sort, key, (0, False, 0, offsets, True, 0), key)
