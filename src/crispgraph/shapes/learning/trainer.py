"""Training descriptors: by labelling with a template's vertices, or on pairs (Siamese)."""

from collections.abc import Sequence

import numpy as np
from torch import Tensor
from torch.nn import functional

from crispgraph.core.progress import Progress
from crispgraph.nn.transfer import on_device
from crispgraph.shapes.learning.examples import Example
from crispgraph.shapes.learning.network import Architecture, DescriptorNetwork
from crispgraph.training.checkpoint import Checkpoint
from crispgraph.training.loop import train
from crispgraph.training.muon import Muon
from crispgraph.training.optimizer import Adam
from crispgraph.training.ranks import rank_and_count
from crispgraph.training.rates import warm_up_then_decay

SAMPLE = 1024
MATRIX_RATE, MATRIX_DECAY = 0.02, 0.1


def priority_sample(
    sizes: np.ndarray, wanted: np.ndarray, draws: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Vertices that cover the surface, and the area each stands for (Duffield et al. 2007).

    The `wanted` ones get at least half of the places. `draws` are uniform in (0, 1].
    """
    share = np.clip(sizes[wanted].sum() / sizes.sum(), 1e-12, 0.5)
    claims = sizes * np.where(wanted, (1 - share) / share, 1)
    if np.count_nonzero(claims) <= SAMPLE:
        return np.flatnonzero(claims), sizes[claims > 0]
    priorities = claims / draws
    order = np.argpartition(-priorities, SAMPLE)
    chosen, threshold = order[:SAMPLE], priorities[order[SAMPLE]]
    return chosen, sizes[chosen] / np.minimum(claims[chosen] / threshold, 1)


def _rows(tensor: Tensor, rows: np.ndarray) -> Tensor:
    return tensor.index_select(0, on_device(rows, tensor.device))


class Trainer:
    """Each step takes one mesh, or one pair; under `torchrun`, one for each process."""

    def __init__(
        self,
        network: DescriptorNetwork,
        architecture: Architecture,
        examples: Sequence[Example],
        labels: int,
        seed: int,
    ) -> None:
        self.network, self.architecture, self.examples = network, architecture, examples
        self.labels, self.seed = labels, seed

    def run(self, steps: int, progress: Progress | None, checkpoint: Checkpoint) -> list[float]:
        network, (rank, _) = self.network, rank_and_count()
        loss_of = self._labelling_loss if len(network.template) else self._siamese_loss

        def loss_at(done: float) -> Tensor:
            return loss_of(np.random.default_rng([self.seed, rank, round(done * steps)]))

        hidden = [*network.layers.parameters(), *network.returns.parameters(), network.head.weight]
        matrices = [weight for weight in hidden if weight.ndim > 1 and weight.shape[-1] > 2]
        others = [
            w for w in network.parameters() if w.numel() and not any(w is m for m in matrices)
        ]
        optimizers = [
            Adam(others, self.architecture.rate, betas=(0.9, 0.99)),
            Muon(matrices, MATRIX_RATE, MATRIX_DECAY),
        ]
        return train(
            loss_at, optimizers, steps, warm_up_then_decay, progress, checkpoint=checkpoint
        )

    def _labelling_loss(self, random: np.random.Generator) -> Tensor:
        """Cross entropy of a softmax over the template, or over a sample of a large one."""
        example = self.examples[int(random.integers(len(self.examples)))]
        draws = 1 - random.random(len(example.targets))
        descriptors, targets = self._describe(example, example.targets >= 0, draws)
        luck = random.random(self.labels)
        luck[targets] = -1
        rivals = np.sort(np.argsort(luck)[: self.architecture.rivals])
        template = functional.normalize(_rows(self.network.template, rivals), dim=1)
        return self._cross_entropy(descriptors, template, np.searchsorted(rivals, targets))

    def _siamese_loss(self, random: np.random.Generator) -> Tensor:
        """Each point must pick out its twin among the points sampled on another mesh."""
        order = random.permutation(len(self.examples))
        first = self.examples[order[0]]
        for second in (self.examples[index] for index in np.roll(order, -1)):
            twins = np.stack([self._one_for_each_label(mesh, random) for mesh in (first, second)])
            if (twins := twins[:, (twins >= 0).all(axis=0)]).size:
                break
        # With the same draws, the two meshes choose mostly the same points.
        shared_draws, described = 1 - random.random(twins.shape[1]), []
        for example, vertices in zip((first, second), twins, strict=True):
            draws, wanted = (
                1 - random.random(len(example.sizes)),
                np.zeros(len(example.sizes), bool),
            )
            draws[vertices], wanted[vertices] = shared_draws, True
            described.append(self._describe(example, wanted, draws))
        (ours, our_targets), (theirs, their_targets) = described
        _, rows, columns = np.intersect1d(our_targets, their_targets, return_indices=True)
        return self._cross_entropy(_rows(ours, rows), theirs, columns)

    def _one_for_each_label(self, example: Example, random: np.random.Generator) -> np.ndarray:
        vertices, order = np.full(self.labels + 1, -1), random.permutation(len(example.targets))
        vertices[example.targets[order]] = order
        return vertices[:-1]

    def _describe(
        self, example: Example, wanted: np.ndarray, draws: np.ndarray
    ) -> tuple[Tensor, np.ndarray]:
        vertices, weights = priority_sample(example.sizes, wanted, draws)
        like, kept = example.shape.inputs, np.flatnonzero(wanted[vertices])
        sample = on_device(vertices, like.device), on_device(weights, like.device, like.dtype)
        return _rows(self.network(example.shape, *sample), kept), example.targets[vertices[kept]]

    def _cross_entropy(self, descriptors: Tensor, choices: Tensor, right: np.ndarray) -> Tensor:
        logits = (self.architecture.sharpness * descriptors) @ choices.T
        answers = on_device(right, logits.device)
        return functional.cross_entropy(logits, answers, reduction="sum") / max(len(right), 1)
