"""--shard for the Python commands. The library writes the file, and docs/formats.md specifies it."""

import argparse
import contextlib
import enum
import hashlib
import os
import re
from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

from warpmatch import _command, _native
from warpmatch._output import opened_file

_MOST_SHARDS = 1_000_000
_LONGEST_VALUE = 100
_NOT_OF_THE_OUTPUT = ("shard", "output", "device", "threads", "memory", "quiet", "verbose")


class Shard(NamedTuple):
    number: int  # from 1
    total: int


class Role(enum.IntEnum):
    """Of wm_shard_piece_role."""

    TEXT = 0
    SEPARATOR = 4
    P_VALUE = 5
    ACCEPTED = 6
    REJECTED = 7
    RATE = 8


def _read_shard(text: str) -> Shard:
    found = re.fullmatch(r"([0-9]{1,18})/([0-9]{1,18})", text)
    if not (found and 1 <= int(found[1]) <= int(found[2]) <= _MOST_SHARDS):
        raise argparse.ArgumentTypeError(f"{text!r} is not I/N, such as 1/4 to 4/4, with N up to a million")
    return Shard(int(found[1]), int(found[2]))


def add_option(parser: argparse.ArgumentParser, divided: str) -> None:
    about = f"Do only part I of N of {divided}, from 1/4 to 4/4, and write a shard for 'warpmatch merge'."
    parser.add_argument_group("on a cluster").add_argument(
        "--shard", metavar="I/N", type=_read_shard, help=about
    )


def refuse_terminal(options: argparse.Namespace) -> None:
    if options.shard and options.output == "-" and os.isatty(1):
        _command.fail(_command.USAGE, "a shard is binary, and standard output is a terminal; give -o a file")


class Fingerprint:
    """Of bytes that are added in turn, however they are cut."""

    def __init__(self) -> None:
        self._hash = hashlib.sha256()

    def add(self, content: object) -> "Fingerprint":
        """It takes any contiguous buffer."""
        self._hash.update(content)  # type: ignore[arg-type]
        return self

    def add_value(self, value: object) -> "Fingerprint":
        return self.add(ascii(value).encode() + b"\n")

    def __str__(self) -> str:
        return self._hash.hexdigest()[:16]


def _shown(value: object) -> str:
    if value is None or isinstance(value, bool):
        return "given" if value else "not given"
    text = ascii(value)
    return text if len(text) <= _LONGEST_VALUE else f"a long value, {Fingerprint().add_value(value)}"


class Writer:
    def __init__(self, context: _native.Context, handles: "list[_native._Shard]") -> None:
        self._context, self._handles = context, handles

    def write(self, key: int, content: bytes, role: Role = Role.TEXT) -> None:
        _native.write_shard(self._context, self._handles[0], key, role, content)

    def state(self, name: str, value: object) -> None:
        """Adds a fact that all the shards of the job must share."""
        _native.state_shard(self._context, self._handles[0], name, str(value))

    def state_options(
        self, options: argparse.Namespace, paths: Collection[str], defaults: Mapping[str, object]
    ) -> None:
        """`paths` names the options whose files are stated by their contents."""
        for name, given in vars(options).items():
            if name not in (*_NOT_OF_THE_OUTPUT, *paths):
                self.state(
                    f"--{name.replace('_', '-')}", _shown(defaults.get(name) if given is None else given)
                )


@contextlib.contextmanager
def output(command: str, options: argparse.Namespace, max_rate: float = 1) -> Iterator[Writer]:
    """The shard takes its place unless an exception comes."""
    number, total = options.shard
    with _command.guarded(options.output), opened_file(options.output) as (context, files):
        handles = [_native.begin_shard(context, files[0], command, number, total, max_rate)]
        try:
            yield Writer(context, handles)
            _native.end_shard(context, handles[0])
        finally:
            handles.clear()  # or the shard would keep its file from being discarded
