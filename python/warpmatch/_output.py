"""A file that appears whole or not at all."""

import contextlib
import os
import shutil
from collections.abc import Callable, Iterator

from warpmatch import _native
from warpmatch._session import USUAL_RESOURCES


@contextlib.contextmanager
def opened_file(path: str | os.PathLike[str]) -> Iterator[tuple[_native.Context, "list[_native._File]"]]:
    """Lends the file in a list. It takes its place unless an exception comes."""
    context = _native.Context(*USUAL_RESOURCES)
    files = [_native.open_file(context, os.fsencode(path))]
    try:
        yield context, files
        _native.commit_file(context, files[0])
    finally:
        files.clear()  # which discards what was not committed, though a traceback holds the frames


@contextlib.contextmanager
def whole_file(path: str | os.PathLike[str]) -> Iterator[Callable[[bytes], None]]:
    """Gives a function that appends. The file takes its place unless an exception comes."""
    with opened_file(path) as (context, files):
        yield lambda content: _native.write_file(context, files[0], content)


@contextlib.contextmanager
def restored_on_failure(path: str) -> Iterator[None]:
    """For one of several files that belong together. An exception brings back what was there, or nothing."""
    folder, name = os.path.split(path)
    kept = os.path.join(folder, f".warpmatch-{os.getpid()}-old{os.path.splitext(name)[1]}")
    if existed := os.path.lexists(path):
        _keep(path, kept)
    try:
        yield
    except BaseException:
        with contextlib.suppress(OSError):  # the first failure is the one to tell, and `kept` then stays
            os.replace(kept, path) if existed else os.remove(path)
            os.remove(kept)  # a link to a file that was never replaced outlasts the renaming
        raise
    with contextlib.suppress(OSError):
        os.remove(kept)


def _keep(path: str, kept: str) -> None:
    try:
        try:
            os.link(path, kept, follow_symlinks=False)
        except OSError:  # some file systems have no links
            shutil.copy2(path, kept, follow_symlinks=False)
    except OSError as error:
        with contextlib.suppress(OSError):
            os.remove(kept)
        raise OSError(f"cannot replace {path}: {error.strerror}") from None
