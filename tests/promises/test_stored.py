"""What the first release stored keeps opening.

The other files in stored/ are opened beside the tests of their formats: the index in formats/index_test.c,
the tree in rtree/file_test.c, and the shards in cli/test_merge.py and python/test_join_shards.py.
"""

import hashlib
import pickle
import shutil
import subprocess

import pytest

from .sources import STORED

PAF = "q 8780 0 8780 + t 9000 100 8900 8770 8810 255 NM:i:40 AS:i:17450 cg:Z:2898=30D2972=10I2900="


def resume(executable, folder, stored, name, *options):
    """Runs the job that the checkpoints are of."""
    target = "".join("ACGT"[byte % 4] for byte in hashlib.shake_128(b"target").digest(9000))
    query = target[100:3000] + target[3030:6000] + "ACGTACGTAC" + target[6000:8900]
    (folder / "q.fa").write_text(f">q\n{query}\n")
    (folder / "t.fa").write_text(f">t\n{target}\n")
    shutil.copy(STORED / "checkpoints" / stored, folder / name)
    line = [executable, "align", "q.fa", "t.fa", "--checkpoint", ".", *options]
    return subprocess.run(line, cwd=folder, capture_output=True, text=True, check=False)


@pytest.mark.parametrize("phase", [1, 2, 3, 4])
def test_a_long_pair_resumes(executable, tmp_path, phase):
    result = resume(executable, tmp_path, f"phase_{phase}", "warpmatch.checkpoint")
    assert (result.stdout.split(), result.stderr) == (PAF.split(), "")


def test_the_checkpoint_is_not_just_passed_over(executable, tmp_path):
    result = resume(executable, tmp_path, "phase_3", "warpmatch.checkpoint", "--gap-open", "8")
    assert "belongs to other scoring" in result.stderr


def test_a_finished_batch_is_taken(executable, tmp_path):
    result = resume(executable, tmp_path, "batch-1.results", "batch-1.results", "--verbose")
    assert result.stdout.split() == PAF.split()
    assert "taken from the checkpoint: 1\n" in result.stderr


@pytest.fixture
def wm():
    pytest.importorskip("warpmatch._native")
    return pytest.importorskip("warpmatch")


def unpickled(name):
    return pickle.loads((STORED / "pickles" / f"{name}.pickle").read_bytes())


def test_a_pickled_scoring(wm):
    scoring = unpickled("scoring")
    assert scoring == wm.Scoring(match=3, mismatch=-4, gap_open=5, gap_extend=1)
    assert wm.align("AAAACCCC", "AAAAGCCCC", scoring).score.tolist() == [8 * 3 - 5]


def test_pickled_hits(wm):
    hits = unpickled("hits")
    targets = wm.Database({"short": "MKTAYIAKQRQISFVK", "long": "MKTAYIAKWWQRQISFVK"})
    again = targets.search({"query": "MKTAYIAKQRQISFVK"}, detail="cigar").columns
    assert (hits.score.tolist(), hits[1:].cigar.tolist()) == ([77, 64], ["8=2D8="])
    assert len(hits.columns) == 17
    assert all(column.tolist() == again[name].tolist() for name, column in hits.columns.items())


def test_pickled_matches(wm):
    """They are of the query 1, 2 in the signal 0, 1, 2, 9, 1, 5, unscaled."""
    matches = unpickled("matches")
    assert isinstance(matches, wm.Matches)
    assert matches.index.tolist() == [[0, 0, -1]]
    assert (matches.begin.tolist(), matches.end.tolist()) == ([[1, 4, -1]], [[3, 6, -1]])
    assert matches.distance.tolist() == [[0, 3, float("inf")]]


def test_a_pickled_tree(wm):
    """It has the boxes (0, 0, 1, 1) and (2, 2, 3, 4), with the ids 7 and 9."""
    tree = unpickled("tree")
    assert (type(tree), len(tree), tuple(tree.bounds)) == (wm.RTree, 2, (0, 0, 3, 4))
    assert [side.tolist() for side in tree.query([[1, 1, 2, 2], [3, 4, 5, 5]])] == [[0, 0, 1], [7, 9, 9]]
