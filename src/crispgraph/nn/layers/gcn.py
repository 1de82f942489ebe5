"""The graph convolutional network's layer (Kipf and Welling 2017)."""

from typing import Any

from scipy import sparse

from crispgraph.graph.graph import Graph
from crispgraph.graph.laplacians import scaled
from crispgraph.nn.bases.polynomial import SingleBasis
from crispgraph.nn.layers.base import GraphConv
from crispgraph.nn.sparse.matrix import SparseMatrix


def renormalised(graph: Graph) -> SparseMatrix:
    """D̃^-½ W̃ D̃^-½, where W̃ gives a self-loop of weight 1 to each node that has none."""

    def build() -> SparseMatrix:
        graph.require("Normalising by degree", undirected=False)
        incoming = graph.adjacency.T
        looped = sparse.csr_array(incoming + sparse.diags_array(1.0 * (incoming.diagonal() == 0)))
        return SparseMatrix.of(scaled(looped, *[looped.sum(axis=1) ** -0.5] * 2))

    return graph.derived("renormalised", build)


class GCNConv(GraphConv):
    """Y = D̃^-½ W̃ D̃^-½ X W + b. On a directed graph, signals flow from source to target.

    >>> import torch
    >>> GCNConv(3, 8)(torch.ones(2, 3), Graph.from_edges([(0, 1)])).shape
    torch.Size([2, 8])
    """

    def __init__(self, in_channels: int, out_channels: int, **options: Any) -> None:
        super().__init__(in_channels, out_channels, 1, **options)

    def basis(self, graph: Graph) -> SingleBasis:
        return SingleBasis(renormalised(graph))
