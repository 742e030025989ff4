"""Searching a long signal."""

from collections.abc import Callable
from typing import Any, Unpack

import numpy as np
import numpy.typing as npt

from warpmatch import _native
from warpmatch._array import Array, name_of_device
from warpmatch._dlpack import HOST
from warpmatch._dtw_options import Cost, Count, SignalScaling, read_k, read_options
from warpmatch._frameworks import AnyArray, item_type_of
from warpmatch._matches import Matches, matches_of
from warpmatch._series import Home, Series, SeriesSet, cut, home_of, read_set
from warpmatch._session import Settings, run
from warpmatch._shared import Loaded


class Signal(Loaded):
    """A long series, or several *subjects*, copied once and kept on each device with room for it.

    One that outgrows `memory` is kept in a temporary file, and goes through a small card in pieces.

    A sample with a value that is NaN, infinite or masked is a gap, which no match includes. `len` counts the
    samples of all the subjects. Threads may share a signal, and their calls take turns.

    Args:
        x: An array of shape (time[, channels]) or a list of numbers, or a list of such subjects.
        **settings: `device`, `threads`, `memory` and `progress`, for loading and searching; see `Settings`.

    Attributes:
        mean, deviation, minimum, maximum: Of the samples that are not gaps, or NaN. Each is a float, or a
            NumPy array if `x` has an axis of channels. The deviation is the population's.
        channels, gaps: Their counts.
        offsets: End to end, subject i runs from `offsets[i]` to `offsets[i + 1]`.
        dtype: "float32" or "float64": how the samples are kept.
        device: Its own, which first loaded it if it had room.
    """

    def __init__(self, x: Series, **settings: Unpack[Settings]) -> None:
        super().__init__("signal", settings)
        subjects = read_set("signal", x, in_rows=False)
        self._sample = subjects.values.shape[1:]
        self._home = home = subjects.home.stand_in()
        options = read_options(home.stream, "raw")
        self._handle = self._run({}, home, _native.make_signal, subjects.argument(), options)

        description = _native.describe_signal(self._handle)
        self._length, self.gaps, self.channels, self._device, self.dtype, offsets, measures = description
        self.device = name_of_device(self._device)
        self.offsets: npt.NDArray[np.int64] = np.frombuffer(offsets, np.int64)
        self.mean, self.deviation, self.minimum, self.maximum = map(self._read_measure, measures)

    def _read_measure(self, items: bytearray) -> Any:
        return np.frombuffer(items) if self._sample else float(np.frombuffer(items)[0])

    def _run(self, settings: Settings, home: Home, function: Callable[..., Any], *arguments: object) -> Any:
        return home.framework.persist(home.array, self._call, settings, function, *arguments)

    def _read_queries(self, queries: Series) -> tuple[SeriesSet, Home]:
        """Returns them where the library takes them, and the home that they had."""
        shape = getattr(queries, "shape", ())
        asked = read_set("queries", queries, in_rows=tuple(shape[1:]) != (self.channels,))
        return asked if asked.home.device in (HOST, self._device) else asked.fetch(), asked.home

    def _search(
        self,
        function: Callable[..., "_native._Matches"],
        queries: Series,
        k: Count,
        settings: Settings,
        **choices: Any,
    ) -> Matches:
        asked, given = self._read_queries(queries)
        home, options = home_of(given, self._home), read_options(asked.home.stream, **choices)
        most = read_k(k, choices["max_distance"])
        found = self._run(settings, home, function, self._handle, asked.argument(), most, options)
        return matches_of(found, asked.count, most, home, in_signal=True)

    def scan(
        self,
        queries: Series,
        k: Count = "auto",
        radius: int | None = None,
        *,
        cost: Cost = "squared",
        scaling: SignalScaling = "z",
        max_distance: float | None = None,
        overlap: bool = False,
        **settings: Unpack[Settings],
    ) -> Matches:
        """Finds each query's nearest windows of its own length.

        Matches are taken from the nearest on, and one that overlaps an earlier one is passed over.

        Args:
            queries: One, of shape (time[, channels]). Or a list, or an array with one in each row.
            k: The most matches for a query, or "all" or None. By default 1, or all with `max_distance`.
            radius: How far a path may stray from the diagonal, in samples. A small one is much faster.
            cost: As for `dtw`.
            scaling: "z" gives each query and each window the mean 0 and the deviation 1. "rescaled" gives
                the queries the signal's, and leaves the windows as they are. "raw" changes neither.
            max_distance: The largest distance to report.
            overlap: Let matches overlap.
            **settings: These replace the signal's for this call.
        """
        choices = {"cost": cost, "scaling": scaling, "max_distance": max_distance}
        return self._search(_native.scan, queries, k, settings, radius=radius, overlap=overlap, **choices)

    def locate(
        self,
        queries: Series,
        k: Count = "auto",
        *,
        cost: Cost = "squared",
        scaling: SignalScaling = "raw",
        max_distance: float | None = None,
        **settings: Unpack[Settings],
    ) -> Matches:
        """Finds each query's nearest stretches of any length, by subsequence DTW. They do not overlap.

        The arguments are as for `scan`, except that `scaling` changes only the queries.
        """
        choices = {"cost": cost, "scaling": scaling, "max_distance": max_distance}
        return self._search(_native.locate, queries, k, settings, **choices)

    def scale(
        self, queries: Series, *, scaling: SignalScaling = "z", **settings: Unpack[Settings]
    ) -> AnyArray:
        """Returns the queries as a search compares them, in float64: an array of their shape, or a list."""
        asked, given = self._read_queries(queries)
        options = read_options(asked.home.stream, scaling)
        made, view = asked.home.empty(asked.values.shape)
        self._run(settings, asked.home, _native.scale, self._handle, asked.argument(), options, view)
        scaled = given.present(made) if asked.home is given else given.deliver(made)
        return scaled if asked.alone or asked.offsets is None else cut(scaled, asked.offsets)

    def export(self) -> AnyArray:
        """Returns the subjects end to end, with NaN for gaps, as the kind of array that went in."""
        home = self._home

        # A framework's memory is free only in the order of its stream, which this call does not follow.
        view = run({}, _native.allocate, home.device, item_type_of(self.dtype), (len(self), self.channels))
        self._run({}, home, _native.read_signal, self._handle, view)
        return home.framework.receive(Array._of(view.reshape((len(self), *self._sample))), home.given)

    def __len__(self) -> int:
        return self._length

    def __repr__(self) -> str:
        counts = {"subjects": len(self.offsets) - 1, "channels": self.channels}
        more = "".join(f", {count:,} {noun}" for noun, count in counts.items() if count != 1)
        return f"<warpmatch.Signal of {len(self):,} {self.dtype} samples{more}, on {self.device}>"
