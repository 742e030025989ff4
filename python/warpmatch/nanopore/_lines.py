"""The PAF lines of mapped signal, whose query coordinates are samples. docs/command-line.md has the tags."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from warpmatch._plain import plain
from warpmatch.nanopore._reference import Reference
from warpmatch.nanopore._tables import Column, Mappings

UNMAPPED = "0\t0\t*\t*\t0\t0\t0\t0\t0\t0"  # columns 3 to 12, as minimap2 has them
RATE_TAG = "\tfd:f:"


class Line(NamedTuple):
    """A read's line, but for its false discovery rate, which goes between the head and the tail."""

    head: str
    tail: str
    p_value: float


def matches(found: Mappings, reference: Reference, rows: Sequence[int] | slice) -> Iterator[str]:
    """Yields columns 3 to 12 of some rows, and their tags as far as the p-value."""
    names = "sample_begin sample_end strand target target_begin target_end events mapq distance p_value"
    columns = (getattr(found, name)[rows].tolist() for name in names.split())
    for first, last, strand, target, begin, end, events, mapq, distance, p in zip(*columns, strict=True):
        if target < 0:
            yield f"{UNMAPPED}\tev:i:{events}\tpv:f:1"
        else:
            name = plain(reference.names[target]) or f"unnamed_{target + 1}"
            yield (
                f"{first}\t{last}\t{'+' if strand > 0 else '-'}\t"
                f"{name}\t{reference.lengths[target]}\t{begin}\t{end}\t"
                f"{min(events, end - begin)}\t{end - begin}\t{mapq}\t"
                f"tp:A:P\tdt:f:{distance:.6g}\tev:i:{events}\tpv:f:{p:.6g}"
            )


def without_match(line: str) -> str:
    """Makes a line that of an unmapped read. It keeps the tags from the count of events on."""
    name, length, *fields = line.split("\t")
    return line if fields[2] == "*" else "\t".join([name, length, UNMAPPED, *fields[12:]])


def path_tags(found: Mappings, reference: Reference, row: int) -> str:
    """Each tag follows a tab."""
    sample, level, position = found.path(row)
    if len(position) == 0:
        return ""
    first, last = int(position.min()), int(position.max())
    levels = reference.levels(found.target[row], first, last + 1, strand=found.strand[row])
    expected = levels[position - first]
    tags: dict[str, Column] = {"ps:B:I": sample, "pp:B:I": position, "pl:B:f": level, "pe:B:f": expected}
    return "".join(
        f"\t{tag}" + (",%.3f" if items.dtype == np.float32 else ",%d") * len(items) % tuple(items.tolist())
        for tag, items in tags.items()
    )
