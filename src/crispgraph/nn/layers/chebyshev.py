"""ChebNet (Defferrard, Bresson and Vandergheynst 2016)."""

from typing import Any

import numpy as np
from scipy import sparse

from crispgraph.core.errors import InputError
from crispgraph.graph.batch import members
from crispgraph.graph.graph import Graph
from crispgraph.graph.laplacians import kind_named, or_one, scaled, without_loops
from crispgraph.nn.bases.polynomial import PolynomialBasis
from crispgraph.nn.layers.base import GraphConv
from crispgraph.nn.sparse.matrix import SparseMatrix


class ChebConv(GraphConv):
    """Y = Σₖ Tₖ(2Δ / λmax − I) X Wₖ + b, for k below `terms`, which reaches terms − 1 hops.

    As in PyTorch Geometric, a normalised Δ is I minus the normalised adjacency, even at an
    isolated node, and λmax is by default 2, or twice a graph's largest degree if unnormalised.

    >>> import torch
    >>> ChebConv(3, 8, terms=4)(torch.ones(5, 2, 3), Graph.from_edges([(0, 1)])).shape
    torch.Size([5, 2, 8])
    """

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        terms: int,
        *,
        kind: str = "symmetric",
        lambda_max: float | None = None,
        **options: Any,
    ) -> None:
        super().__init__(in_channels, out_channels, terms, **options)
        if lambda_max is not None and not lambda_max > 0:
            raise InputError(f"lambda_max must be positive, not {lambda_max}.")
        self.kind, self.lambda_max = kind_named(kind), lambda_max

    def basis(self, graph: Graph) -> PolynomialBasis:
        key = ("chebyshev", self.kind, self.lambda_max)
        matrix = graph.derived(key, lambda: self._scaled_laplacian(graph))
        return PolynomialBasis(matrix, self.terms, chebyshev=True)

    def _scaled_laplacian(self, graph: Graph) -> SparseMatrix:
        graph.require("ChebConv")
        links = without_loops(graph.adjacency)
        degrees, ones = links.sum(axis=1), np.ones(graph.n_nodes)
        if self.kind == "unnormalised":
            # Each member of a batch has its own bound, so that its company changes nothing.
            sizes = np.array([member.n_nodes for member in members(graph)])
            largest = np.maximum.reduceat(degrees, sizes.cumsum() - sizes)
            diagonal, top = degrees, 2 * np.repeat(or_one(largest), sizes)
        else:
            share = 0.5 if self.kind == "symmetric" else 1.0
            links = scaled(links, or_one(degrees) ** -share, or_one(degrees) ** (share - 1))
            diagonal, top = ones, 2 * ones
        factor = 2 * ones / (self.lambda_max or top)
        matrix = sparse.diags_array(factor * diagonal - 1) - scaled(links, factor, ones)
        return SparseMatrix.of(matrix)
