"""Refusing compressed data that expands as only a bomb does. src/formats/source.c has the same rule."""

import gzip
import io
from typing import IO, Any

_TRUSTED_BYTES, _MOST_EXPANSION = 256 << 20, 1000


def check_expansion(name: str, packed_bytes: int, unpacked_bytes: int) -> None:
    if unpacked_bytes > max(_TRUSTED_BYTES, _MOST_EXPANSION * packed_bytes):
        raise ValueError(
            f"{name}: it expands over {_MOST_EXPANSION} times, as a compression bomb does; "
            "if it is sound, decompress it first"
        )


class _Counted:
    """A pipe cannot tell how much of it has been read."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file, self.size = file, 0

    def read(self, size: int) -> bytes:
        self.size += len(content := self._file.read(size))
        return content


class _Gunzipped(io.RawIOBase):
    def __init__(self, file: IO[bytes], name: str) -> None:
        self._name, self._packed, self._size = name, _Counted(file), 0
        self._gzip = gzip.GzipFile(mode="rb", fileobj=self._packed)  # type: ignore[call-overload]

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        size: int = self._gzip.readinto1(buffer)
        self._size += size
        check_expansion(self._name, self._packed.size, self._size)
        return size


def gunzipped(file: IO[bytes], name: str) -> io.BufferedReader:
    return io.BufferedReader(_Gunzipped(file, name), 1 << 16)
