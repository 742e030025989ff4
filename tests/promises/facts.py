"""Lists of facts. In a file, a line is a subject and then what holds of it: `subject: fact; fact`."""

from pathlib import Path

ROOT = Path(__file__).parents[2]
_LISTS = Path(__file__).with_name("lists")
_HEADING = "# `make promises` adds to this list. Nothing in it may change or go: see docs/compatibility.md."


def read(name):
    """Returns pairs of a subject and a fact, as the other modules yield them."""
    lines = (_LISTS / f"{name}.txt").read_text().splitlines()[1:]
    entries = (line.split(": ", 1) for line in lines)
    return [(subject, fact) for subject, facts in entries for fact in facts.split("; ")]


def write(name, pairs):
    (_LISTS / f"{name}.txt").write_text(f"{_HEADING}\n{text_of(pairs)}")


def text_of(pairs):
    subjects = {}
    for subject, fact in dict.fromkeys(pairs):
        subjects.setdefault(subject, []).append(fact)
    return "".join(f"{subject}: {'; '.join(facts)}\n" for subject, facts in subjects.items())


def without(pairs, others):
    others = set(others)
    return [pair for pair in pairs if pair not in others]
