"""Message passing, with vertex and edge decoration (Battaglia et al. 2016)."""

from typing import Any, cast

import numpy as np
import torch
from numpy.typing import ArrayLike
from scipy import sparse
from torch import Tensor
from torch.nn.functional import linear

from crispgraph.core.errors import InputError
from crispgraph.core.memory import check_memory
from crispgraph.graph.adjacency import as_numpy, listed_rows
from crispgraph.graph.graph import Graph
from crispgraph.nn.layers.base import check_signal, kept_on, product
from crispgraph.nn.layers.power import incoming
from crispgraph.nn.sparse.matrix import SparseMatrix


class MessagePassing(torch.nn.Module):
    """h′ⱼ = update([hⱼ, cⱼ]), where cⱼ = Σᵢ wᵢⱼ mᵢⱼ sums over the edges into j.

    Without a `message` module, mᵢⱼ = hᵢ, and nothing is stored for each edge. With one,
    mᵢⱼ = message([hᵢ, hⱼ, eᵢⱼ]), where the edge features e are optional. Brackets concatenate
    channels. The graph may be directed, and its weights negative.

    >>> layer = MessagePassing(update=torch.nn.Identity())
    >>> layer(torch.tensor([[1.0], [5.0]]), Graph.from_edges([(0, 1)], weights=[2]))
    tensor([[ 1., 10.],
            [ 5.,  2.]])
    """

    def __init__(self, update: torch.nn.Module, message: torch.nn.Module | None = None) -> None:
        super().__init__()
        self.update, self.message = update, message

    def forward(self, signal: Tensor, graph: Graph, edges: Tensor | None = None) -> Tensor:
        """`edges` is (..., entries, channels), with a row for each column of `graph.edge_index`."""
        return self.decorate(signal, graph, edges)[0]

    def decorate(
        self, signal: Tensor, graph: Graph, edges: Tensor | None = None
    ) -> tuple[Tensor, Tensor | None]:
        """The new vertex features, and the messages as new edge features for a next layer."""
        check_signal(signal, graph)
        if self.message is None:
            if edges is not None:
                raise InputError("Edge features need a message module. Pass one to the layer.")
            messages, sums = None, product(incoming(graph), signal)
        else:
            messages, sums = _send(self.message, signal, graph, edges)
        return self.update(torch.cat([signal, sums], dim=-1)), messages


def _checked_edges(
    signal: Tensor, graph: Graph, edges: Tensor | None
) -> tuple[np.ndarray, np.ndarray]:
    ends, weights = graph.derived("edges", lambda: (graph.edge_index, graph.edge_weight))
    if signal.is_cpu:
        size = 16.0 * len(weights) * signal.numel() / graph.n_nodes
        check_memory(size, "A message for each edge", "Use fewer channels or signals at a time.")
    if edges is not None and (edges.ndim < 2 or edges.shape[-2] != len(weights)):
        raise InputError(
            f"The edge features have shape {tuple(edges.shape)}, and need {len(weights)} rows, "
            "one for each column of graph.edge_index. nn.arrange_edges puts them in order."
        )
    return ends, weights


def _send(
    message: torch.nn.Module, signal: Tensor, graph: Graph, edges: Tensor | None
) -> tuple[Tensor, Tensor]:
    ends, weights = _checked_edges(signal, graph, edges)
    sources, targets = kept_on(graph, "ends", lambda: ends, signal)
    inputs = [signal.index_select(-2, sources), signal.index_select(-2, targets)]
    if edges is not None:
        inputs.append(edges.expand(*signal.shape[:-2], -1, -1))
    messages = message(torch.cat(inputs, dim=-1))
    sums = messages.new_zeros(*signal.shape[:-1], messages.shape[-1])
    weighted = messages * kept_on(graph, "weights", lambda: weights, messages)[:, None]
    return messages, sums.index_add(-2, targets, weighted)


class InteractionConv(MessagePassing):
    """An interaction network's layer: message and update are perceptrons of two layers.

    >>> graph = Graph.from_edges([(0, 1)])
    >>> InteractionConv(3, 8, edge_channels=1)(torch.ones(2, 3), graph, torch.ones(2, 1)).shape
    torch.Size([2, 8])
    """

    def __init__(self, in_channels: int, out_channels: int, edge_channels: int = 0) -> None:
        def perceptron(inputs: int) -> torch.nn.Module:
            first, second = (torch.nn.Linear(n, out_channels) for n in (inputs, out_channels))
            return torch.nn.Sequential(first, torch.nn.ReLU(), second)

        update = perceptron(in_channels + out_channels)
        super().__init__(update, message=perceptron(2 * in_channels + edge_channels))

    def forward(self, signal: Tensor, graph: Graph, edges: Tensor | None = None) -> Tensor:
        """The message's linear maps commute with sums, so they run on nodes instead of edges."""
        check_signal(signal, graph)
        ends, weights = _checked_edges(signal, graph, edges)
        first, activation, second = cast(Any, self.message)
        widths = [signal.shape[-1]] * 2 + [0 if edges is None else edges.shape[-1]]
        of_source, of_target, of_edge = first.weight.split(widths, dim=1)
        to_edges, to_nodes, totals = graph.derived(
            "incidence", lambda: _incidence(ends, weights, graph.n_nodes)
        )
        halves = linear(signal, of_source), linear(signal, of_target, first.bias)
        hidden = product(to_edges, torch.cat(halves, dim=-2))
        hidden = activation(hidden if edges is None else hidden + linear(edges, of_edge))
        biases = kept_on(graph, "totals", lambda: totals, hidden)[:, None] * second.bias
        sums = linear(product(to_nodes, hidden), second.weight) + biases
        return self.update(torch.cat([signal, sums], dim=-1))


def _incidence(
    ends: np.ndarray, weights: np.ndarray, nodes: int
) -> tuple[SparseMatrix, SparseMatrix, np.ndarray]:
    """From sources above targets to edges; from edges to their targets; and each one's weight."""
    count, rows = len(weights), np.arange(len(weights) + 1)
    both = np.ones(2 * count), (ends.T + np.array([0, nodes])).ravel(), 2 * rows
    to_nodes = sparse.csc_array((weights, ends[1], rows), (nodes, count)).tocsr()
    to_edges = SparseMatrix.of(sparse.csr_array(both, (count, 2 * nodes)))
    return to_edges, SparseMatrix.of(to_nodes), to_nodes.sum(axis=1)


def arrange_edges(graph: Graph, edge_index: ArrayLike, features: Tensor) -> Tensor:
    """Features listed by your own (2, edges), put in the order of `graph.edge_index`.

    An edge listed in one direction only has the same features in both. Repeats are averaged.
    """
    numbers, wanted = listed_rows(graph.edge_index, as_numpy(edge_index), graph.n_nodes)
    if len(features) != len(numbers):
        raise InputError("Give a row of features for each listed edge.")
    rows = torch.from_numpy(numbers).to(features.device)
    counts = rows.bincount()[:, None]
    sums = features.new_zeros(len(counts), features.shape[1]).index_add(0, rows, features)
    return (sums / counts)[wanted]
