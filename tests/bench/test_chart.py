import runpy
from pathlib import Path
from xml.etree import ElementTree

chart = runpy.run_path(str(Path(__file__).parents[2] / "bench/chart.py"))


def test_the_chart_shows_the_figures_of_the_manual():
    races = chart["read_races"]((chart["DOCS"] / "performance.md").read_text())
    rows = [name for panel in chart["PANELS"].values() for name in panel]
    texts = [
        element.text for element in ElementTree.parse(chart["DOCS"] / "speed.svg").iterfind(".//{*}text")
    ]
    expected = [label for name in rows for label in chart["labels_of"](races[name])]
    assert [text for text in texts if ": " in text] == expected, "run bench/chart.py"
