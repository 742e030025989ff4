"""What every picture needs: matplotlib, plain text, and a file that appears whole or not at all."""

import io
import os
import shlex
import sys
from typing import Any

from warpmatch._output import whole_file
from warpmatch._plain import plain

try:
    import matplotlib
    from matplotlib.figure import Figure
except ModuleNotFoundError as error:
    line = f"{shlex.quote(sys.executable)} -m pip install 'warpmatch[plot]'"
    raise ModuleNotFoundError(f"plots need {error.name}; install it with: {line}", name=error.name) from None

# For text from the input, in which a dollar sign or a backslash means only itself.
PLAIN: dict[str, Any] = {"parse_math": False, "usetex": False}

# Without a date, the same input gives the same bytes.
_METADATA: dict[str, dict[str, Any]] = {"png": {}, "svg": {"Date": None}, "pdf": {"CreationDate": None}}
_INCHES = (8, 8.5)
_DOTS_PER_INCH = 150


def printable(text: str, most: int) -> str:
    """Leaves out the middle of a long text, since names tend to differ at their ends."""
    if len(text := plain(text)) > most:
        text = f"{text[: most // 2]}…{text[len(text) - (most - 1) // 2 :]}"
    return "".join(letter if letter.isprintable() else " " for letter in text)


def format_of(path: str | os.PathLike[str]) -> str:
    kind = os.path.splitext(path)[1][1:].lower()
    if kind not in _METADATA:
        raise ValueError(
            f"cannot tell a format from {os.fspath(path)!r}; end the name with .png, .svg or .pdf"
        )
    return kind


def new_figure(for_pyplot: bool) -> Figure:
    if not for_pyplot:
        return Figure(_INCHES, layout="constrained")
    from matplotlib import pyplot

    return pyplot.figure(figsize=_INCHES, layout="constrained")


def render(figure: Figure, kind: str) -> bytes:
    content = io.BytesIO()
    with matplotlib.rc_context({"svg.hashsalt": "warpmatch"}):
        figure.savefig(content, format=kind, dpi=_DOTS_PER_INCH, metadata=_METADATA[kind])
    return content.getvalue()


def save(figure: Figure, path: str | os.PathLike[str], kind: str) -> None:
    with whole_file(path) as write:
        write(render(figure, kind))
