"""Finding files of signal, and receiving their reads from the program in _reader.py."""

import contextlib
import fcntl
import os
import pickle
import re
import signal
import stat
import subprocess
import sys
import tempfile
from collections.abc import Generator, Iterable, Iterator
from typing import IO, Any, TypeAlias

import numpy as np

from warpmatch._arguments import read_integer
from warpmatch._text import name_of
from warpmatch.nanopore import _reader
from warpmatch.nanopore._chemistry import Chemistry
from warpmatch.nanopore._reader import FORMATS, File
from warpmatch.nanopore._reads import Reads, offsets_of

AnyPath: TypeAlias = str | bytes | os.PathLike[str] | os.PathLike[bytes]

BATCH_SAMPLES = 1 << 25

_MOST_THREADS = 8  # for slow5lib, which holds some reads for each
_PIPE_BYTES = 1 << 20
_SECONDS_TO_END = 1
_ENDINGS = tuple(f".{kind}" for kind in FORMATS)

# ---- Finding ----


def _resolved(path: str) -> str:
    """A path that means the same to another process, as /dev/stdin does not, or "" if there is none."""
    real = os.path.realpath(path)
    return real if path != "-" and os.path.exists(real) else ""


def _files_under(folder: str, seen: set[tuple[int, int]]) -> Iterator[File]:
    """A file that is no signal is passed over, unless its name says that it should be."""
    status = os.stat(folder)
    if (status.st_dev, status.st_ino) in seen:  # through a link
        return
    seen.add((status.st_dev, status.st_ino))
    for name in sorted(name for name in os.listdir(folder) if not name.startswith(".")):
        path = os.path.join(folder, name)
        if os.path.isdir(path):
            yield from _files_under(path, seen)
        elif name.lower().endswith(_ENDINGS) or (
            os.path.isfile(path) and os.access(path, os.R_OK) and _reader.format_of(path)
        ):
            yield _file_at(path)


def _file_at(path: str) -> File:
    status = os.stat(path)
    if not (stat.S_ISREG(status.st_mode) and (kind := _reader.format_of(path))):
        raise _reader.unknown_format(path, status.st_size)
    return path, _resolved(path), kind


def find(paths: list[str]) -> list[File]:
    """Lists the files. A pipe's format is not known yet."""
    files: list[File] = []
    for path in paths:
        if path != "-" and os.path.isdir(path):
            if not (found := list(_files_under(path, set()))):
                raise ValueError(f"{path}: the folder holds no POD5, BLOW5, SLOW5 or FAST5 files")
            files += found
        elif path == "-" or not stat.S_ISREG(os.stat(path).st_mode):
            files.append((path, _resolved(path), None))
        else:
            files.append(_file_at(path))
    return files


# ---- Receiving ----


def _reachable(file: File, stack: contextlib.ExitStack) -> File:
    """Opens a file that the reader cannot."""
    name, source, kind = file
    if source:
        return file
    descriptor = os.dup(0) if name == "-" else os.open(name, os.O_RDONLY)
    stack.callback(os.close, descriptor)
    return name_of(name), descriptor, kind


@contextlib.contextmanager
def _started(order: _reader.Order, log: IO[bytes]) -> Iterator["subprocess.Popen[bytes]"]:
    """The reader has a process group of its own, so that Ctrl-C is for this process alone to handle."""
    modules = os.pathsep.join(map(os.path.abspath, sys.path))
    with tempfile.TemporaryFile() as pickled:
        pickle.dump(order, pickled)
        pickled.seek(0)
        reader = subprocess.Popen(
            [sys.executable, "-P", _reader.__file__],
            stdin=pickled,
            stdout=subprocess.PIPE,
            stderr=log,
            pass_fds=[source for _, source, _ in order[0] if isinstance(source, int)],
            env=os.environ | {"PYTHONPATH": modules, "OPENBLAS_NUM_THREADS": "1"},
            start_new_session=True,
        )
    with reader:
        assert reader.stdout
        try:
            yield reader
        finally:
            reader.terminate()  # which lets it remove its temporary files
            reader.stdout.close()
            with contextlib.suppress(subprocess.TimeoutExpired):
                reader.wait(_SECONDS_TO_END)
            reader.kill()


def _complaint(log: IO[bytes]) -> str:
    """The first error that slow5lib printed, without its colours and its place in the source."""
    log.seek(0)
    text = re.sub(r"\x1b\[[\d;]*m", "", log.read(1 << 16).decode(errors="backslashreplace"))
    found = re.search(r"::ERROR\] *(.*?)\.?(?: At \S+)?$", text, re.MULTILINE)
    return found[1] if found else ""


def _death(reader: "subprocess.Popen[bytes]", name: str | None, log: IO[bytes]) -> Exception:
    code = reader.wait()
    ending = f"the signal '{signal.strsignal(-code)}'" if code < 0 else f"the exit code {code}"
    if name is None or code in (-signal.SIGKILL, _reader.TERMINATED):
        log.seek(0)
        last = log.read().decode(errors="backslashreplace").strip().splitlines()[-1:]
        return OSError(
            ": ".join([f"the process that reads {name or 'the files'} ended with {ending}", *last])
        )
    return _reader.damage(name, _complaint(log) or f"its library ended with {ending}")


def _batch_of(batch: _reader.Batch, files: list[File], pipe: Any) -> Reads:
    chemistry, ids, numbers, lengths = batch
    offsets = offsets_of(lengths)
    samples = np.empty(offsets[-1], np.int16)
    if pipe.readinto(samples) != samples.nbytes:
        raise EOFError
    return Reads(samples, offsets, ids, [files[number][0] for number in numbers], Chemistry(*chemistry))


def _receive(reader: "subprocess.Popen[bytes]", files: list[File], log: IO[bytes]) -> Iterator[Reads]:
    assert reader.stdout
    with contextlib.suppress(OSError):  # the user's pipes may have used up their allowance
        fcntl.fcntl(reader.stdout, fcntl.F_SETPIPE_SZ, _PIPE_BYTES)
    name = None
    try:
        while (message := pickle.load(reader.stdout))[0] != "end":
            word, value = message
            if word == "file":
                name = files[value][0]
            elif word == "batch":
                yield _batch_of(value, files, reader.stdout)
            elif name and isinstance(value, ValueError) and (complaint := _complaint(log)):
                raise _reader.damage(name, complaint)
            else:
                raise value
    except (EOFError, pickle.UnpicklingError):
        raise _death(reader, name, log) from None


def stream(files: list[File], batch_samples: int, threads: int | None) -> Generator[Reads, None, None]:
    threads = min(threads or len(os.sched_getaffinity(0)), _MOST_THREADS)
    with contextlib.ExitStack() as stack:
        files = [_reachable(file, stack) for file in files]
        log = stack.enter_context(tempfile.TemporaryFile(buffering=0))
        fcntl.fcntl(log, fcntl.F_SETFL, os.O_APPEND)  # for the reader, which empties it now and then
        reader = stack.enter_context(_started((files, batch_samples, threads), log))
        empty = True
        for reads in _receive(reader, files, log):
            empty = False
            yield reads
    if empty:
        others = f" and {len(files) - 1:,} more" if len(files) > 1 else ""
        raise ValueError(f"{files[0][0]}{others}: there are no reads")


def read(
    paths: AnyPath | Iterable[AnyPath], *, batch_samples: int = BATCH_SAMPLES, threads: int | None = None
) -> Generator[Reads, None, None]:
    """Yields the reads of POD5, BLOW5, SLOW5 and FAST5 files in batches. It needs the extra `nanopore`.

    Another process reads the next batch while the caller works on this one. A damaged file raises ValueError
    when its turn comes, and so does the end if there was no read at all.

    Args:
        paths: Files, which are told apart by their content, and folders, which are searched at every depth in
            the order of their names. "-" is standard input.
        batch_samples: The most samples in a batch, unless one read has more.
        threads: The most that decompress a BLOW5 file.
    """
    names = [paths] if isinstance(paths, str | bytes | os.PathLike) else list(paths)
    if not names:
        raise ValueError("paths is empty; give a file or a folder")
    for name, count in ("batch_samples", batch_samples), ("threads", threads or 1):
        if read_integer(name, count) < 1:
            raise ValueError(f"{name} is {count}; it must be 1 or more")
    return stream(find(list(map(os.fsdecode, names))), int(batch_samples), threads and int(threads))
