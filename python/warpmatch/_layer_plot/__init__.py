"""The part of `warpmatch plot` that maps a layer, such as the result of a join.

This module imports no extra. `reading` opens the layers, `marks` takes their shapes apart, `colours` gives
each row its colour, and `drawing` makes the picture.
"""

import argparse
import re
import zlib

from warpmatch._join.options import OF_A_FILE, add_reading
from warpmatch._join.signatures import binary_format

OPTIONS = {"column", *OF_A_FILE, *(f"outline_{name}" for name in OF_A_FILE)}

_TELLING_COLUMNS = {"geometry", "geom", "wkt", "lon", "lng", "longitude", "x", "easting"}


def add_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("options for layers").add_argument
    add("--column", metavar="NAME", help="Colour by this. By default, count or index_right.")
    add = parser.add_argument_group("reading LAYER, or OUTLINE as in --outline-layer").add_argument
    add_reading(add, "")
    add_reading(add, "outline-", is_listed=False)


def is_layer(start: bytes) -> bool:
    """Whether a file that starts so is one for `join`, rather than PAF or a table of `dtw` or `scan`."""
    if binary_format(start) == "gz":
        try:
            start = zlib.decompressobj(wbits=31).decompress(start, 4096)
        except zlib.error:
            return False
    line = start.decode("utf-8-sig", "replace").lstrip().partition("\n")[0].rstrip()
    if binary_format(start) not in (None, "gz", "zst") or line.startswith("{"):
        return True
    fields = line.split("\t")
    if line.startswith("#") or fields[4:5] in (["+"], ["-"], ["*"]):
        return False
    if len(fields) == 1 and re.search("[,;|]", line):
        return True
    return not _TELLING_COLUMNS.isdisjoint(field.strip('"').lower() for field in fields)
