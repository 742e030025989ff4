"""Dynamic time warping of series that torch, CuPy or JAX hold."""

import numpy as np
import pytest

import warpmatch as wm

from .series import ragged, walks

MATRIX, SUBJECT = np.float32(walks(1, 6, 40)), np.float32(walks(2, 2, 900).T)
LIST = [np.float32(x) for x in ragged(3, 6, 50)]
STALL = 100_000_000  # cycles: long enough for the host to get far ahead of the stream


def results(convert, **settings):
    matrix, subject, listed = convert(MATRIX), convert(SUBJECT), list(map(convert, LIST))
    signal = wm.Signal(subject, **settings)
    nearest = wm.dtw_nearest(LIST, matrix, 7, **settings)
    paths, distances = wm.dtw_path(listed, matrix[0], 5, **settings)
    return [
        wm.dtw(listed, LIST[0], **settings),
        wm.dtw_pairs(matrix[:, ::2], listed, scaling="z", **settings),
        wm.dtw_matrix(matrix.T, **settings),
        wm.dtw_matrix(matrix, [], **settings),
        *(paths[4], distances, nearest.index, nearest.distance),
        signal.scan(SUBJECT[100:130], 3, 2).begin,
        signal.locate(subject[500:520], 2).distance,
        wm.Signal(LIST, **settings).scan(matrix[:, :9], None, max_distance=0).end,
        signal.scale([subject[:9], subject[20:25]])[1],
        signal.export(),
    ]


@pytest.fixture(scope="module")
def expected():
    return results(np.asarray, device="cpu")


def check_framework(convert, expected):
    like = convert(MATRIX)
    for result, wanted in zip(results(convert), map(convert, expected), strict=True):
        assert (type(result), result.device, result.dtype) == (type(like), like.device, wanted.dtype)
        assert (result.shape, result.tolist()) == (wanted.shape, wanted.tolist())
    one = wm.dtw(like[0], like[1])
    assert (type(one), one) == (float, wm.dtw(MATRIX[0], MATRIX[1]))


def test_torch(device, expected):
    torch = pytest.importorskip("torch")
    if device != "cpu" and not torch.cuda.is_available():
        pytest.skip("this torch has no CUDA")
    check_framework(lambda x: torch.tensor(x, device=device), expected)
    x = torch.tensor(MATRIX, device=device)
    assert wm.dtw_matrix(x.bfloat16()).tolist() == wm.dtw_matrix(x.bfloat16().float()).tolist()
    for given, error, message in (
        ([x[0], x[1].double()], TypeError, "row 1 is torch.float64"),
        ([x[0], MATRIX[1]], TypeError, "row 1: it is NumPy's, but row 0 is torch's"),
        ([x[0], x.T], ValueError, "row 1 has 6, but row 0 has 1"),
        (x.clone().requires_grad_(), ValueError, "gradient"),
        (x / (x != x[2, 3]), ValueError, "row 2, position 3"),
    ):
        with pytest.raises(error, match=message):
            wm.dtw_matrix(given)


def test_cupy(card, expected):
    check_framework(pytest.importorskip("cupy").asarray, expected)


def test_jax(expected):
    check_framework(pytest.importorskip("jax.numpy").asarray, expected)


def check_stream(card, fill):
    """Ahead of the stream, what `fill` gives is all NaN."""
    calls = (
        wm.dtw_matrix,
        lambda x: wm.dtw_nearest(list(x)).distance,
        lambda x: wm.dtw_path(x[0], x[1])[0],
        lambda x: wm.Signal(x[0]).export(),
        lambda x: wm.Signal(MATRIX[0], device=card).locate(x).distance,
        lambda x: wm.Signal(MATRIX[0], device="cpu").scale(x),
    )
    for cycles in 1, STALL:  # the first round loads the kernels, which may wait
        for call in calls:
            assert call(fill(cycles)).tolist() == call(MATRIX).tolist()


def test_torch_fills_the_series_on_its_stream(card):
    torch = pytest.importorskip("torch")
    if not torch.cuda.is_available():
        pytest.skip("this torch has no CUDA")
    source = torch.tensor(MATRIX, device="cuda")

    def fill(cycles):
        x = torch.full_like(source, np.nan)
        torch.cuda.synchronize()
        torch.cuda._sleep(cycles)
        return x.copy_(source)

    with torch.cuda.stream(torch.cuda.Stream()):
        check_stream(card, fill)


def test_cupy_fills_the_series_on_its_stream(card):
    cupy = pytest.importorskip("cupy")
    code = 'extern "C" __global__ void stall(long long n) { for (n += clock64(); clock64() < n;) {} }'
    stall, source = cupy.RawKernel(code, "stall"), cupy.asarray(MATRIX)

    def fill(cycles):
        x = cupy.full_like(source, np.nan)
        cupy.cuda.runtime.deviceSynchronize()
        stall((1,), (1,), (np.int64(cycles),))
        x[...] = source
        return x

    with cupy.cuda.Stream(non_blocking=True):
        check_stream(card, fill)
