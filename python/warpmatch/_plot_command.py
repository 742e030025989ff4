"""warpmatch plot"""

import argparse
import os
import sys
from typing import TYPE_CHECKING

import numpy as np

from warpmatch import _command, _paf
from warpmatch._command import USAGE, fail

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_FORMATS = ("png", "svg", "pdf")

_DESCRIPTION = """\
Draws each alignment of a PAF file, plain or gzip, as a path in the plane of
target and query, coloured by its identity, above a graph of that identity along
the target. Several sequences lie end to end on their axis.

A cg tag with = and X, or a cs tag, gives the identity along the path. Otherwise
an alignment has one identity throughout, from its count of matches."""

_EXAMPLES = """\
  warpmatch align a.fa b.fa | warpmatch plot - -o ab.png
  warpmatch plot contigs.paf.gz --target chr2 -o chr2.svg"""


def _count(text: str) -> int:
    if not (text.isascii() and text.isdigit() and 0 < int(text) < 2**62):
        raise argparse.ArgumentTypeError(f"{text!r} is not a count of 1 or more")
    return int(text)


def _parser() -> _command.Parser:
    parser = _command.Parser("plot", "FILE.paf -o PICTURE [OPTIONS]", _DESCRIPTION, _EXAMPLES)
    add = parser.add_argument
    add("input", metavar="FILE.paf", help="The alignments, or - for standard input.")
    add("-o", "--output", metavar="PICTURE", required=True, help="It appears whole or not at all.")
    add("--format", choices=_FORMATS, metavar="|".join(_FORMATS), help="By default, the picture's ending.")
    add("--title", metavar="TEXT", help="By default, a summary of the alignments.")
    add("--query", metavar="NAME", action="append", help="Draw only this query. It may be repeated.")
    add("--target", metavar="NAME", action="append", help="Likewise for a target.")
    add("--window", metavar="N", type=_count, help="Columns over which identity is averaged.")
    return parser


def _check_output(options: argparse.Namespace) -> str:
    """Returns the picture's format."""
    path = options.output
    kind: str = options.format or os.path.splitext(path)[1][1:].lower()
    if kind not in _FORMATS:
        fail(
            USAGE,
            f"cannot tell a format from '{path}'; end the name with .png, .svg or .pdf, or give --format",
        )
    if path == "-" and sys.stdout.isatty():
        fail(USAGE, "standard output is a terminal; give -o a file")
    source = "/dev/stdin" if options.input == "-" else options.input
    if path != "-" and os.path.isfile(path) and os.path.exists(source) and os.path.samefile(path, source):
        fail(USAGE, f"the output '{path}' is also the input")
    return kind


def _draw_alignments(options: argparse.Namespace) -> "Figure":
    from warpmatch import _plot

    alignments, source = _paf.read(options.input), _paf.name_of(options.input)
    wanted = np.ones(len(alignments.strand), np.bool_)
    for role, side in ("query", alignments.query), ("target", alignments.target):
        if names := set(getattr(options, role) or ()):
            for name in sorted(names.difference(side.names)):
                raise ValueError(f"{source}: no alignment has the {role} '{name}'")
            wanted &= np.array([name in names for name in side.names])[side.number]
    if options.verbose:
        _command.say(f"{source}: drawing {wanted.sum():,} of {len(wanted):,} alignments")
    try:
        return _plot.draw(alignments.pick(wanted), options.window, options.title)
    except ValueError as error:
        raise ValueError(f"{source}: {error}") from None


def _work(options: argparse.Namespace) -> None:
    kind = _check_output(options)
    from warpmatch import _picture  # only now, so that the help needs no matplotlib

    _picture.save(_draw_alignments(options), options.output, kind)


def main() -> None:
    _command.run(_parser(), _work)
