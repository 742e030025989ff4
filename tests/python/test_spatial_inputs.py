"""Every form of a layer gives the same answers."""

import json
import struct
import warnings

import numpy as np
import pytest

import warpmatch as wm
from warpmatch._spatial import from_shapely, serialized

from .grid import PLAIN, assert_pairs, holds, nearest_by_geos, random_layer, shapely

geopandas = pytest.importorskip("geopandas")
pa = pytest.importorskip("pyarrow")

PROBES = random_layer("mixed", 4)


def check(layer, shapes, kind=None):
    """The kernels and the refinement both see `shapes` in `layer`, on either side."""
    shapes = np.array(shapes)
    assert_pairs(wm.nearest(layer, PROBES, None), nearest_by_geos(shapes, PROBES, len(PROBES)))
    assert_pairs(wm.join(PROBES, layer, "touches"), holds("touches", PROBES, shapes))
    assert kind in (None, wm.RTree(layer).kind)


def labelled(array, label, **about):
    metadata = {"ARROW:extension:name": label, "ARROW:extension:metadata": json.dumps(about)}
    return pa.table([array], pa.schema([pa.field("g", array.type, metadata=metadata)]))


def native(shapes, **options):
    return pa.array(geopandas.GeoSeries(shapes).to_arrow("geoarrow", **options))


class Capsules:
    """Another library's Arrow."""

    def __init__(self, source, *methods):
        for method in methods:
            setattr(self, f"__arrow_c_{method}__", getattr(source, f"__arrow_c_{method}__"))


@pytest.mark.parametrize("kind", ["box", "point"])
def test_arrays_and_columns(kind):
    shapes = shapely.transform(np.delete(random_layer(kind, 1), 5), np.round)
    table = shapely.bounds(shapes)[:, : 4 if kind == "box" else 2]
    frame = geopandas.pd.DataFrame(table)
    for layer in (
        *(table.astype(dtype) for dtype in ("f4", "f2", ">f8", "u1", "i8", object)),
        np.asfortranarray(table[::-1])[::-1],
        table.tolist(),
        map(tuple, table),
        frame,
        pa.table(list(table.T), ["x", "y"] if kind == "point" else ["xmin", "ymin", "xmax", "ymax"]),
        tuple(table.T),
        tuple(table.T.tolist()),
        tuple(frame[name] for name in frame),
        tuple(map(pa.array, table.T)),
        (np.float32(table[:, 0]), np.int16(table[:, 1]), *table.T[2:]),
    ):
        assert_pairs(wm.join(layer, PROBES), holds("intersects", shapes, PROBES))
    for single in table[0], table[0].tolist(), tuple(table[0]):
        check(single, shapes[:1], kind)
    check(np.ma.masked_array(table[:2], [[True], [False]] * np.ones(table.shape[1])), [None, shapes[1]])


def test_holders_of_shapely():
    shapes = random_layer("polygon", 1)
    series = geopandas.GeoSeries(shapes, index=np.arange(24)[::-1])
    gaps = [
        [np.nan, geopandas.pd.NA][row % 2] if shape is None else shape for row, shape in enumerate(shapes)
    ]
    for layer in list(shapes), tuple(shapes), series, series.array, series.to_frame("outline"), gaps:
        check(layer, shapes, "polygon")
    check(shapes[0], shapes[:1])
    check([None, None], [None, None])
    check((np.nan, np.nan), [None])
    check([np.nan, shapes[0]], [None, shapes[0]])


@pytest.mark.parametrize(
    ("kind", "texts"),
    [
        ("point", ["POINT Z (1 2 3)", "POINT EMPTY", "GEOMETRYCOLLECTION EMPTY", "POINT M (3 3 9)"]),
        ("multipoint", ["POINT (1 2)", "POLYGON EMPTY", "MULTIPOINT (EMPTY, (3 3), (4 1))"]),
        (
            "linestring",
            ["LINEARRING (0 0, 4 0, 4 4, 0 0)", "POINT EMPTY", "LINESTRING ZM (1 1 1 1, 2 5 1 1)"],
        ),
        ("multilinestring", ["LINESTRING (0 0, 4 4)", "MULTILINESTRING (EMPTY, (1 2, 1 5), (3 3, 6 3))"]),
        ("polygon", ["MULTIPOLYGON EMPTY", "POLYGON ((0 0, 6 0, 6 6, 0 0), (3 1, 5 1, 5 3, 3 1))"]),
        ("multipolygon", ["POLYGON ((0 0, 4 0, 4 4, 0 0))", "MULTIPOLYGON (EMPTY, ((3 3, 6 3, 6 6, 3 3)))"]),
        ("collection", ["POINT (1 1)", "POINT (2 2)", "POINT (3 3)", "LINESTRING (0 3, 5 3)"]),
        ("collection", ["GEOMETRYCOLLECTION (GEOMETRYCOLLECTION (POINT EMPTY, MULTIPOINT (1 1, 5 2)))"]),
    ],
)
def test_the_simplest_kind_is_found(kind, texts, monkeypatch):
    monkeypatch.setattr(from_shapely, "_BLOCK", 2)
    shapes = shapely.from_wkt([*texts, None])
    check(shapes, shapes, kind)
    check(pa.array(shapely.to_wkb(shapes)), shapes, kind)


@pytest.mark.parametrize("interleaved", [True, False])
@pytest.mark.parametrize("kind", PLAIN)
def test_native_geoarrow(kind, interleaved):
    shapes = random_layer(kind, 1)
    series = geopandas.GeoSeries(shapely.force_3d(shapes, 9) if "multi" in kind else shapes)
    array = pa.array(exported := series.to_arrow("geoarrow", interleaved=interleaved))
    check(exported, shapes, kind)
    check(array[3:], shapes[3:], kind)
    check(pa.chunked_array([array[:4], array[:0], array[4:]]), shapes, kind)
    check(pa.chunked_array([], array.type), shapes[:0], kind)


class Lines(pa.ExtensionType):
    def __arrow_ext_serialize__(self):
        return b""

    @classmethod
    def __arrow_ext_deserialize__(cls, storage, serialized):
        return cls(storage, "geoarrow.linestring")


def test_arrow_from_anywhere():
    shapes = random_layer("linestring", 1)
    large = native(shapes).cast(pa.large_list(pa.list_(pa.float32(), 2)))
    table = labelled(large, "geoarrow.linestring")
    chunks = pa.chunked_array([Lines(large.type, "geoarrow.linestring").wrap_array(large)])
    for layer in (
        table.append_column("x", pa.array(range(24))).append_column("y", pa.array(range(24))),
        Capsules(table, "stream"),
        Capsules(chunks, "stream"),
        labelled(pa.array(large.to_pylist(), pa.list_view(pa.list_(pa.float64(), 2))), "geoarrow.linestring"),
        Capsules(table.to_batches()[0], "array"),
        chunks,
        geopandas.GeoDataFrame({"geometry": shapes, "n": 1}).to_arrow(geometry_encoding="geoarrow"),
    ):
        check(layer, shapes, "linestring")
    with pytest.raises(TypeError, match=r"could be geoarrow\.linestring or geoarrow\.multipoint"):
        wm.join(large)


def test_edges_that_are_not_straight():
    def on_a_sphere(kind):
        return labelled(pa.array(shapely.to_wkb(random_layer(kind, 1))), "geoarrow.wkb", edges="spherical")

    with pytest.warns(UserWarning, match="'spherical' edges") as caught:
        wm.join(on_a_sphere("multipoint"), on_a_sphere("polygon"))
    assert len(caught) == 1


def test_reference_systems_that_differ():
    degrees = geopandas.GeoSeries([shapely.Point(1, 1)], crs=4326)
    points, feet = native(degrees), degrees.set_crs(2263, allow_override=True)
    for unlike in feet, feet.to_frame(), feet.to_arrow(), wm.RTree(feet).to("cpu"):
        with pytest.warns(UserWarning, match="left shapes are in EPSG:4326 and the right ones in EPSG:2263"):
            wm.join(degrees, unlike)
    with pytest.warns(UserWarning, match="CRS mismatch"):
        wm.RTree(feet).nearest(degrees)
    with warnings.catch_warnings(action="error"):
        for about in {}, {"crs": "OGC:CRS84"}, {"crs": "our own"}, {"crs": "2263", "crs_type": "srid"}:
            wm.join(degrees, labelled(points, "geoarrow.point", **about))


def test_geoarrow_fields_of_other_names():
    points = pa.StructArray.from_arrays([[1.0, 3.0], [2.0, 5.0], [0.0, 0.0]], ["lon", "lat", "time"])
    check(labelled(points, "geoarrow.point"), shapely.points([1, 3], [2, 5]), "point")


@pytest.mark.parametrize(
    "type", [pa.list_(pa.float64(), 2), pa.struct({"x": pa.float64(), "y": pa.float64()})]
)
def test_an_empty_point_in_a_multipoint(type):
    empty = np.nan, np.nan
    rows = pa.array([[empty], [(1, 1), empty, (5, 2)], [empty], [(3, 3)]], pa.list_(type))
    shapes = shapely.from_wkt(["MULTIPOINT (1 1, 5 2)", None, "POINT (3 3)"])
    check(labelled(rows[1:], "geoarrow.multipoint"), shapes)


def test_a_geoarrow_box_round_the_antimeridian():
    def boxes(*rows):
        sides = pa.StructArray.from_arrays(list(np.array(rows, float).T), ["xmin", "ymin", "xmax", "ymax"])
        return labelled(sides, "geoarrow.box")

    points = [[170, 1], [-180, 1], [0, 1], [-169, 1], [175, 3]]
    left, right = wm.join(boxes([-1, 0, 1, 2], [170, 0, -170, 2]), points)
    assert (left.tolist(), right.tolist()) == ([0, 1, 1], [2, 0, 1])
    with pytest.raises(ValueError, match="row 0 is inverted"):
        wm.join(boxes([900, 0, 800, 2]), points)


def test_geoarrow_boxes():
    rows = [
        [1, 1, 0, 3, 4, 9],
        [np.inf, np.inf, 0, -np.inf, -np.inf, 0],
        [5, 5, 0, 1, 1, 0],
        [2, 0, 0, 6, 2, 0],
    ]
    names, nulls = ["xmin", "ymin", "zmin", "xmax", "ymax", "zmax"], pa.array([False, False, True, False])
    boxes = pa.StructArray.from_arrays(list(np.array(rows).T), names, mask=nulls)
    shapes = [shapely.box(1, 1, 3, 4), None, None, shapely.box(2, 0, 6, 2)]
    check(labelled(boxes, "geoarrow.box"), shapes, "box")
    check(boxes[1:], shapes[1:], "box")


def test_geoarrow_unions():
    points, areas = random_layer("point", 1)[:3], random_layer("polygon", 1)[4:7]

    def union(codes, places, *more):
        children = [native(points), native(shapely.force_3d(areas)), *more]
        codes, places = pa.array(codes, pa.int8()), pa.array(places, pa.int32())
        return pa.UnionArray.from_dense(codes, places, children, type_codes=[1, 13, 7][: len(children)])

    collections = pa.ListArray.from_arrays([0, 1, 3, 3], union([1, 13, 1], [0, 2, 1]))
    pair = shapely.GeometryCollection([areas[2], points[1]])
    check(collections[1:], [pair, None], "collection")
    mixed = union([1, 13, 7, 13, 1], [0, 0, 1, 1, 2], collections)
    check(labelled(mixed[1:], "geoarrow.geometry"), [areas[0], pair, None, points[2]])


def test_geoarrow_paths_that_geos_would_refuse():
    lines = pa.array(
        [[[1.0, 1.0]], [[1.0, 0.0], [1.0, 3.0]]], pa.list_(pa.field("vertices", pa.list_(pa.float64(), 2)))
    )
    assert wm.join(lines, shapely.box(0, 0, 2, 2), "within")[0].tolist() == [0]
    rings = pa.ListArray.from_arrays([0, 1], pa.array([[[0, 0], [4, 0], [4, 4]]], lines.type))
    assert (
        wm.join(labelled(rings, "geoarrow.polygon"), shapely.LineString([(1, 1), (2, 2)]), "touches")[0].size
        == 1
    )


@pytest.mark.parametrize("kind", ["point", "mixed"])
def test_well_known_binary_and_text(kind, monkeypatch):
    monkeypatch.setattr(serialized, "_BLOCK", 4)
    shapes = random_layer(kind, 1)
    wkb, wkt = pa.array(shapely.to_wkb(shapes)), pa.array(shapely.to_wkt(shapes))
    for layer in (
        wkb.cast(pa.large_binary()),
        wkb.cast(pa.binary_view()),
        wkb.fill_null(b""),
        pa.chunked_array([wkb[:3], wkb[:0], wkb[3:]]),
        labelled(wkt, "geoarrow.wkt"),
        wkt.cast(pa.large_string()),
        wkt.cast(pa.string_view()),
        wkt.dictionary_encode(),
    ):
        check(layer, shapes)


def test_wkb_points_need_no_shapely(monkeypatch):
    monkeypatch.setattr(serialized, "_BLOCK", 3)
    monkeypatch.delattr(shapely, "from_wkb")
    flat = random_layer("point", 1)
    tall = shapely.set_srid(shapely.force_3d(flat, 9), 4326)
    forms = [shapely.to_wkb(flat, byte_order=order) for order in (0, 1)]
    forms += [shapely.to_wkb(tall, byte_order=0, flavor="iso"), shapely.to_wkb(tall, include_srid=True)]
    forms += [np.choose(np.arange(24) % 2, forms[:2]), np.choose(np.arange(24) % 4, forms)]
    for form in forms:
        check(pa.array(form)[1:], flat[1:], "point")
    check(pa.array([shapely.Point().wkb, flat[0].wkb], pa.binary(21)), [None, flat[0]], "point")


@pytest.mark.parametrize("kind", [*PLAIN[1:], "mixed"])
def test_the_library_reads_wkb(kind, monkeypatch):
    monkeypatch.delattr(serialized, "_parse")
    shapes = random_layer(kind, 1)
    tall = shapely.set_srid(shapely.force_3d(shapes, 9), 4326)
    forms = [shapely.to_wkb(shapes), shapely.to_wkb(tall, byte_order=0, flavor="iso")]
    wkb = pa.array(np.choose(np.arange(24) % 3, [*forms, shapely.to_wkb(tall, include_srid=True)]))
    check(pa.chunked_array([wkb[1:4], wkb[4:]]), shapes[1:], kind.replace("mixed", "collection"))
    assert_pairs(wm.RTree(wkb).query(PROBES, "touches"), holds("touches", PROBES, shapes))


@pytest.mark.parametrize("kind", ["point", "multipolygon", "mixed"])
def test_wkb_in_many_blocks(kind):
    shapes = random_layer(kind, 1)
    wkb = pa.array(np.tile(shapely.to_wkb(shapes), 400))
    counts = np.tile(holds("intersects", shapes, PROBES).sum(axis=1), 400)
    assert wm.join_count(wkb, PROBES, threads=3).tolist() == counts.tolist()


def test_a_null_hides_its_bytes():
    wkb = pa.array(shapely.to_wkb(random_layer("point", 1)[:2]))
    hidden = pa.Array.from_buffers(wkb.type, 2, [pa.py_buffer(b"\2"), *wkb.buffers()[1:]])
    check(hidden, [None, random_layer("point", 1)[1]])


@pytest.mark.parametrize(
    "rows",
    [
        ["POLYGON ((0 0, 4 0, 4 4))", "LINESTRING (1 1)"],
        [struct.pack("<BIII6d", 1, 3, 1, 3, 0, 0, 4, 0, 4, 4), struct.pack("<BII2d", 1, 2, 1, 1, 1)],
    ],
)
def test_shapes_that_cannot_be_built_match_nothing(rows):
    with pytest.warns(UserWarning, match="1 of the shapes cannot be built.* row 1"):
        assert wm.join(pa.array(rows), [0, 0, 9, 9])[0].tolist() == [0]


@pytest.mark.parametrize(
    ("layer", "error", "message"),
    [
        ([shapely.Point(0, 0), "POINT (1 1)"], TypeError, "row 1 holds a str"),
        (["POINT (1 1)"], TypeError, "give WKT and WKB as a pyarrow array"),
        (geopandas.GeoDataFrame({"n": [1]}), ValueError, "no active geometry"),
        (pa.array(["POINT (1 1)", "POINT (1"]), ValueError, "row 1 is not WKT"),
        (pa.array([None, "CIRCULARSTRING (0 0, 1 1, 2 0)"]), ValueError, "row 1 is not WKT"),
        (pa.array([None, struct.pack("<BIdd", 1, 1, 0, 0)[:-1]]), ValueError, "row 1 is not WKB"),
        (pa.array([struct.pack("<BIdd", 1, 99, 0, 0)]), ValueError, "row 0 is not WKB"),
        (pa.array([1.5, 2.5]), TypeError, "double, which is not one of GeoArrow's"),
        (pa.table({"x": [1], "y": [2], "g": [b""]}), ValueError, "the columns 'x', 'y', 'g'"),
        (labelled(native(shapely.points([[0, 0]])), "geoarrow.polygon"), TypeError, "not a layout of"),
    ],
)
def test_refusal(layer, error, message):
    with pytest.raises(error, match=f"^others: .*{message}"):
        wm.join(PROBES, layer)
