"""The lines of a command's input."""

import gzip
import io
import sys
import zlib
from collections.abc import Iterator

_GZIP, _ZSTD = b"\x1f", b"\x28\xb5\x2f\xfd"
_LONGEST_LINE = 1 << 28  # characters; the cs tag of a whole chromosome fits


def name_of(path: str) -> str:
    return "standard input" if path == "-" else path


def opened(path: str) -> io.BufferedReader:
    """Opens a file, or standard input for "-"."""
    return open(sys.stdin.fileno() if path == "-" else path, "rb", closefd=path != "-")


def lines_in(file: io.BufferedReader, name: str) -> Iterator[str]:
    """The file may be plain or gzip."""
    start = file.peek(len(_ZSTD))
    if start.startswith(_ZSTD):
        raise ValueError(f"{name}: the input may be plain or gzip; pipe this through zstd -dc")
    content = gzip.GzipFile(fileobj=file) if start.startswith(_GZIP) else file
    try:
        with io.TextIOWrapper(content, "utf-8-sig", "backslashreplace") as text:
            for number, line in enumerate(iter(lambda: text.readline(_LONGEST_LINE + 1), ""), 1):
                if len(line) > _LONGEST_LINE:
                    raise ValueError(f"{name}: line {number} has over {_LONGEST_LINE:,} characters")
                yield line
    except (EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise ValueError(f"{name}: the gzip data is damaged or cut short: {error}") from None
