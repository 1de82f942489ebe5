import pytest

import crispgraph as cg
from crispgraph.formats.meshes.labels import read_vertex_labels
from crispgraph.formats.meshes.parts import names_parts, read_vertex_parts


@pytest.mark.parametrize(
    "text",
    [
        "head\nleft arm\n-1\nfinger 2\n",
        "head\nleft arm\n\nfinger 2",
        '\ufeffMy scan\r\n\r\nPart\r\n"head"\r\n"left arm"\r\nNA\r\n"finger 2"\r\n\r\n',
        "0,head\n1,left arm\n3,finger 2\n",
        "Part;Vertex\nfinger 2;3\nhead;0\nleft arm;1\n",
        "vertex,part\n0.0,head\n1.0,left arm\n3E+00,finger 2\n",
        "vertex,part,remarks\n0,head,\n1,left arm,redo\n3,finger 2,\n",
        "vertex,part,confidence\n0,head,0.9\n1,left arm,1\n2,,0\n3,finger 2,0.5\n",
    ],
)
def test_every_spelling_gives_the_same(text, tmp_path):
    (path := tmp_path / "cat.csv").write_bytes(text.encode())
    assert names_parts(path)
    assert read_vertex_parts(path, 4).tolist() == ["head", "left arm", "", "finger 2"]


def test_a_part_has_its_commonest_spelling_in_all_meshes(tmp_path):
    triangle = cg.Mesh([[0, 0, 0], [1, 0, 0], [0, 1, 0]], [[0, 1, 2]])
    for name, text in {"cat": "LEG\nleg\nA\n", "dog": "leg.\nleg\na\n"}.items():
        cg.write_mesh(tmp_path / f"{name}.ply", triangle)
        (tmp_path / f"{name}.txt").write_text(text)
    found = [own.tolist() for own in cg.read_meshes(tmp_path).labels]
    assert found == [["leg", "leg", "A"], ["leg", "leg", "a"]]


@pytest.mark.parametrize(
    ("text", "labels"), [("vertex,part\n0,\n1,\n", [-1, -1]), ("part,vertex\n0,1\n", [-1, 0])]
)
def test_vertices_are_never_taken_for_numbered_parts(text, labels, tmp_path):
    (path := tmp_path / "cat.csv").write_text(text)
    assert read_vertex_labels(path, 2).tolist() == labels


def test_a_slip_among_indices_names_no_part(tmp_path):
    (path := tmp_path / "cat.txt").write_text("label\n1\n2\nx\n4\n5\n")
    assert not names_parts(path)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("head\narm\narm\n", "3 parts for a mesh of 2"),
        ("0,head\n7,arm\n", "line 2: found 7"),
        ("0,head\n0,arm\n", "vertex 0 has another label"),
    ],
)
def test_mistakes_are_named(text, message, tmp_path):
    (path := tmp_path / "cat.txt").write_text(text)
    with pytest.raises(cg.InputError, match=message):
        read_vertex_parts(path, 2)
