"""Several graphs side by side, as one."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from scipy import sparse

from crispgraph.core.errors import InputError
from crispgraph.graph.graph import Graph, check_graph


class GraphBatch(Graph):
    """The disjoint union of graphs. Its signals are theirs, concatenated along the nodes.

    Attributes:
        graphs: the members.
        sizes: each member's number of nodes.
        membership: for each node, the position of its graph.

    >>> GraphBatch([Graph.from_edges([(0, 1)]), Graph([[0]])]).membership
    array([0, 0, 1])
    """

    def __init__(self, graphs: Iterable[Graph]) -> None:
        self.graphs = tuple(graphs)
        if not self.graphs:
            raise InputError("A batch needs at least one graph.")
        for graph in self.graphs:
            check_graph(graph)
        blocks = [graph._adjacency for graph in self.graphs]
        self.sizes = np.array([block.shape[0] for block in blocks])
        self.membership = np.repeat(np.arange(len(blocks)), self.sizes)
        # `sparse.block_diag` converts every block, which costs more than a training step.
        entries = np.array([len(block.data) for block in blocks])
        values = np.concatenate([block.data for block in blocks])
        columns = np.repeat(self.sizes.cumsum() - self.sizes, entries)
        columns += np.concatenate([block.indices for block in blocks])
        stops = np.repeat(entries.cumsum() - entries, self.sizes)
        stops += np.concatenate([block.indptr[1:] for block in blocks])
        shape = (len(self.membership),) * 2
        super().__init__(sparse.csr_array((values, columns, np.append(0, stops)), shape))

    @staticmethod
    def _checked(adjacency: Any) -> sparse.csr_array:
        """Each member has been."""
        return adjacency

    def __reduce__(self) -> tuple[Any, ...]:
        return GraphBatch, (self.graphs,)


def members(graph: Graph) -> tuple[Graph, ...]:
    return graph.graphs if isinstance(graph, GraphBatch) else (graph,)
