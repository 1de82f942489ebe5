import networkx as nx
import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

import crispgraph as cg
from crispgraph.graph_learning.data.edges import messages
from crispgraph.graph_learning.linear import ridge
from crispgraph.graph_learning.linear.expansion import Expansion
from crispgraph.graph_learning.linear.structure import structure_of
from crispgraph.graph_learning.linear.views import (
    HOPS,
    ONWARD,
    Factor,
    NeighbourView,
    SpreadView,
    View,
)

RANDOM = np.random.default_rng(0)
STEP = sparse.random_array((60, 60), density=0.1, rng=RANDOM, format="csr")
VALUES, ROWS = RANDOM.normal(size=(60, 4)), np.arange(0, 60, 2)
POINTERS = sparse.eye_array(60, format="csr")[:, ROWS]
VIEWS = {
    "own": View(Factor(VALUES)),
    "two steps": View(Factor(sparse.csr_array(VALUES)), (Factor(STEP),) * 2),
    "neighbours": NeighbourView(Factor(POINTERS), (Factor(STEP),)),
}
MATRICES = {"own": VALUES, "two steps": STEP @ (STEP @ VALUES), "neighbours": STEP.toarray()}
ANSWERS = sum(matrix[:, :2] for matrix in MATRICES.values()) + 0.3 * RANDOM.normal(size=(60, 2))


@pytest.mark.parametrize("name", VIEWS)
def test_a_view_acts_as_its_matrix(name):
    view, matrix = VIEWS[name], MATRICES[name]
    centred = matrix[ROWS] - matrix[ROWS].mean(axis=0)
    assert_allclose(view.kernel(ROWS), centred @ centred.T, atol=1e-10)
    duals = ridge.placed(ANSWERS[ROWS], ROWS, ANSWERS)
    assert_allclose(view @ view.weights_for(duals), matrix @ matrix.T @ duals, atol=1e-10)


@pytest.mark.parametrize("sift", [False, True])
def test_the_iteration_finds_the_direct_solution(sift, monkeypatch):
    monkeypatch.setattr(ridge, "TOLERANCE", 1e-8)
    prior, duals, _ = ridge.Evidence(VIEWS, ANSWERS, ROWS).weigh(VIEWS, sift)
    assert_allclose(ridge.duals_of(VIEWS, prior, ANSWERS, ROWS), duals, atol=1e-4)


def test_fits_that_leave_one_out_are_those_of_refitting():
    evidence = ridge.Evidence(VIEWS, ANSWERS, ROWS)
    prior, _, left_out = evidence.weigh(VIEWS, sift=False)
    kernel = sum(own * evidence.kernels[name] for name, own in prior.strengths.items()) + 1e4
    duals = np.linalg.solve(kernel[1:, 1:] + prior.noise * np.eye(29), ANSWERS[ROWS[1:]])
    assert_allclose(left_out[0], kernel[0, 1:] @ duals, atol=0.01)


def test_the_strengths_find_the_noise_and_drop_a_useless_view():
    useful, useless, noise = np.random.default_rng(1).normal(size=(3, 300, 20))
    answers = useful.sum(axis=1, keepdims=True) + 2 * noise[:, :1]
    views = {"useful": View(Factor(useful)), "useless": View(Factor(useless))}
    prior, *_ = ridge.Evidence(views, answers, np.arange(300)).weigh(views, sift=False)
    assert list(prior.strengths) == ["useful"]
    assert prior.noise / prior.strengths["useful"] == pytest.approx(4, rel=0.25)


def test_label_propagation_is_a_weighted_mean():
    nearness = sum(np.linalg.matrix_power(ONWARD * STEP.toarray(), k) for k in range(HOPS + 1))
    nearness = nearness[:, ROWS]
    reached = nearness.any(axis=1)
    expected = nearness[reached] @ ANSWERS[ROWS] / nearness[reached].sum(axis=1, keepdims=True)
    assert_allclose(
        (SpreadView(Factor(POINTERS), (Factor(STEP),)) @ ANSWERS[ROWS])[reached], expected
    )


@pytest.mark.parametrize("seed", range(3))
def test_structure_agrees_with_networkx(seed):
    arrows = nx.gnp_random_graph(25, 0.1, seed, directed=True)
    plain, found = arrows.to_undirected(), structure_of(cg.Graph.from_networkx(arrows))
    squares = [cycle for cycle in nx.simple_cycles(plain, 4) if len(cycle) == 4]
    for column, expected in {
        0: [arrows.out_degree(node) for node in plain],
        1: [arrows.in_degree(node) for node in plain],
        7: [max((plain.degree(other) for other in arrows[node]), default=0) for node in plain],
        14: list(nx.triangles(plain).values()),
        15: [sum(node in cycle for cycle in squares) for node in plain],
    }.items():
        assert_allclose(np.expm1(found[:, column]), expected, atol=1e-3)
    assert_allclose(found[:, -1], list(nx.clustering(plain).values()), atol=1e-4)


def test_leaves_depend_on_ranks_alone():
    first, second = (
        Expansion({}, np.random.default_rng(0)).leaves("table", table)
        for table in (VALUES, np.exp(VALUES))
    )
    assert (first != second).nnz == 0
    assert len(np.unique(first.toarray(), axis=0)) == 60


def test_messages_pair_each_edge_with_its_other_end():
    graph = cg.Graph.from_edges([(0, 1), (2, 1)], directed=True)
    found = messages(graph, np.array([[2.0], [3.0]]), np.array([[10.0], [20.0], [30.0]]), True)
    assert found.tolist() == [[0, 0, 2, 40], [5, 110, 0, 0], [0, 0, 3, 60]]
