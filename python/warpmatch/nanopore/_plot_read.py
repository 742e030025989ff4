"""The part of `warpmatch plot` that draws a line of `map --path`: a read over its expected signal."""

import argparse
import contextlib
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from warpmatch._picture import PLAIN, new_figure, printable
from warpmatch._text import name_of
from warpmatch._warp_plot import FIRST, GREY, PALE, SECOND, count_samples, outline
from warpmatch.nanopore._files import read
from warpmatch.nanopore._reads import Floats, Samples

_PANELS, _STEPS_A_PANEL = 3, 240
_PATH_TAGS = ("ps", "pp", "pl", "pe")


class _Match(NamedTuple):
    """Step i lasts from edges[i] to edges[i + 1]. The steps of an event share its samples evenly."""

    name: str
    length: int
    target: str
    summary: str
    edges: Floats
    position: Floats
    level: Floats
    expected: Floats


# ---- Reading ----


def _edges(sample: Floats, end: int) -> Floats:
    starts, firsts = np.unique(sample, return_index=True)
    return np.asarray(np.interp(np.arange(len(sample) + 1), [*firsts, len(sample)], [*starts, end]))


def _parse(line: str) -> _Match:
    fields = line.rstrip("\n").split("\t")
    tags = {tag[:2]: tag[5:] for tag in fields[12:]}
    name, length, _, end, strand, target, _, first, last, _, _, mapq = fields[:12]
    sample, *steps = columns = [np.array(tags[tag].split(",")[1:], np.float64) for tag in _PATH_TAGS]
    if not np.isfinite(columns).all() or np.any(np.diff([0, *sample, int(end), int(length)]) < 0):
        raise ValueError
    summary = (
        f"{printable(target, 30)}:{int(first) + 1:,}-{int(last):,} ({strand}), "
        f"mapping quality {mapq}, p-value {float(tags['pv']):.2g}"
    )
    return _Match(name, int(length), target, summary, _edges(sample, int(end)), *steps)


def _choose(lines: Iterable[str], name: str | None, source: str) -> _Match:
    """Takes the named read, or else the first with a path."""
    chosen, lack = None, f"there is no read '{name}'" if name else "no read has a match"
    for number, line in enumerate(lines, 1):  # to the end, so that `map` does not lose its pipe
        if chosen or (name and not line.startswith(f"{name}\t")):
            continue
        if "\tps:B:" in line:
            chosen = number, line
        elif "\ttp:A:" in line:
            lack = "there is no path to draw; give map --path"
        elif name:
            lack = f"read '{name}' is unmapped"
    if not chosen:
        raise ValueError(f"{source}: {lack}")
    try:
        return _parse(chosen[1])
    except (ValueError, LookupError):
        raise ValueError(f"{source}: line {chosen[0]}: it is not as map --path writes it") from None


def _samples_of(match: _Match, paths: list[str]) -> Samples:
    with contextlib.closing(read(paths)) as batches:
        for batch in batches:
            for name, samples in zip(batch.ids or (), batch, strict=True):
                if name == match.name and len(samples) == match.length:
                    return samples
    raise ValueError(f"{', '.join(paths)}: there is no read '{match.name}' of {match.length} samples")


def _normalised(samples: Samples, match: _Match) -> Floats:
    """Scales the samples by the line that best takes the events' means to their levels."""
    sums = np.cumulative_sum(samples, dtype=np.float64, include_initial=True)
    means = np.diff(np.interp(match.edges, np.arange(len(sums)), sums)) / np.diff(match.edges).clip(1e-9)
    scale = match.level.std() / (means.std() or 1)
    return np.asarray((samples - means.mean()) * scale + match.level.mean(), np.float64)


# ---- Drawing ----


def _draw_read(axes: Axes, signal: Floats, match: _Match) -> None:
    axes.axvspan(match.edges[0], match.edges[-1], color=PALE, linewidth=0)
    axes.plot(*outline(signal), color=GREY, linewidth=0.5)
    axes.set(xlim=(0, len(signal)), ylim=(-5, 5), ylabel="Whole read")


def _draw_steps(axes: Axes, signal: Floats | None, match: _Match, steps: slice) -> None:
    edges = match.edges[steps.start : steps.stop + 1]
    if signal is not None:
        first, last = int(edges[0]), int(np.ceil(edges[-1]))
        axes.plot(*outline(signal[first:last], first), color=GREY, linewidth=0.4, label="Samples")
    axes.stairs(match.expected[steps], edges, baseline=None, color=FIRST, linewidth=2, label="Expected")
    axes.stairs(
        match.level[steps], edges, baseline=None, color=SECOND, linewidth=0.9, label="Events", zorder=3
    )
    reach = max(np.abs(match.level).max(), np.abs(match.expected).max()) + 0.5
    axes.set(xlim=(edges[0], max(edges[-1], edges[0] + 1)), ylim=(-reach, reach), ylabel="Level")


def _draw_path(axes: Axes, match: _Match, shown: list[slice]) -> None:
    if sum(steps.stop - steps.start for steps in shown) < len(match.level):
        for steps in shown:
            axes.axvspan(match.edges[steps.start], match.edges[steps.stop], color=PALE, linewidth=0)
    axes.plot(match.edges[:-1], match.position, color="black", linewidth=1.2)
    axes.margins(x=0)
    axes.set_xlabel("Sample")
    count_samples(axes.yaxis, printable(match.target, 20))


def _figure(match: _Match, signal: Floats | None, title: str | None) -> Figure:
    """A path that is too long for the panels has its start, middle and end shown."""
    count = len(match.level)
    width = min(_STEPS_A_PANEL, -(-count // _PANELS))
    starts = np.unique(np.linspace(0, count - width, _PANELS).astype(int)).tolist()
    shown = [slice(start, start + width) for start in starts]

    figure = new_figure(False)
    figure.suptitle(title or f"{printable(match.name, 60)}\n{match.summary}", **PLAIN)
    *panels, bottom = figure.subplots(len(shown) + 1 + (signal is not None))
    if signal is not None:
        _draw_read(panels.pop(0), signal, match)
    for axes, steps in zip(panels, shown, strict=True):
        _draw_steps(axes, signal, match, steps)
    for axes in figure.axes:
        count_samples(axes.xaxis)
    _draw_path(bottom, match, shown)
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=3, frameon=False)
    return figure


def draw(options: argparse.Namespace, lines: Iterable[str]) -> Figure:
    match = _choose(lines, options.query and options.query[-1], name_of(options.input))
    signal = _normalised(_samples_of(match, options.series), match) if options.series else None
    return _figure(match, signal, options.title)
