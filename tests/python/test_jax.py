"""JAX's arrays."""

import numpy as np
import pytest

import warpmatch as wm

from .support import TYPES, assert_same, order, random_keys

jax = pytest.importorskip("jax")
jnp = jax.numpy


@pytest.fixture
def place(device):
    try:
        return jax.devices("cpu" if device == "cpu" else "cuda")[0]
    except RuntimeError:
        pytest.skip("this JAX has no CUDA")


@pytest.mark.parametrize("dtype", TYPES)
def test_arrays_come_back_as_jax_arrays(place, dtype):
    x = random_keys(np.random.default_rng(1), dtype, (30, 50))
    with jax.enable_x64(True):
        array = jax.device_put(x, place)
        values, indices = wm.sort(array, 0), wm.argsort(array, axis=None)
    assert isinstance(values, jax.Array)
    assert values.device == indices.device == place
    assert_same(values, np.take_along_axis(x, order(x, 0), 0))
    assert_same(indices, order(x.ravel()))


def test_bfloat16_payloads_and_empty_results(place):
    keys = jax.device_put(np.array([3, -1, 2, 9, 0], jnp.bfloat16), place)
    values = jax.device_put(np.arange(5, dtype=np.complex64), place)
    keys, values = wm.sort_by_key(keys, values, offsets=[0, 3, 5])
    assert_same(keys, np.array([-1, 2, 3, 0, 9], jnp.bfloat16))
    assert_same(values, np.array([1, 2, 0, 4, 3], np.complex64))
    assert_same(wm.topk(keys, 0)[1], np.empty(0, np.int32))


def test_the_input_is_waited_for_and_kept(place):
    """JAX may still be computing an input when the sort is called, and reuses its memory afterwards."""

    @jax.jit
    def slowly(x):
        return jax.lax.fori_loop(0, 300, lambda _, x: x * 1103515245 + 12345, x)

    seeds = [np.random.default_rng(i).integers(0, 2**31, (4, 100_000), np.int32) for i in range(4)]
    results = [wm.sort(slowly(jax.device_put(seed, place))) + 1 for seed in seeds]
    for seed, result in zip(seeds, results, strict=True):
        assert_same(result, np.sort(slowly(jax.device_put(seed, place))) + 1)


def test_refusals():
    x = jnp.array([2.0, 1.0])
    with pytest.raises(ValueError, match="jax_enable_x64"):
        wm.argsort(x, index_type="int64")
    with pytest.raises(TypeError, match="immutable"):
        wm.sort(x, out=x)
    with pytest.raises(TypeError, match="outside jit"):
        jax.jit(wm.sort)(x)


def test_a_callback_serves_under_jit():
    sort = jax.jit(lambda x: jax.pure_callback(wm.sort, x, x))
    assert sort(jax.numpy.array([3.0, 1, 2])).tolist() == [1, 2, 3]
