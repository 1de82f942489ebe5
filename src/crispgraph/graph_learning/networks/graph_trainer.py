"""One training run of a network on whole graphs."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from crispgraph.graph_learning.data.examples import Batch, Examples
from crispgraph.graph_learning.data.targets import Split, Targets
from crispgraph.training.checkpoint import Checkpoint
from crispgraph.training.loop import train
from crispgraph.training.optimizer import Adam
from crispgraph.training.ranks import my_share
from crispgraph.training.rates import constant
from crispgraph.training.rounds import Rounds
from crispgraph.training.selection import BestEpoch

BATCH = 64
RATE, DECAY = 0.005, 0.01
PATIENCE_STEPS = 120
FEWEST_PATIENT_EPOCHS = 10
# For predicting: enough to spread the cost of each call, and few enough to stay in the cache.
NODES_AT_ONCE = 8192
Run = tuple[torch.device, np.random.Generator, Checkpoint]


@dataclass(frozen=True)
class GraphTrainer:
    examples: Examples
    signal: np.ndarray
    targets: Targets
    epochs: int
    run: Run

    def fit(
        self, network: torch.nn.Module, split: Split, on_epoch: Callable[[], None]
    ) -> np.ndarray:
        """Train a network, and give its beliefs about the held-out graphs."""
        (device, random, saved), (taught, checked) = self.run, split
        signal = torch.from_numpy(self.signal).to(device)
        checks = list(batches_of(self.examples, signal, checked))
        steps, counts = math.ceil(len(taught) / BATCH), {"steps": 0}
        # Even batches, so that none is a lone graph, which batch normalisation cannot learn from.
        lessons = Rounds(lambda: np.array_split(random.permutation(taught), steps), random)
        best = BestEpoch(network, max(PATIENCE_STEPS // steps, FEWEST_PATIENT_EPOCHS))

        def loss_at(done: float) -> Tensor:
            rows = next(lessons)
            mine, factor = my_share(len(rows), fewest=2)
            scores = network(*self.examples.batch(signal, rows[mine]))
            return factor * self.targets.loss(scores, rows[mine])

        def has_peaked() -> bool:
            counts["steps"] += 1
            if counts["steps"] % steps:
                return False
            on_epoch()
            if not checks:
                return False
            beliefs = beliefs_of([network.eval()], checks, self.targets.beliefs)
            network.train()
            return best.observe(self.targets.validation_loss(beliefs, checked))

        optimizer = Adam(network.parameters(), RATE, DECAY, decoupled=True)
        most, state = self.epochs * steps, [network, lessons, best, counts]
        train(loss_at, [optimizer], most, constant, until=has_peaked, checkpoint=saved, state=state)
        best.restore()
        if not checks:
            return self.targets.matrix[:0]
        return beliefs_of([network.eval()], checks, self.targets.beliefs)


def batches_of(examples: Examples, signal: Tensor, rows: np.ndarray) -> Iterable[Batch]:
    numbers = examples.union.sizes[rows].cumsum() // NODES_AT_ONCE
    return (examples.batch(signal, rows[numbers == n]) for n in np.unique(numbers))


@torch.no_grad()
def beliefs_of(
    networks: list[torch.nn.Module],
    batches: Iterable[Batch],
    beliefs: Callable[[Tensor], Tensor],
) -> np.ndarray:
    """The mean of networks that are in evaluation mode."""
    votes = [torch.stack([beliefs(network(*batch)) for network in networks]) for batch in batches]
    return torch.cat(votes, dim=1).mean(dim=0).numpy(force=True)
