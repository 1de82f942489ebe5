"""The network that labels whole graphs."""

from collections.abc import Callable
from functools import partial

import torch
from torch import Tensor

from crispgraph.graph.batch import GraphBatch
from crispgraph.graph_learning.networks.directions import BothWays, undirected
from crispgraph.nn.layers.chebyshev import ChebConv
from crispgraph.nn.layers.gcn import GCNConv
from crispgraph.nn.layers.monet import MoNetConv
from crispgraph.nn.layers.pooling import pool_graphs
from crispgraph.nn.layers.power import PowerConv
from crispgraph.nn.transfer import on_device

LAYERS: dict[str, Callable[..., torch.nn.Module]] = {
    # Sums over neighbours can count them, where means cannot (Xu et al. 2019).
    "powers": partial(PowerConv, terms=2, normalise=False),
    "gcn": GCNConv,
    "chebnet": partial(ChebConv, terms=3),
    "monet": partial(MoNetConv, terms=3),
}
DROPOUT = 0.3


class GraphNetwork(torch.nn.Module):
    """Convolutions, then a perceptron on each layer's mean and sum over a graph's nodes."""

    def __init__(
        self,
        architecture: str,
        features: int,
        hidden: int,
        layers: int,
        outputs: int,
        both_ways: bool,
    ) -> None:
        super().__init__()
        widths = [features] + [hidden] * layers
        layer, self.is_undirected = LAYERS[architecture], both_ways and architecture == "chebnet"
        if both_ways and not self.is_undirected:
            layer = partial(BothWays, layer)
        self.convolutions = torch.nn.ModuleList(
            layer(width, hidden, bias=False) for width in widths[:-1]
        )
        self.norms = torch.nn.ModuleList(torch.nn.BatchNorm1d(hidden) for _ in range(layers))
        summary = 2 * sum(widths) + 1
        self.head = torch.nn.Sequential(
            torch.nn.BatchNorm1d(summary),
            torch.nn.Linear(summary, hidden),
            torch.nn.ReLU(),
            torch.nn.Dropout(DROPOUT),
            torch.nn.Linear(hidden, outputs),
        )

    def forward(self, signal: Tensor, batch: GraphBatch) -> Tensor:
        layers, graph = [signal], undirected(batch) if self.is_undirected else batch
        for convolution, norm in zip(self.convolutions, self.norms, strict=True):
            layers.append(norm(convolution(layers[-1], graph)).relu_())
        sums = torch.cat([pool_graphs(layer, batch, "sum") for layer in layers], dim=1)
        sizes = on_device(batch.sizes[:, None], signal.device, signal.dtype)
        # Sizes have a long tail, which asinh tames as a logarithm would.
        return self.head(torch.cat([sums / sizes, sums.asinh(), sizes.log()], dim=1))
