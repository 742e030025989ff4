"""Arrow arrays as bytes, and in nameless files in TMPDIR."""

import tempfile
from collections.abc import Iterator
from typing import IO, Any

import numpy as np
import numpy.typing as npt
import pyarrow as pa

from warpmatch._join.source import Batch

_LEAST_SHELVED = 1 << 16  # bytes, which repay a file


def _write(batch: Batch, sink: Any) -> None:
    rows = pa.record_batch(batch, list(map(str, range(len(batch)))))
    with pa.ipc.new_stream(sink, rows.schema) as stream:
        stream.write(rows)


def serialized(batch: Batch) -> bytes:
    """An IPC stream, whose columns are named by their numbers."""
    _write(batch, sink := pa.BufferOutputStream())
    return bytes(sink.getvalue())


def _append(batch: Batch, file: IO[bytes]) -> None:
    try:
        _write(batch, file)
        file.flush()
    except OSError as error:
        raise OSError(f"cannot write in {tempfile.gettempdir()}: {error.strerror}; set TMPDIR") from None


class Spool:
    """Batches that are all added, and then read as often as need be."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file, self._starts = file, list[int]()

    def add(self, batch: Batch) -> None:
        self._starts.append(self._file.tell())
        _append(batch, self._file)

    def __iter__(self) -> Iterator[Batch]:
        for start in self._starts:
            self._file.seek(start)
            yield pa.ipc.open_stream(self._file).read_next_batch().columns


class Shelf:
    """It takes arrays that must be held. Those that come after `room` bytes move to mapped files."""

    def __init__(self, room: int | None) -> None:
        self._room = room

    def keep(self, batch: Batch) -> Batch:
        if self._room is None:
            return batch
        self._room -= (size := sum(array.nbytes for array in batch))
        if self._room >= 0 or size < _LEAST_SHELVED:
            return batch
        with tempfile.TemporaryFile() as file:
            _append(batch, file)
            with pa.memory_map(f"/proc/self/fd/{file.fileno()}") as mapped:
                return list(pa.ipc.open_stream(mapped).read_next_batch().columns)

    def keep_numbers(self, numbers: npt.NDArray[Any]) -> npt.NDArray[Any]:
        if self._room is None:
            return numbers
        return np.asarray(self.keep([pa.array(numbers.ravel())])[0].to_numpy()).reshape(numbers.shape)
