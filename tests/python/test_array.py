"""Arrays of our own, on the host and on a card."""

import gc
import weakref

import numpy as np
import pytest

import warpmatch as wm

from .support import TYPES, assert_same, order, random_keys


def fetch(array):
    return np.asarray(array.to("cpu"))


def test_prints_its_items(device):
    array = wm.Array(np.array([[1.5, -2], [np.nan, 40]], np.float32)).to(device)
    assert str(array) == "[[ 1.5 -2.0]\n [ nan 40.0]]"
    assert repr(array) == f"Array([[ 1.5 -2.0]\n       [ nan 40.0]], dtype='float32', device='{device}')"


@pytest.mark.parametrize("dtype", TYPES)
def test_sorts_where_it_is(device, dtype):
    x = random_keys(np.random.default_rng(1), dtype, (3, 70))
    array = wm.Array(x).to(device)
    values, indices = wm.topk(array, 4, index_type="int32")
    assert (type(values), values.device, indices.device) == (wm.Array, device, device)
    assert_same(fetch(indices), order(x, descending=True)[:, :4].astype(np.int32))
    assert_same(fetch(wm.argsort(array, axis=None)), order(x.ravel()))
    assert wm.sort(array, axis=0, out=array) is array
    assert_same(fetch(array), np.take_along_axis(x, order(x, 0), 0))


def test_segments_payloads_and_columns(device):
    keys = wm.Array([5, 4, 3, 3, 1]).to(device)
    values = wm.Array([[0, 1], [2, 3], [4, 5], [6, 7], [8, 9]]).to(device)
    assert fetch(wm.sort_by_key(keys, values, offsets=[0, 2, 5])[1])[:, 0].tolist() == [2, 0, 8, 4, 6]
    assert fetch(wm.lexsort([wm.Array([0, 0, 9, 8, 0]).to(device), keys])).tolist() == [4, 3, 2, 1, 0]
    with pytest.raises(ValueError, match="offset"):
        wm.sort(keys, offsets=wm.Array([0, 9, 5]).to(device), out=keys)
    assert fetch(keys).tolist() == [5, 4, 3, 3, 1]


def test_empty(device):
    assert fetch(wm.sort(wm.Array(np.empty((3, 0))).to(device))).shape == (3, 0)


def test_host_arrays_can_be_sorted_on_a_card(card):
    x = random_keys(np.random.default_rng(2), "float32", (5, 300))[:, ::-1]
    assert_same(wm.argsort(x, device=card), order(x))


def test_arrays_of_a_call_share_a_device(card):
    keys = wm.Array([2, 1])
    with pytest.raises(ValueError, match=card):
        wm.sort_by_key(keys, keys.to(card))


def test_leaves_a_card_only_when_asked(card):
    array = wm.Array([1, 2]).to(card)
    with pytest.raises(TypeError, match=r"to\('cpu'\)"):
        np.asarray(array)
    with pytest.raises(BufferError):
        np.from_dlpack(array, device="cpu", copy=False)
    assert np.from_dlpack(array, device="cpu").tolist() == [1, 2]


def test_shares_memory_and_keeps_it_alive():
    x = np.arange(6.0)
    original = weakref.ref(x)
    shared = np.from_dlpack(wm.Array(x[::-2]))
    assert np.shares_memory(shared, x)
    assert not np.shares_memory(np.from_dlpack(wm.Array(x), copy=True), x)
    wm.Array(x).__dlpack__()  # a capsule that nobody uses lets go too
    del x
    gc.collect()
    assert shared.tolist() == [5, 3, 1]
    del shared
    assert original() is None


def test_stays_read_only():
    array = wm.Array(np.broadcast_to(1, 3))
    assert not np.from_dlpack(array).flags.writeable
    with pytest.raises(BufferError, match="read-only"):
        array.__dlpack__()
    with pytest.raises(ValueError, match="read-only"):
        wm.sort(array, out=array)


def test_refusals():
    array = wm.Array(np.zeros((2, 3)))
    with pytest.raises(ValueError, match="'cpu', 'cuda' or 'cuda:N'"):
        array.to("auto")
    with pytest.raises(ValueError, match="contiguous array of that size"):
        array.reshape((7,))
    with pytest.raises(ValueError, match="contiguous array of that size"):
        wm.Array(np.zeros((2, 3)).T).reshape((6,))


def test_length_and_short_forms_of_reshape():
    array = wm.Array(np.arange(6).reshape(2, 3))
    assert len(array) == 2
    assert array.reshape(np.int64(6)).shape == array.reshape(-1).shape == (6,)
    assert array.reshape((-1, 2)).shape == (3, 2)
    with pytest.raises(ValueError, match="shape"):
        array.reshape((-1, 4))
