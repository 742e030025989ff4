"""The examples of docs/python.md. Each block runs by itself, if what it imports is installed."""

import doctest
import re
from pathlib import Path

import numpy as np
import pytest

import warpmatch as wm
from warpmatch import nanopore

PAGE = Path(__file__).parents[2] / "docs" / "python.md"
BLOCKS = re.findall(r"```pycon\n(.*?)```", PAGE.read_text(), re.DOTALL)


def test_every_name_is_described():
    names = [*wm.__all__, *nanopore.__all__]
    assert [name for name in names if not re.search(rf"\b{name}\b", PAGE.read_text())] == []


@pytest.mark.parametrize("block", BLOCKS, ids=range(len(BLOCKS)))
def test_example(block, request, tmp_path, monkeypatch):
    for module in re.findall(r">>> import (\w+)", block):
        pytest.importorskip(module)
    if "cuda" in block:
        request.getfixturevalue("card")
    monkeypatch.chdir(tmp_path)
    example = doctest.DocTestParser().get_doctest(block, {"np": np, "wm": wm}, PAGE.name, str(PAGE), 0)
    failed, attempted = doctest.DocTestRunner(verbose=False).run(example)
    assert attempted > 0
    assert failed == 0
