"""Operators and spectra of graphs. Each side starts from the adjacency."""

from functools import partial

import numpy as np
import pygsp
from scipy.sparse.csgraph import laplacian
from scipy.sparse.linalg import eigsh
from sklearn.neighbors import kneighbors_graph

import crispgraph as cg
from benchmarks.everything import inputs
from benchmarks.everything.table import Case, Work

EIGENPAIRS, TERMS, CHANNELS = 64, 30, 16


def eigenvector_work(nodes, k):
    """Only to check, in float64, that k vectors are orthogonal."""
    return Work(nodes * k**2, 8 * nodes * k)


def operators(nodes):
    places, matrix = inputs.points(nodes), inputs.cloud(nodes).adjacency
    signal, case = inputs.points(nodes, CHANNELS), partial(Case, size=nodes, unit="nodes")
    matrix_bytes = 12 * matrix.nnz

    def heat(eigenvalues):
        return np.exp(-eigenvalues)

    def their_filter():
        graph = pygsp.graphs.Graph(matrix)
        graph.estimate_lmax("bounds")
        return pygsp.filters.Filter(graph, heat).filter(signal, order=TERMS - 1)

    def our_calculus():
        graph = cg.Graph(matrix)
        return graph.divergence(graph.gradient(signal))

    def their_calculus():
        graph = pygsp.graphs.Graph(matrix)
        graph.compute_differential_operator()
        return graph.div(graph.grad(signal))

    yield case(
        "`Graph.from_points`",
        ours=partial(cg.Graph.from_points, places),
        peers={"scikit-learn, not made symmetric": partial(kneighbors_graph, places, 8)},
    )
    yield case(
        "`laplacian`",
        ours=lambda: cg.Graph(matrix).laplacian("symmetric"),
        peers={
            "PyGSP": partial(pygsp.graphs.Graph, matrix, "normalized"),
            "SciPy": lambda: laplacian(matrix, normed=True).tocsr(),
        },
        work=Work(bytes_moved=2 * matrix_bytes),
    )
    yield case(
        "`gradient` and `divergence`",
        ours=our_calculus,
        peers={"PyGSP": their_calculus},
        work=Work(bytes_moved=8 * matrix.nnz * CHANNELS),
    )
    yield case(
        f"`filter`, {TERMS} terms",
        ours=lambda: cg.Graph(matrix).filter(signal, heat, TERMS),
        peers={"PyGSP": their_filter},
        work=Work(2 * TERMS * matrix.nnz * CHANNELS, TERMS * (matrix_bytes + 3 * signal.nbytes)),
    )
    yield case(
        "`coarsen`, 2 levels",
        ours=lambda: cg.coarsen(cg.Graph(matrix), 2),
        peers={"the adjacency's square": lambda: matrix @ matrix},
    )


def spectrum(name, matrix, peers):
    def shift_invert():
        return eigsh(laplacian(matrix).tocsc(), EIGENPAIRS, sigma=-1e-6)

    solvers = {
        "PyGSP": lambda: pygsp.graphs.Graph(matrix).compute_fourier_basis(EIGENPAIRS),
        "`eigsh`, shift-invert": shift_invert,
    }
    return Case(
        f"`spectrum({EIGENPAIRS})`, {name}",
        matrix.shape[0],
        "nodes",
        lambda: cg.Graph(matrix).spectrum(EIGENPAIRS),
        {name: solve for name, solve in solvers.items() if any(word in name for word in peers)},
        eigenvector_work(matrix.shape[0], EIGENPAIRS),
    )


def cases(folder):
    inputs.warm_large_spectra()
    for nodes in (3000, 100_000):
        yield from operators(nodes)
    # A peer that is far the slower on the small graph is spared the large one.
    yield spectrum("points in a square", inputs.cloud(3000).adjacency, ["PyGSP", "eigsh"])
    yield spectrum("points in a square", inputs.cloud(30_000).adjacency, ["eigsh"])
    yield spectrum("10 dimensions", inputs.cloud(3000, 10).adjacency, ["PyGSP", "eigsh"])
    yield spectrum("10 dimensions", inputs.cloud(30_000, 10).adjacency, ["PyGSP"])
