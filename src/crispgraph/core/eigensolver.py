"""The lowest eigenpairs of a sparse, connected, positive semi-definite matrix.

Lanczos iteration is slow where eigenvalues crowd, as the lowest do. So it runs on a function of
the matrix that makes them the largest and spreads them out: the inverse where a factorisation
stays sparse (surfaces, road maps), and a Chebyshev polynomial elsewhere (social networks).
"""

from collections.abc import Callable

import numpy as np
from scipy import linalg, sparse
from scipy.sparse.csgraph import dijkstra
from scipy.sparse.linalg import LinearOperator, eigsh, splu

from crispgraph.core.block_lanczos import dominant_vectors, most_vectors
from crispgraph.core.chebyshev import chebyshev_sum, rescaled

Operator = Callable[[np.ndarray], np.ndarray]

SMALL = 200
MANY = 20_000
"""The nodes from which blocks of vectors repay the loading of numba."""
TOLERANCE = 1e-11
HIGHEST_DEGREE = 40
MOST_FILL = 40
"""The square of the widest cut, per node, up to which a matrix is factorised."""


def _is_mostly_wanted(nodes: int, k: int) -> bool:
    """Whether Lanczos's own vectors would take about as much room as the dense matrix."""
    return nodes <= max(SMALL, 5 * k)


def _suits_blocks(nodes: int, k: int) -> bool:
    return nodes >= MANY and k >= 16


def working_memory(nodes: int, k: int) -> float:
    vectors = most_vectors(k) + k + 60 if _suits_blocks(nodes, k) else 5 * k + 60
    return 8.0 * nodes * (3 * nodes if _is_mostly_wanted(nodes, k) else vectors)


def lowest_eigenpairs(matrix: sparse.csr_array, k: int) -> tuple[np.ndarray, np.ndarray]:
    """Ascending eigenvalues (k,) and orthonormal eigenvectors (nodes, k)."""
    nodes = matrix.shape[0]
    if _is_mostly_wanted(nodes, k):
        values, vectors = linalg.eigh(matrix.toarray(), overwrite_a=True, driver="evd")
        return values[:k], vectors[:, :k]
    random = np.random.default_rng(0)
    if _is_a_tree_of_hubs(matrix) or _widest_cut(matrix) ** 2 <= MOST_FILL * nodes:
        vectors = _by_inverse(matrix, k, random)
    else:
        vectors = _dominant(_polynomial(matrix, k, random), nodes, k, random)
    values = np.einsum("nk,nk->k", vectors, matrix @ vectors)
    order = np.argsort(values)
    return values[order], vectors[:, order]


def _is_a_tree_of_hubs(matrix: sparse.csr_array) -> bool:
    """Or nearly a tree, as citations are. Its cuts are wide, yet it factorises cheaply.

    Elimination leaves a dense core of about a node for every three cycles, at worst. Hubs stretch
    the spectrum, so that the polynomial would need its highest degree.
    """
    nodes, entries = matrix.shape[0], matrix.nnz
    core = (entries - 3 * nodes) / 6
    has_hubs = np.diff(matrix.indptr).max() >= 5 * entries / nodes
    return bool(nodes < MANY and has_hubs and core**2 <= 2 * HIGHEST_DEGREE * entries)


def _widest_cut(matrix: sparse.csr_array) -> int:
    """The most nodes at one distance from an outermost node. Elimination makes such cuts dense."""
    links = abs(matrix)
    outermost = dijkstra(links, indices=0, unweighted=True).argmax()
    return int(np.bincount(dijkstra(links, indices=outermost, unweighted=True).astype(int)).max())


def _by_inverse(matrix: sparse.csr_array, k: int, random: np.random.Generator) -> np.ndarray:
    nodes = matrix.shape[0]
    # Small beside the lowest eigenvalues of a surface, yet enough to keep the factors accurate.
    shift = 0.01 * np.median(matrix.diagonal()) / nodes
    shifted = sparse.csc_array(matrix + shift * sparse.eye_array(nodes))
    options = {"SymmetricMode": True}
    factors = splu(shifted, "MMD_AT_PLUS_A", diag_pivot_thresh=0.0, options=options)
    if _suits_blocks(nodes, k):
        from crispgraph.core.substitution import block_solver

        vectors = dominant_vectors(block_solver(factors), nodes, k, TOLERANCE, random)
        if vectors is not None:
            return vectors
    return _dominant(factors.solve, nodes, k, random)


def _polynomial(matrix: sparse.csr_array, k: int, random: np.random.Generator) -> Operator:
    """A polynomial that falls steeply over the k lowest eigenvalues and is small on the others."""
    nodes = matrix.shape[0]
    largest = eigsh(matrix, 1, which="LA", tol=1e-3, v0=random.standard_normal(nodes))[0][0]
    top = 1.02 * largest

    def damping_above(cut: float, dtype: type) -> Operator:
        growth = np.arccosh((top + cut) / (top - cut))
        degree = int(np.clip(9 / growth, 1, HIGHEST_DEGREE))
        series = np.eye(degree + 1, dtype=dtype)[degree]
        flipped = -rescaled(matrix, cut, top).astype(dtype)
        return lambda signal: chebyshev_sum(flipped, series, signal)

    # The kth Ritz value of any subspace is at least the kth eigenvalue, so the cut is safe.
    cut, block = top / 4, random.standard_normal((nodes, k + 4), dtype=np.float32)
    for _ in range(2):
        block = linalg.qr(damping_above(cut, np.float32)(block), mode="economic")[0]
        block = np.ascontiguousarray(block)
        ritz = linalg.eigvalsh(block.T @ (matrix.astype(np.float32) @ block))[-1]
        cut = min(1.05 * float(ritz) + 1e-6 * top, 1.01 * largest)
    return damping_above(cut, np.float64)


def _dominant(operator: Operator, nodes: int, k: int, random: np.random.Generator) -> np.ndarray:
    """The eigenvectors of the k largest eigenvalues.

    Lanczos can miss copies of a repeated eigenvalue, which symmetric graphs are full of. So the
    rest of the space is searched until it holds nothing better.
    """

    def lanczos(apply: Operator, count: int, tolerance: float) -> tuple[np.ndarray, np.ndarray]:
        wrapped = LinearOperator((nodes, nodes), apply, dtype=float)
        start = apply(random.standard_normal(nodes))
        width = max(count * 3 // 2, count + 20)
        return eigsh(wrapped, count, which="LA", v0=start, ncv=width, tol=tolerance)

    def on_the_rest(vector: np.ndarray) -> np.ndarray:
        image = operator(vector - vectors @ (vector @ vectors))
        return image - vectors @ (image @ vectors)

    values, vectors = lanczos(operator, k, TOLERANCE)
    count = 1
    # A rough search settles the usual case, in which the next eigenvalue is clearly smaller.
    while lanczos(on_the_rest, 1, 1e-3)[0][0] > values[0] * (1 - 2e-3):
        more_values, more_vectors = lanczos(on_the_rest, count, TOLERANCE)
        if more_values.max() <= values[0] * (1 + 1e-9):
            break
        values, vectors = np.append(values, more_values), np.hstack([vectors, more_vectors])
        best = np.argsort(values)[-k:]
        values, vectors, count = values[best], vectors[:, best], min(2 * count, k)
    return vectors
