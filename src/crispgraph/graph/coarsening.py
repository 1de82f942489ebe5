"""Graclus coarsening (Dhillon et al. 2007) and its binary-tree order (Defferrard et al. 2016)."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from crispgraph.core.compiling import compiled
from crispgraph.core.errors import InputError
from crispgraph.core.memory import check_memory
from crispgraph.core.signals import along_rows
from crispgraph.graph.graph import Graph, check_graph
from crispgraph.graph.laplacians import or_one

PADDING = -1
MOST_LEVELS = 30


@dataclass(frozen=True, eq=False)
class Coarsening:
    """Ever coarser graphs. A node merges with one neighbour, or with a padding node.

    Attributes:
        graphs: the given graph, then one for each level. An edge's weight is the sum of those it
            stands for, and the weight inside a merged pair becomes a self-loop.
        parents: for each level, the node of `graphs[level + 1]` that each node becomes.
        order: the given graph's nodes as the leaves of binary trees, with −1 for padding. Run i of
            2^levels leaves is node i of the coarsest graph, so pooling is as in one dimension.
    """

    graphs: tuple[Graph, ...]
    parents: tuple[np.ndarray, ...]
    order: np.ndarray

    def arrange(self, signal: ArrayLike, fill: float = 0.0) -> np.ndarray:
        """The signal in tree order, with `fill` at the padding nodes."""
        is_padding = (self.order == PADDING)[:, None]
        nodes = self.graphs[0].n_nodes
        return along_rows(lambda rows: np.where(is_padding, fill, rows[self.order]), signal, nodes)


def coarsen(graph: Graph, levels: int = 1, seed: int = 0) -> Coarsening:
    """Merge each node with the free neighbour of greatest wᵢⱼ (1/dᵢ + 1/dⱼ), `levels` times.

    Nodes of low degree choose first, as they have the least choice. The seed breaks ties.

    >>> coarsen(Graph.from_edges([(0, 2), (2, 1)], weights=[1, 3])).order
    array([ 0,  2,  1, -1])
    """
    check_graph(graph)
    graph.require("Coarsening")
    if not 1 <= levels <= MOST_LEVELS:
        raise InputError(f"Coarsening takes 1 to {MOST_LEVELS} levels, not {levels}.")
    random = np.random.default_rng(seed)
    graphs, parents, children = [graph], [], []
    for _ in range(levels):
        matrix, nodes = graphs[-1].adjacency, graphs[-1].n_nodes
        degrees = matrix.sum(axis=1)
        visits = np.lexsort((random.random(nodes), degrees))
        starts, neighbours = matrix.indptr.astype(np.int64), matrix.indices.astype(np.int64)
        pairs = _match(starts, neighbours, matrix.data, 1 / or_one(degrees), visits)
        real = pairs != PADDING
        parent = np.empty(nodes, np.int64)
        parent[pairs[real]] = real.nonzero()[0]
        merge = sparse.csr_array((np.ones(nodes), (np.arange(nodes), parent)))
        graphs.append(Graph(merge.T @ matrix @ merge))
        parents.append(parent)
        children.append(pairs)

    order = np.arange(graphs[-1].n_nodes)
    check_memory(24.0 * len(order) * 2**levels, f"Trees of {levels} levels", "Use fewer levels.")
    for pairs in reversed(children):
        order = np.where(order[:, None] == PADDING, PADDING, pairs[order]).ravel()
    return Coarsening(tuple(graphs), tuple(parents), order)


@compiled()
def _match(
    starts: np.ndarray,
    neighbours: np.ndarray,
    weights: np.ndarray,
    inverse_degrees: np.ndarray,
    visits: np.ndarray,
) -> np.ndarray:
    """(coarse nodes, 2): a node, and its partner or padding."""
    taken = np.zeros(len(visits), np.bool_)
    pairs = np.empty((len(visits), 2), np.int64)
    count = 0
    for node in visits:
        if taken[node]:
            continue
        taken[node] = True
        partner, best = PADDING, 0.0
        for edge in range(starts[node], starts[node + 1]):
            other = neighbours[edge]
            score = weights[edge] * (inverse_degrees[node] + inverse_degrees[other])
            if score > best and not taken[other]:
                partner, best = other, score
        if partner != PADDING:
            taken[partner] = True
        pairs[count, 0], pairs[count, 1] = node, partner
        count += 1
    return pairs[:count]
