"""Objects that keep a context of their own, which serves one call at a time."""

import contextlib
import os
import threading
import weakref
from collections.abc import Iterator


class Shared:
    """Threads take turns at it, and a forked child gets a lock of its own."""

    def __init__(self, noun: str) -> None:
        self._noun = noun
        self._lock = threading.RLock()
        self._busy = False
        _living.add(self)

    def _after_fork(self) -> None:
        """The child lacks the thread that may have been in a call."""
        self._lock = threading.RLock()
        self._busy = False

    @contextlib.contextmanager
    def _turn(self) -> Iterator[None]:
        with self._lock:
            if self._busy:
                raise RuntimeError(f"the {self._noun} is in the middle of another call on this thread")
            try:
                self._busy = True
                yield
            finally:
                self._busy = False


_living: "weakref.WeakSet[Shared]" = weakref.WeakSet()


def _after_fork() -> None:
    for shared in _living:
        shared._after_fork()


os.register_at_fork(after_in_child=_after_fork)
