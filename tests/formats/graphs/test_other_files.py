"""Graphs as NetworkX, SciPy and SNAP write them, and tables with more than numbers."""

import gzip

import networkx as nx
import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy.io import mmwrite

from crispgraph import InputError, read_graph, read_graphs

WRITERS = {
    "g.graphml": nx.write_graphml,
    "g.graphml.gz": nx.write_graphml,
    "g.edgelist": nx.write_edgelist,
    "g.txt.gz": nx.write_edgelist,
    "g.csv": lambda graph, path: nx.write_edgelist(graph, path, delimiter=","),
    "g.tsv.gz": nx.write_weighted_edgelist,
    "g.mtx": lambda graph, path: mmwrite(path, nx.to_scipy_sparse_array(graph)),
    "dense.mtx": lambda graph, path: mmwrite(path, nx.to_numpy_array(graph)),
}


@pytest.fixture
def read(tmp_path):
    def read(edges="0,1\n1,2\n2,3\n", **tables):
        for name, text in (tables | {"edges": edges}).items():
            (tmp_path / f"{name}.csv").write_text(text)
        return read_graph(tmp_path)

    return read


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("name", WRITERS)
def test_each_format_gives_the_same_edges(name, directed, tmp_path):
    graph = nx.gnm_random_graph(8, 20, 0, directed)
    for number, edge in enumerate(graph.edges):
        graph.edges[edge]["weight"] = np.float64(1 + number / 4)
    WRITERS[name](graph, tmp_path / name)
    is_stated = "graphml" in name or "mtx" in name
    data = read_graph(tmp_path / name, directed=directed and not is_stated)
    expected = nx.to_numpy_array(graph, list(map(int, data.ids)))
    assert_array_equal(data.graph.adjacency.toarray(), expected)


def test_graphml_brings_its_attributes_and_lone_nodes(tmp_path):
    graph = nx.Graph([("a", "b", {"kind": "kin"}), ("b", "c", {"weight": 2.0})])
    graph.add_nodes_from([("a", {"age": 3, "class": "x"}), ("lone", {"age": 5, "class": "y"})])
    nx.write_graphml(graph, tmp_path / "g.graphml")
    data = read_graph(tmp_path)
    assert (data.ids, data.labels.tolist()) == (["a", "b", "c", "lone"], ["x", None, None, "y"])
    assert_array_equal(data.features[:, 0], [3, np.nan, np.nan, 5])
    assert data.graph.edge_weight.tolist() == [1, 1, 2, 2]
    assert data.graph.edge_features.tolist() == [[1], [1], [0], [0]]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("g.graphml", b"<graphml><graph>", "cannot be read as GraphML"),
        ("g.mtx", b"%%MatrixMarket matrix coordinate real general\n2 3 1\n1 1 1\n", "square"),
        ("g.txt", b"0 1 {'a': print(1)}\n1 2 {}\n", "on line 1"),
        ("g.txt.gz", gzip.compress(b"0 1\n")[:-6], "cannot be read as gzip"),
    ],
)
def test_damaged_files_are_named(name, content, message, tmp_path):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=message):
        read_graph(tmp_path / name)


@pytest.mark.parametrize(
    ("rest", "weight"),
    [
        ("108204096{}", 1),
        ("108204096{}000", 1),
        ("199{}", 1),
        ("2024-01-0{} 10:30", 1),
        ("5 108204096{}", 5),
        ("5000", 5000),
    ],
)
def test_times_are_not_weights(read, rest, weight):
    graph = read("".join(f"{n} {n + 1} {rest.format(n)}\n" for n in range(1, 5))).graph
    assert (set(graph.edge_weight), graph.edge_features) == ({weight}, None)


def test_further_columns_describe_the_edges(read):
    graph = read("id,source,target,kind,cost,date\n1,a,b,Bus,2,5\n2,c,b,rail,3,6\n").graph
    assert graph.edge_features.names == ["kind = bus", "kind = rail", "cost"]
    assert graph.edge_features.tolist() == [[1, 0, 2], [1, 0, 2], [0, 1, 3], [0, 1, 3]]


def test_categories_truths_and_gaps(read):
    data = read(features="id,age,land,wed\n0,30,UK,TRUE\n1,,uk.,no\n2,50,,Yes\n3,60,FR,\n")
    assert data.feature_names == ["age", "land = fr", "land = uk", "wed = false", "wed = true"]
    expected = [[30, 0, 1, 0, 1], [np.nan, 0, 1, 1, 0], [50, 0, 0, 0, 1], [60, 1, 0, 0, 0]]
    assert_array_equal(data.features, expected)
    with pytest.raises(InputError, match="'5o' is not a number"):
        read(features="id,age\n0,30\n1,40\n2,5o\n3,60\n")


@pytest.mark.parametrize(("words", "kept"), [(("Red", "Blue"), 1), (("UK", "FR"), 3)])
def test_categories_that_spell_the_labels_are_left_out(read, words, kept):
    data = read(
        "".join(f"{n},{n + 1}\n" for n in range(23)),
        features="id,x,age\n" + "".join(f"{n},{words[n % 2] * (n > 0)},{n}\n" for n in range(24)),
        labels="id,label\n" + "".join(f"{n},{('red', 'blue')[n % 2]}\n" for n in range(24)),
    )
    assert data.features.shape[1] == kept
    assert any("'x'" in note and "the labels" in note for note in data.notes)


def test_minus_one_is_kept_among_measurements(read, tmp_path):
    assert read(labels="id,label\n0,-1\n1,0.5\n").labels[0] == "-1"
    assert read(labels="id,label\n0,-1\n1,5\n").labels[0] is None
    assert read_graph(tmp_path, measured=True).labels[0] == "-1"
    with pytest.raises(InputError, match="thousands"):
        read(labels='id,label\n0,"1,250"\n1,900\n')


def test_tu_edges_keep_their_labels_and_graphs_their_measurements(tmp_path):
    files = {"A": "2, 4\n4, 2\n1, 3\n3, 1\n", "graph_indicator": "1\n2\n1\n2\n"}
    files |= {"edge_labels": "7\n7\n5\n5\n", "graph_attributes": "0.5\n-1\n"}
    for name, text in files.items():
        (tmp_path / f"SET_{name}.txt").write_text(text)
    data = read_graphs(tmp_path)
    assert [graph.edge_features.tolist() for graph in data.graphs] == [[[1, 0]] * 2, [[0, 1]] * 2]
    assert data.labels.tolist() == ["0.5", "-1"]
