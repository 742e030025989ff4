"""Draws the README's chart from the main table of docs/performance.md. A test holds the two together.

usage: python3 bench/chart.py
"""

from pathlib import Path
from typing import NamedTuple

DOCS = Path(__file__).resolve().parent.parent / "docs"
OURS, THEIRS, INK = "#1f6fb2", "#b4b9c0", "#24292f"

PANELS = {
    "On an H100": {
        "search": "20 proteins against 570,000",
        "reads-host": "2 million reads, with begins and ends",
        "dtw-1023": "DTW of one series against 262,144",
        "argsort-1024": "Argsort of 65,536 rows of 1,024",
        "topk-10": "Top 10 of 256 rows of 131,072",
    },
    "On 16 CPU cores": {
        "search-cpu": "50 proteins against 20,000",
        "matrix-cpu": "DTW matrix of 512 series",
        "sjoin-cpu": "20 million points in 263 polygons",
    },
}


class Race(NamedTuple):
    milliseconds: float
    peer: str
    peer_milliseconds: float


def read_races(page: str) -> dict[str, Race]:
    """The rows that have a peer, from each table with a column of the fastest."""
    races, header = {}, []
    for line in page.splitlines():
        cells = [cell.strip(" `") for cell in line.split("|")[1:-1]]
        if not cells or cells[0] == "Row":
            header = cells
        elif "Fastest peer" in header:
            row = dict(zip(header, cells, strict=True))
            if row["Peer, ms"][:1].isdigit():
                ours, theirs = (float(row[name].replace(",", "")) for name in ("ms", "Peer, ms"))
                races[row["Row"]] = Race(ours, row["Fastest peer"], theirs)
    return races


def labels_of(race: Race) -> tuple[str, str]:
    def duration(milliseconds: float) -> str:
        return f"{milliseconds / 1e3:.3g} s" if milliseconds >= 1e3 else f"{milliseconds:.3g} ms"

    return f"warpmatch: {duration(race.milliseconds)}", f"{race.peer}: {duration(race.peer_milliseconds)}"


def draw(races: dict[str, Race], path: Path) -> None:
    import matplotlib as mpl
    from matplotlib.figure import Figure

    style = {"svg.fonttype": "none", "svg.hashsalt": "", "font.size": 9, "text.color": INK}
    with mpl.rc_context(style):  # type: ignore[arg-type, unused-ignore]
        figure = Figure(figsize=(8, 3.7), layout="constrained")
        panels = figure.subplots(len(PANELS), height_ratios=[len(rows) for rows in PANELS.values()])
        for axes, (title, rows) in zip(panels, PANELS.items(), strict=True):
            for place, name in enumerate(rows):
                race = races[name]
                lengths = race.milliseconds / race.peer_milliseconds, 1
                bars = axes.barh([place - 0.2, place + 0.2], lengths, 0.36, color=[OURS, THEIRS])
                axes.bar_label(bars, labels_of(race), padding=4)
            axes.set_title(title, loc="left", fontsize=10, fontweight="bold")
            axes.set_yticks(range(len(rows)), list(rows.values()))
            axes.set(xlim=(0, 1.5), ylim=(len(rows) - 0.5, -0.5), xticks=[], frame_on=False)
            axes.tick_params(left=False, labelcolor=INK)
        figure.savefig(path, metadata={"Date": None})


if __name__ == "__main__":
    draw(read_races((DOCS / "performance.md").read_text()), DOCS / "speed.svg")
