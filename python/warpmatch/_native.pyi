"""The C extension, built from python/extension. A context serves one call at a time."""

from collections.abc import Callable
from typing import NewType, TypeAlias, final

VERSION: str

class DeviceError(RuntimeError): ...

@final
class Context:
    def __new__(cls, devices: str, threads: int, memory: int, /) -> Context: ...
    def configure(self, devices: str, threads: int, memory: int, /) -> None: ...
    def watch(self, report: Callable[[str, float | None], object] | None, delay: float, /) -> None: ...
    def placement(self) -> str: ...

def devices(context: Context, /) -> list[tuple[str, str, str, int, int, str | None]]: ...

# ---- Arrays ----

_Shape: TypeAlias = tuple[int, ...]

@final
class View:
    def __new__(cls, capsule: object, bfloat: bool = False, /) -> View: ...
    @property
    def shape(self) -> _Shape: ...
    @property
    def device(self) -> tuple[int, int]: ...
    @property
    def item_type(self) -> tuple[int, int, int]: ...
    @property
    def type_name(self) -> str | None: ...
    def reshape(self, shape: _Shape, /) -> View: ...
    def part(self, begin: int, end: int, /) -> View: ...
    def export(self, versioned: bool, copied: bool, /) -> object: ...

def allocate(
    context: Context, device: tuple[int, int], item_type: tuple[int, int, int], shape: _Shape, /
) -> View: ...
def copy(context: Context, source: View, to: View, /) -> None: ...
def text_of(context: Context, array: View, /) -> str: ...

# ---- Sorts ----

# (axes, descending, NaN order, offsets, check, stream)
_Options: TypeAlias = tuple[int, bool, int, View | None, bool, int]

def sort(context: Context, keys: View, options: _Options, sorted: View, /) -> None: ...
def argsort(
    context: Context, keys: View, options: _Options, sorted: View | None, indices: View, /
) -> None: ...
def topk(context: Context, keys: View, k: int, options: _Options, sorted: View, indices: View, /) -> None: ...
def sort_by_key(
    context: Context, keys: View, values: View, options: _Options, sorted_keys: View, sorted_values: View, /
) -> None: ...
def lexsort(context: Context, columns: tuple[View, ...], options: _Options, indices: View, /) -> None: ...

# ---- Sequences and alignments ----

_Sequences = NewType("_Sequences", object)
_Scoring = NewType("_Scoring", object)
_Database = NewType("_Database", object)
_Strings: TypeAlias = _Sequences | tuple[View, View]

# (mode, detail, strands, band, pairing, pairs, checkpoint, stream)
_AlignOptions: TypeAlias = tuple[int, int, int, int, int, View | None, bytes | None, int]

def read_sequences(context: Context, path: bytes, part: int = 0, parts: int = 1, /) -> _Sequences: ...
def part_of_sequences(context: Context, sequences: _Sequences, part: int, parts: int, /) -> _Sequences: ...
def describe_whole(sequences: _Sequences, /) -> tuple[int, int, int]: ...
def make_sequences(
    context: Context, letters: View, offsets: View, names: tuple[bytes, ...] | None, /
) -> _Sequences: ...
def save_sequences(context: Context, sequences: _Sequences, path: bytes, /) -> None: ...
def describe_sequences(sequences: _Sequences, /) -> tuple[int, int, int]: ...
def sequence_name(sequences: _Sequences, i: int, /) -> str: ...
def sequence_length(sequences: _Sequences, i: int, /) -> int: ...
def sequence_letters(sequences: _Sequences, i: int, begin: int, end: int, /) -> bytes: ...
def make_scoring(
    context: Context,
    alphabet: int,
    matrix: bytes | None,
    match: int,
    mismatch: int,
    gap_open: int,
    gap_extend: int,
    /,
) -> _Scoring: ...
def scoring_alphabet(scoring: _Scoring, /) -> int: ...
def substitution(scoring: _Scoring, query: int, target: int, /) -> int: ...
def align(
    context: Context, queries: _Strings, targets: _Strings, scoring: _Scoring, options: _AlignOptions, /
) -> dict[str, View]: ...
def make_database(context: Context, targets: _Sequences, /) -> _Database: ...
def search(
    context: Context,
    database: _Database,
    queries: _Sequences,
    scoring: _Scoring,
    mode: int,
    detail: int,
    strands: int,
    top: int,
    evalue: float,
    /,
) -> dict[str, View]: ...
def cigar_strings(runs: View, begins: View, ends: View, /) -> list[str]: ...

# ---- Time series. A bytearray holds int64 or float64 items. ----

_Signal = NewType("_Signal", object)

# (values, offsets, name)
_Series: TypeAlias = tuple[View, View | None, str]

# (cost, scaling, overlap, radius, max_distance, stream)
_DtwOptions: TypeAlias = tuple[int, int, bool, int, float, int]

# (query, index, begin, end, distance)
_Matches: TypeAlias = tuple[bytearray, bytearray, bytearray, bytearray, bytearray]

# (length, gaps, channels, device, type, offsets, (mean, deviation, minimum, maximum))
_SignalInfo: TypeAlias = tuple[int, int, int, tuple[int, int], str, bytearray, tuple[bytearray, ...]]

# (role, format, layout, type, header, delimiter, decimal, skip, channels, length, columns, label)
_FileOptions: TypeAlias = tuple[
    int, int, int, tuple[int, int, int], int, int, int, int, int, int, str | None, str | None
]

def dtw(context: Context, a: _Series, b: _Series, options: _DtwOptions, distances: View, /) -> None: ...
def dtw_matrix(
    context: Context, a: _Series, b: _Series | None, options: _DtwOptions, distances: View, /
) -> None: ...
def dtw_path(
    context: Context, a: _Series, b: _Series, options: _DtwOptions, /
) -> tuple[bytearray, bytearray, bytearray]: ...
def dtw_nearest(
    context: Context, queries: _Series, series: _Series | None, k: int, options: _DtwOptions, /
) -> _Matches: ...
def make_signal(context: Context, subjects: _Series, options: _DtwOptions, /) -> _Signal: ...
def describe_signal(signal: _Signal, /) -> _SignalInfo: ...
def read_signal(context: Context, signal: _Signal, values: View, /) -> None: ...
def scale(
    context: Context, signal: _Signal, queries: _Series, options: _DtwOptions, scaled: View, /
) -> None: ...
def scan(
    context: Context, signal: _Signal, queries: _Series, k: int, options: _DtwOptions, /
) -> _Matches: ...
def locate(
    context: Context, signal: _Signal, queries: _Series, k: int, options: _DtwOptions, /
) -> _Matches: ...

# ---- Nanopore signal ----

_PoreModel = NewType("_PoreModel", object)
_Reference = NewType("_Reference", object)
_Selector = NewType("_Selector", object)
_Reads: TypeAlias = tuple[View, View]  # (samples, offsets)
_Columns: TypeAlias = dict[str, tuple[str, bytearray]]  # with each one's type, as NumPy spells it

# (normalization, window, skip, max_events, sample_rate, bases_per_second)
_EventOptions: TypeAlias = tuple[int, int, int, int, float, float]

# (search, min_events, paths, block_events, blocks, warp_limit)
_MapOptions: TypeAlias = tuple[int, int, bool, int, int, float]

# (goal, channels, min_mapq, targets, max_p_value, max_seconds)
_SelectorOptions: TypeAlias = tuple[int, int, int, bytes | None, float, float]

def read_pore_model(context: Context, path: bytes, /) -> _PoreModel: ...
def describe_pore_model(model: _PoreModel, /) -> tuple[int, int, str, bytes, bytes | None]: ...
def make_reference(
    context: Context,
    sequences: _Sequences,
    model: _PoreModel,
    molecule: int,
    bed: bytes | None,
    weighted: bool,
    /,
) -> _Reference: ...
def describe_reference(reference: _Reference, /) -> tuple[int, int, int]: ...
def reference_levels(
    context: Context, reference: _Reference, target: int, strand: int, begin: int, levels: View, /
) -> None: ...
def find_events(
    context: Context, reference: _Reference, reads: _Reads, options: _EventOptions, /
) -> _Columns: ...
def map_reads(
    context: Context, reference: _Reference, reads: _Reads, events: _EventOptions, options: _MapOptions, /
) -> _Columns: ...
def adjust_p_values(context: Context, values: View, /) -> None: ...
def make_selector(
    context: Context, reference: _Reference, events: _EventOptions, options: _SelectorOptions, /
) -> _Selector: ...
def feed(
    context: Context,
    selector: _Selector,
    chunks: _Reads,
    channels: View,
    reads: View,
    decisions: View,
    matches: bool,
    /,
) -> _Columns: ...

# ---- Spatial joins. Pairs are the views of left, right and perhaps distance. ----

_Tree = NewType("_Tree", object)
_Cursor = NewType("_Cursor", object)

# (kind, 4 arrays of coordinates, 3 of offsets, dimensions, valid, name)
_Shapes: TypeAlias = tuple[
    int, tuple[View | None, ...], tuple[View | None, ...], View | None, View | None, str
]

# (predicate, metric, exclude, unordered, index_bits, distance, distances, stream, diagonal)
_JoinOptions: TypeAlias = tuple[int, int, int, bool, int, float, View | None, int, int]

# (kind, has_ids, rows, fanout, counts, bounds, device, bytes)
_TreeInfo: TypeAlias = tuple[
    int, bool, int, int, list[int], tuple[float, float, float, float], tuple[int, int], int
]

# (kind, [coordinates, dimensions, and 3 of offsets])
_Layer: TypeAlias = tuple[int, list[View | None]]

def read_wkb(context: Context, content: View, offsets: View, /) -> _Layer: ...
def make_tree(context: Context, shapes: _Shapes, ids: View | None, stream: int, /) -> _Tree: ...
def describe_tree(tree: _Tree, /) -> _TreeInfo: ...
def read_level(
    context: Context, tree: _Tree, level: int, boxes: View | None, rows: View | None, /
) -> None: ...
def read_part(context: Context, tree: _Tree, part: int, items: View, /) -> None: ...
def copy_tree(context: Context, tree: _Tree, device: tuple[int, int], /) -> _Tree: ...
def save_tree(context: Context, tree: _Tree, path: bytes, /) -> None: ...
def open_tree(context: Context, path: bytes, /) -> _Tree: ...
def join(context: Context, left: _Shapes | None, right: _Tree, options: _JoinOptions, /) -> list[View]: ...
def join_count(
    context: Context, left: _Shapes | None, right: _Tree, options: _JoinOptions, counts: View, /
) -> None: ...
def nearest(
    context: Context, left: _Shapes | None, right: _Tree, options: _JoinOptions, k: int, /
) -> list[View]: ...
def make_cursor(
    context: Context, left: _Shapes | None, right: _Tree, options: _JoinOptions, max_pairs: int, /
) -> _Cursor: ...
def join_chunk(context: Context, cursor: _Cursor, /) -> list[View] | None: ...

# ---- Files ----

def read_series(
    context: Context, path: bytes, options: _FileOptions, /
) -> tuple[View, View, list[str] | None, str]: ...

_File = NewType("_File", object)
_Shard = NewType("_Shard", object)

def open_file(context: Context, path: bytes, /) -> _File: ...
def write_file(context: Context, file: _File, content: bytes, /) -> None: ...
def commit_file(context: Context, file: _File, /) -> None: ...
def begin_shard(
    context: Context, file: _File, command: str, number: int, count: int, max_rate: float, /
) -> _Shard: ...
def write_shard(context: Context, shard: _Shard, key: int, role: int, content: bytes, /) -> None: ...
def state_shard(context: Context, shard: _Shard, name: str, value: str, /) -> None: ...
def end_shard(context: Context, shard: _Shard, /) -> None: ...
