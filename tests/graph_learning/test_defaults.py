"""The default against its baselines, with directions, edge features and real tables."""

import dataclasses
import pickle

import networkx as nx
import numpy as np
import pandas
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import crispgraph as cg
from benchmarks import role_graphs
from crispgraph.core.model_file import ModelFile
from crispgraph.graph_learning.linear import node_contest

RANDOM = np.random.default_rng(0)
PAIRS = np.array([(node, (node + step) % 150) for node in range(150) for step in (1, 7)])
RING, NUMBERS = cg.Graph.from_edges(PAIRS), RANDOM.normal(size=(150, 3))


def hidden(labels):
    """With about half of them unknown."""
    shown = np.random.default_rng(1).random(len(labels)) < 0.5
    return np.where(shown, np.asarray(labels).astype(object), None)


def test_roles_are_learned_from_structure_and_carry_over_to_another_graph():
    graph, roles = role_graphs.motifs(0, count=30)
    model = cg.NodeClassifier(epochs=2).fit(graph, None, hidden(roles))
    assert model.score(graph, None, roles) > 0.85 > 0.7 > model.baselines_["degrees"]
    assert model.validation_score_ >= max(model.baselines_.values())
    other, truth = role_graphs.motifs(1, count=21)
    model = cg.NodeClassifier("structure").fit(cg.Graph(graph.adjacency), None, hidden(roles))
    assert (model.predict(cg.Graph(other.adjacency)) == truth).mean() > 0.8


@pytest.mark.parametrize("sample", [400, 100])
def test_neighbours_inform_also_where_they_differ_and_the_features_are_noise(
    sample, monkeypatch, tmp_path
):
    monkeypatch.setattr(node_contest, "SAMPLE", sample)
    graph, ranks = role_graphs.chain(0)
    noise = np.random.default_rng(0).normal(size=(600, 2))
    model = cg.NodeClassifier(epochs=1).fit(graph, noise, hidden(ranks))
    assert model.score(graph, noise, ranks) > 0.9 > 0.45 > model.baselines_["features"]
    model.save(tmp_path / "model")
    for twin in (cg.load(tmp_path / "model"), pickle.loads(pickle.dumps(model))):
        assert_array_equal(twin.predict_proba(graph, noise), model.predict_proba(graph, noise))
        assert twin.baselines_ == model.baselines_
    model.predict(graph, noise + 1, notes=(notes := []))
    assert "do not inform their neighbours" in notes[0]


@pytest.mark.parametrize("architecture", ["auto", "powers"])
@pytest.mark.parametrize("step", [1, -1])
def test_both_directions_are_heard(architecture, step):
    graph = cg.Graph.from_edges(PAIRS[::2], directed=True)
    labels = np.roll(NUMBERS[:, 0] > 0, step).astype(int)
    model = cg.NodeClassifier(architecture, epochs=50).fit(graph, NUMBERS[:, 0], hidden(labels))
    assert model.score(graph, NUMBERS[:, 0], labels) > 0.85


@pytest.mark.parametrize("architecture", ["linear", "powers", "chebnet", "diffusion"])
def test_a_directed_model_is_saved_whole(architecture, tmp_path):
    graph = cg.Graph.from_edges(PAIRS, directed=True)
    model = cg.NodeRegressor(architecture, epochs=2).fit(graph, NUMBERS, hidden(NUMBERS[:, 0]))
    model.save(tmp_path / "model")
    found = cg.load(tmp_path / "model").predict(graph, NUMBERS)
    assert_array_equal(found, model.predict(graph, NUMBERS))


def test_validation_labels_never_train_a_baseline():
    labels, validation = (NUMBERS[:, 0] > 0).astype(int), np.arange(80)
    flipped = np.where(np.arange(150) < 80, 1 - labels, labels)
    first, second = (
        cg.NodeClassifier("features").fit(RING, NUMBERS, own, validation)
        for own in (labels, flipped)
    )
    assert_array_equal(first.predict_proba(RING, NUMBERS), second.predict_proba(RING, NUMBERS))


def test_a_class_that_only_validates_stops_nothing():
    labels = ["rare", *np.where(NUMBERS[1:, 0] > 0, "high", "low")]
    model = cg.NodeClassifier(epochs=2).fit(RING, NUMBERS, labels, np.arange(30))
    assert 0.8 < model.validation_score_ < 1


def test_a_data_frame_may_have_categories_and_gaps():
    land, flag = RANDOM.choice(["UK", "fr", "de"], 150), NUMBERS[:, 1] > 0
    frame = pandas.DataFrame({"age": NUMBERS[:, 0], "land": land, "flag": flag})
    frame.loc[3, "age"] = np.nan
    values = 10 * (land == "UK") + 5 * flag + np.nan_to_num(frame["age"])
    model = cg.NodeRegressor("features").fit(RING, frame, hidden(values))
    assert model.score(RING, frame, values) > 0.99
    later = frame[["flag", "land", "age"]].replace({"land": {"UK": "uk", "de": "fr"}})
    assert_allclose(model.predict(RING, later), values, atol=0.5)


@pytest.mark.parametrize("architecture", ["auto", "powers"])
def test_measurements_of_nodes(architecture):
    values = 500 + 30 * (NUMBERS[:, 0] + RING.adjacency @ NUMBERS[:, 1] / 2)
    model = cg.NodeRegressor(architecture, epochs=60).fit(RING, NUMBERS, hidden(values))
    scores = model.evaluate(RING, NUMBERS, values, with_copies=True)
    errors = model.predict(RING, NUMBERS) - values
    assert scores["rmse"] == pytest.approx(np.sqrt((errors**2).mean()))
    assert scores["mae"] == pytest.approx(abs(errors).mean())
    assert scores["r2"] == pytest.approx(1 - (errors**2).mean() / values.var())
    assert scores["r2"] > 0.85


def test_minus_one_is_a_measurement_and_a_word_is_not():
    model = cg.NodeRegressor("features").fit(RING, NUMBERS, [-1, 1, None] * 50)
    assert (model.mean_, len(model.taught_)) == (0, 100)
    with pytest.raises(cg.InputError, match="'tall' is not a finite number"):
        model.fit(RING, NUMBERS, [1, 2, "tall"] * 50)
    with pytest.raises(cg.InputError, match="needs features"):
        model.fit(RING, None, NUMBERS[:, 0])


def test_measurements_of_graphs(tmp_path):
    drawn = [nx.gnp_random_graph(8 + seed % 7, 0.4, seed) for seed in range(80)]
    triangles = [sum(nx.triangles(graph).values()) / 3 for graph in drawn]
    graphs = list(map(cg.Graph.from_networkx, drawn))
    model = cg.GraphRegressor(layers=1, epochs=1).fit(graphs[:60], None, triangles[:60])
    model.save(tmp_path / "model")
    assert cg.load(tmp_path / "model").score(graphs[60:], None, triangles[60:]) > 0.95


def test_edge_features_tell_about_nodes():
    amounts = np.random.default_rng(2).normal(size=len(PAIRS))
    graph = RING.with_edge_features(PAIRS, amounts)
    totals = np.bincount(PAIRS.ravel(), amounts.repeat(2))
    model = cg.NodeRegressor(epochs=1).fit(graph, None, hidden(totals))
    assert model.score(pickle.loads(pickle.dumps(graph)).undirected(), None, totals) > 0.99
    with pytest.raises(cg.InputError, match="for each edge"):
        model.predict(RING)


@pytest.mark.parametrize("architecture", ["linear", "powers"])
def test_edge_labels_tell_graphs_apart_that_are_otherwise_copies(architecture, tmp_path):
    def ring(size, bond):
        pairs = [(node, (node + 1) % size) for node in range(size)]
        bonds = pandas.DataFrame({"bond": [bond] * (size - 1) + ["other"]})
        bonds = pandas.get_dummies(bonds).reindex(columns=["bond_a", "bond_b"], fill_value=0)
        return cg.Graph.from_edges(pairs).with_edge_features(pairs, bonds.astype(float))

    graphs, labels = [ring(size, bond) for size in range(3, 15) for bond in "ab"], list("ab") * 12
    model = cg.GraphClassifier(architecture, layers=1, epochs=10).fit(
        graphs[:-1], None, labels[:-1]
    )
    model.save(tmp_path / "model")
    scores = cg.load(tmp_path / "model").evaluate(graphs, None, labels)
    assert (scores["tested"], scores["accuracy"]) == (1, 1)
    assert model.validation_score_ > 0.9


@pytest.mark.parametrize("name", ["bias", "linear.features", "tables.feature leaves.columns"])
def test_a_linear_model_whose_arrays_do_not_fit_is_refused(name, tmp_path):
    labels = np.sin(3 * NUMBERS[:, 0]) + NUMBERS[:, 1]
    cg.NodeRegressor("features").fit(RING, NUMBERS, labels).save(tmp_path / "model")
    file = ModelFile.read(tmp_path / "model")
    damaged = file.arrays | {name: np.concatenate([file.arrays[name]] * 2)}
    dataclasses.replace(file, arrays=damaged).write(tmp_path / "model")
    with pytest.raises(cg.InputError, match="damaged"):
        cg.load(tmp_path / "model")
