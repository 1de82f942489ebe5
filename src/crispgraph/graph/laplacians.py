"""The three Laplacians, each as M⁻¹ S for a symmetric stiffness S and a diagonal mass M."""

import numpy as np
from scipy import sparse

from crispgraph.core.errors import InputError

KINDS = ("unnormalised", "symmetric", "random_walk")


def kind_named(name: str) -> str:
    kind = str(name).replace("z", "s").replace("-", "_")
    if kind not in KINDS:
        raise InputError(f"There is no Laplacian {name!r}. Choose one of {', '.join(KINDS)}.")
    return kind


def without_loops(adjacency: sparse.csr_array) -> sparse.csr_array:
    loops = adjacency.diagonal()
    return sparse.csr_array(adjacency - sparse.diags_array(loops)) if loops.any() else adjacency


def scaled(matrix: sparse.csr_array, rows: np.ndarray, columns: np.ndarray) -> sparse.csr_array:
    """diag(rows) · matrix · diag(columns)."""
    values = matrix.data * (np.repeat(rows, np.diff(matrix.indptr)) * columns.take(matrix.indices))
    return sparse.csr_array((values, matrix.indices.copy(), matrix.indptr.copy()), matrix.shape)


def or_one(degrees: np.ndarray) -> np.ndarray:
    """Degrees that are safe to divide by."""
    return np.where(degrees > 0, degrees, 1.0)


def stiffness_and_mass(
    adjacency: sparse.csr_array, kind: str
) -> tuple[sparse.csr_array, np.ndarray]:
    """A self-loop adds nothing, as fᵢ − fᵢ = 0, and an isolated node has a row of zeros."""
    links = without_loops(adjacency)
    degrees = links.sum(axis=1)
    stiffness = sparse.csr_array(sparse.diags_array(degrees) - links)
    if kind == "symmetric":
        stiffness = scaled(stiffness, *[or_one(degrees) ** -0.5] * 2)
    return stiffness, or_one(degrees) if kind == "random_walk" else np.ones(len(degrees))


def eigenvalue_bound(adjacency: sparse.csr_array, kind: str) -> float:
    """No eigenvalue is above 2 if normalised, or else the largest dᵢ + dⱼ over the edges."""
    links = without_loops(adjacency).tocoo()
    if kind != "unnormalised" or not links.nnz:
        return 2.0
    degrees = links.sum(axis=1)
    return float((degrees[links.row] + degrees[links.col]).max())
