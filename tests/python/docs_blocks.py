"""The blocks of code in the README, the manual and the man page."""

import doctest
import re
import textwrap
from pathlib import Path
from typing import NamedTuple

import numpy as np

import warpmatch as wm

ROOT = Path(__file__).parents[2]


class Block(NamedTuple):
    page: Path
    line: int
    language: str
    text: str

    def __str__(self):
        return f"{self.page.name}:{self.line}"


def _matches(page, pattern):
    text = page.read_text()
    for match in re.finditer(pattern, text, re.DOTALL | re.MULTILINE):
        yield text.count("\n", 0, match.start()) + 1, *match.groups()


def _read():
    for page in [ROOT / "README.md", *sorted([*ROOT.glob("docs/*.md"), *ROOT.glob("examples/*.md")])]:
        for line, language, text in _matches(page, r"^ *```(\S*)\n(.*?)^ *```"):
            yield Block(page, line, language, textwrap.dedent(text))
    page = ROOT / "share/man/man1/warpmatch.1"
    for line, text in _matches(page, r"^\.EX\n(.*?)^\.EE"):
        yield Block(page, line, "sh", text.replace(r"\-", "-").replace(r"\(aq", "'"))


BLOCKS = list(_read())


def blocks_in(language):
    return [block for block in BLOCKS if block.language == language]


def needs_cluster(block):
    return "wm.distributed" in block.text


def replay(block):
    """A session at Python's prompt must print what it shows."""
    names = {"np": np, "wm": wm}
    session = doctest.DocTestParser().get_doctest(block.text, names, str(block), str(block.page), block.line)
    failed, attempted = doctest.DocTestRunner(verbose=False).run(session)
    assert attempted > 0
    assert failed == 0
