import pytest

import crispgraph as cg
from crispgraph.formats.meshes.parts import names_parts, read_vertex_parts


@pytest.mark.parametrize(
    "text",
    [
        "head\nleft arm\n-1\nfinger 2\n",
        "head\nleft arm\n\nfinger 2",
        '\ufeffMy scan\r\n\r\nPart\r\n"head"\r\n"left arm"\r\nNA\r\n"finger 2"\r\n\r\n',
        "0,head\n1,left arm\n3,finger 2\n",
        "Part;Vertex\nfinger 2;3\nhead;0\nleft arm;1\n",
        "vertex,part,confidence\n0,head,0.9\n1,left arm,1\n2,,0\n3,finger 2,0.5\n",
    ],
)
def test_every_spelling_gives_the_same(text, tmp_path):
    (path := tmp_path / "cat.csv").write_bytes(text.encode())
    assert names_parts(path)
    assert read_vertex_parts(path, 4).tolist() == ["head", "left arm", "", "finger 2"]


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
