"""warpmatch sort and its .npy files, against NumPy."""

import gzip
import io
import os
import pty
import resource
from pathlib import Path

import numpy as np
import pytest

from harness import files_here

TYPES = ["?", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f2", "f4", "f8"]
SORT = ("sort", "in.npy", "-o", "out.npy")


def random_array(shape, dtype="f4"):
    """Draws from a few values, so that many tie: random bit patterns, and for floats the special ones."""
    rng = np.random.default_rng(1)
    if dtype == "?":
        return rng.random(shape) < 0.5
    values = np.frombuffer(rng.bytes(20 * np.dtype(dtype).itemsize), dtype)
    if values.dtype.kind == "f":
        values = np.concatenate([values, np.array([0.0, -0.0, np.nan, -np.nan, np.inf, -np.inf], dtype)])
    return rng.choice(values, shape)


def npy_bytes(array, version=None):
    file = io.BytesIO()
    np.lib.format.write_array(file, array, version)
    return file.getvalue()


def sort(program, array, *options):
    np.save("in.npy", array)
    assert program.output(*SORT, *options) == b""
    return np.load("out.npy")


def assert_same(actual, expected):
    assert (actual.dtype, actual.shape) == (expected.dtype, expected.shape)
    assert actual.tobytes() == expected.tobytes()


def order_of(array, axis=-1, descending=False, nan="last"):
    ranks = np.unique(array, return_inverse=True)[1].reshape(array.shape)  # NaNs share the highest
    if descending:
        ranks = -ranks if nan == "largest" else np.where(np.isnan(array), 1, -ranks)
    return ranks.argsort(axis, kind="stable")


# ---- Sorting ----


@pytest.mark.parametrize("dtype", TYPES)
def test_every_type(wm, dtype):
    x = random_array((3, 200), dtype)
    order = x.argsort(kind="stable")
    assert_same(sort(wm, x), np.take_along_axis(x, order, -1))
    assert_same(sort(wm, x, "--indices"), order)


@pytest.mark.parametrize("axis", [0, 1, 2, -1, -3])
@pytest.mark.parametrize("layout", ["C", "F"])
def test_one_axis(wm, axis, layout):
    x = np.asarray(random_array((5, 6, 7)), order=layout)
    order = x.argsort(axis, kind="stable")
    assert_same(sort(wm, x, "--axis", axis), np.take_along_axis(x, order, axis))
    assert_same(sort(wm, x, "--axis", axis, "--indices", "--top", 4), order.take(range(4), axis))


@pytest.mark.parametrize("axes", ["0,2", "2,0", "-1,0"])
def test_several_axes(wm, axes):
    x = random_array((5, 6, 7), "i2")
    rows = np.sort(x.swapaxes(0, 1).reshape(6, 35))
    assert_same(sort(wm, x, "--axis", axes), rows.reshape(6, 5, 7).swapaxes(0, 1))
    assert_same(sort(wm, x, "--axis", axes, "--top", 9), rows[:, :9])


@pytest.mark.parametrize("shape", [(), (0,), (9,), (4, 0, 2), (4, 3, 2)])
def test_all_axes_flatten(wm, shape):
    x = np.asarray(random_array(shape), order="F")
    order = x.argsort(None, kind="stable")
    assert_same(sort(wm, x, "--axis", "all"), x.ravel()[order])
    assert_same(sort(wm, x, "--axis", "all", "--indices"), order)
    for k in {1, x.size} if x.size else ():
        assert_same(sort(wm, x, "--axis", "all", "--top", k), x.ravel()[order[:k]])


@pytest.mark.parametrize("shape", [(0,), (0, 3), (3, 0)])
def test_empty_arrays(wm, shape):
    assert_same(sort(wm, np.zeros(shape, "u2")), np.zeros(shape, "u2"))


@pytest.mark.parametrize("nan", ["last", "largest"])
@pytest.mark.parametrize("descending", [False, True])
def test_direction_and_nans(wm, descending, nan):
    x = random_array((4, 150), "f8")
    order = order_of(x, -1, descending, nan)
    options = ["--nan", nan] + ["--descending"] * descending
    assert_same(sort(wm, x, *options, "--top", "all"), np.take_along_axis(x, order, -1))
    assert_same(sort(wm, x, *options, "--top", 20), np.take_along_axis(x, order[:, :20], -1))
    assert_same(sort(wm, x, *options, "--indices", "--index-type", "int32"), order.astype("i4"))


@pytest.mark.parametrize("dtype", ["i4", "i8"])
def test_segments(wm, dtype):
    x = np.array([5, 3, 4, 9, 2, 1], "i1")
    np.save("offsets.npy", np.array([0, 3, 3, 4, 6], dtype))
    options = ("--offsets", "offsets.npy")
    assert sort(wm, x, *options).tolist() == [3, 4, 5, 9, 1, 2]
    assert sort(wm, x, *options, "--top", 2).tolist() == [[3, 4], [0, 0], [9, 0], [1, 2]]
    assert sort(wm, x, *options, "--top", 2, "--indices").tolist() == [[1, 2], [-1, -1], [0, -1], [1, 0]]


@pytest.mark.parametrize("options", [("--device", "cpu", "--threads", 3), ("--device", "cuda:0")])
def test_any_device_gives_the_same(emulated, options):
    x = random_array((300, 70))
    order = order_of(x, 0, descending=True)
    assert_same(sort(emulated, x, "--axis", 0, "--descending", "--indices", *options), order)


# ---- Files ----


@pytest.mark.parametrize("version", [(1, 0), (2, 0), (3, 0)])
@pytest.mark.parametrize("dtype", ["<u2", ">u2", ">i4", ">i8"])
def test_versions_and_byte_orders(wm, version, dtype):
    x = random_array((30, 4), dtype[1:])
    Path("in.npy").write_bytes(npy_bytes(x.astype(dtype), version))
    assert wm.output("sort", "in.npy") == npy_bytes(np.sort(x))


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_pipe_at_each_end(wm, pack):
    x = random_array(100_000, "i8")
    assert wm.output("sort", "-", input=pack(npy_bytes(x))) == npy_bytes(np.sort(x))


def test_only_the_first_array_is_read(wm):
    result = wm.run("sort", "-", input=npy_bytes(np.array([2, 1])) + npy_bytes(np.zeros(3)))
    assert result.stdout == npy_bytes(np.array([1, 2]))
    assert b"warning: standard input: what follows the first array" in result.stderr


@pytest.mark.parametrize(
    ("dtype", "message"),
    [
        ("O", "Python objects"),
        ("c8", "complex numbers"),
        ("g", "long doubles"),
        ("M8[s]", "dates"),
        ("m8[s]", "time spans"),
        ("S3", "strings"),
        ("U3", "strings"),
        ("V2", "raw bytes"),
        ("i4,f8", "structured"),
    ],
)
def test_other_types_are_named(wm, dtype, message):
    np.save("in.npy", np.zeros(3, dtype))
    assert message in wm.error(1, *SORT)


def test_damaged_and_foreign_files(wm):
    np.savez("data.npz", x=np.zeros(3))
    assert "data.npz: this is a zip archive, such as .npz" in wm.error(1, "sort", "data.npz")
    assert "not a .npy file" in wm.error(1, "sort", "-", input=b"3\n1\n2\n")
    assert "truncated after 23 of its 24 bytes" in wm.error(1, "sort", "-", input=npy_bytes(np.zeros(3))[:-1])
    assert "absent.npy" in wm.error(1, "sort", "absent.npy")


@pytest.mark.parametrize(
    "options", ["--axis all", "--axis all --indices --index-type int32", "--axis 0 --descending --top 90000"]
)
def test_an_array_larger_than_the_budget(wm, options):
    array = random_array((100_000, 3), "f2").astype(">f2")
    sort(wm, array, *options.split())
    whole = Path("out.npy").read_bytes()
    capped = [*options.split(), "--memory", "512K"]
    sort(wm, array.astype("f2"), *capped)
    assert Path("out.npy").read_bytes() == whole
    assert wm.output("sort", "-", *capped, input=gzip.compress(npy_bytes(array), 1)) == whole
    assert files_here() == ["in.npy", "out.npy"]


# ---- Failures ----


@pytest.mark.parametrize(
    ("shape", "options", "message"),
    [
        ((2, 3), "--axis 2", "in.npy has no axis 2; its axes are 0 to 1, or -2 to -1"),
        ((2, 3), "--axis -3", "no axis -3"),
        ((2, 3), "--axis 1,-1", "names axis 1 twice"),
        ((), "", "use --axis all"),
        ((2, 3), "--top 4", "--top 4 is more than the 3 items"),
        ((2, 3), "--top 0", "above 0"),
        ((2, 3), "--index-type int32", "goes with --indices"),
        ((2, 3), "--nan first", "last|largest"),
        ((2, 3), "-r", "use --descending"),
        ((2, 3), "-o in.npy", "same file"),
        ((2, 3), "--offsets in.npy", "offsets"),
        ((3,), "--offsets in.npy --top 1", "offsets"),
        *(((2, 3), f"--axis {text}", "takes an axis") for text in ["x", "0,", ",0", "-", "1.0", "9" * 20]),
    ],
)
def test_wrong_usage(wm, shape, options, message):
    np.save("in.npy", np.ones(shape, "i8"))
    assert message in wm.error(2, *SORT, *options.split())
    assert files_here() == ["in.npy"]


def test_nothing_is_written_to_a_terminal(wm):
    ours, theirs = pty.openpty()
    with os.fdopen(ours), os.fdopen(theirs) as terminal:
        assert "terminal" in wm.error(2, "sort", "in.npy", stdout=terminal)


def test_a_failure_keeps_the_earlier_output(wm, monkeypatch):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))

    np.save("in.npy", np.zeros(200_000))
    Path("out.npy").write_text("earlier")
    assert "try a larger --memory" in wm.error(1, *SORT, "--memory", "100K", "--top", "99999")
    assert "out.npy" in wm.error(1, *SORT, preexec_fn=limit_file_size)
    assert "out.npy" in wm.error(1, *SORT, "--memory", "1M", preexec_fn=limit_file_size)
    monkeypatch.setenv("TMPDIR", "absent")
    assert "in absent: No such" in wm.error(1, *SORT, "--memory", "1M", "--indices", "--index-type", "int32")
    assert Path("out.npy").read_text() == "earlier"
    assert files_here() == ["in.npy", "out.npy"]


def test_verbose(wm):
    np.save("in.npy", np.zeros((2, 3), "f2"))
    assert wm.run(*SORT).stderr == b""
    notes = wm.run(*SORT, "--verbose").stderr.decode()
    assert "in.npy: 6 items of float16" in notes
    assert "device: cpu" in notes


@pytest.mark.parametrize("name", ["out.csv", "out.TXT", "out.npz"])
def test_an_output_named_as_another_format_is_refused(wm, name):
    np.save("in.npy", [2, 1])
    assert "only .npy" in wm.error(2, "sort", "in.npy", "-o", name)
    assert not Path(name).exists()


@pytest.mark.parametrize("spelling", [*"bBhHiIqQefd", "half", "single", "double", "float"])
def test_short_spellings_of_types(wm, spelling):
    x = random_array(9, spelling)
    with open("in.npy", "wb") as file:
        np.lib.format.write_array_header_1_0(file, {"descr": spelling, "fortran_order": False, "shape": (9,)})
        file.write(x.tobytes())
    wm.output(*SORT)
    assert_same(np.load("out.npy"), x[order_of(x)])
