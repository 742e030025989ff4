"""Inputs that broke other tools, NumPy's odd arrays, and refusals."""

import json
from pathlib import Path

import numpy as np
import pytest

import warpmatch as wm

from .support import assert_same, order

CASES = [json.loads(line) for line in Path(__file__).with_name("sort_cases.jsonl").read_text().splitlines()]
KEYS = np.array([3, 1, 2, 1, 0], np.float32)
ORDER = np.array([4, 1, 3, 2, 0])


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_tricky_case(case, device):
    x = eval(case["array"], {"np": np, "rng": np.random.default_rng(0)})
    how = {"axis": case["axis"], "descending": case["descending"]}
    expected = order(x, **how)
    assert_same(wm.argsort(x, **how, device=device), expected)
    assert_same(wm.sort(x, **how, device=device), np.take_along_axis(x, expected, case["axis"]))


def test_keys_that_dlpack_cannot_describe():
    packed = np.zeros(5, [("flag", "u1"), ("key", "f4")])
    packed["key"] = KEYS
    for x in packed["key"], KEYS.astype(KEYS.dtype.newbyteorder()), memoryview(KEYS):
        assert_same(wm.sort(x), KEYS[ORDER])
    assert_same(wm.argsort(KEYS.tolist()), ORDER)


def test_a_scalar_is_a_whole_array():
    assert_same(wm.sort(np.float32(2), axis=None), np.array([2], np.float32))
    assert_same(wm.argsort(np.array(2), axis=None), np.array([0]))


def test_bfloat16():
    bfloat16 = pytest.importorskip("ml_dtypes").bfloat16
    x = np.array([1, -2, np.nan, -0.5, 300], bfloat16)[::-1]
    assert_same(wm.sort(x), np.array([-2, -0.5, 1, 300, np.nan], bfloat16))


@pytest.mark.parametrize(
    "dtype",
    ["c8", "c16", "g", ">i4", "M8[s]", "m8[D]", "S3", "U5", "u1,f8", "O", np.dtypes.StringDType(), []],
)
def test_payload_of_any_type(dtype):
    numbers = np.arange(10) * 11
    values = (np.zeros(10, dtype) if dtype == [] else numbers.astype(dtype))[::-2]
    expected = values[ORDER].tolist()
    keys, moved = wm.sort_by_key(KEYS, values)
    assert (moved.dtype, moved.tolist()) == (values.dtype, expected)
    assert_same(keys, KEYS[ORDER])
    assert wm.sort_by_key(KEYS, values, out=(None, values))[1] is values
    assert values.tolist() == expected


def test_objects_follow_axes():
    keys, values = np.array([[2, 0], [1, 3]]), np.array([["c", "a"], ["b", None]], object)
    assert wm.sort_by_key(keys, values, axis=0)[1].tolist() == [["b", "a"], ["c", None]]
    assert wm.sort_by_key(keys, values, axis=None)[1].tolist() == ["a", "b", "c", None]


def test_a_cancelled_sort_keeps_objects_with_their_keys():
    def cancel(_stage, fraction):
        if fraction == 1:
            raise KeyboardInterrupt

    keys = np.array([3, 1, 4, 0, 2])
    values = keys.astype(object)
    with pytest.raises(KeyboardInterrupt):
        wm.sort_by_key(keys, values, out=(keys, values), progress=cancel)
    assert keys.tolist() == values.tolist()
    wm.sort_by_key(keys, values, out=(keys, values))
    assert keys.tolist() == values.tolist() == [0, 1, 2, 3, 4]


def test_outputs_with_objects_may_not_overlap():
    records = np.array([(3, "a"), (1, "b")], [("key", "i8"), ("name", "O")])
    with pytest.raises(ValueError, match="overlap"):
        wm.sort_by_key(records["key"], records, out=(records["key"], records))
    assert records.tolist() == [(3, "a"), (1, "b")]


@pytest.mark.parametrize("flag", ["stable", [False, False], 1, None])
def test_flags_must_be_bool(flag):
    with pytest.raises(TypeError, match="descending must be True or False"):
        wm.sort(KEYS, -1, flag)
    with pytest.raises(TypeError, match="largest must be True or False"):
        wm.topk(KEYS, 1, largest=flag)


def test_sort_with_indices():
    values, indices = wm.sort_with_indices(KEYS, descending=np.True_, index_type="int32")
    assert_same(values, np.array([3, 2, 1, 1, 0], np.float32))
    assert_same(indices, np.array([0, 2, 1, 3, 4], np.int32))


def test_lexsort_takes_the_rows_of_an_array():
    columns = np.random.default_rng(1).integers(0, 3, (3, 50))
    assert_same(wm.lexsort(columns), np.lexsort(columns))


@pytest.mark.parametrize("index_type", ["int32", np.int32, np.dtype("int32")])
def test_index_types(index_type):
    assert_same(wm.argsort(KEYS, index_type=index_type), ORDER.astype(np.int32))


def test_topk_fills_out():
    out = np.empty(2, np.float32), np.empty(2, np.int32)
    values, indices = wm.topk(KEYS.reshape(1, 5), 2, axis=None, out=out)
    assert values is out[0]
    assert indices is out[1]
    assert (values.tolist(), indices.tolist()) == ([3, 2], [0, 2])


REFUSALS = [
    (lambda x: wm.sort(x, 1, out=x), ValueError, "axis 1 is out of bounds"),
    (lambda x: wm.sort(x, (0, -1), out=x), ValueError, "each once"),
    (lambda x: wm.sort(x, (), out=x), ValueError, "one axis or more"),
    (lambda x: wm.sort(x, 0.0, out=x), TypeError, "axis must be an integer"),
    (lambda x: wm.sort(x, nan="first", out=x), ValueError, "'last', 'largest'"),
    (lambda x: wm.topk(x, 6), ValueError, "k is 6"),
    (lambda x: wm.topk(x, -1), ValueError, "k is -1"),
    (lambda x: wm.topk(x, 2**70), ValueError, "out of range"),
    (lambda x: wm.topk(x, 1.5), TypeError, "k must be an integer"),
    (lambda x: wm.topk(x, 5, out=x), TypeError, "pair"),
    (lambda x: wm.topk(x[0], 1, None), ValueError, "with an axis"),
    (lambda x: wm.sort(x, offsets=[0, 3, 2, 5], out=x), ValueError, "offset"),
    (lambda x: wm.sort(x, offsets=[1, 5], out=x), ValueError, "offset"),
    (lambda x: wm.sort(x, offsets=[0, 6], out=x, check=False), ValueError, "offset"),
    (lambda x: wm.sort(x, offsets=[], out=x), ValueError, "offsets have the shape"),
    (lambda x: wm.sort(x, offsets=[[0, 5]], out=x), ValueError, "offsets have the shape"),
    (lambda x: wm.sort(x, offsets=5, out=x), ValueError, "offsets have the shape"),
    (lambda x: wm.sort(x, offsets=[0.0, 5.0], out=x), TypeError, "offsets must be integers"),
    (lambda x: wm.sort(x.reshape(1, 5), offsets=[0, 5]), ValueError, "offset"),
    (lambda x: wm.sort(x.astype(complex)), TypeError, "complex128"),
    (lambda x: wm.sort(x.astype(int).astype("M8[s]")), TypeError, "datetime64"),
    (lambda x: wm.sort(["b", "a"]), TypeError, "U1"),
    (lambda x: wm.sort(None), TypeError, "object"),
    (lambda x: wm.sort(np.ma.masked_less(x, 2)), TypeError, "mask"),
    (lambda x: wm.sort(x, out=np.broadcast_to(x, 5)), ValueError, "read-only"),
    (lambda x: wm.sort(x, out=x[:4]), ValueError, r"shape \(4,\), not \(5,\)"),
    (lambda x: wm.sort(x, out=x.view(np.int32)), TypeError, "must be float32"),
    (lambda x: wm.sort(x, out=[0] * 5), TypeError, "out must be an array"),
    (lambda x: wm.sort(x, out=wm.Array(x)), TypeError, "convert one"),
    (lambda x: wm.argsort(x, out=x), TypeError, "int32 or int64"),
    (lambda x: wm.argsort(x, index_type="uint8"), TypeError, "int32 or int64"),
    (lambda x: wm.sort_by_key(x, x[:4], out=(x, None)), ValueError, "must start with"),
    (lambda x: wm.sort_by_key(x, x, out=(x, x)), ValueError, "overlap"),
    (lambda x: wm.sort_by_key(x, x.astype(object), out=(x, x)), TypeError, "must be object"),
    (lambda x: wm.lexsort([]), ValueError, "at least one"),
    (lambda x: wm.lexsort([x, x[:4]]), ValueError, "shape|length"),
    (lambda x: wm.sort(x, out=x, device="tpu"), ValueError, "unknown device 'tpu'"),
    (lambda x: wm.sort(x, out=x, device="cuda:99"), wm.DeviceError, "cuda:99"),
    (lambda x: wm.sort(x, out=x, threads=-1), ValueError, "-1 threads"),
    (lambda x: wm.sort(x, out=x, memory="lots"), ValueError, "512M"),
    (lambda x: wm.sort(x, out=x, progress="yes"), TypeError, "progress must be"),
    (lambda x: wm.sort(x, out=x, stable=True), TypeError, "'stable'"),
]


@pytest.mark.parametrize(("call", "error", "message"), REFUSALS, ids=[row[2] for row in REFUSALS])
def test_refusal_leaves_the_input(call, error, message):
    x = KEYS.copy()
    with pytest.raises(error, match=message):
        call(x)
    assert_same(x, KEYS)


def test_mapped_files_larger_than_the_budget(tmp_path):
    keys = np.random.default_rng(3).integers(1000, size=200_000).astype("f8")
    order = np.argsort(keys, kind="stable")
    x = np.lib.format.open_memmap(tmp_path / "x.npy", "w+", "f8", keys.shape)
    places = np.lib.format.open_memmap(tmp_path / "places.npy", "w+", "i4", keys.shape)
    x[:] = keys
    assert wm.argsort(np.load(tmp_path / "x.npy", "r"), out=places, memory="1M") is places
    assert_same(np.load(tmp_path / "places.npy"), order.astype("i4"))
    wm.sort_by_key(x, places, out=(x, places), descending=True, memory="1M")
    assert_same(np.asarray(x), keys[order][::-1])
    assert_same(np.asarray(places), order[np.argsort(-keys, kind="stable")].astype("i4"))


def test_lack_of_memory_leaves_the_input():
    x = np.random.default_rng(2).random(300_000)
    before = x.copy()
    with pytest.raises(MemoryError, match="budget"):
        wm.sort(x, out=x, memory="1K")
    assert_same(x, before)


def test_a_bool_is_not_taken_for_an_axis():
    with pytest.raises(TypeError, match="axis must be an integer, not bool"):
        wm.sort(np.eye(2), True)


def test_dates_get_advice():
    with pytest.raises(TypeError, match=r"view\('int64'\)"):
        wm.argsort(np.zeros(2, "datetime64[s]"))
