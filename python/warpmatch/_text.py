"""The lines of a command's input."""

import contextlib
import gzip
import io
import sys
import zlib
from collections.abc import Iterator

_GZIP, _ZSTD = b"\x1f", b"\x28\xb5\x2f\xfd"


def name_of(path: str) -> str:
    return "standard input" if path == "-" else path


def lines_of(path: str) -> Iterator[str]:
    """Reads a file, plain or gzip, or standard input for "-"."""
    with contextlib.ExitStack() as stack:
        file = stack.enter_context(
            open(sys.stdin.fileno() if path == "-" else path, "rb", closefd=path != "-")
        )
        start = file.peek(len(_ZSTD))
        if start.startswith(_ZSTD):
            raise ValueError(f"{name_of(path)}: the input may be plain or gzip; pipe this through zstd -dc")
        content = stack.enter_context(gzip.GzipFile(fileobj=file)) if start.startswith(_GZIP) else file
        try:
            yield from io.TextIOWrapper(content, "utf-8-sig", "backslashreplace")
        except (EOFError, gzip.BadGzipFile, zlib.error) as error:
            raise ValueError(f"{name_of(path)}: the gzip data is damaged or cut short: {error}") from None
