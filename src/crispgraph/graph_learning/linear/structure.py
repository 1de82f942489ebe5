"""Numbers that describe a node's place in its graph, whatever the node is called."""

import numpy as np
from scipy import sparse

from crispgraph.graph.graph import Graph
from crispgraph.graph.laplacians import or_one, without_loops

DEGREES = 2
"""The first columns are the degrees, out and in."""
# Paths through a hub are too many to count, and say little.
HUB_DEGREE = 256
ROWS_AT_ONCE = 4096


def structure_of(graph: Graph) -> np.ndarray:
    """(nodes, columns): degrees, the neighbours' degrees, short cycles, and weights.

    Model files depend on these columns, so they stay as they are.
    """
    return graph.derived("structure", lambda: _measure(graph))


def _measure(graph: Graph) -> np.ndarray:
    adjacency = graph.adjacency
    weights = abs(without_loops(adjacency))
    out = links = weights.sign()
    into = sparse.csr_array(out.T) if graph.is_directed else out
    if graph.is_directed:
        links = out.maximum(into)
    degrees = links.sum(axis=1)
    around_out = _around(out, degrees)
    around_in = _around(into, degrees) if graph.is_directed else around_out
    triangles, squares, reach = _short_paths(links, degrees)
    counts = [out.sum(axis=1), into.sum(axis=1), weights.sum(axis=1), weights.sum(axis=0)]
    counts += [*around_out, *around_in, triangles, squares, reach, adjacency.diagonal() != 0]
    clustering = 2 * triangles / or_one(degrees * (degrees - 1))
    columns = np.column_stack([np.log1p(np.column_stack(counts)), clustering])
    # Rounded, so that alike nodes get the same numbers in whatever order their sums were taken.
    return columns.round(5).astype(np.float32)


def _around(links: sparse.csr_array, degrees: np.ndarray) -> list[np.ndarray]:
    """Of the neighbours' degrees: the mean, the mean's mean, the least, the most, and Σ 1/d."""
    counts = np.diff(links.indptr)
    mean = links @ degrees / or_one(counts)
    least, most = np.zeros((2, len(counts)))
    starts, theirs = links.indptr[:-1][counts > 0], degrees[links.indices]
    least[counts > 0] = np.minimum.reduceat(theirs, starts)
    most[counts > 0] = np.maximum.reduceat(theirs, starts)
    return [mean, links @ mean / or_one(counts), least, most, links @ (1 / or_one(degrees))]


def _short_paths(links: sparse.csr_array, degrees: np.ndarray) -> np.ndarray:
    """For each node: its triangles, its cycles of four, and the nodes two steps away."""
    first_steps = sparse.csr_array(links.multiply(degrees <= HUB_DEGREE))
    first_steps.eliminate_zeros()
    parts = []
    for start in range(0, len(degrees), ROWS_AT_ONCE):
        rows = slice(start, start + ROWS_AT_ONCE)
        paths, returns = first_steps[rows] @ links, np.diff(first_steps[rows].indptr)
        triangles, reach = paths.multiply(links[rows]).sum(axis=1) / 2, np.diff(paths.indptr)
        paths.data *= paths.data - 1
        squares = (paths.sum(axis=1) - returns * (returns - 1.0)) / 2
        parts.append([triangles, squares, reach - (returns > 0)])
    return np.concatenate(parts, axis=1)
