"""Reads the help back into tables. The commands in C and those in Python lay it out alike."""

import re
import subprocess
from collections.abc import Iterator
from typing import NamedTuple

NOTICE = "`make manual` writes this file from the commands' help. Do not edit it."


class Option(NamedTuple):
    flags: tuple[str, ...]  # none for an operand
    value: str  # as in N|all; empty for a switch
    text: str

    @property
    def name(self) -> str:
        return next((flag for flag in self.flags if flag.startswith("--")), self.value)

    @property
    def words(self) -> list[str]:
        """The values that it names, or that its text opens with, as in "csv, tsv, parquet"."""
        named = [word for word in self.value.split("|") if word.islower()]
        listed = re.match(r"(\S+, ){2,}\S*\w", re.sub(r" \(.*?\)", "", self.text))
        if named or not listed or not self.value:
            return named
        return [word for word in listed[0].split(", ") if word != "or"]

    @property
    def takes_path(self) -> bool:
        return not {"FILE", "DIR"}.isdisjoint(self.value.split("|"))


class Group(NamedTuple):
    title: str
    options: list[Option]


class Command(NamedTuple):
    name: str
    summary: str
    usages: list[str]
    paragraphs: list[str]
    groups: list[Group]
    examples: list[str]

    def options(self) -> Iterator[Option]:
        """With those that a title implies, as "... or one as in --a-layout and --b-layout" does."""
        for title, options in self.groups:
            yield from (option for option in options if option.flags)
            for prefix in re.findall(r"--\w+-", title):
                yield from (option._replace(flags=(prefix + option.name[2:],)) for option in options)


class Program(NamedTuple):
    paragraphs: list[str]
    commands: list[Command]


def _parts(executable: str, *topic: str) -> list[str]:
    printed = subprocess.run([executable, "help", *topic], stdout=subprocess.PIPE, text=True, check=True)
    return printed.stdout.removeprefix("Usage: ").rstrip().split("\n\n")


def _in_one_line(text: str) -> str:
    return " ".join(text.split())


def _is_list(part: str) -> bool:
    return re.match(r".*:\n  ", part) is not None


def _entries(part: str) -> list[tuple[str, str]]:
    """The terms of a list, each with its text."""
    entries = re.findall(r"^  (\S.*?)(?: |\n) +(.*(?:\n   .*)*)", part, re.MULTILINE)
    return [(term, _in_one_line(text)) for term, text in entries]


def _option(term: str, text: str) -> Option:
    words = term.replace(", ", " ").split()
    flags = tuple(word for word in words if word.startswith("-"))
    return Option(flags, " ".join(words[len(flags) :]), text)


def _lines(part: str) -> list[str]:
    return [line.strip() for line in part.splitlines()]


def _command(executable: str, name: str, summary: str) -> Command:
    usages, *parts, examples = _parts(executable, name)
    paragraphs: list[str] = []
    groups: list[Group] = []
    for part in parts:
        if _is_list(part):
            groups.append(Group(part.partition(":\n")[0], [_option(*entry) for entry in _entries(part)]))
        else:
            paragraphs.append(_in_one_line(part))
    return Command(name, summary, _lines(usages), paragraphs, groups, _lines(examples)[1:])


def read_help(executable: str) -> Program:
    _, *parts = _parts(executable)
    (listed,) = filter(_is_list, parts)
    paragraphs = [_in_one_line(part) for part in parts if part != listed]
    return Program(paragraphs, [_command(executable, *entry) for entry in _entries(listed)])
