import networkx as nx
import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import linalg

from crispgraph import Graph
from crispgraph.core import eigensolver
from crispgraph.core.spectrum import spectrum_of

GRAPHS = {
    "ring": nx.cycle_graph(300),
    "torus": nx.grid_2d_graph(18, 18, periodic=True),
    "hypercube": nx.hypercube_graph(8),
    "star": nx.star_graph(250),
    "clique": nx.complete_graph(210),
    "tree": nx.balanced_tree(4, 4),
    "social": nx.barabasi_albert_graph(400, 2, seed=0),
    "pieces": nx.disjoint_union_all([nx.path_graph(n) for n in (250, 1, 250, 3)]),
}


@pytest.mark.parametrize(
    ("fill", "many"),
    [(0, np.inf), (np.inf, np.inf), (np.inf, 0)],
    ids=["polynomial", "inverse", "blocks"],
)
@pytest.mark.parametrize("name", GRAPHS)
def test_no_repeated_eigenvalue_is_missed(name, fill, many, monkeypatch):
    monkeypatch.setattr(eigensolver, "MANY", many)
    monkeypatch.setattr(eigensolver, "MOST_FILL", fill)
    graph = Graph.from_networkx(GRAPHS[name])
    laplacian, spectrum = graph.laplacian().toarray(), graph.spectrum(30)
    values, vectors = spectrum.eigenvalues, spectrum.eigenvectors
    assert_allclose(values, linalg.eigvalsh(laplacian)[:30], atol=1e-9)
    assert_allclose(laplacian @ vectors, vectors * values, atol=1e-6)
    assert_allclose(vectors.T @ vectors, np.eye(30), atol=1e-8)


@pytest.mark.parametrize("unit", [1e-9, 1.0, 1e9])
def test_blocks_alone_find_the_eigenvectors_that_single_vectors_do(unit, monkeypatch):
    stiffness = Graph.from_points(np.random.default_rng(0).random((1500, 2))).laplacian()
    expected = spectrum_of(stiffness, np.full(1500, unit), 24)
    monkeypatch.setattr(eigensolver, "MANY", 0)
    monkeypatch.delattr(eigensolver, "_dominant")
    found = spectrum_of(stiffness, np.full(1500, unit), 24)
    assert_allclose(found.eigenvalues * unit, expected.eigenvalues * unit, atol=1e-13)
    assert_allclose(found.eigenvectors * unit**0.5, expected.eigenvectors * unit**0.5, atol=1e-9)


def test_more_copies_of_an_eigenvalue_than_a_block_holds(monkeypatch):
    """Twelve equal arms on one hub give eleven copies."""
    monkeypatch.setattr(eigensolver, "MANY", 0)
    arms = nx.disjoint_union_all([nx.grid_2d_graph(7, 9)] * 12)
    arms.add_edges_from(("hub", 63 * arm) for arm in range(12))
    graph = Graph.from_networkx(arms)
    expected = linalg.eigvalsh(graph.laplacian().toarray())[:20]
    assert_allclose(graph.spectrum(20).eigenvalues, expected, atol=1e-10)


@pytest.mark.parametrize("unit", [1e-9, 1.0, 1e9])
def test_a_stiffness_and_mass_pair_in_any_unit(unit):
    random = np.random.default_rng(0)
    stiffness = Graph.from_points(random.random((300, 2))).laplacian()
    mass = unit * random.uniform(0.1, 10, 300)
    spectrum = spectrum_of(stiffness, mass, 10)
    expected = linalg.eigvalsh(stiffness.toarray(), np.diag(mass))[:10]
    assert_allclose(spectrum.eigenvalues * unit, expected * unit, atol=1e-10)
    assert_allclose(spectrum.fourier(spectrum.eigenvectors), np.eye(10), atol=1e-9)


def test_a_near_tree_with_hubs_is_factorised_and_right():
    graph = Graph.from_networkx(nx.barabasi_albert_graph(400, 2, seed=0))
    assert eigensolver._is_a_tree_of_hubs(graph.laplacian())
    expected = np.linalg.eigvalsh(graph.laplacian().toarray())[:20]
    assert_allclose(graph.spectrum(20).eigenvalues, expected, atol=1e-10)
