"""Training a network that labels nodes."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import count
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import mse_loss

from crispgraph.core.progress import Progress
from crispgraph.graph.graph import Graph
from crispgraph.graph_learning.data.features import Features
from crispgraph.graph_learning.data.targets import Classes, Split, Targets
from crispgraph.graph_learning.linear.contest import Result, result_of
from crispgraph.graph_learning.networks.node_networks import NodeNetwork, Recipe
from crispgraph.nn.layers.base import Signal
from crispgraph.nn.sparse.matrix import SparseMatrix
from crispgraph.training.checkpoint import Checkpoint
from crispgraph.training.loop import train
from crispgraph.training.optimizer import Adam
from crispgraph.training.rates import constant
from crispgraph.training.selection import BestEpoch

PATIENCE = 100
# Epochs. A look at the network without dropout costs half as much as an epoch.
LOOK_EVERY = 4
RAMP_EPOCHS = 100
SHARPNESS = 2.0


def signal_of(features: Features, device: torch.device | str) -> Signal:
    if isinstance(features, np.ndarray):
        return torch.from_numpy(features).to(device)
    return SparseMatrix.of(features).to(device)


@dataclass(frozen=True)
class NodeTrainer:
    graph: Graph
    signal: Signal
    targets: Targets
    recipe: Recipe
    device: torch.device
    checkpoint: Checkpoint

    def trial(
        self, split: Split, final: np.ndarray, report: Progress
    ) -> tuple[Result, Callable[[], torch.nn.Module]]:
        """How a network does on the split, and a call that gives it as trained on `final`."""
        repeats, done = len(split.taught) < len(final), count(1)

        def on_epoch() -> None:
            report(next(done), self.recipe.epochs * (1 + repeats))

        def finished() -> torch.nn.Module:
            if not repeats:
                return best.network
            recipe = replace(self.recipe, epochs=min(best.epoch * LOOK_EVERY, self.recipe.epochs))
            return self._run(recipe, Split(final, final[:0]), on_epoch).network

        if not len(split.checked) and isinstance(self.targets, Classes):
            # The frequencies of so few labels are chance, and the commonest would take every node.
            split = split._replace(taught=self.targets.evened(split.taught))
        best = self._run(self.recipe, split, on_epoch)
        beliefs = self._beliefs(best.network).numpy(force=True)[split.checked]
        return result_of(self.targets, beliefs, split.checked), finished

    @torch.no_grad()
    def _beliefs(self, network: torch.nn.Module) -> Tensor:
        return self.targets.beliefs(network.eval()(self.signal, self.graph))

    def _run(self, recipe: Recipe, split: Split, on_epoch: Callable[[], None]) -> BestEpoch:
        """Train on the taught nodes, and keep the epoch that the checked ones prefer."""
        taught, checked = split
        network = NodeNetwork(recipe, self.signal.shape[1], self.targets.matrix.shape[1])
        network.to(self.device)
        rows = torch.from_numpy(taught).to(self.device)
        consistency = recipe.consistency * isinstance(self.targets, Classes)
        best = BestEpoch(network, PATIENCE // LOOK_EVERY)
        latest: dict[str, Any] = {"epoch": 0}

        def loss_at(done: float) -> Tensor:
            scores = network.train()(self.signal, self.graph)
            loss = self.targets.loss(scores[rows], taught)
            if consistency and "aims" in latest:
                weight = consistency * min(done * recipe.epochs / RAMP_EPOCHS, 1.0)
                loss = loss + weight * _disagreement(scores, latest["aims"].to(self.device))
            return loss

        def has_peaked() -> bool:
            on_epoch()
            latest["epoch"] += 1
            if latest["epoch"] % LOOK_EVERY and latest["epoch"] < recipe.epochs:
                return False
            beliefs = self._beliefs(network)
            if consistency:
                sharpened = beliefs.T**SHARPNESS
                latest["aims"] = sharpened / sharpened.sum(dim=0)
            if not len(checked):
                return False
            predicted = beliefs.numpy(force=True)[checked]
            return best.observe(self.targets.validation_loss(predicted, checked))

        # As in Kipf and Welling, only the first layer decays: it holds nearly all the weights.
        first = network.first.named_parameters()
        decaying = [w for name, w in first if name.rpartition(".")[2] in ("weight", "root")]
        others = [w for w in network.parameters() if not any(w is d for d in decaying)]
        optimizers = [Adam(decaying, recipe.rate, recipe.decay), Adam(others, recipe.rate)]
        train(
            loss_at,
            optimizers,
            recipe.epochs,
            constant,
            until=has_peaked,
            checkpoint=self.checkpoint,
            state=[network, best, latest],
        )
        best.restore()
        return best


def _disagreement(scores: Tensor, aims: Tensor) -> Tensor:
    """`aims` has the classes first."""
    return mse_loss(scores.T.contiguous().softmax(dim=0), aims, reduction="sum") / len(scores)
