"""warpmatch merge, on shards that are made here by following docs/formats.md, and on those of version 1."""

import gzip
import resource
import struct
import zlib
from pathlib import Path

import pytest

from harness import files_here

VERSION_1 = Path(__file__).parents[1] / "promises/stored/shards"
TEXT, FACTS, END = 0, 254, 255


def shard(number, count, pieces=(), *, command=b"align", facts=b"the version of warpmatch\t1\n", version=1):
    """A piece is a key and its text."""
    header = struct.pack("<8sI12sqqqdI", b"\x89WMS\r\n\x1a\n", version, command, number, count, 0, 1, 0)
    content = header + struct.pack("<I", checksum := zlib.crc32(header))
    for key, role, text in [*((key, TEXT, text) for key, text in pieces), (0, FACTS, facts), (0, END, b"")]:
        head = struct.pack("<qqHH", key, 0, role, len(text))
        content += head + struct.pack("<I", checksum := zlib.crc32(head, checksum)) + text
        checksum = zlib.crc32(text, checksum)
    return content


def saved(*shards):
    for name, content in enumerate(shards):
        Path(f"s{name}").write_bytes(content)
    return [f"s{name}" for name in range(len(shards))]


FIRST, SECOND = shard(1, 2, [(0, b"a"), (2, b"c")]), shard(2, 2, [(1, b"b"), (2, b"d")])


@pytest.mark.parametrize("kind", ["search", "align", "dtw", "scan", "map", "join"])
def test_version_1_keeps_merging(wm, kind):
    merged = wm.output("merge", VERSION_1 / f"{kind}.2.shard", VERSION_1 / f"{kind}.1.shard")
    assert merged == (VERSION_1 / f"{kind}.merged").read_bytes()


def test_compressed_and_piped_shards(wm):
    names = saved(gzip.compress(FIRST))
    assert wm.output("merge", "-", *names, input=SECOND) == b"abcd"
    assert "TMPDIR" in wm.error(1, "merge", *names, env={"TMPDIR": "absent"})


def test_thousands_of_shards_with_few_files_and_little_memory(wm):
    count, rounds = 2000, 3
    rows = [b"%099d\n" % row for row in range(count * rounds)]
    names = saved(*(shard(i + 1, count, list(enumerate(rows[i::count]))) for i in range(count)))

    def limit():
        resource.setrlimit(resource.RLIMIT_NOFILE, (16, 16))

    assert wm.output("merge", *sorted(names), "--memory", "1M", preexec_fn=limit) == b"".join(rows)


REFUSALS = {
    "shard 2 of 2 is missing": [FIRST],
    "5 of the 7 shards are missing: 1,3-5,7": [shard(2, 7), shard(6, 7)],
    "shard 1 of 2 is repeated: s0 and s2": [FIRST, SECOND, FIRST],
    "s1: the shard is truncated after 30 bytes": [FIRST, SECOND[:30]],
    "s1: the shard is truncated after 89 bytes": [FIRST, SECOND[:89]],
    "s1: the shard is damaged (a checksum is wrong)": [FIRST, SECOND[:88] + b"x" + SECOND[89:]],
    "s0: the shard is damaged (a checksum is wrong)": [FIRST[:64] + FIRST[89:], SECOND],
    "s0: the shard is damaged (something follows its end)": [FIRST + SECOND],
    "s0: the shard is damaged (it was probably copied as text)": [FIRST.replace(b"\r\n", b"\n")],
    "s0: the shard is damaged (a piece is impossible)": [shard(1, 1, [(1, b"b"), (0, b"a")])],
    "s0: the shard is damaged (its header is impossible)": [shard(2, 1)],
    "s1: the file is empty": [FIRST, b""],
    "s1: this is not a shard": [FIRST, b"q\tt\t100\n"],
    "s0: the shard has format version 2": [shard(1, 1, version=2)],
    "s0 and s1 are not shards of the same job: they differ in the N of --shard I/N (2 and 3)": [
        FIRST,
        shard(2, 3),
    ],
    "different commands (align and dtw)": [FIRST, shard(2, 2, command=b"dtw")],
    "the version of warpmatch (1 and 2)": [FIRST, shard(2, 2, facts=b"the version of warpmatch\t2\n")],
}


@pytest.mark.parametrize("message", REFUSALS)
def test_refusals(wm, message):
    assert message in wm.error(1, "merge", *saved(*REFUSALS[message]))


def test_a_refusal_leaves_the_output_alone(wm):
    names = saved(FIRST, SECOND)
    Path("out").write_text("before")
    assert "absent" in wm.error(1, "merge", *names, "absent", "-o", "out")
    assert "same file" in wm.error(2, "merge", *names, "-o", "s1")
    assert "SHARD... is missing" in wm.error(2, "merge", "-o", "out")
    assert (Path("out").read_text(), files_here()) == ("before", ["out", *names])
