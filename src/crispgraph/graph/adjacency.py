"""Checked adjacency matrices, from the forms in which graphs come."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from crispgraph.core.errors import InputError
from crispgraph.core.memory import check_memory

MOST_NODES = 2**31 - 1


def as_numpy(values: Any) -> np.ndarray:
    """Also for a torch tensor that is on a GPU or has a gradient."""
    return np.asarray(values.detach().cpu() if hasattr(values, "detach") else values)


def checked(adjacency: Any) -> sparse.csr_array:
    """A float64 copy with sorted rows, repeated entries added up and no stored zeros."""
    matrix = adjacency if sparse.issparse(adjacency) else as_numpy(adjacency)
    shape = matrix.shape
    if len(shape) != 2 or shape[0] != shape[1] or not shape[0] or matrix.dtype.kind not in "biuf":
        raise InputError(
            f"An adjacency is a square matrix of real numbers with at least one node, and this has "
            f"shape {shape} and type {matrix.dtype}. For a list of edges, use Graph.from_edges or "
            "Graph.from_edge_index."
        )
    _check_size(shape[0])
    # Converted first, or repeats of a small integer type would overflow as they add up.
    matrix = sparse.csr_array(
        matrix.astype(np.float64) if sparse.issparse(matrix) else matrix * 1.0
    )
    matrix = matrix.astype(np.float64, copy=False)
    matrix.sum_duplicates()
    matrix.eliminate_zeros()
    if not np.isfinite(matrix.data).all():
        edge = describe_edge(matrix, ~np.isfinite(matrix.data))
        raise InputError(f"{edge}. Give every edge a finite weight.")
    return matrix


def symmetrised(matrix: sparse.csr_array) -> sparse.csr_array | None:
    """The mean of a `checked` matrix and its transpose, if they agree to float32's rounding."""
    mean = matrix.T.tocsr()
    if not (np.array_equal(mean.indptr, matrix.indptr) and (mean.indices == matrix.indices).all()):
        return None
    if np.array_equal(mean.data, matrix.data):
        return matrix
    if (abs(matrix.data - mean.data) > 1e-6 * abs(matrix.data)).any():
        return None
    mean.data = (mean.data + matrix.data) / 2
    return mean


def describe_edge(matrix: sparse.csr_array, chosen: np.ndarray) -> str:
    position = chosen.argmax()
    source = matrix.indptr.searchsorted(position, side="right") - 1
    target, weight = matrix.indices[position], matrix.data[position]
    return f"The edge from node {source} to node {target} has weight {weight:g}"


def _check_size(nodes: int) -> None:
    remedy = "Number the nodes from 0 without gaps."
    if nodes > MOST_NODES:
        raise InputError(f"{nodes:,} nodes are more than the limit of {MOST_NODES:,}. {remedy}")
    check_memory(40.0 * nodes, f"A graph of {nodes:,} nodes", remedy)


def from_ends(ends: np.ndarray, weights: ArrayLike | None, nodes: int | None) -> sparse.csr_array:
    """From (2, edges): sources above targets."""
    if ends.dtype.kind not in "iuf" or (ends.dtype.kind == "f" and (ends % 1 != 0).any()):
        raise InputError("Edges must name their nodes by whole numbers, counted from 0.")
    ends = ends.astype(np.int64)
    count = int(ends.max(initial=-1)) + 1 if nodes is None else nodes
    if count < 1:
        raise InputError("A graph needs at least one node. Pass n_nodes if it has no edges.")
    _check_size(count)
    if (outside := (ends < 0) | (ends >= count)).any():
        edge = outside.any(axis=0).argmax()
        raise InputError(
            f"Edge {edge} joins nodes {ends[0, edge]} and {ends[1, edge]}, and the graph's nodes "
            f"are 0 to {count - 1}. Number them from 0, or pass a larger n_nodes."
        )
    values = np.ones(ends.shape[1]) if weights is None else as_numpy(weights).astype(float)
    if values.shape != ends.shape[1:]:
        raise InputError(
            f"There are {ends.shape[1]} edges and weights of shape {values.shape}. "
            "Give one weight an edge."
        )
    return checked(sparse.coo_array((values, tuple(ends.astype(np.int32))), shape=(count, count)))


def mirrored(matrix: sparse.csr_array, weighted: bool, names: Any = None) -> sparse.csr_array:
    """Each edge in both directions. An edge that is listed in both already is not doubled."""
    if not weighted:
        return matrix.maximum(matrix.T)
    twice = sparse.csr_array(matrix.multiply(matrix.T != 0))
    clashes = sparse.coo_array(abs(twice - twice.T) > 1e-6 * abs(twice))
    if clashes.nnz:
        i, j = int(clashes.row[0]), int(clashes.col[0])
        first, second = (i, j) if names is None else (names[i], names[j])
        raise InputError(
            f"The edge between {first!r} and {second!r} has weight {matrix[i, j]:g} one way and "
            f"{matrix[j, i]:g} the other. Give it one weight, or declare the graph directed."
        )
    once = matrix - twice / 2
    return once + once.T


def listed_rows(ends: np.ndarray, listed: np.ndarray, nodes: int) -> tuple[np.ndarray, np.ndarray]:
    """Number the distinct edges of `listed`: gives its own numbers, and those for `ends`.

    Both are (2, edges). An edge that is listed in one direction only stands for both.
    """
    sources, targets = listed.astype(np.int64)
    distinct, numbers = np.unique(sources * nodes + targets, return_inverse=True)
    forward, backward = ends[0] * nodes + ends[1], ends[1] * nodes + ends[0]
    wanted = np.where(np.isin(forward, distinct), forward, backward)
    if not np.isin(wanted, distinct).all():
        raise InputError("Some of the graph's edges are not listed with features. List them all.")
    return numbers, distinct.searchsorted(wanted)


def nearest_neighbours(points: ArrayLike, neighbours: int, width: float | None) -> sparse.csr_array:
    from scipy.spatial import KDTree  # slow to import

    cloud = as_numpy(points).astype(float)
    if cloud.ndim != 2 or not cloud.size or not np.isfinite(cloud).all():
        raise InputError(
            f"Points must be finite and of shape (points, coordinates); these are {cloud.shape}. "
            "Reshape them, and remove any with a missing coordinate."
        )
    if neighbours < 1 or (width is not None and not width > 0):
        raise InputError("Both neighbours and width must be positive.")
    count, neighbours = len(cloud), min(neighbours, len(cloud) - 1)
    check_memory(100.0 * count * neighbours, f"{neighbours:,} neighbours a point", "Ask for fewer.")
    tree = KDTree(cloud)
    # In the tree's own order, each search finds the last one's leaves in the cache.
    answers, back = (
        tree.query(cloud[tree.indices], range(1, neighbours + 2)),
        tree.indices.argsort(),
    )
    distances, found = (answer.take(back, axis=0) for answer in answers)
    # Among coincident points, a point need not be the first of its own neighbours, or among them.
    others = found != np.arange(count)[:, None]
    others[others.all(axis=1), -1] = False
    distances = distances[others]
    width = width or (distances.mean() if distances.any() else 1.0)
    # The floor keeps an outlier attached, where its weights would round to zero.
    weights = np.maximum(np.exp(-((distances / width) ** 2)), 1e-12)
    ends = np.stack([np.repeat(np.arange(count), neighbours), found[others]])
    return mirrored(from_ends(ends, weights, count), weighted=False)
