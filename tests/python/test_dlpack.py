"""What DLPack allows a producer, and what it asks of one: dlpack.h, and the array API's `__dlpack__`."""

import ctypes
import weakref

import numpy as np
import pytest

import warpmatch as wm

CPU, CUDA, PINNED_BY_CUDA, METAL, PINNED_BY_ROCM = 1, 2, 3, 8, 11
READ_ONLY, COPIED, PADDED = 1, 2, 4
VERSIONED = b"dltensor_versioned"
USED = b"used_" + VERSIONED


class Managed(ctypes.Structure):
    """DLManagedTensorVersioned. Through this type of function, the deleter is called without the GIL."""

    _fields_ = (
        ("major", ctypes.c_uint32),
        ("minor", ctypes.c_uint32),
        ("owner", ctypes.c_void_p),
        ("deleter", ctypes.CFUNCTYPE(None, ctypes.c_void_p)),
        ("flags", ctypes.c_uint64),
        ("data", ctypes.c_size_t),
        ("device_type", ctypes.c_int32),
        ("device_id", ctypes.c_int32),
        ("ndim", ctypes.c_int32),
        ("code", ctypes.c_uint8),
        ("bits", ctypes.c_uint8),
        ("lanes", ctypes.c_uint16),
        ("shape", ctypes.POINTER(ctypes.c_int64)),
        ("strides", ctypes.POINTER(ctypes.c_int64)),
        ("byte_offset", ctypes.c_uint64),
    )


def call_on_capsule(function, capsule, name):
    prototype = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)
    return prototype((function, ctypes.pythonapi))(capsule, name)


def tensor_in(capsule):
    tensor = Managed.from_address(call_on_capsule("PyCapsule_GetPointer", capsule, VERSIONED))
    tensor.capsule = capsule
    return tensor


def export(array, **options):
    return tensor_in(array.__dlpack__(max_version=(1, 0), **options))


def items(array):
    return np.asarray(array.to("cpu")).tolist()


class Unversioned:
    """An array of a library from before DLPack 1.0."""

    def __init__(self, array):
        self.array, self.streams = array, []

    def __dlpack_device__(self):
        return self.array.__dlpack_device__()

    def __dlpack__(self, stream=None):
        self.streams.append(stream)
        return self.array.__dlpack__()


class Altered(Unversioned):
    """Exports an array with some fields of the tensor changed."""

    def __init__(self, array, **fields):
        self.array, self.fields = array, fields

    def __dlpack__(self, **options):
        tensor = tensor_in(self.array.__dlpack__(**options))
        for name, value in self.fields.items():
            setattr(tensor, name, value)
        return tensor.capsule


# ---- As a consumer ----


def test_an_old_producer_is_told_the_stream(device):
    x = Unversioned(wm.Array([2, 0, 1]).to(device))
    assert items(wm.sort(x)) == [0, 1, 2]
    assert x.streams == [None if device == "cpu" else 1]


@pytest.mark.parametrize(
    "fields",
    [{"strides": None}, {"minor": 99}, {"device_type": PINNED_BY_CUDA}, {"device_type": PINNED_BY_ROCM}],
)
def test_other_ways_to_describe_an_array(fields):
    assert items(wm.sort(Altered(np.array([[3, 1], [2, 0]]), **fields), axis=0)) == [[2, 0], [3, 1]]


def test_a_byte_offset_is_followed_and_not_passed_on():
    x = np.array([9, 3, 1, 2])
    array = wm.Array(Altered(x[:3], byte_offset=8))
    assert items(wm.sort(array)) == [1, 2, 3]
    tensor = export(array)
    assert (tensor.data, tensor.byte_offset) == (x[1:].ctypes.data, 0)


def test_negative_strides_that_wrapped_round():
    """CuPy 14.2 exports a stride of -1 four-byte item as 2^62 - 1."""
    x = Altered(np.array([1, 3, 2], np.int32)[::-1], strides=(ctypes.c_int64 * 1)(2**62 - 1))
    assert items(wm.argsort(x)) == [2, 0, 1]


@pytest.mark.parametrize(
    ("fields", "error", "words"),
    [
        ({"major": 2}, BufferError, "DLPack 2"),
        ({"device_type": METAL}, ValueError, "DLPack type 8"),
        ({"bits": 4}, TypeError, "whole bytes"),
        ({"bits": 4, "lanes": 2, "flags": PADDED}, TypeError, "whole bytes"),
    ],
)
def test_a_refused_tensor_is_released(fields, error, words):
    x = np.zeros(4, np.uint8)
    original = weakref.ref(x)
    with pytest.raises(error, match=words):
        wm.Array(Altered(x, **fields))
    del x
    assert original() is None


def test_a_result_is_not_lost_in_a_copy():
    class Copying(Unversioned):
        def __dlpack__(self, copy=None, **options):
            return self.array.__dlpack__(copy=copy is not False, **options)

    x = Copying(np.array([2, 0, 1]))
    wm.sort(x, out=x)
    assert x.array.tolist() == [0, 1, 2]


# ---- As a producer ----


def test_versions_and_flags():
    array = wm.Array(np.broadcast_to(1, 3))
    assert tensor_in(array.__dlpack__(max_version=(2, 0))).major == 1
    assert (export(array).flags, export(array, copy=True).flags) == (READ_ONLY, COPIED)
    assert '"dltensor"' in repr(array.__dlpack__(max_version=(0, 8), copy=True))


def test_an_array_without_items_has_no_address(device):
    array = wm.Array(np.ones((2, 3))[:, :0])
    assert export(array).data == export(array.to(device)).data == 0


def test_the_deleter_needs_no_gil():
    x = np.zeros(3)
    original, tensor = weakref.ref(x), export(wm.Array(x))
    call_on_capsule("PyCapsule_SetName", tensor.capsule, USED)
    del x, tensor.capsule
    assert original() is not None
    tensor.deleter(ctypes.addressof(tensor))
    assert original() is None


def test_wrong_requests():
    array = wm.Array([1])
    with pytest.raises(BufferError, match="cpu or cuda"):
        export(array, dl_device=(METAL, 0))
    with pytest.raises(BufferError, match="only a copy can be on cuda:0"):
        export(array, dl_device=(CUDA, 0), copy=False)
    with pytest.raises(ValueError, match="on the host has none"):
        export(array, stream=1)


def test_streams_of_a_card_and_a_copy_to_it(card):
    place = wm.Array([0]).to(card).__dlpack_device__()
    tensor = export(wm.Array([1]), dl_device=place, stream=2)
    assert (tensor.device_type, tensor.device_id, tensor.flags) == (*place, COPIED)
    array = wm.Array([1]).to(card)
    assert all(export(array, stream=stream).flags == 0 for stream in (None, -1, 1, 2, 0x7F00))
    with pytest.raises(ValueError, match="ambiguous"):
        export(array, stream=0)
