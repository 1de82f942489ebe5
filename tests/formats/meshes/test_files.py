import struct

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from crispgraph.core.errors import InputError
from crispgraph.formats.meshes import text as mesh_text
from crispgraph.formats.meshes.files import MESH_SUFFIXES, read_mesh, write_mesh
from crispgraph.formats.meshes.polygons import Polygons, triangulate
from crispgraph.formats.tables import arrow
from crispgraph.mesh.mesh import Mesh
from tests.formats.meshes import mesh_files
from tests.formats.meshes.mesh_files import INDEXED, WELDED

POINTS = np.array([[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1.0]])
TETRAHEDRON = [[0, 2, 1], [0, 1, 3], [1, 2, 3], [2, 0, 3]]
THREE = "v 0 0 0\nv 1 0 0\nv 0 1 0\n"
OFF, PLY = (write(POINTS, TETRAHEDRON) for write in (mesh_files.off, mesh_files.text_ply))
BINARY_PLY = mesh_files.binary_ply(POINTS, TETRAHEDRON)
STL, BINARY_STL = (write(POINTS, TETRAHEDRON) for write in WELDED.values())
WITH_NAN = np.where([[0], [0], [1], [0]], np.nan, POINTS)


@pytest.fixture(params=["python", "arrow"])
def either_parser(request, monkeypatch):
    monkeypatch.setattr(arrow, "_cells_before_arrow", 0 if request.param == "arrow" else 10**9)
    monkeypatch.setattr(mesh_text, "_BLOCK_BYTES", 100)
    monkeypatch.setattr(mesh_text, "_BLOCK_WORDS", 50)


def is_closed(faces):
    edges = {
        (a, b) for face in faces.tolist() for a, b in zip(face, np.roll(face, -1), strict=True)
    }
    return len(edges) == faces.size and all((b, a) in edges for a, b in edges)


@pytest.mark.parametrize("name", INDEXED)
@pytest.mark.parametrize("n_faces", [0, 30])
def test_vertices_keep_their_order_and_value(write, either_parser, name, n_faces):
    rng = np.random.default_rng(0)
    vertices = rng.normal(size=(120, 3))
    vertices[7] = vertices[3]
    faces = [rng.choice(100, 3, replace=False).tolist() for _ in range(n_faces)]
    mesh = read_mesh(write(name.upper(), INDEXED[name](vertices, faces)))
    np.testing.assert_array_equal(mesh.vertices, vertices)
    assert mesh.faces.tolist() == faces
    assert mesh.faces.shape == (n_faces, 3)


@pytest.mark.parametrize("name", INDEXED)
def test_polygons_of_mixed_sizes_stay_in_order(write, name):
    pyramid = np.array([[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0], [0.5, 0.5, 1]])
    faces = [[0, 1, 4], [3, 2, 1, 0], [1, 2, 4], [2, 3, 4], [3, 0, 4]]
    mesh = read_mesh(write(name, INDEXED[name](pyramid, faces)))
    assert mesh.faces.tolist() == [faces[0], [3, 2, 1], [3, 1, 0], *faces[2:]]


def signed_areas(ring):
    plane = np.column_stack([ring, np.zeros(len(ring))])
    turned = Rotation.from_rotvec([0.3, -2, 1]).apply(plane) + 5
    polygon = Polygons(turned, np.arange(len(ring)), np.array([len(ring)]), str)
    first, second, third = plane[triangulate("", polygon)].swapaxes(0, 1)
    return np.cross(second - first, third - first)[:, 2] / 2


@given(st.integers(4, 30), st.integers(0, 1000), st.sampled_from([1, -1]))
def test_triangles_tile_a_non_convex_polygon(size, seed, direction):
    rng = np.random.default_rng(seed)
    angles = direction * (np.arange(size) + rng.uniform(0, 0.8, size)) * 2 * np.pi / size
    x, y = rng.uniform(0.1, 1, size) * [np.cos(angles), np.sin(angles)]
    areas = direction * signed_areas(np.column_stack([x, y]))
    assert len(areas) == size - 2
    assert areas.min() > 0
    assert areas.sum() == pytest.approx(abs(x @ np.roll(y, -1) - y @ np.roll(x, -1)) / 2)


@pytest.mark.parametrize("start", range(12))
def test_corners_on_a_straight_side_are_kept(start):
    u_shape = [[0, 0], [1, 0], [2, 0], [3, 0], [3, 1], [3, 2], [2, 2], [2, 1], [1, 1], [1, 2]]
    areas = signed_areas(np.roll([*u_shape, [0, 2], [0, 1]], start, axis=0))
    assert len(areas) == 10
    assert areas.min() > 0
    assert areas.sum() == pytest.approx(5)


def test_obj_materials_and_textures_split_no_vertex(write, either_parser):
    text = (
        "\ufeff# made by hand\r\nmtllib C:\\parts\\\r\nv 0 0 0 1 0 0\r\n  v\t1 0 0 # a corner\r\n"
        "v 0 1 0\r\nvt 0 0\r\nvt 1 1\r\nvn 0 0 1\r\n\r\nusemtl red\r\nf -3/1/1 -1/2/1 -2/1/1\r\n"
        "v 9 9 9\r\nv 0 0 1\r\no other\r\nusemtl blue\r\nf 1//1 2//1 \\\r\n -1//1\r\nl 1 2\r\n"
        "f 2/2 3/1 5/2"
    )
    mesh = read_mesh(write("two.obj", text.encode().replace(b"blue", b"bl\xe5")))
    assert mesh.vertices.tolist() == [[0, 0, 0], [1, 0, 0], [0, 1, 0], [9, 9, 9], [0, 0, 1]]
    assert mesh.faces.tolist() == [[0, 2, 1], [0, 1, 4], [1, 2, 4]]


@pytest.mark.parametrize(
    "text",
    [
        "# a\nCOFF\n\n3 1 3 # b\n0 0 0 9 9 9 1\n1 0 0 9 9 9 1\n0 1 0 9 9 9 1\n3 0 1 2 .5 0 0",
        "NOFF\r3 1 0\r0 0 0 0 0 1\r1 0 0 0 0 1\r0 1 0 0 0 1\r3 0 1 2\r",
        "OFF3 1 0\n0 0 0\n1,0 0 0\n0 1e0 0\n3 0 1 2\n",
        "3 1\n0 0 0\n+1 0 0\n0 1 0\n3 0 1 2\n",
    ],
)
def test_kinds_of_off(write, either_parser, text):
    mesh = read_mesh(write("mesh.off", text))
    assert (mesh.vertices.tolist(), mesh.faces.tolist()) == (POINTS[:3].tolist(), [[0, 1, 2]])


@pytest.mark.parametrize("form", ["ascii", "binary_big_endian"])
def test_ply_with_other_properties_and_elements(write, form):
    header = (
        f"ply\r\nformat {form} 1.0\r\ncomment # before end_header\r\nelement face 2\r\n"
        "property list uint8 float32 texcoord\r\nproperty list ushort uint vertex_index\r\n"
        "property uchar red\r\nelement camera 1\r\nproperty float x\r\nelement vertex 4\r\n"
        "property short z\r\nproperty uchar red\r\nproperty float x\r\nproperty float y\r\n"
        "end_header\r\n"
    )
    rows = [("B2fH3IB", 2, 0.5, 0.5, 3, 0, 2, 1, 7), ("BH3IB", 0, 3, 0, 1, 3, 7), ("f", 2)]
    rows += [("hB2f", int(z), 7, x, y) for x, y, z in POINTS]
    text = "".join(" ".join(map(str, row[1:])) + "\r\n" for row in rows).encode()
    binary = b"".join(struct.pack(">" + row[0], *row[1:]) for row in rows)
    mesh = read_mesh(write("mesh.ply", header.encode() + (text if form == "ascii" else binary)))
    assert (mesh.vertices.tolist(), mesh.faces.tolist()) == (POINTS.tolist(), TETRAHEDRON[:2])


@pytest.mark.parametrize("name", WELDED)
@pytest.mark.parametrize("unit", [1e-9, 1, 1e6])
@pytest.mark.parametrize("rounding", [0, 1e-7])
def test_stl_is_welded_in_any_unit(write, name, unit, rounding):
    loose = POINTS[TETRAHEDRON].reshape(-1, 3)
    loose = unit * (loose + rounding * np.random.default_rng(0).uniform(-1, 1, loose.shape))
    mesh = read_mesh(write(name, WELDED[name](loose, np.arange(12).reshape(4, 3).tolist())))
    np.testing.assert_allclose(mesh.vertices / unit, POINTS[[0, 2, 1, 3]], atol=1e-6)
    assert mesh.faces.tolist() == [[0, 1, 2], [0, 2, 3], [2, 1, 3], [1, 0, 3]]


def test_welding_spares_small_closed_parts(write):
    vertices, faces = np.vstack([POINTS + 1, POINTS * 1e-8]), np.array(TETRAHEDRON)
    mesh = read_mesh(write("a.stl", mesh_files.text_stl(vertices, [*faces[1:], *faces + 4])))
    assert (len(mesh.vertices), len(mesh.faces)) == (8, 7)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.obj", "v 0 0 0\n\nv 1 nan 0\n", "line 3: 'nan' is not a finite number"),
        ("a.obj", "v 0 0 0\nv 1 x 0\n", "line 2: 'x' is not"),
        ("a.obj", "v 0 0 0\nv 1 0\nv 1 1 1\n", "line 2: a vertex needs x, y and z"),
        ("a.obj", THREE + "f 1 2 \\\n3\nf 1 2 4\n", "line 6: vertex 4 is out of range"),
        ("a.obj", THREE + "f 0 1 2\n", "line 4: vertex 0 is out of range"),
        ("a.obj", THREE + "f -1 -2 -4\n", "line 4: .* out of range"),
        ("a.obj", THREE + "f 1 2 2.5\n", "line 4: '2.5' is not a count or an index"),
        ("a.obj", THREE + "f 1 2\n", "line 4: a face has 2 corners"),
        ("a.obj", "# nothing\n", "empty"),
        ("a.obj", THREE.encode("utf-16"), "UTF-8"),
        ("a.obj", THREE.replace("v 1 0 0", "\0" * 7), "line 2: not UTF-8"),
        ("a.glb", THREE, "Give an .obj"),
        ("a.off", OFF.replace(b"4 4 0", b"4 3 0"), "declares 4 vertices and 3 faces"),
        ("a.off", OFF.replace(b"4 4 0", b"5 3 0"), "line 7: by the counts"),
        ("a.off", OFF.replace(b"4 4 0", b"99999999999 4 0"), "declares 99,999,999,999"),
        ("a.off", OFF.replace(b"3 0 1 3", b"4 0 1 3"), "line 8: a face is"),
        ("a.off", b"4" + OFF, "three dimensions"),
        ("a.ply", PLY.replace(b"3 0 1 3", b"3 0 1 4"), "line 15: vertex 4 is out of range"),
        ("a.ply", PLY.replace(b"vertex 4", b"vertex 5"), "line 14: the values do not fit"),
        ("a.ply", PLY.replace(b"double z", b"real z"), "line 6: 'property real z'"),
        ("a.ply", PLY.replace(b"element face", b"element tristrips"), "triangle strips"),
        ("a.ply", BINARY_PLY[:-1], "ends before the 4 'face' records"),
        ("a.ply", BINARY_PLY.replace(b"face 4", b"face 3"), "more than its header declares"),
        ("a.ply", BINARY_PLY.replace(b"vertex 4", b"vertex 4000000000"), "ends before"),
        ("a.ply", mesh_files.binary_ply(WITH_NAN, []), "vertex 2: a coordinate is not a finite"),
        ("a.stl", BINARY_STL[:-50], "room for 3 triangles"),
        ("a.stl", mesh_files.binary_stl(WITH_NAN, TETRAHEDRON), "facet 1: a coordinate"),
        ("a.stl", STL[:-20], "endsolid"),
        ("a.stl", STL.replace(b"vertex", b"vortex", 1), "line 2: this facet"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 40 else "",
)
def test_mistakes_are_named(write, either_parser, name, content, message):
    with pytest.raises(InputError, match=f"{name}.*{message}"):
        read_mesh(write(name, content))


@pytest.mark.parametrize("vertices", [POINTS, POINTS + 0.1])
@pytest.mark.parametrize("faces", [None, TETRAHEDRON])
def test_written_meshes_read_back_exactly(tmp_path, vertices, faces):
    mesh, colours = Mesh(vertices, faces), np.arange(12, dtype=np.uint8).reshape(4, 3)
    write_mesh(tmp_path / "a.ply", mesh, colours)
    again = read_mesh(tmp_path / "a.ply")
    np.testing.assert_array_equal(again.vertices, mesh.vertices)
    np.testing.assert_array_equal(again.faces, mesh.faces)
    header, _, body = (tmp_path / "a.ply").read_bytes().partition(b"end_header\n")
    record = [("place", "<f8" if b"double" in header else "<f4", 3), ("colour", "u1", 3)]
    np.testing.assert_array_equal(np.frombuffer(body, record, 4)["colour"], colours)


def test_writing_refuses_other_names_and_colours(tmp_path):
    with pytest.raises(InputError, match="written as PLY"):
        write_mesh(tmp_path / "a.obj", Mesh(POINTS))
    with pytest.raises(InputError, match="uint8 of shape"):
        write_mesh(tmp_path / "a.ply", Mesh(POINTS), np.ones((4, 3)))
    assert not list(tmp_path.iterdir())


def test_real_meshes(shared_data):
    import potpourri3d

    paths = [p for p in (shared_data / "meshes").iterdir() if p.suffix.lower() in MESH_SUFFIXES]
    meshes = {path.name: read_mesh(path) for path in paths}
    assert len(meshes["spot_low_resolution.obj"].vertices) == 829
    assert len(meshes["fuze.ply"].vertices) == 502
    bunny = meshes["stanford-bunny.obj"]
    assert len(bunny.vertices) - len(np.unique(bunny.faces)) == 1113
    for name in ("angle_block.STL", "spot_control_mesh.obj", "fish_control_mesh.obj"):
        assert is_closed(meshes[name].faces)
    for path in paths:
        if path.suffix != ".STL":
            vertices, polygons = potpourri3d.read_polygon_mesh(str(path))
            np.testing.assert_array_equal(meshes[path.name].vertices, vertices)
            assert len(meshes[path.name].faces) == sum(len(polygon) - 2 for polygon in polygons)
            if all(len(polygon) == 3 for polygon in polygons):
                assert meshes[path.name].faces.tolist() == polygons
