"""One training run of a network that classifies nodes."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from crispgraph.graph.graph import Graph
from crispgraph.graph_learning.node_networks import NodeNetwork, Recipe
from crispgraph.nn.layers.base import Signal
from crispgraph.training.checkpoint import Checkpoint
from crispgraph.training.labels import UNKNOWN, validation_loss
from crispgraph.training.loop import train
from crispgraph.training.rates import constant
from crispgraph.training.selection import BestEpoch

PATIENCE = 100
RAMP_EPOCHS = 100
SHARPNESS = 2.0


@torch.no_grad()
def probabilities_of(network: torch.nn.Module, signal: Signal, graph: Graph) -> Tensor:
    # With the classes first, the softmax runs along memory, several times faster.
    return network.eval()(signal, graph).T.contiguous().softmax(dim=0).T


@dataclass(frozen=True)
class NodeFitting:
    graph: Graph
    signal: Signal
    targets: np.ndarray
    device: torch.device
    checkpoint: Checkpoint
    on_epoch: Callable[[], None]

    def run(self, recipe: Recipe, held_out: np.ndarray) -> BestEpoch:
        """Train on the labels that are not held out, and keep the epoch that those prefer."""
        network = NodeNetwork(recipe, self.signal.shape[1], int(self.targets.max()) + 1)
        network.to(self.device)
        taught = np.flatnonzero((self.targets != UNKNOWN) & ~held_out)
        rows, answers = (
            torch.from_numpy(a).to(self.device) for a in (taught, self.targets[taught])
        )
        best = BestEpoch(network, PATIENCE)
        latest: dict[str, Tensor] = {}

        def loss_at(done: float) -> Tensor:
            scores = network.train()(self.signal, self.graph)
            loss = torch.nn.functional.cross_entropy(scores[rows], answers)
            if recipe.consistency and latest:
                weight = recipe.consistency * min(done * recipe.epochs / RAMP_EPOCHS, 1.0)
                loss = loss + weight * _disagreement(scores, latest["beliefs"].to(self.device))
            return loss

        def has_peaked() -> bool:
            self.on_epoch()
            latest["beliefs"] = beliefs = probabilities_of(network, self.signal, self.graph)
            if not held_out.any():
                return False
            predicted = beliefs.numpy(force=True)[held_out]
            return best.observe(validation_loss(predicted, self.targets[held_out]))

        # As in Kipf and Welling, only the first layer decays: it holds nearly all the weights.
        decaying = [w for name, w in network.first.named_parameters() if name in ("weight", "root")]
        others = [w for w in network.parameters() if not any(w is d for d in decaying)]
        groups: list[dict] = [
            {"params": decaying, "weight_decay": recipe.decay},
            {"params": others},
        ]
        optimizer = torch.optim.Adam(groups, recipe.rate, fused=True)
        train(
            loss_at,
            [optimizer],
            recipe.epochs,
            constant,
            until=has_peaked,
            checkpoint=self.checkpoint,
            state=[network, best, latest],
        )
        best.restore()
        return best


def _disagreement(scores: Tensor, beliefs: Tensor) -> Tensor:
    sharpened = beliefs.T**SHARPNESS
    gaps = scores.T.contiguous().softmax(dim=0) - sharpened / sharpened.sum(dim=0)
    return (gaps * gaps).sum(dim=0).mean()
