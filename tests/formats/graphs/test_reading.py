import pickle
import shutil

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from crispgraph import InputError, read_graph, read_graphs

EDGES = "ann,bob\nbob,joann\njoann,ann\n"
TU = {"A": "1, 3\n3, 1\n2, 4\n4, 2\n", "graph_indicator": "1\n2\n1\n2\n2\n"}


@pytest.fixture
def read(tmp_path):
    def read(**tables):
        for name, text in tables.items():
            (tmp_path / f"{name}.csv").write_bytes(text.encode())
        return read_graph(tmp_path)

    return read


@pytest.fixture
def read_set(tmp_path):
    def read(**files):
        for name, text in (TU | files).items():
            (tmp_path / f"SET_{name}.txt").write_text(text)
        return read_graphs(tmp_path)

    return read


@pytest.mark.parametrize(
    "text",
    [
        EDGES,
        "source,target\n" + EDGES,
        "\ufeffFriends;\r\n;\r\nFrom;To\r\n" + EDGES.replace(",", ";").replace("\n", "\r\n"),
        "# Three nodes\n# FromNodeId\tToNodeId\n" + EDGES.replace(",", "\t"),
        "% sym unweighted\n" + EDGES.replace(",", " "),
        ",Target,Source\n0,bob,ann\n1,joann,bob\n2,ann,joann\n",
        "source,target\nann,bob\nsource,target\nbob,joann\njoann,ann\nbob,ann\n",
        "People,,Tie\nsource,target,weight\n" + EDGES.replace("\n", ",1\n"),
        "sep=,\n" + EDGES,
        "who,whom,weight\n" + EDGES.replace("\n", ",1.0\n"),
    ],
)
def test_edges_as_people_save_them(read, text):
    data = read(edges=text)
    assert data.ids == ["ann", "bob", "joann"]
    assert_array_equal(data.graph.adjacency.toarray(), 1 - np.eye(3))


def test_ids_are_text_and_tables_are_joined_by_them(read):
    data = read(
        edges="007;7;0,5\n7;NA;2\n",
        features="id,age,size\nNA,1,2\n7,3,4\nalone,5,6\n007,7,8\n",
        labels="node,class,split\n007,spy,train\n7,?,\nNA,None,val\n",
    )
    assert data.ids == ["NA", "7", "alone", "007"]
    assert data.graph.degrees.tolist() == [2, 2.5, 0, 0.5]
    assert (data.feature_names, data.features[:, 0].tolist()) == (["age", "size"], [1, 3, 5, 7])
    assert data.labels.tolist() == ["None", None, None, "spy"]
    assert data.labelled("validation").tolist() == [0]


def test_spellings_are_merged_if_sure_and_otherwise_noted(read):
    data = read(edges="1.0,Zoë\n1.000e+00,Zoe\u0308\n1,ZOË\n", labels="id,label\n1,2.0\nZoë,-1.0\n")
    assert (data.ids, data.labels.tolist()) == (["1", "Zoë", "ZOË"], ["2", None, None])
    assert any("'Zoë' and 'ZOË' count as two" in note for note in data.notes)


def test_a_row_that_looks_like_a_header_is_kept(read):
    data = read(edges="cat,name\nfrom,cat\nfrom,to\n", features="cat,1\nname,2\nfrom,3\nto,4\n")
    assert (data.graph.n_edges, data.features.ravel().tolist()) == (3, [1, 2, 3, 4])


def test_text_columns_are_left_out_with_a_note(read):
    rows = "".join(f"{node},seen on day {node},30\n" for node in range(1, 30))
    data = read(edges="1,2\n", features="id,remark,age\n0,,30\n" + rows)
    assert data.feature_names == ["age"]
    assert "'remark'" in data.notes[0]


def test_unfamiliar_headers_are_told_from_rows_by_the_ids(read):
    data = read(edges="who,whom\n1,2\n2,3\n", labels="person,team\n1,red\n3,blue\n")
    assert (data.ids, data.labels.tolist()) == (["1", "2", "3"], ["red", None, "blue"])


@pytest.mark.parametrize(
    ("tables", "message"),
    [
        ({"edges": "who,whom\n" + EDGES}, "line 1: 'who' and 'whom' occur nowhere else"),
        ({"edges": "a,b,1\nb,a,2\n"}, "between 'a' and 'b' has weight 1 one way"),
        ({"edges": "a,b,1\nb,c,\nc,a,1\n"}, "line 2: column 3 has no number"),
        ({"edges": "source,target\na,b\n,c\nc,a\n"}, "line 3: an id is missing"),
        ({"edges": "1,2,3,4\n"}, "4 values"),
        ({"features": "ann,1\nbob,2\n"}, "line 2: node 'joann' is not in"),
        (
            {"features": "ann,1\nbob,2\njoann,3\nann,4\n"},
            "line 4: 'ann' has other values on line 1",
        ),
        ({"labels": "id,label\nx,a\ny,b\n"}, "line 2: node 'x' is not in any edge"),
        ({"labels": "id,label,split\nann,a,later\n"}, "'later' is not a split"),
    ],
)
def test_mistakes_in_tables_are_named(read, tables, message):
    with pytest.raises(InputError, match=message):
        read(**{"edges": EDGES} | tables)


def test_tu_nodes_need_not_be_sorted_by_graph(read_set):
    data = read_set(node_labels="5\n9\n9\n5\n5\n", graph_labels="-1\n1\n")
    assert [graph.degrees.tolist() for graph in data.graphs] == [[1, 1], [1, 1, 0]]
    assert data.features[1].tolist() == [[0, 1], [1, 0], [1, 0]]
    assert data.labels.tolist() == ["-1", "1"]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"A": "1, 3\n0, 2\n"}, "line 2: there is no such node"),
        ({"A": ",2\n,1\n"}, "column 1 has no number"),
        ({"A": "1, 2\n"}, "joins two graphs"),
        ({"graph_labels": "1\n"}, "calls for 2"),
    ],
)
def test_mistakes_in_tu_files_are_named(read_set, files, message):
    with pytest.raises(InputError, match=message):
        read_set(**files)


def test_real_sets(shared_data):
    planetoid, text = (read_graph(shared_data / "graphs" / n) for n in ("planetoid", "cora-linqs"))
    assert [len(planetoid.labelled(s)) for s in ("train", "validation", "test")] == [140, 500, 1000]

    def papers(data):
        """What does not depend on numbering: each paper's degree, words and class size."""
        _, classes, sizes = np.unique(data.labels, return_inverse=True, return_counts=True)
        words = data.features @ np.arange(1433.0)
        return sorted(zip(data.graph.degrees, words, sizes[classes], strict=True))

    assert papers(planetoid) == papers(text)
    mutag = read_graphs(shared_data / "graphs" / "MUTAG")
    assert (len(mutag.graphs), sum(graph.n_edges for graph in mutag.graphs)) == (188, 3721)


def test_a_planetoid_pickle_runs_no_code(shared_data, tmp_path):
    for path in (shared_data / "graphs" / "planetoid").iterdir():
        shutil.copyfile(path, tmp_path / path.name)
    (tmp_path / "ind.cora.graph").write_bytes(pickle.dumps(print))
    with pytest.raises(InputError, match="only plain data"):
        read_graph(tmp_path)


def ring(count):
    return "".join(f"{node},{(node + 1) % count}\n" for node in range(count))


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        (["EU", "SA", "NA"], "NA"),
        (["APAC", "EMEA", "NA"], "NA"),
        (["US", "UK", "?", "NA"], "NA"),
        (["US", "UK", '"NA"'], "NA"),
        (['"EU"', '"SA"', "NA"], None),
        (["red", "blue", "NA"], None),
        (["M", "F", "NA"], None),
        (["1", "2", "NA"], None),
    ],
)
def test_na_is_a_class_among_codes(read, words, expected):
    rows = "".join(f"{node},{word}\n" for node, word in enumerate(words))
    assert read(edges=ring(len(words)), labels="id,label\n" + rows).labels[-1] == expected


def test_na_is_refused_where_nothing_settles_it(read, read_set):
    with pytest.raises(InputError, match=r"line 4: NA could be a class.*leave those cells empty"):
        read(edges=ring(3), labels="id,label\n0,AD\n1,CN\n2,NA\n")
    with pytest.raises(InputError, match="line 2: 'NA' is no class"):
        read_set(graph_labels="1\nNA\n")


@pytest.mark.parametrize(
    "tables",
    [
        {"labels": "id,label\nann,a\nbob,b\njoann,a\nTotal,3\n"},
        {"labels": "label,id\na,ann\nb,bob\na,joann\n3,Total\n"},
        {"labels": "ann,a\nbob,b\njoann,a\n\nGrand Total:,3\n"},
        {"labels": "id,label,split\nann,a,train\nbob,b,test\njoann,a,test\nTOTAL,3,\n"},
        {"features": "id,x,y,label\nann,1,2,a\nbob,3,4,b\njoann,5,6,a\nSum,9,,\nMean,3,4,\n"},
        {"edges": EDGES + "Total,3\n", "labels": "ann,a\nbob,b\njoann,a\nTotal,3\n"},
        {"edges": EDGES.replace("\n", ",2\n") + "Total,,6\n", "labels": "ann,a\nbob,b\njoann,a\n"},
    ],
)
def test_a_total_is_no_node(read, tables):
    data = read(**{"edges": EDGES} | tables)
    assert (data.ids, data.labels.tolist()) == (["ann", "bob", "joann"], ["a", "b", "a"])
    assert any("left out the row" in note for note in data.notes)


def test_a_class_may_be_named_average(read):
    data = read(edges=EDGES, labels="label,id\ngood,ann\naverage,bob\n")
    assert data.labels.tolist() == ["good", "average", None]


def test_a_node_may_be_named_total(read):
    data = read(edges="source,target\nShell,BP\nTotal,BP\n", labels="id,label\nBP,uk\nTotal,fr\n")
    assert (data.ids, data.labels.tolist()) == (["Shell", "BP", "Total"], [None, "uk", "fr"])


@pytest.mark.parametrize(
    ("name", "value", "label", "labelled", "kept"),
    [
        ("Band", lambda n: n, lambda n: "ab"[n % 2], 4, False),
        ("other", lambda n: n % 2, lambda n: n % 2, 8, False),
        ("other", lambda n: 5 + n % 3, lambda n: "abc"[n % 3], 24, False),
        ("other", lambda n: n % 2, lambda n: n % 2, 3, True),
        ("other", lambda n: n % 2 + n / 100, lambda n: n % 2, 24, True),
    ],
)
def test_a_feature_that_holds_the_labels_is_left_out(read, name, value, label, labelled, kept):
    data = read(
        edges=ring(24),
        features=f"id,{name},age\n" + "".join(f"{n},{value(n)},{n * n}\n" for n in range(24)),
        labels="id,band\n" + "".join(f"{n},{label(n)}\n" for n in range(labelled)),
    )
    assert data.feature_names == [name] * kept + ["age"]
    assert data.features.shape == (24, 1 + kept)
