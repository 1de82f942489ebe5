import dataclasses
import pickle

import networkx as nx
import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.base import clone

import crispgraph as cg
from crispgraph.core.model_file import ModelFile
from crispgraph.graph_learning.networks.graph_networks import LAYERS
from crispgraph.graph_learning.networks.node_networks import RECIPES

TRUTH = np.repeat([0, 1], 60)
KNOWN = np.where(np.arange(120) % 3 == 0, TRUTH, -1)


def communities(inside=0.15, between=0.005, signal=0.7, seed=0):
    blocks = nx.stochastic_block_model([60, 60], [[inside, between], [between, inside]], seed=seed)
    features = np.random.default_rng(seed).normal(size=(120, 3)) + signal * TRUTH[:, None]
    return cg.Graph.from_networkx(blocks), features


def shapes(sizes):
    makers = {-1: nx.cycle_graph, 1: nx.path_graph}
    graphs = [cg.Graph.from_networkx(make(size)) for size in sizes for make in makers.values()]
    return graphs, list(makers) * len(sizes)


@pytest.mark.parametrize("architecture", RECIPES)
def test_nodes_are_learned_saved_and_predicted_on_another_graph(architecture, tmp_path):
    model = cg.NodeClassifier(architecture, epochs=60).fit(*communities(), KNOWN)
    other = communities(seed=1)
    assert model.score(*other, TRUTH) > 0.85
    model.save(tmp_path / "model")
    for copy in (cg.load(tmp_path / "model"), pickle.loads(pickle.dumps(model))):
        assert_array_equal(copy.predict_proba(*other), model.predict_proba(*other))
        assert copy.get_params() == model.get_params()


def test_the_default_copes_where_the_graph_says_nothing():
    graph, features = communities(inside=0.08, between=0.08, signal=2.5)
    model = cg.NodeClassifier(epochs=80).fit(graph, features, KNOWN)
    assert model.baselines_["features"] > 0.9 > model.baselines_["graph"]
    assert model.score(graph, features, TRUTH) > 0.9


def test_validation_labels_never_train():
    """After a single epoch there is nothing for them to choose."""
    graph, features = communities()
    validation, flipped = np.arange(0, 120, 6), KNOWN.copy()
    flipped[validation] = 1 - flipped[validation]
    first, second = (
        cg.NodeClassifier("diffusion", epochs=1).fit(graph, features, labels, validation)
        for labels in (KNOWN, flipped)
    )
    assert_array_equal(first.predict_proba(graph, features), second.predict_proba(graph, features))
    assert first.validation_score_ == pytest.approx(1 - second.validation_score_)


def test_the_form_of_the_input_changes_nothing():
    graph, features = communities()
    model, state = cg.NodeClassifier("gcn", epochs=10), torch.get_rng_state()
    expected = model.fit(graph, features, KNOWN).predict_proba(graph, features)
    assert torch.equal(state, torch.get_rng_state())
    words = [["no", "yes", None][label] for label in KNOWN]
    for given, labels in [
        (sparse.coo_matrix(features), words),
        (torch.tensor(features), torch.tensor(KNOWN)),
        (features * [1e6, 1, 1e-6] + 3, np.where(KNOWN < 0, np.nan, KNOWN)),
    ]:
        again = clone(model).fit(graph, given, labels)
        assert_allclose(again.predict_proba(graph, given), expected, atol=1e-4)


def test_two_labels_and_no_features_split_the_karate_club():
    club = nx.karate_club_graph()
    graph, truth = cg.Graph.from_networkx(club), [club.nodes[node]["club"] for node in club]
    model = cg.NodeClassifier().fit(graph, None, [truth[0], *[None] * 32, truth[33]])
    assert model.score(graph, None, truth) > 0.9


def test_cora(shared_data):
    data = cg.read_graph(shared_data / "graphs" / "planetoid")
    known, validation = data.labels_of("train", "validation"), data.labelled("validation")
    model = cg.NodeClassifier("gcn").fit(data.graph, data.features, known, validation)
    assert model.score(data.graph, data.features, data.labels, data.labelled("test")) > 0.79


@pytest.mark.parametrize("architecture", LAYERS)
def test_graphs_are_learned_saved_and_predicted_alone_or_together(architecture, tmp_path):
    graphs, labels = shapes(range(4, 14))
    model = cg.GraphClassifier(architecture, hidden=8, layers=1, epochs=30).fit(
        graphs, None, labels
    )
    others, truth = shapes([5, 8, 11])
    assert model.predict(others).tolist() == truth
    model.save(tmp_path / "model")
    alone = [cg.load(tmp_path / "model").predict_proba([graph])[0] for graph in others[:2]]
    assert_allclose(alone, model.predict_proba(others)[:2], atol=1e-5)


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda g, x: cg.NodeClassifier().fit(g, x[1:], KNOWN), "120 nodes"),
        (lambda g, x: cg.NodeClassifier().fit(g, x * np.nan, KNOWN), "is missing"),
        (lambda g, x: cg.NodeClassifier().fit(g, x * np.inf, KNOWN), "node 0"),
        (lambda g, x: cg.NodeClassifier().fit(g, x, KNOWN[1:]), "one label"),
        (lambda g, x: cg.NodeClassifier().fit(g, x, 2 * TRUTH - 1), "−1 means unknown"),
        (lambda g, x: cg.NodeClassifier().fit(g, x, KNOWN, [1]), "has a label"),
        (lambda g, x: cg.NodeClassifier().fit(g, x, KNOWN, TRUTH == 1), "fewer than two"),
        (lambda g, x: cg.NodeClassifier("gat").fit(g, x, KNOWN), "chebnet"),
        (lambda g, x: cg.NodeClassifier().fit(g, x, x[:, 0]), "measurements"),
        (lambda g, x: cg.NodeClassifier(random_state=-1).fit(g, x, KNOWN), "random_state must"),
        (lambda g, x: cg.NodeClassifier(hidden=10**12).fit(g, x, KNOWN), "smaller network"),
        (lambda g, x: cg.NodeClassifier(device=0.5).fit(g, x, KNOWN), "cannot be used"),
        (lambda g, x: cg.GraphClassifier(layers=10**9).fit([g, g], None, [0, 1]), "smaller"),
        (lambda g, x: cg.GraphClassifier(epochs=None).fit([g, g], None, [0, 1]), "epochs must"),
        (lambda g, x: cg.GraphClassifier([]).fit([g, g], None, [0, 1]), "no architecture"),
        (lambda g, x: cg.NodeClassifier(epochs=0).fit(g, x, KNOWN), "at least 1"),
        (lambda g, x: cg.NodeClassifier(epochs=1).fit(g, x, KNOWN).predict(g, x[:, 1:]), "on 3"),
        (lambda g, x: cg.GraphClassifier().fit([g, g], [x, x[:, 1:]], "ab"), "graph 1"),
        (lambda g, x: cg.GraphClassifier().fit([g, g], None, ["a", None]), "Graph 1 has no label"),
    ],
)
def test_mistakes_are_named(mistake, message):
    with pytest.raises(cg.InputError, match=message):
        mistake(*communities())


def test_a_file_whose_sizes_do_not_match_its_arrays_is_refused(tmp_path):
    cg.NodeClassifier(epochs=1).fit(*communities(), KNOWN).save(tmp_path / "model")
    file = ModelFile.read(tmp_path / "model")
    dataclasses.replace(file, settings=file.settings | {"features": 7}).write(tmp_path / "model")
    with pytest.raises(cg.InputError, match="damaged"):
        cg.load(tmp_path / "model")
    dataclasses.replace(file, kind="oracle").write(tmp_path / "model")
    with pytest.raises(cg.InputError, match="Upgrade"):
        cg.load(tmp_path / "model")
