"""GeoParquet, Parquet's own geometry types, and plain Parquet that spells its geometry out."""

import contextlib
import json
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
import pyproj

from warpmatch._join.readers import spelling
from warpmatch._join.shapes import NATIVE, fits_encoding
from warpmatch._join.source import (
    LONGITUDE_LATITUDE,
    Batch,
    Batches,
    Choices,
    Column,
    Source,
    check_width,
    damage,
    find_name,
    joined,
)
from warpmatch._join.threads import mapped
from warpmatch._spatial.systems import Crs

# Row groups are gathered up to a batch. One of over twice that is read in parts, one after another.
_BATCH_ROWS, _BATCH_BYTES = 1 << 19, 1 << 26
_VIEWS = {pa.string_view(): pa.large_string(), pa.binary_view(): pa.large_binary()}  # few kernels take them


def _stored_type(type: Any) -> Any:
    if getattr(type, "extension_name", "").startswith("geoarrow."):
        type = type.storage_type
    return _VIEWS.get(type, type) if type.num_fields == 0 and not hasattr(type, "storage_type") else type


class _Reader:
    def __init__(self, name: str, file: Any, threads: int) -> None:
        self._name, self._file, self._threads = name, file, threads
        opened = pq.ParquetFile(file)
        self.metadata, self.names = opened.metadata, opened.schema_arrow.names
        self.types = [_stored_type(type) for type in opened.schema_arrow.types]

    def _share(self, group: int) -> float:
        """Of a batch."""
        about = self.metadata.row_group(group)
        return float(max(about.num_rows / _BATCH_ROWS, about.total_byte_size / _BATCH_BYTES))

    def _runs(self) -> Iterator[list[int]]:
        run, share = [], 0.0
        for group in range(self.metadata.num_row_groups):
            run.append(group)
            share += self._share(group)
            if share >= 0.5:
                yield run
                run, share = [], 0.0
        if run:
            yield run

    def _read(self, groups: list[int], wanted: list[int], rows: int, use_threads: bool) -> Batches:
        names = [self.names[column] for column in wanted]
        by_name = len(set(self.names)) == len(self.names) and not any("." in name for name in names)
        file = pq.ParquetFile(self._file, metadata=self.metadata, pre_buffer=False, buffer_size=1 << 20)
        try:
            for batch in file.iter_batches(rows, groups, names if by_name else None, use_threads):
                arrays = [batch[key] for key in (names if by_name else wanted)]
                yield [array.cast(self.types[column]) for array, column in zip(arrays, wanted, strict=True)]
        except (pa.ArrowException, OSError) as error:
            raise damage(self._name, error) from None

    def _read_whole(self, groups: list[int], wanted: list[int]) -> Batch:
        parts = list(self._read(groups, wanted, 4 * _BATCH_ROWS, False))
        return [joined([part[i] for part in parts], self.types[column]) for i, column in enumerate(wanted)]

    def read(self, wanted: list[int]) -> Batches:
        groups = list(range(self.metadata.num_row_groups))
        shares = [self._share(group) for group in groups]
        if max(shares, default=0) <= 2:
            return mapped(lambda run: self._read_whole(run, wanted), self._runs(), self._threads)
        return self._read(
            groups, wanted, max(1, int(self.metadata.num_rows / sum(shares))), self._threads > 1
        )


def _from_logical_types(metadata: Any) -> dict[str, dict[str, Any]]:
    """Describes the columns of type GEOMETRY or GEOGRAPHY as GeoParquet would."""
    found = {}
    for column in map(metadata.schema.column, range(metadata.num_columns)):
        about = json.loads(column.logical_type.to_json())
        if about.get("Type") in ("Geometry", "Geography") and column.path == column.name:
            crs = about.get("crs") or LONGITUDE_LATITUDE
            if isinstance(crs, str) and crs.startswith("projjson:"):
                crs = metadata.metadata[crs.removeprefix("projjson:").encode()].decode()
            elif isinstance(crs, str) and crs.startswith("srid:"):
                crs = None if crs == "srid:0" else f"EPSG:{crs.removeprefix('srid:')}"
            found[column.name] = {"encoding": "WKB", "crs": crs and pyproj.CRS(crs).to_json_dict()}
            if about["Type"] == "Geography":
                found[column.name]["edges"] = "spherical"
    return found


def _describe(name: str, reader: _Reader) -> tuple[list[Column], str | None]:
    """The columns, and the name of the primary geometry."""
    try:
        geo = json.loads((reader.metadata.metadata or {}).get(b"geo", b'{"columns": {}}'))
        described = _from_logical_types(reader.metadata) | geo["columns"]
        boxes = {
            about["covering"]["bbox"]["xmin"][0] for about in described.values() if about.get("covering")
        }
        columns = []
        for title, type in zip(reader.names, reader.types, strict=True):
            if title not in described:
                is_covering = title in boxes and pa.types.is_struct(type)
                columns.append(Column(title, type, "covering" if is_covering else "attribute"))
                continue
            encoding = described[title]["encoding"]
            if not (encoding in ("WKB", *NATIVE) and fits_encoding(type, encoding)):
                raise ValueError(f"the column {title!r} of type {type} cannot have the encoding {encoding!r}")
            columns.append(Column(title, type, "geometry", described[title]))
    except (ValueError, LookupError, TypeError, AttributeError, pyproj.exceptions.CRSError) as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else error
        raise ValueError(f"{name}: its GeoParquet metadata cannot be used: {cause}") from None
    present = [column.name for column in columns if column.role == "geometry"]
    primary = geo.get("primary_column")
    return columns, primary if primary in present else next(iter(present), None)


def _crs_of(column: Column) -> Crs:
    """No key stands for longitude and latitude, and null for a system that is not known."""
    crs = column.geo.get("crs", LONGITUDE_LATITUDE)
    return crs and pyproj.CRS(crs)


def _has_curved_edges(column: Column) -> bool:
    kinds = column.geo.get("geometry_types")
    kinds = kinds if kinds and isinstance(kinds, list) else [column.geo["encoding"]]
    has_edges = any("point" not in str(kind).lower() for kind in kinds)
    return has_edges and column.geo.get("edges") not in (None, "planar")


def open_parquet(name: str, path: Path, choices: Choices, stack: contextlib.ExitStack) -> Source:
    try:
        reader = _Reader(name, stack.enter_context(pa.OSFile(str(path))), choices.threads)
    except (pa.ArrowException, OSError) as error:
        raise damage(name, error) from None
    check_width(name, len(reader.names))
    columns, primary = _describe(name, reader)
    titles = choices.geometry or ([] if primary is None else [primary])
    chosen = [find_name(name, "column", title, reader.names) for title in titles]
    rows = reader.metadata.num_rows
    if len(chosen) != 1 or columns[chosen[0]].role != "geometry":
        return spelling.with_geometry(
            spelling.Table(name, columns, reader.read, "row {}".format, rows), choices
        )
    geometry = columns[chosen[0]]
    if _has_curved_edges(geometry):
        warnings.warn(f"{name}: its edges follow the globe, and are joined as straight lines", stacklevel=1)
    return Source(name, columns, chosen[0], choices.crs or _crs_of(geometry), reader.read, rows)
