"""The first bytes of the binary files that `join` may be given. `plot` asks before it loads any extra."""

_FORMATS = {
    b"PAR1": "parquet",
    b"SQLite format 3\0": "gpkg",
    b"fgb\x03fgb": "fgb",
    b"\0\0\x27\x0a": "shp",
    b"PK\x03\x04": "zip",
    b"\x1f\x8b": "gz",
    b"\x28\xb5\x2f\xfd": "zst",
}


def binary_format(start: bytes) -> str | None:
    return next((format for signature, format in _FORMATS.items() if start.startswith(signature)), None)
