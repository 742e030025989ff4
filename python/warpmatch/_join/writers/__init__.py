"""A module for each family of formats. Each runs the join, and writes its result whole or not at all."""

from warpmatch import _command
from warpmatch._join.result import Table
from warpmatch._join.writers.delimited import write_table
from warpmatch._join.writers.geojson import write_geojson
from warpmatch._join.writers.parquet import write_parquet
from warpmatch._join.writers.text import Append


def write(result: Table, path: str, format: str) -> None:
    if format in ("gpkg", "fgb", "shp", "zip"):
        from warpmatch._join.writers.gdal import write_layer  # slow to load

        write_layer(result, path, format)
    else:
        with _command.output(path) as append:
            write_stream(result, append, format)


def write_stream(result: Table, append: Append, format: str) -> None:
    if format == "parquet":
        write_parquet(result, append)
    elif format == "geojson":
        write_geojson(result, append)
    else:
        write_table(result, append, "\t" if format == "tsv" else ",")
