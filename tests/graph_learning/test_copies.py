import networkx as nx
import numpy as np
import pytest

import crispgraph as cg
from crispgraph.graph_learning.data.copies import graph_digests, node_digests
from crispgraph.training.labels import deal, deal_with_copies

GRAPHS = [cg.Graph.from_networkx(nx.gnm_random_graph(12, 20, seed)) for seed in range(30)]
FEATURES = list(np.random.default_rng(0).normal(size=(30, 12, 4)))
LABELS = [0, 1] * 15


def renumbered(graph, features, seed):
    order = np.random.default_rng(seed).permutation(graph.n_nodes)
    return cg.Graph(graph.adjacency[order][:, order]), features[order]


def test_digests_tell_graphs_apart_but_not_numberings():
    graph, features = GRAPHS[0], FEATURES[0]
    twin, its = renumbered(graph, features, 0)
    graphs = [graph, twin, cg.Graph(2 * graph.adjacency), graph, GRAPHS[1]]
    digests = graph_digests(graphs, [features, its, features, its, features])
    assert digests[0] == digests[1]
    assert len(set(digests)) == 4


def test_digests_stay_as_model_files_hold_them():
    path, features = cg.Graph.from_edges([(0, 1), (1, 2)]), np.arange(3.0)[:, None]
    assert graph_digests([path], [features]).tolist() == [-6854306662239958703]
    assert node_digests(["a"], features[1:2]).tolist() == [1331137455693057895]


def test_copies_share_a_fold_and_others_are_dealt_as_ever():
    targets, digests = np.array(LABELS), np.random.default_rng(1).permutation(30)
    masks = deal_with_copies(
        np.tile(targets, 2), np.tile(digests, 2), 0.2, np.random.default_rng(0)
    )
    assert (masks == np.tile(deal(targets, 0.2, np.random.default_rng(0)), 2)).all()


def test_copies_flatter_neither_the_validation_nor_a_test(tmp_path):
    copies = [renumbered(GRAPHS[n], FEATURES[n], seed) for seed in range(5) for n in range(24)]
    graphs, features = zip(*copies, strict=True)
    model = cg.GraphClassifier(layers=1, epochs=20).fit(graphs, features, LABELS[:24] * 5)
    assert model.validation_score_ < 0.8
    model.save(tmp_path / "model")
    scores = cg.load(tmp_path / "model").evaluate(GRAPHS, FEATURES, LABELS)
    right = model.predict(GRAPHS, FEATURES) == LABELS
    assert (scores["tested"], scores["copies"], scores["accuracy"]) == (6, 24, right[24:].mean())
    assert model.score(GRAPHS, FEATURES, LABELS) == right[24:].mean()
    assert model.score(GRAPHS, FEATURES, LABELS, with_copies=True) == right.mean()
    with pytest.warns(UserWarning, match="no test"):
        assert model.score(GRAPHS[:24], FEATURES[:24], LABELS[:24]) > 0.95


def test_a_given_validation_set_of_copies_gives_no_score():
    model = cg.GraphClassifier(epochs=1).fit(GRAPHS[:4] * 2, None, LABELS[:8], [4, 5, 6, 7])
    assert model.validation_score_ is None


def test_nodes_that_trained_are_not_scored():
    known = LABELS[:4] + [None] * 8
    model = cg.NodeClassifier(epochs=2).fit(GRAPHS[0], FEATURES[0], known)
    assert model.evaluate(GRAPHS[0], FEATURES[0], LABELS[:12])["tested"] == 8
    assert model.evaluate(GRAPHS[1], FEATURES[1], LABELS[:12])["tested"] == 12
