import pickle

import networkx as nx
import numpy as np
import pygsp
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import linalg, sparse

from crispgraph import Graph, GraphBatch, InputError
from crispgraph.graph.laplacians import KINDS

edges = st.lists(st.tuples(st.integers(0, 7), st.integers(0, 7), st.integers(1, 5)), max_size=20)
RANDOM = np.random.default_rng(0)
CLOUD = Graph.from_points(RANDOM.random((60, 2)), neighbours=5)


def untidy(listed):
    """With self-loops, repeats, isolated nodes and several components."""
    table = np.array(listed, int).reshape(-1, 3)
    ends = np.hstack([table[:, :2].T, table[:, 1::-1].T])
    return Graph.from_edge_index(ends, np.tile(table[:, 2], 2), n_nodes=9)


@given(edges)
def test_identities_of_the_laplacian(listed):
    graph, rng = untidy(listed), np.random.default_rng(1)
    f, field = rng.normal(size=9), rng.normal(size=graph.edge_index.shape[1])
    weights, gaps = graph.adjacency.toarray(), f[:, None] - f
    assert_allclose(graph.laplacian() @ f, (weights * gaps).sum(axis=1), atol=1e-10)
    assert_allclose(-graph.divergence(graph.gradient(f)), graph.laplacian() @ f, atol=1e-10)
    assert graph.gradient(f) @ field == pytest.approx(-graph.divergence(field) @ f)
    assert graph.dirichlet_energy(f) == pytest.approx((weights * gaps**2).sum() / 2)


@given(edges, st.sampled_from(KINDS))
def test_spectrum_diagonalises_and_counts_components(listed, kind):
    graph = untidy(listed)
    spectrum = graph.spectrum(kind=kind)
    values, vectors = spectrum.eigenvalues, spectrum.eigenvectors
    assert_allclose(graph.laplacian(kind) @ vectors, vectors * values, atol=1e-10)
    assert_allclose(spectrum.fourier(vectors), np.eye(9), atol=1e-10)
    assert_allclose(graph.dirichlet_energy(vectors, kind), values, atol=1e-10)
    assert (values == 0).sum() == nx.number_connected_components(nx.Graph(graph.adjacency))
    assert values[-1] <= graph.eigenvalue_bound(kind) + 1e-10
    assert_allclose(graph.spectrum(6, kind).eigenvalues, values[:6], atol=1e-10)


@given(edges, st.sampled_from(KINDS))
def test_both_ways_of_filtering_give_the_heat_kernel(listed, kind):
    graph, signal = untidy(listed), np.random.default_rng(2).normal(size=(2, 9, 3))
    expected = linalg.expm(-0.3 * graph.laplacian(kind).toarray()) @ signal
    exact = graph.spectrum(kind=kind).filter(signal, lambda values: np.exp(-0.3 * values))
    assert_allclose(exact, expected, atol=1e-9)
    series = graph.filter(signal, lambda values: np.exp(-0.3 * values), kind=kind)
    assert_allclose(series, expected, atol=1e-8)


@pytest.mark.parametrize(
    ("kind", "theirs"), [("unnormalised", "combinatorial"), ("symmetric", "normalized")]
)
def test_agrees_with_pygsp(kind, theirs):
    peer = pygsp.graphs.Graph(CLOUD.adjacency, lap_type=theirs)
    peer.compute_fourier_basis()
    signal, spectrum = RANDOM.normal(size=60), CLOUD.spectrum(kind=kind)
    assert_allclose(CLOUD.laplacian(kind).toarray(), peer.L.toarray(), atol=1e-12)
    assert_allclose(spectrum.eigenvalues, peer.e, atol=1e-10)
    assert_allclose(abs(spectrum.fourier(signal)), abs(peer.gft(signal)), atol=1e-7)
    assert CLOUD.dirichlet_energy(signal, kind) == pytest.approx(peer.dirichlet_energy(signal))
    expected = pygsp.filters.Filter(peer, np.cos).filter(signal, method="chebyshev", order=40)
    assert_allclose(CLOUD.filter(signal, np.cos, 41, kind), expected, atol=1e-9)


def test_a_ring_gives_the_dft_and_circulant_convolution():
    ring, signal = Graph.from_networkx(nx.cycle_graph(12)), RANDOM.normal(size=12)
    spectrum, frequencies = ring.spectrum(), 2 - 2 * np.cos(2 * np.pi * np.arange(12) / 12)
    assert_allclose(spectrum.eigenvalues, np.sort(frequencies), atol=1e-12)
    # A sine and a cosine share each eigenvalue, so only their joint power is defined.
    ours, dft = spectrum.fourier(signal) ** 2, abs(np.fft.fft(signal, norm="ortho")) ** 2
    for value in frequencies:
        power = ours[np.isclose(spectrum.eigenvalues, value)].sum()
        assert power == pytest.approx(dft[np.isclose(frequencies, value)].sum())
    kernel = np.fft.ifft(1 / (1 + frequencies)).real
    expected = linalg.circulant(kernel) @ signal
    assert_allclose(spectrum.filter(signal, lambda values: 1 / (1 + values)), expected)
    graph_kernel = spectrum.inverse_fourier(1 / (1 + spectrum.eigenvalues))
    assert_allclose(spectrum.convolve(signal, graph_kernel), expected)


def test_a_chebyshev_filter_reaches_one_hop_a_term():
    path = Graph.from_networkx(nx.path_graph(9))
    assert_array_equal(path.filter(np.eye(9)[0], np.cos, terms=4) != 0, np.arange(9) < 4)


def test_every_source_gives_the_same_graph():
    expected = [[0, 3, 0], [3, 1, 0], [0, 0, 0]]
    multi = nx.MultiGraph([("a", "b", {"weight": 2}), ("b", "a"), ("b", "b")])
    multi.add_node("c")
    for graph in (
        Graph(sparse.coo_matrix(expected)),
        Graph.from_networkx(multi),
        Graph.from_edges([(0, 1), (0, 1), (1, 1)], [1, 2, 1], n_nodes=3),
        Graph.from_edges([(0, 1), (1, 0), (1, 1)], [3, 3, 1], n_nodes=3),
        Graph.from_edge_index([[0, 1, 1, 1], [1, 0, 0, 1]], [3, 1, 2, 1], n_nodes=3),
        Graph.from_edges([(0, 1), (1, 0), (1, 1)], [2, 4, 1], 3, directed=True).undirected(),
        pickle.loads(pickle.dumps(Graph(expected))),
    ):
        assert_array_equal(graph.adjacency.toarray(), expected)
        assert (graph.n_edges, graph.is_directed) == (2, False)


def test_points_are_joined_to_their_nearest_even_if_they_coincide():
    graph = Graph.from_points([[0.0], [1.0], [3.0]], neighbours=1, width=2)
    near, far = np.exp(-0.25), np.exp(-1)
    assert_allclose(graph.adjacency.toarray(), [[0, near, 0], [near, 0, far], [0, far, 0]])
    heap = Graph.from_points(np.zeros((9, 2)), neighbours=2)
    assert heap.degrees.min() >= 2
    assert not heap.adjacency.diagonal().any()
    assert Graph.from_points([[1, 2]]).n_edges == 0


def test_a_graph_cannot_be_changed_from_outside():
    matrix = sparse.csr_array([[0.0, 1], [1, 0]])
    graph = Graph(matrix)
    matrix.data[:] = 5
    graph.adjacency.data[0] = 7
    assert_array_equal(graph.degrees, [1, 1])


@given(edges, edges)
def test_a_batch_is_block_diagonal(first, second):
    graphs = [untidy(first), Graph([[0]]), untidy(second)]
    expected = linalg.block_diag(*(graph.adjacency.toarray() for graph in graphs))
    assert_array_equal(GraphBatch(graphs).adjacency.toarray(), expected)


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: Graph([[0, 1], [0, 0]]).laplacian(), "undirected"),
        (lambda: Graph([[0, -1], [-1, 0]]).spectrum(), "node 0 to node 1 has weight -1"),
        (lambda: Graph([[0, -1], [-1, 0]]).gradient([0, 1]), "at least 0"),
        (lambda: Graph([[0, np.nan], [1, 0]]), "finite"),
        (lambda: Graph(np.ones((2, 3))), "square"),
        (lambda: Graph.from_edges([(0, 5)], n_nodes=3), "0 to 2"),
        (lambda: Graph.from_edges([("a", "b")]), "whole numbers"),
        (lambda: Graph.from_edges([(0, 10**12)]), "limit"),
        (lambda: Graph.from_edges([(0, 1), (1, 0)], [1, 2]), "1 one way and 2 the other"),
        (lambda: Graph.from_edge_index(np.zeros((5, 2))), "from_edges"),
        (lambda: Graph.from_edges([], n_nodes=10**6).spectrum(), "GB of memory"),
        (lambda: CLOUD.spectrum(61), "1 to 60"),
        (lambda: CLOUD.laplacian("normal"), "symmetric"),
        (lambda: CLOUD.dirichlet_energy(np.ones((3, 60))), "one row for each node"),
        (lambda: CLOUD.filter(np.ones(60), lambda values: values < 1), "too sharp"),
    ],
)
def test_mistakes_are_named(mistake, message):
    with pytest.raises(InputError, match=message):
        mistake()
