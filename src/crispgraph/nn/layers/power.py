"""Filters over the powers W⁰…Wʳ of the adjacency."""

from typing import Any

from scipy import sparse

from crispgraph.graph.graph import Graph
from crispgraph.graph.laplacians import or_one, scaled
from crispgraph.nn.bases.polynomial import PolynomialBasis
from crispgraph.nn.layers.base import GraphConv
from crispgraph.nn.sparse.matrix import SparseMatrix


def incoming(graph: Graph, normalise: bool = False) -> SparseMatrix:
    """Row i holds the weights of the edges into node i; normalised, D^-½ W D^-½."""

    def build() -> SparseMatrix:
        if not normalise:
            return SparseMatrix.of(graph.adjacency).transposed
        graph.require("Normalising by degree", undirected=False)
        matrix = sparse.csr_array(graph.adjacency.T)
        return SparseMatrix.of(scaled(matrix, *[or_one(matrix.sum(axis=1)) ** -0.5] * 2))

    return graph.derived(("incoming", normalise), build)


class PowerConv(GraphConv):
    """Y = Σₖ Wᵏ X Wₖ + b, for k below `terms`; so terms = r + 1.

    The adjacency is normalised to D^-½ W D^-½, which keeps its powers from blowing up. With
    `normalise=False` it is used as it is, and may have negative weights.

    >>> import torch
    >>> PowerConv(3, 8, terms=3)(torch.ones(2, 3), Graph.from_edges([(0, 1)])).shape
    torch.Size([2, 8])
    """

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        terms: int,
        *,
        normalise: bool = True,
        **options: Any,
    ) -> None:
        super().__init__(in_channels, out_channels, terms, **options)
        self.normalise = normalise

    def basis(self, graph: Graph) -> PolynomialBasis:
        return PolynomialBasis(incoming(graph, self.normalise), self.terms)
