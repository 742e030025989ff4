"""Small inputs for the manual's examples. A file's name says what it holds."""

import fnmatch
import functools
import gzip
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pytest

from . import pores

WALK = np.random.default_rng(0).normal(size=600).cumsum()


@functools.cache
def sequencer():
    return pores.Run(Path(_folder().name), 3)


@functools.cache
def _folder():
    return tempfile.TemporaryDirectory()


def _gene():
    return "".join(sequencer().fasta.read_text().partition("\n")[2][:300].split())


def places():
    geopandas = pytest.importorskip("geopandas")
    spots = geopandas.points_from_xy([0.5, 1.5, 3], [0.5, 0.5, 3])
    return geopandas.GeoDataFrame(
        {"place": ["a", "b", "c"], "borough": ["x", "y", "z"]}, geometry=spots, crs=4326
    )


def zones():
    geopandas = pytest.importorskip("geopandas")
    areas = geopandas.GeoSeries.from_wkt(
        [f"POLYGON (({x} 0, {x + 1} 0, {x + 1} 1, {x} 1, {x} 0))" for x in (0, 1)]
    )
    return geopandas.GeoDataFrame({"zone": ["west", "east"]}, geometry=areas, crs=4326)


def _write_zipped_zones(path):
    with tempfile.TemporaryDirectory() as folder:
        zones().to_file(f"{folder}/zones.shp")
        shutil.make_archive(str(path.with_suffix("")), "zip", folder)


def _write_table(path, **columns):
    np.savetxt(
        path, np.column_stack(list(columns.values())), "%.3f", ",", header=",".join(columns), comments=""
    )


def _write_labelled(path):
    rows = (f"{','.join(map(str, row))}:{'ab'[i % 2]}\n" for i, row in enumerate(WALK.reshape(20, 30)))
    path.write_text("@classLabel true a b\n@data\n" + "".join(rows))


def _write_folder_of_reads(path):
    """BLOW5, whatever the folder is called, since its library loads several times faster than POD5's."""
    path.mkdir(parents=True)
    pores.write_slow5(path / "reads.blow5", list(sequencer().reads))


def _write_rna(path):
    pores.write_slow5(path, list(sequencer().reads), pores.RNA002)


def _output_of(line):
    def write(path):
        script = line.format(path)
        provide(script)
        subprocess.run(["bash", "-ec", script], check=True)

    return write


# The first pattern that fits a name counts.
MAKERS = {
    "pod5/ run/pod5": _write_folder_of_reads,
    "*.blow5": _write_rna,
    "*.model *_levels.txt": lambda path: shutil.copy(sequencer().model, path),
    "genome.fa*": lambda path: shutil.copy(sequencer().fasta, path),
    "*.bed": lambda path: path.write_text("s0\t0\t500\n"),
    "*.fa *.fasta": lambda path: path.write_text(f">chr2\n{_gene()}\n"),
    "*.fq *.fastq": lambda path: path.write_text(f"@read\n{_gene()[50:100]}\n+\n{'I' * 50}\n"),
    "*.wm": _output_of("warpmatch index database.fa -o {}"),
    "mapped.paf": _output_of("warpmatch map pod5/ genome.fa --model pore.model --path -o {}"),
    "*.paf": _output_of("warpmatch align a.fa b.fa -o {}"),
    "matches.tsv": _output_of("warpmatch scan beat.csv ecg.npy -o {}"),
    "shards/*.shard": _output_of("mkdir shards; warpmatch search q.fa db.fa --shard 1/1 -o shards/1.shard"),
    "*.ts": _write_labelled,
    "beat.csv beat.txt": lambda path: np.savetxt(path, WALK[100:140]),
    "a.csv b.csv": lambda path: _write_table(path, x=WALK[:30], y=WALK[30:60]),
    "ecg.csv": lambda path: _write_table(path, MLII=WALK, V5=-WALK),
    "*.bin": lambda path: (WALK * 100).astype(np.int16).tofile(path),
    "beats.npy events.npy series.npy": lambda path: np.save(path, WALK[:120].reshape(3, 40)),
    "*.npy": lambda path: np.save(path, WALK),
    "*.csv": lambda path: _write_table(path, lon=[0.5, 1.5, 3], lat=[0.5, 0.5, 3]),
    "*.parquet": lambda path: places().to_parquet(path),
    "*.geojson": lambda path: places().to_file(path),
    "*.gpkg *.shp": lambda path: zones().to_file(path),
    "*.zip": _write_zipped_zones,
}


def _make(name):
    for patterns, write in MAKERS.items():
        if any(fnmatch.fnmatchcase(name.removesuffix(".gz"), pattern) for pattern in patterns.split()):
            write(plain := Path(name.removesuffix(".gz")))
            if name.endswith(".gz"):
                Path(name).write_bytes(gzip.compress(plain.read_bytes()))
            return


def provide(example):
    """Makes each file that an example names, unless it is there or the example writes it."""
    written = re.findall(r"(?:-o|>) +(\S+)", example)
    for name in re.findall(r"(?<![\w./*-])[\w./*-]+(?=[\s\"']|$)", example):
        if name not in written and not Path(name).exists():
            _make(name)


def variables():
    """What the examples in Python use without making it."""
    reads = sequencer().reads
    series = {
        "test": WALK.reshape(20, 30),
        "train": -WALK.reshape(20, 30),
        "ecg": WALK,
        "beat": WALK[100:140],
    }
    chunks = {
        "chunks": [read[:2000] for read in reads],
        "channels": np.arange(3),
        "read_numbers": np.arange(3),
    }
    return series | chunks | {"x": WALK, "points": places(), "zones": zones()}
