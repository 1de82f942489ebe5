"""Listening along both directions of a directed graph."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from crispgraph.graph.graph import Graph
from crispgraph.nn.layers.base import Signal


class BothWays(torch.nn.Module):
    """One layer for the edges that arrive, plus one with its own weights for those that leave."""

    def __init__(self, layer: Callable[..., torch.nn.Module], *sizes: int, **options: Any) -> None:
        super().__init__()
        self.arriving, self.leaving = layer(*sizes, **options), layer(*sizes, **options)

    def forward(self, signal: Signal, graph: Graph) -> Tensor:
        turned = graph.derived("turned", lambda: Graph(graph.adjacency.T))
        return self.arriving(signal, graph) + self.leaving(signal, turned)


def undirected(graph: Graph) -> Graph:
    """For the layers that have no sense of direction."""
    return graph.derived("undirected", lambda: Graph(graph.adjacency).undirected())
