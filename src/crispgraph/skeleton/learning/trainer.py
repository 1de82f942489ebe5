"""Training a network: a rehearsal that calibrates on held-out clips, then a run on all of them."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from crispgraph.core.progress import Progress
from crispgraph.skeleton.body.anatomy import measure_anatomy
from crispgraph.skeleton.body.layout import Layout
from crispgraph.skeleton.data.clips import Namer
from crispgraph.skeleton.learning.calibration import best_sharpness
from crispgraph.skeleton.learning.chunk_cache import ChunkCache
from crispgraph.skeleton.learning.recipes import Recipe
from crispgraph.skeleton.learning.symmetry import find_symmetries
from crispgraph.skeleton.learning.trainable import TrainableNetwork
from crispgraph.skeleton.learning.windows import Batch, Windows
from crispgraph.skeleton.model.network import CLIPS_AT_ONCE, Network, joined
from crispgraph.skeleton.model.networks.geometry import movement
from crispgraph.skeleton.model.profile import GestureProfile, held_classes, measure_profile
from crispgraph.skeleton.model.readout import Readout, measure_readout
from crispgraph.skeleton.model.resampling import clips_last
from crispgraph.training.checkpoint import Checkpoint
from crispgraph.training.loop import train
from crispgraph.training.rates import LossSpeedRule, warm_up_then_decay
from crispgraph.training.rounds import Rounds

GRID_TIMES = 48
EXAMPLE_BATCHES = 12
# The finished network errs less than a short rehearsal at the same logits. On validation folds of
# three data sets, its best sharpness was about this many times the rehearsal's.
LONGER_TRAINING_GAIN = 1.25


@dataclass(frozen=True)
class Fitted:
    """`held_out_logits` are the rehearsal's, and `losses` has a list for each run."""

    network: Network
    readout: Readout
    profile: GestureProfile
    held_out_logits: np.ndarray | None
    losses: dict[str, list[float]]


class Trainer:
    def __init__(
        self,
        clips: Sequence[np.ndarray],
        targets: np.ndarray,
        times: Sequence[np.ndarray] | None,
        name: Namer,
        layout: Layout,
        recipe: Recipe,
        mirror: bool,
        seed: int,
        device: torch.device,
        checkpoint: Checkpoint,
    ) -> None:
        self.targets, self.recipe, self.device = targets, recipe, device
        self.checkpoint = checkpoint
        self.generator = torch.Generator().manual_seed(seed)
        self.anatomy = measure_anatomy(clips, layout, recipe.anchors)
        self.chunks = ChunkCache(clips, self.anatomy, recipe.chunks, name)
        constants = self.anatomy.arrays()
        self.movements = self.chunks.gather(lambda some: movement(np, clips_last(some), constants))
        self.lengths, self.times = np.array([len(clip) for clip in clips]), times
        self.windows = None
        if recipe.variation:
            grids = ChunkCache(clips, self.anatomy, GRID_TIMES, name, centred=True)
            symmetries = find_symmetries(grids, targets, self.anatomy, layout, mirror)
            held = held_classes(self.movements, targets)
            self.windows = Windows(
                grids, targets, held, self.anatomy, symmetries, recipe, self.generator
            )

    def run(self, held_out: np.ndarray, progress: Progress | None) -> Fitted:
        recipe, everything = self.recipe, np.arange(len(self.targets))
        steps = recipe.steps_for(len(everything))
        first = round(steps * recipe.rehearsal) if held_out.any() else 0
        continues = 0 < first < steps
        second = steps - first if continues else steps

        def report_after(earlier: int) -> Progress | None:
            return progress and (lambda done, _: progress(earlier + done, first + second))

        losses, logits, sharpness = {}, None, 1.0
        if first:
            model = self._new_network(everything[~held_out])
            share = (0.0, first / steps)
            losses["rehearsal"] = self._train(
                model, everything[~held_out], first, share, report_after(0)
            )
            logits = self._outputs(model.freeze(), everything[held_out])[1][: model.classes]
            sharpness = best_sharpness(logits, self.targets[held_out])
        if continues:
            sharpness *= LONGER_TRAINING_GAIN
        else:
            model = self._new_network(everything)
        share = (1 - second / steps, 1.0)
        losses["all clips"] = self._train(model, everything, second, share, report_after(first))
        network = model.freeze()
        return Fitted(network, *self._measure(network, sharpness), logits, losses)

    def _measure(self, network: Network, sharpness: float) -> tuple[Readout, GestureProfile]:
        embeddings, outputs = self._outputs(network, np.arange(len(self.targets)))
        readout = measure_readout(embeddings, outputs, network.classes, sharpness)
        scores = readout.gesture_score(outputs), readout.familiarity(embeddings, outputs)
        return readout, measure_profile(
            self.lengths, self.movements, *scores, self.targets, self.times
        )

    def _new_network(self, clips: np.ndarray) -> TrainableNetwork:
        examples = [batch[0] for batch in itertools.islice(self._batches(clips), EXAMPLE_BATCHES)]
        classes = int(self.targets.max()) + 1
        return TrainableNetwork(
            self.recipe, self.anatomy, classes, torch.cat(examples, -1), self.generator, self.device
        )

    def _batches(self, clips: np.ndarray) -> Rounds[Batch]:
        if self.windows:
            return self.windows.batches(clips)

        def epoch() -> Iterator[Batch]:
            order = clips[torch.randperm(len(clips), generator=self.generator).numpy()]
            for rows in np.array_split(order, -(-len(clips) // self.recipe.batch_size)):
                known = map(torch.from_numpy, (clips_last(self.chunks[rows]), self.targets[rows]))
                yield Batch._make([*known, torch.ones(len(rows)), torch.zeros(len(rows), 2)])

        return Rounds(epoch, self.generator)

    def _train(
        self,
        model: TrainableNetwork,
        clips: np.ndarray,
        steps: int,
        share: tuple[float, float],
        progress: Progress | None,
    ) -> list[float]:
        """`share` is the stretch of the whole annealing that these steps cover."""
        batches = self._batches(clips)
        signals: Iterator[tuple[Tensor, Batch]]
        signals = ((model.standardised(batch.chunks), batch) for batch in batches)
        if not (self.windows or self.recipe.input_dropout or len(clips) > self.recipe.batch_size):
            signals = itertools.repeat(next(signals))

        def loss_at(done: float) -> Tensor:
            model.basis.anneal(share[0] + done * (share[1] - share[0]))
            return model.loss(*next(signals))

        rule = LossSpeedRule() if self.recipe.architecture == "paper" else warm_up_then_decay
        optimizers, state = model.optimizers(), [model.basis, batches]
        return train(
            loss_at, optimizers, steps, rule, progress, checkpoint=self.checkpoint, state=state
        )

    def _outputs(self, network: Network, clips: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        blocks = np.split(clips, range(CLIPS_AT_ONCE, len(clips), CLIPS_AT_ONCE))
        forward = network.bind()
        return joined([forward(clips_last(self.chunks[rows])) for rows in blocks])
