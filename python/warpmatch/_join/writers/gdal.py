"""GeoPackage, FlatGeobuf and Shapefile.

These need to know of the whole result before they start, so it first goes to a nameless file. GDAL then
writes in a folder of ours. It silently changes much that a format cannot hold, so its file is read back and
compared, and only then copied into place.
"""

import contextlib
import os
import tempfile
import warnings
import zipfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import IO, Any

import pyarrow as pa
import pyogrio

from warpmatch import _command
from warpmatch._join import naming
from warpmatch._join.readers import gdal
from warpmatch._join.result import Table
from warpmatch._join.source import Batch, Column, listed
from warpmatch._join.spooling import Spool
from warpmatch._join.writers import fitting
from warpmatch._join.writers.text import Append
from warpmatch._output import restored_on_failure, whole_file
from warpmatch._spatial.systems import Crs

_DRIVERS = {"gpkg": "GPKG", "fgb": "FlatGeobuf", "shp": "ESRI Shapefile"}
_SIDECARS = (".shx", ".dbf", ".prj", ".cpg", ".qix", ".sbn", ".sbx", ".qpj")
_LAYER_OPTIONS = {
    "gpkg": {},
    "fgb": {"SPATIAL_INDEX": "NO"},  # which would sort the rows, and refuse nulls
    "shp": {"ENCODING": "UTF-8"},
}
_NAME_BYTES = {"shp": 10}


def _compare(path: Path, columns: list[Column], expected: Iterator[Any], key: str | None) -> None:
    """Warns of each name, and of the first value in each column, that does not read back as it was."""
    changed: dict[str, str] = {}
    options = {"read_geometry": False, "return_fids": True, "use_pyarrow": True}
    with pyogrio.open_arrow(path, **options) as (_, reader):
        held = pa.Table.from_batches([], reader.schema)
        naming.warn_of_renaming(
            [column.name for column in columns if column.name != key], held.column_names[1:]
        )
        for batch in expected:
            while len(held) < len(batch):
                held = pa.concat_tables([held, pa.table(reader.read_next_batch())])
            found = iter(held.slice(0, len(batch)).columns[1:])
            for column in columns:
                again = held[0][: len(batch)] if column.name == key else next(found)
                if column.name not in changed and (change := fitting.change(batch[column.name], again)):
                    changed[column.name] = change
            held = held.slice(len(batch))
    for name, change in changed.items():
        warnings.warn(f"the output's format cannot hold every value of {name!r}: {change}", stacklevel=1)


def _check_whole(path: Path, survey: fitting.Survey) -> None:
    if survey.format == "shp":
        gdal.check_lengths(path.name, path)
    if not all(part.stat().st_size for part in path.parent.glob("layer.*")):
        raise ValueError("a part is empty")
    if (rows := max(0, pyogrio.read_info(path)["features"])) != survey.rows:
        raise ValueError(f"it has {rows:,} of {survey.rows:,} features")


def _spool(result: Table, format: str, spool: Spool) -> fitting.Survey:
    """The spool gets the attributes, and then the geometry as WKB."""
    geometry = result.geometry
    assert geometry is not None
    order = [i for i in range(len(result.columns)) if i != geometry]
    columns = naming.made_distinct([result.columns[i] for i in order], str.lower, _NAME_BYTES.get(format))
    survey = fitting.Survey(format, columns)

    def encode(batch: Batch) -> Batch:
        wkb = result.columns[geometry].shapes(batch[geometry]).to_iso_wkb().cast(pa.binary())
        return [*(fitting.plain(result.columns[i], batch[i], format) for i in order), wkb]

    with result.encoded(encode) as pieces:
        for piece in pieces:
            survey.add(piece)
            spool.add(piece)
    return survey


def _write(spool: Spool, survey: fitting.Survey, path: Path, layer: str, crs: Crs) -> None:
    is_taken = {column.name.lower() for column in survey.columns}.__contains__
    geometry, options = naming.unused("geom", is_taken), dict(_LAYER_OPTIONS[survey.format])
    if survey.format == "gpkg":
        options |= {"FID": survey.key() or naming.unused("fid", is_taken), "GEOMETRY_NAME": geometry}
    schema = pa.schema([*survey.fields(), (geometry, pa.binary())])

    def typed() -> Iterator[Any]:
        return (pa.record_batch(list(map(fitting.as_type, batch, schema.types)), schema) for batch in spool)

    with warnings.catch_warnings(action="ignore"):  # the comparison says the same, and more
        pyogrio.write_arrow(
            pa.RecordBatchReader.from_batches(schema, typed()),
            path,
            layer=None if survey.format == "shp" else layer,
            driver=_DRIVERS[survey.format],
            geometry_name=geometry,
            geometry_type=survey.layer_type(),
            crs=crs and crs.to_wkt(),
            layer_options=options,
        )
    try:  # GDAL overlooks many a failed write
        _check_whole(path, survey)
        _compare(path, survey.columns, typed(), options.get("FID"))
    except (StopIteration, ValueError, RuntimeError, OSError) as error:
        failure = f"the result does not read back from {tempfile.gettempdir()}, which may be full"
        raise OSError(f"{failure}: {str(error) or 'it ends too soon'}") from None


def _copy(file: IO[bytes], append: Append) -> None:
    while block := file.read(1 << 20):
        append(block)


def _replace_sidecars(files: Mapping[str, IO[bytes]], path: str, undo: contextlib.ExitStack) -> None:
    """An old index or .prj would mislead, so it goes."""
    case = str.upper if path.endswith(".SHP") else str.lower
    names = {ending: os.path.splitext(path)[0] + case(ending) for ending in _SIDECARS}
    with contextlib.ExitStack() as stack:  # all are written before the first takes its place
        for ending, file in files.items():
            _copy(file, stack.enter_context(whole_file(names[ending])))
            undo.enter_context(restored_on_failure(os.path.realpath(names[ending])))
    for stale in filter(os.path.isfile, (name for ending, name in names.items() if ending not in files)):
        undo.enter_context(restored_on_failure(stale))
        try:
            os.remove(stale)
        except OSError as error:
            raise OSError(f"cannot remove {stale}: {error.strerror}") from None


def _zipped(parts: list[Path], layer: str) -> Path:
    with zipfile.ZipFile(path := parts[0].with_suffix(".zip"), "w", zipfile.ZIP_DEFLATED) as archive:
        for part in parts:
            archive.write(part, layer + part.suffix)
    return path


def _check_journals(path: str) -> None:
    """SQLite would apply the old file's journal to the new file, and so ruin it."""
    for journal in (os.path.realpath(path) + ending for ending in ("-wal", "-journal")):
        if os.path.isfile(journal) and os.path.getsize(journal):
            raise ValueError(
                f"{path} is being edited in another program, as {os.path.basename(journal)} shows; "
                "close it there, or choose a new file"
            )


def _check_replaceable(path: str, folder: Path) -> None:
    """The output replaces a whole file, and a GeoPackage is often the home of other layers."""
    if os.path.isfile(path):
        with open(path, "rb") as file:
            if file.read(6) != b"SQLite":
                return
        (link := folder / "old.gpkg").symlink_to(os.path.realpath(path))
        with contextlib.suppress(RuntimeError):
            if len(layers := pyogrio.list_layers(link)[:, 0]) > 1:
                raise ValueError(
                    f"{path} has the layers {listed(layers)}, which would be lost; choose a new file"
                )


def _make_files(result: Table, path: str, format: str, folder: Path) -> list[Path]:
    layer = "join" if path == "-" else Path(path).stem.removesuffix(".shp").encode(errors="replace").decode()
    staged = folder / f"layer.{'shp' if format == 'zip' else format}"
    if format == "gpkg" and path != "-":
        _check_journals(path)
        _check_replaceable(path, folder)
    with tempfile.TemporaryFile() as file:
        survey = _spool(result, staged.suffix[1:], spool := Spool(file))
        try:
            _write(spool, survey, staged, layer, result.crs)
        except RuntimeError as error:
            raise ValueError(f"{path}: cannot write: {str(error).replace(str(staged), path)}") from None
    parts = sorted(folder.glob("layer.*"))
    return [_zipped(parts, layer)] if format == "zip" else parts


def write_layer(result: Table, path: str, format: str) -> None:
    """A Shapefile's .shp takes its place last. If it cannot, its other files are put back as they were."""
    gdal.configure()
    with _command.guarded(path), contextlib.ExitStack() as stack, whole_file(path) as append:
        with _command.temporary_folder() as folder:
            parts = _make_files(result, path, format, folder)
            files = {part.suffix: stack.enter_context(part.open("rb")) for part in parts}
        _copy(files.pop(f".{format}"), append)
        if format == "shp":
            _replace_sidecars(files, path, stack)
