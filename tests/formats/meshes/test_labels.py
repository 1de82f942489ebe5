import numpy as np
import pytest

from crispgraph.core.errors import InputError
from crispgraph.formats.meshes.labels import read_landmarks, read_vertex_labels, read_vts


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "5\n-1\n0\n2\n"),
        ("a.txt", "5.000e+00\r\n-1.000e+00\r\n0.000e+00\r\n2.000e+00"),
        ("a.csv", "label\n5\nNA\n0\n2\n"),
        ("a.csv", "Labels of my scan\n\nlabel\n5\n-1\n0\n2\n"),
        ("a.csv", "source,target\n3,2\n0,5\n2,0\n0,5\n"),
        ("a.csv", "Target;Score;Source\n2;0,5;3\n5;1;0\n0;1;2\n"),
        ("a.csv", ",label\n0,5\n1,\n2,0\n3,2\n"),
        ("a.txt", "# vertex label\n0 5\n2 0\n3 2\n"),
        ("a.npy", np.array([5, -1, 0, 2], np.int16)),
        ("a.npy", np.array([[0, 5], [2, 0], [3, 2.0]])),
        ("a.VTS", "3\n3\n4\n4\n3\n1\n"),
    ],
)
def test_forms_of_labels(write, name, content):
    labels = read_vertex_labels(write(name, content), 4)
    assert (labels.tolist(), labels.dtype) == ([5, -1, 0, 2], np.int64)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", "0\n1\n2\n", "3 labels for a mesh of 4 vertices"),
        ("a.npy", np.arange(5), "5 labels for a mesh of 4 vertices"),
        ("a.npy", np.array(["a"]), "holds <U1"),
        ("a.txt", "0\n1\n2.5\n3\n", "line 3: found 2.5"),
        ("a.txt", "0\n-2\n2\n3\n", "line 2: found -2"),
        ("a.txt", "0\nhead\n2\n3\n", "line 2.*'head'"),
        ("a.txt", "0,1\n4,2\n", "line 2: found 4, where a vertex is a whole number from 0 to 3"),
        ("a.txt", "0,1\n0,2\n", "line 1: vertex 0 has another label"),
        ("a.txt", "0,1,2\n", "3 values in a row"),
        ("a.vts", "1\n0\n", "line 2: found 0, .* from 1 to 4"),
    ],
)
def test_mistakes_in_labels(write, name, content, message):
    with pytest.raises(InputError, match=f"{name}.*{message}"):
        read_vertex_labels(write(name, content), 4)


def test_vts_counts_from_one(write):
    assert read_vts(write("a.vts", "4\n1\n4\n"), 4).tolist() == [3, 0, 3]


def test_landmarks(write):
    assert read_landmarks(write("a.txt", "3 7\n")).tolist() == [[3, 7]]
    assert read_landmarks(write("a.csv", "cat,lion\n3,7\n1,2\n")).tolist() == [[3, 7], [1, 2]]
    named = "name,target,source\nnose,7,3\ntail,2,1\n"
    assert read_landmarks(write("a.csv", named)).tolist() == [[3, 7], [1, 2]]
    with pytest.raises(InputError, match="line 2: found nothing"):
        read_landmarks(write("a.csv", "3,7\n1,\n"))
