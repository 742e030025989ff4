"""The pictures of dynamic time warping: a path between two series, and matches in a signal."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, StrMethodFormatter

from warpmatch._paths import Floats, Integers
from warpmatch._picture import PLAIN, new_figure

_COLUMNS = 1200  # across a picture: finer detail cannot be seen
_MOST_LINKS = 80
FIRST, SECOND, GREY, PALE = "#e0701a", "#1f6fb4", "#9a9a9a", "#ededed"


class Match(NamedTuple):
    """`query` is on the scale of `subject`, which is whole."""

    caption: str
    query: Floats
    subject: Floats
    begin: int
    end: int


def outline(values: Floats, first: int = 0) -> tuple[Floats, Floats]:
    """Returns places and values. Of a long series it keeps each column's extremes, so no spike is lost."""
    if len(values) <= 2 * _COLUMNS:
        return first + np.arange(len(values), dtype=np.float64), values
    starts = np.linspace(0, len(values), _COLUMNS, endpoint=False).astype(np.int64)
    extremes = np.stack([np.fmin.reduceat(values, starts), np.fmax.reduceat(values, starts)], axis=1)
    return first + np.repeat(starts, 2).astype(np.float64), extremes.ravel()


def count_samples(axis: Axis, label: str = "") -> None:
    axis.set_major_locator(MaxNLocator(6, integer=True, steps=[1, 2, 5, 10], min_n_ticks=1))
    axis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    axis.set_label_text(label, **PLAIN)


def _limits(samples: int) -> tuple[float, float]:
    margin = max(0.5, samples / 80)
    return -margin, samples - 1 + margin


def _spread(count: int, most: int) -> Integers:
    """Picks places evenly, with the first and the last."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(np.int64)


def _line(axes: Axes, x: Floats, y: Floats, colour: str, width: float = 1.0, label: str = "") -> None:
    axes.plot(x, y, color=colour, linewidth=width, label=label, marker="." if len(x) == 1 else "")


# ---- A path ----


def _draw_plane(axes: Axes, steps: Integers) -> None:
    rows, columns = steps[-1] + 1
    axes.plot([0, columns - 1], [0, rows - 1], color=GREY, linewidth=0.7, linestyle="--")
    shown = steps[_spread(len(steps), 4 * _COLUMNS)].astype(np.float64)
    _line(axes, shown[:, 1], shown[:, 0], "black", 1.6)
    axes.set(xlim=_limits(columns), ylim=_limits(rows))
    axes.grid(color=PALE, linewidth=0.6)


def _draw_links(axes: Axes, steps: Integers, a: Floats, b: Floats) -> None:
    """Draws one series above the other, each in its own range, and joins samples that meet."""
    upper, lower = (lift + (x - x.min()) / (np.ptp(x) or 1) for lift, x in ((1.3, a), (0, b)))
    i, j = steps[_spread(len(steps), _MOST_LINKS)].T
    ends = np.stack([i, upper[i], j, lower[j]], axis=1).reshape(-1, 2, 2)
    axes.add_collection(LineCollection(list(ends), colors=GREY, linewidths=0.5))
    _line(axes, *outline(upper), FIRST)
    _line(axes, *outline(lower), SECOND)
    axes.set(xlim=_limits(max(len(a), len(b))))
    axes.set_yticks([1.8, 0.5], ["a", "b"])
    axes.tick_params(left=False)
    count_samples(axes.xaxis, "Samples that meet")


def draw_path(
    steps: Integers, series: tuple[Floats, Floats] | None, names: tuple[str, str], title: str
) -> Figure:
    """The first series runs up the plane and the second across it. They are drawn too, if they are given."""
    figure = new_figure(False)
    figure.suptitle(title, **PLAIN)
    if series is None:
        plane = side = foot = figure.subplots()
    else:
        grid = figure.add_gridspec(3, 2, width_ratios=[1, 6], height_ratios=[6, 1, 2.4])
        plane = figure.add_subplot(grid[0, 1])
        side, foot = (
            figure.add_subplot(grid[0, 0], sharey=plane),
            figure.add_subplot(grid[1, 1], sharex=plane),
        )
        plane.tick_params(labelleft=False, labelbottom=False)
        places, values = outline(series[0])
        _line(side, values, places, FIRST)
        _line(foot, *outline(series[1]), SECOND)
        side.invert_xaxis()
        side.xaxis.set_major_locator(MaxNLocator(2))
        _draw_links(figure.add_subplot(grid[2, :]), steps, *series)
    _draw_plane(plane, steps)
    count_samples(side.yaxis, names[0])
    count_samples(foot.xaxis, names[1])
    return figure


# ---- Matches ----


def _draw_overview(axes: Axes, subject: Floats, ranges: Integers, name: str) -> None:
    """Marks each match, or each column of the picture that has one."""
    _line(axes, *outline(subject), SECOND, 0.5)
    middles = ranges.mean(axis=1)
    _, firsts = np.unique(np.rint(middles * _COLUMNS / len(subject)), return_index=True)
    axes.plot(
        middles[firsts],
        np.ones(len(firsts)),
        "v",
        color=FIRST,
        markersize=5,
        clip_on=False,
        transform=axes.get_xaxis_transform(),
    )
    axes.set(xlim=_limits(len(subject)))
    axes.set_title(name, loc="left", fontsize=9, **PLAIN)
    count_samples(axes.xaxis)


def _draw_match(axes: Axes, match: Match, query_label: str) -> None:
    """The query is stretched evenly over the match, which has a quarter of its length on either side."""
    length = match.end - match.begin
    first, last = max(0, match.begin - length // 4 - 1), min(len(match.subject), match.end + length // 4 + 1)
    axes.axvspan(match.begin - 0.5, match.end - 0.5, color=PALE, linewidth=0)
    _line(axes, *outline(match.subject[first:last], first), SECOND, 2.0, "Signal")
    places, values = outline(match.query)
    stretched = match.begin + places * (length - 1) / max(1, len(match.query) - 1)
    _line(axes, stretched, values, FIRST, 1.0, query_label)
    axes.set(xlim=(first - 0.5, last - 0.5))
    axes.set_title(match.caption, loc="left", fontsize=9, **PLAIN)
    count_samples(axes.xaxis)


def draw_matches(matches: Sequence[Match], ranges: Integers, names: tuple[str, str], title: str) -> Figure:
    """Draws a panel for each match, under the first one's subject with all the `ranges` that match in it.

    `names` are for the queries and for that subject.
    """
    figure = new_figure(False)
    figure.set_figheight(min(figure.get_figheight(), 2 + 2 * len(matches)))
    figure.suptitle(title, **PLAIN)
    overview, *panels = figure.subplots(1 + len(matches))
    _draw_overview(overview, matches[0].subject, ranges, names[1])
    for axes, match in zip(panels, matches, strict=True):
        _draw_match(axes, match, names[0])
    panels[-1].set_xlabel("Sample")
    figure.legend(handles=panels[0].get_lines(), loc="outside lower center", ncols=2, frameon=False)
    return figure
