"""Training a network: a rehearsal that calibrates on held-out clips, then a run on all of them."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from crispgraph.skeleton.anatomy import measure_anatomy
from crispgraph.skeleton.calibration import best_sharpness
from crispgraph.skeleton.clips import Namer
from crispgraph.skeleton.layout import Layout
from crispgraph.skeleton.network import CLIPS_AT_ONCE, Network, joined
from crispgraph.skeleton.networks.geometry import movement
from crispgraph.skeleton.profile import GestureProfile, held_classes, measure_profile
from crispgraph.skeleton.readout import Readout, measure_readout
from crispgraph.skeleton.recipes import Recipe
from crispgraph.skeleton.resampling import clips_last, resample
from crispgraph.skeleton.symmetry import find_symmetries
from crispgraph.skeleton.trainable import TrainableNetwork
from crispgraph.skeleton.windows import Batch, Windows
from crispgraph.training.loop import Progress, train
from crispgraph.training.rates import LossSpeedRule, warm_up_then_decay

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


class Fitting:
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
    ) -> None:
        self.targets, self.recipe, self.device = targets, recipe, device
        self.generator = torch.Generator().manual_seed(seed)
        self.anatomy = measure_anatomy(clips, layout, recipe.anchors)
        self.chunks = clips_last(resample(clips, self.anatomy, recipe.chunks, name))
        self.movements = movement(np, self.chunks, self.anatomy.arrays())
        self.lengths, self.times = np.array([len(clip) for clip in clips]), times
        self.windows = None
        if recipe.variation:
            grids = resample(clips, self.anatomy, GRID_TIMES, name)
            grids -= grids.mean(axis=(1, 2), keepdims=True)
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
            logits = _outputs(model.freeze(), self.chunks[..., held_out])[1][: model.classes]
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
        embeddings, outputs = _outputs(network, self.chunks)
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

    def _batches(self, clips: np.ndarray) -> Iterator[Batch]:
        if self.windows:
            yield from self.windows.batches(clips)
        chunks, targets = torch.from_numpy(self.chunks), torch.from_numpy(self.targets)
        while True:
            order = torch.from_numpy(clips)[torch.randperm(len(clips), generator=self.generator)]
            for rows in order.tensor_split(-(-len(clips) // self.recipe.batch_size)):
                whole = torch.ones(len(rows)), torch.zeros(len(rows), 2)
                yield Batch(chunks.index_select(3, rows), targets[rows], *whole)

    def _signals(
        self, model: TrainableNetwork, clips: np.ndarray
    ) -> Iterator[tuple[Tensor, Batch]]:
        signals = ((model.standardised(batch.chunks), batch) for batch in self._batches(clips))
        varies = self.windows or self.recipe.input_dropout or len(clips) > self.recipe.batch_size
        return signals if varies else itertools.repeat(next(signals))

    def _train(
        self,
        model: TrainableNetwork,
        clips: np.ndarray,
        steps: int,
        share: tuple[float, float],
        progress: Progress | None,
    ) -> list[float]:
        """`share` is the stretch of the whole annealing that these steps cover."""
        signals = self._signals(model, clips)

        def loss_at(done: float) -> Tensor:
            model.basis.anneal(share[0] + done * (share[1] - share[0]))
            return model.loss(*next(signals))

        rule = LossSpeedRule() if self.recipe.architecture == "paper" else warm_up_then_decay
        return train(loss_at, model.optimizers(), steps, rule, progress)


def _outputs(network: Network, chunks: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    forward, starts = network.bind(), range(0, chunks.shape[-1], CLIPS_AT_ONCE)
    return joined([forward(chunks[..., start : start + CLIPS_AT_ONCE]) for start in starts])
