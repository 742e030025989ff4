"""join --shard, and merge of its shards."""

import random
from pathlib import Path

import pytest

from . import join_support
from .join_support import pq, pyogrio, wkb, write_geoparquet

join = join_support.join

VERSION_1 = Path(__file__).parents[1] / "promises/stored/shards"


@pytest.fixture
def sharded(join):
    """Gives the names of a line's shards. many.csv has enough rows for blocks of several."""
    rng = random.Random(1)
    rows = (f"p{row},{rng.randint(0, 9)},{rng.randint(0, 9)}\n" for row in range(40))
    Path("many.csv").write_text("name,x,y\n" + "".join(rows))

    def names(line, count=2):
        for number in range(1, count + 1):
            join(f"{line} --shard {number}/{count} -o {number}.shard")
        return [f"{number}.shard" for number in range(count, 0, -1)]

    return names


@pytest.mark.parametrize(
    ("line", "count"),
    [
        ("many.csv zones.csv --pairs --how left --format csv", 2),
        ("places.csv zones.csv --how anti --format geojson", 3),
        ("zones.csv places.csv --count --format tsv", 4),
        ("places.csv places.csv --predicate nearest --exclude same_row --how left --format csv", 2),
    ],
)
def test_text_has_the_same_bytes(join, sharded, command, line, count):
    assert command("merge", *sharded(line, count)).stdout.decode() == join(line)


def test_a_point_is_spelled_alike_whatever_shares_its_batch(join, sharded, command):
    points = "1e-5 0.5", "1e15 1e-4", "123456789012 9999999999", "-0 2", "1e10 1", "1 2"
    shapes = wkb(*(f"POINT ({point})" for point in points), "LINESTRING (0 0, 1 1)")
    write_geoparquet("mixed.parquet", {"geometry": shapes})
    line = "mixed.parquet zones.csv --count --format csv"
    assert command("merge", *sharded(line)).stdout.decode() == join(line)


def test_merge_chooses_the_format_of_a_table(join, sharded, command):
    line = "many.csv zones.csv --left-crs EPSG:2263 --how left"
    join(f"{line} -o whole.parquet")
    command("merge", *sharded(line), "-o", "merged.parquet")
    assert pq.read_table("merged.parquet").equals(pq.read_table("whole.parquet"), check_metadata=True)
    assert pq.read_metadata("merged.parquet").num_row_groups < 4


def test_text_from_a_table_keeps_geometry_as_it_was_spelled(join, sharded, command):
    Path("spelled.csv").write_text("geometry,zone\nPOINT(1.0 1),x\n")
    merged = command("merge", *sharded("spelled.csv zones.csv"))
    assert (merged.stdout.decode(), merged.stderr, join.said) == (join("spelled.csv zones.csv"), b"", "")


def test_a_table_of_version_1_keeps_merging(join, command):
    command("merge", *VERSION_1.glob("table.*.shard"), "-o", "merged.gpkg")
    join("places.csv zones.csv --left-crs EPSG:2263 --how left -o whole.gpkg")
    (about, merged), (expected, whole) = map(pyogrio.read_arrow, ("merged.gpkg", "whole.gpkg"))
    assert (merged, about["crs"]) == (whole, expected["crs"])


def test_other_jobs_are_refused(join, sharded, command):
    names = sharded(line := "places.csv zones.csv")
    join(f"{line} --first --shard 2/2 -o 2.shard")
    assert b"--first (given and not given)" in command("merge", *names, code=1).stderr
    Path("places.csv").write_text(Path("places.csv").read_text().replace("one", "uno"))
    join(f"{line} --shard 2/2 -o 2.shard")
    assert b"the contents of LEFT" in command("merge", *names, code=1).stderr
    assert "1/4 to 4/4" in join.error(f"{line} --shard 3/2", 2)


@pytest.mark.parametrize("options", ["", "--project EPSG:4230"])
def test_a_machine_that_reprojects_otherwise_is_refused(join, sharded, command, monkeypatch, options):
    """Another datum stands in for a grid that only one machine has."""
    line = f"places.csv zones.csv --left-crs EPSG:4326 --right-crs EPSG:4230 --format csv {options}"
    names = sharded(line)
    assert command("merge", *names).stdout.decode() == join(line)
    between = pytest.importorskip("pyproj").Transformer.from_crs
    monkeypatch.setattr("pyproj.Transformer.from_crs", lambda _, to, **how: between("EPSG:4322", to, **how))
    join(f"{line} --shard 2/2 -o 2.shard")
    assert b"PROJ" in command("merge", *names, code=1).stderr


def test_a_layer_may_not_change_after_its_fingerprint(join, monkeypatch):
    monkeypatch.setattr(
        "warpmatch._join.reading._add_files", lambda *_: Path("places.csv").write_text("x,y\n1,1\n")
    )
    assert "places.csv: the file changed" in join.error("places.csv zones.csv --shard 1/2 -o 1.shard")
