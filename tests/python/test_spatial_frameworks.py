"""Spatial joins of arrays that torch, CuPy or JAX hold."""

import numpy as np
import pytest

import warpmatch as wm

from .test_spatial import BOXES, WINDOWS

STALL = 100_000_000  # cycles: long enough for the host to get far ahead of the stream


def results(convert):
    boxes, windows = convert(np.float32(BOXES)), convert(np.float32(WINDOWS))
    points, radii = windows[:, :2], np.arange(90, dtype=np.float32) % 4
    tree = wm.RTree(boxes, convert(np.arange(len(BOXES), dtype=np.int32) * 3))
    return [
        *wm.join(windows, boxes, index_type="int32"),
        *wm.join(points, BOXES, "dwithin", convert(radii)),
        *wm.join((points[:, 0], points[:, 1]), tree, "dwithin", radii),
        *wm.join(convert(np.int32(WINDOWS)), predicate="overlaps"),
        *wm.join(windows[:0], boxes),
        *wm.join(tree, exclude="same_row"),
        *wm.nearest(points, k=2, exclude="equal"),
        *tree.nearest(windows, exclude="equal"),
        *next(tree.query_chunks(windows[0])),
        tree.count(windows),
    ]


def check_framework(convert):
    pytest.importorskip("shapely")
    like = convert(WINDOWS)
    for result, wanted in zip(results(convert), map(convert, results(np.asarray)), strict=True):
        assert (type(result), result.device, result.dtype) == (type(like), like.device, wanted.dtype)
        assert result.tolist() == wanted.tolist()


def import_torch(device):
    torch = pytest.importorskip("torch")
    if device != "cpu" and not torch.cuda.is_available():
        pytest.skip("this torch has no CUDA")
    return torch


def test_torch(device):
    torch = import_torch(device)
    check_framework(lambda x: torch.tensor(x, device=device))
    with pytest.raises(TypeError, match="columns 0 and 1 differ"):
        wm.join((torch.zeros(3, device=device), np.zeros(3)))


def test_cupy(card):
    check_framework(pytest.importorskip("cupy").asarray)


def test_jax():
    jnp = pytest.importorskip("jax.numpy")
    check_framework(jnp.asarray)
    with pytest.raises(ValueError, match="jax_enable_x64"):
        wm.join(jnp.asarray(WINDOWS), index_type="int64")


def test_torch_fills_the_boxes_on_its_stream(card):
    torch = import_torch(card)
    source = torch.tensor(WINDOWS, device=card)

    def fill(cycles):
        """Ahead of the stream it is all NaN."""
        x = torch.full_like(source, np.nan)
        torch.cuda.synchronize()
        torch.cuda._sleep(cycles)
        return x.copy_(source)

    calls = wm.join_count, lambda x: wm.join(x, BOXES)[1], lambda x: wm.nearest(BOXES, x)[2]
    with torch.cuda.stream(torch.cuda.Stream()):
        for cycles in 1, STALL:  # the first round loads the kernels, which may wait
            for call in *calls, lambda x: wm.join_count(x, BOXES, "covers"):
                assert call(fill(cycles)).tolist() == call(WINDOWS).tolist()
