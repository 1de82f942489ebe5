"""The networks that label nodes, and how each is trained."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import torch
from torch import Tensor

from crispgraph.graph.graph import Graph
from crispgraph.graph_learning.networks.directions import BothWays, undirected
from crispgraph.nn.bases.polynomial import diffused
from crispgraph.nn.dropout import dropout
from crispgraph.nn.layers.base import Signal, glorot
from crispgraph.nn.layers.chebyshev import ChebConv
from crispgraph.nn.layers.gcn import GCNConv, renormalised
from crispgraph.nn.layers.monet import MoNetConv
from crispgraph.nn.layers.power import PowerConv
from crispgraph.nn.sparse.matrix import SparseMatrix

HOPS = 10
RESTART = 0.1
DENSE_DROPOUT = 0.5


class _Dense(torch.nn.Module):
    """A layer that ignores the graph."""

    def __init__(self, in_channels: int, out_channels: int) -> None:
        super().__init__()
        self.weight = glorot(out_channels, in_channels, generator=None)
        self.bias = torch.nn.Parameter(torch.zeros(out_channels))

    def forward(self, signal: Signal, graph: Graph) -> Tensor:
        return (signal @ self.weight.T).add_(self.bias)


@dataclass(frozen=True)
class Recipe:
    """Two layers, trained on the whole graph with Adam.

    Attributes:
        dropout: on the input and the hidden layer, where the features are sparse counts.
        diffuses: spread the class scores by personalised PageRank (Gasteiger et al. 2019).
        consistency: the weight of a loss on every node, labelled or not, that asks the network
            under dropout to agree with its own sharpened predictions (after Feng et al. 2020).
        is_symmetric: it has no sense of direction, so `both_ways` makes the graph undirected.
    """

    layer: Callable[[int, int], torch.nn.Module]
    hidden: int = 32
    epochs: int = 200
    dropout: float = 0.8
    rate: float = 0.01
    decay: float = 5e-4
    diffuses: bool = False
    consistency: float = 0.0
    is_symmetric: bool = False
    both_ways: bool = False


RECIPES = {
    "diffusion": Recipe(_Dense, 64, epochs=400, diffuses=True, consistency=1.0, is_symmetric=True),
    "powers": Recipe(partial(PowerConv, terms=3)),
    "gcn": Recipe(GCNConv, hidden=16, dropout=0.5),
    "chebnet": Recipe(partial(ChebConv, terms=3), is_symmetric=True),
    "monet": Recipe(partial(MoNetConv, terms=3)),
}


class NodeNetwork(torch.nn.Module):
    def __init__(self, recipe: Recipe, features: int, outputs: int) -> None:
        super().__init__()
        self.dropout, self.diffuses = recipe.dropout, recipe.diffuses
        self.is_undirected = recipe.both_ways and recipe.is_symmetric
        is_doubled = recipe.both_ways and not recipe.is_symmetric
        layer = partial(BothWays, recipe.layer) if is_doubled else recipe.layer
        self.first, self.second = layer(features, recipe.hidden), layer(recipe.hidden, outputs)

    def forward(self, signal: Signal, graph: Graph) -> Tensor:
        graph = undirected(graph) if self.is_undirected else graph
        # Words are redundant and can be dropped; one of a few measurements cannot.
        if isinstance(signal, SparseMatrix):
            share, signal = self.dropout, signal.dropout(self.dropout, self.training)
        else:
            share = DENSE_DROPOUT
        hidden = self.first(signal, graph).relu_()
        scores = self.second(dropout(hidden, share) if self.training else hidden, graph)
        if self.diffuses:
            return diffused(renormalised(graph), scores, HOPS, 1 - RESTART, RESTART)
        return scores
