import copy
import dataclasses
import pickle
from pathlib import Path

import networkx as nx
import numpy as np
import pandas
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import crispgraph as cg
from crispgraph.core.model_file import ModelFile

EDGES = [(f"n{a}", f"n{b}") for a, b in nx.karate_club_graph().edges]
CLUBS = {f"n{node}": int(club == "Officer") for node, club in nx.karate_club_graph().nodes("club")}
ROWS = [(id, n % 5, club, n / 7) for n, (id, club) in enumerate(CLUBS.items())]


@pytest.fixture
def read(tmp_path):
    def read(edges=EDGES, directed=False, **tables):
        for name, rows in (tables | {"edges": [("source", "target"), *edges]}).items():
            (tmp_path / name).write_text("".join(",".join(map(str, row)) + "\n" for row in rows))
        paths = {name: tmp_path / name for name in tables}
        return cg.read_graph(tmp_path / "edges", directed=directed, **paths)

    return read


def fitted(data):
    labels = [CLUBS[id] for id in data.ids]
    return cg.NodeClassifier("gcn", epochs=5).fit(data.graph, data.features, labels)


def by_id(model, graph, features=None):
    return model.predict_proba(graph, features)[np.argsort(graph.ids)]


def test_nodes_are_known_by_id(read, tmp_path):
    data, shuffled = read(), read(EDGES[::-1]).graph
    model = fitted(data)
    expected = by_id(model, data.graph)
    model.save(tmp_path / "model")
    # As the command of release 0.2.0 wrote it.
    file = ModelFile.read(tmp_path / "model")
    reading = {"ids": data.ids, "feature_names": None, "directed": False}
    arrays = {name: array for name, array in file.arrays.items() if name != "taught"}
    old = dataclasses.replace(file, settings=file.settings | {"reading": reading}, arrays=arrays)
    old.write(tmp_path / "old")
    for twin in (model, cg.load(tmp_path / "model"), cg.load(tmp_path / "old")):
        for graph in (
            pickle.loads(pickle.dumps(shuffled)).undirected(),
            cg.Graph.from_networkx(nx.Graph(EDGES[::-1])),
        ):
            assert_allclose(by_id(twin, graph), expected, atol=1e-6)
    bare = cg.Graph(data.graph.adjacency)
    assert_array_equal(model.predict_proba(bare), model.predict_proba(data.graph))
    with pytest.raises(cg.InputError, match="none of these"):
        model.predict(cg.Graph(bare.adjacency, range(34)))


def test_features_are_known_by_name_and_their_rows_by_id(read):
    rows = [("id", "x", "club", "y"), *ROWS]
    data = read(features=rows)
    model = fitted(data)
    expected = by_id(model, data.graph, data.features)
    other = read(features=[(id, y, x, club) for id, x, club, y in rows[:1] + rows[:0:-1]])
    frame = pandas.DataFrame(other.features, columns=other.feature_names)
    for graph, features in [
        (other.graph, other.features),
        (other.graph, frame),
        (data.graph, copy.deepcopy(other.features).astype(np.float32)),
        (data.graph, pickle.loads(pickle.dumps(other.features))),
    ]:
        assert_allclose(by_id(model, graph, features), expected, atol=1e-6)
    assert other.features[:, ::-1].names is None
    assert type(other.features + 1) is np.ndarray
    with pytest.raises(cg.InputError, match="with features"):
        model.predict(data.graph)


@pytest.mark.parametrize("header", [[], [("id", "x", "club", "y")]])
def test_the_labels_among_the_features_are_not_learned_from(read, header):
    labelled = read(features=header + ROWS, labels=list(CLUBS.items()))
    model, whole = fitted(labelled), read(features=header + ROWS)
    expected = model.predict_proba(labelled.graph, labelled.features)
    flipped = read(features=header + [(id, x, 1 - club, y) for id, x, club, y in ROWS])
    assert_array_equal(model.predict_proba(flipped.graph, flipped.features), expected)
    # A model that did learn from the column still finds it.
    leaky = fitted(whole)
    expected = leaky.predict_proba(whole.graph, whole.features)
    assert_array_equal(leaky.predict_proba(labelled.graph, labelled.features), expected)


def test_a_directed_model_refuses_edges_that_were_read_as_undirected(read):
    model = fitted(read(directed=True))
    with pytest.raises(cg.InputError, match="directed=True"):
        model.predict(read().graph)


@pytest.mark.parametrize("name", ["nodes", "graphs"])
@pytest.mark.parametrize(
    "reading", [None, 3, [], "x", {"ids": 7}, {"feature_names": [[]]}, {"left_out": None}]
)
def test_a_file_whose_reading_is_of_another_type_is_damaged(tmp_path, name, reading):
    file = ModelFile.read(Path(__file__).parents[1] / "stored" / "format-1" / f"{name}.safetensors")
    ModelFile(file.kind, file.settings | {"reading": reading}, file.arrays).write(tmp_path / "m")
    with pytest.raises(cg.InputError, match="damaged"):
        cg.load(tmp_path / "m")
