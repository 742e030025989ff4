"""Lays out the help of a Python command as the executable does its own. scripts/manual reads both."""

import argparse
import textwrap
from collections.abc import Iterator

_WIDTH, _TEXT_COLUMN = 80, 24


def _entry(action: argparse.Action) -> Iterator[str]:
    term = "  " + f"{', '.join(action.option_strings)} {action.metavar or ''}".strip()
    if len(term) + 2 > _TEXT_COLUMN:
        yield term
        term = ""
    first, later = term.ljust(_TEXT_COLUMN), " " * _TEXT_COLUMN
    yield from textwrap.TextWrapper(_WIDTH, first, later, break_on_hyphens=False).wrap(action.help or "")


def listing(group: argparse._ArgumentGroup) -> Iterator[str]:
    """The lines of a group, after an empty one. A group with nothing to show has none."""
    shown = [action for action in group._group_actions if action.help != argparse.SUPPRESS]
    if shown and group.title:
        yield from ("", f"{group.title[0].upper()}{group.title[1:]}:")
        for action in shown:
            yield from _entry(action)
