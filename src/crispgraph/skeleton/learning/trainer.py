"""Training the clip network: a rehearsal without some clips, then a run on all of them."""

import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor

from crispgraph.core.progress import Tally
from crispgraph.skeleton.body.anatomy import measure_anatomy
from crispgraph.skeleton.body.layout import Layout
from crispgraph.skeleton.data.clips import Namer
from crispgraph.skeleton.learning.calibration import best_sharpness
from crispgraph.skeleton.learning.chunk_cache import ChunkCache
from crispgraph.skeleton.learning.footage import Footage
from crispgraph.skeleton.learning.recipes import Recipe
from crispgraph.skeleton.learning.symmetry import face_any_way, find_symmetries
from crispgraph.skeleton.learning.trainable import TrainableNetwork
from crispgraph.skeleton.learning.windows import Batch, Windows
from crispgraph.skeleton.model.network import CLIPS_AT_ONCE, Network, joined
from crispgraph.skeleton.model.networks.geometry import movement
from crispgraph.skeleton.model.profile import GestureProfile, held_classes, measure_profile
from crispgraph.skeleton.model.readout import Readout, measure_readout
from crispgraph.skeleton.model.resampling import clips_last
from crispgraph.training.checkpoint import Checkpoint
from crispgraph.training.dice import Dice
from crispgraph.training.loop import train
from crispgraph.training.optimizer import Optimizer
from crispgraph.training.rates import LossSpeedRule, warm_up_then_decay
from crispgraph.training.rounds import Rounds

GRID_TIMES = 48
EXAMPLE_BATCHES = 12
# The finished network errs less than a short rehearsal at the same logits. On validation folds of
# three data sets, its best sharpness was about this many times the rehearsal's.
LONGER_TRAINING_GAIN = 1.25


@dataclass(frozen=True)
class Fitted:
    """One run's result. A rehearsal also has its logits for the held-out clips."""

    network: Network
    readout: Readout
    profile: GestureProfile
    losses: list[float]
    held_out_logits: np.ndarray | None = None


def _movements(anatomy: dict[str, np.ndarray], chunks: slice, means: np.ndarray) -> np.ndarray:
    return movement(np, clips_last(means[:, chunks]), anatomy)


def _has_equal_halves(used: np.ndarray, layout: Layout) -> bool:
    each = layout.joints_per_person
    return np.array_equal(used[used < each] + each, used[used >= each])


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
        self.targets, self.checkpoint, self.device = targets, checkpoint, device
        self.seed, self.dice = seed, Dice(seed, device)
        self.anatomy = measure_anatomy(clips, layout, recipe.anchors)
        is_pair = layout.people == 2 and _has_equal_halves(self.anatomy.joints, layout)
        self.recipe = recipe = recipe.suited_to(int(targets.max()) + 1, is_pair)
        self.chunks = ChunkCache(clips, self.anatomy, recipe.chunks, name)
        constants = self.anatomy.arrays()
        middle = slice(recipe.chunks // 5, recipe.chunks - recipe.chunks // 5)
        self.movements, middles = (
            self.chunks.gather(partial(_movements, constants, part))
            for part in (slice(None), middle)
        )
        self.held = held_classes(self.movements, middles, targets)
        self.lengths, self.times = np.array([len(clip) for clip in clips]), times
        self.windows, self.symmetries = None, []
        if recipe.variation:
            if face_any_way(self.chunks, targets, self.anatomy):
                self.recipe = recipe = replace(
                    recipe, variation=replace(recipe.variation, turn=180)
                )
            grids = ChunkCache(clips, self.anatomy, GRID_TIMES, name, centred=True)
            self.symmetries = find_symmetries(grids, targets, self.anatomy, layout, mirror)
            self.windows = Windows(
                grids, targets, self.held, self.anatomy, self.symmetries, recipe, self.dice
            )

    def keep_scale(self) -> None:
        """Let the network see sizes, distances and speeds as they are."""
        self.anatomy = replace(self.anatomy, scale=self.anatomy.size, proportions=None)

    def steps(self, held_out: np.ndarray) -> tuple[int, int]:
        """Those of the rehearsal, which may be none, and those of the run on all clips."""
        steps = self.recipe.steps_for(len(self.targets))
        first = round(steps * self.recipe.rehearsal) if held_out.any() else 0
        return first, steps - first or steps

    def run(
        self, held_out: np.ndarray, footage: Footage, tally: Tally
    ) -> tuple[Fitted | None, Fitted]:
        """The rehearsal, if there is one, and the finished network."""
        everything, steps = np.arange(len(self.targets)), self.recipe.steps_for(len(self.targets))
        (first, second), rehearsal, sharpness = self.steps(held_out), None, 1.0
        if first:
            taught = everything[~held_out]
            model = self._new_network(taught)
            losses = self._train(model, taught, footage, first, (0.0, first / steps), tally)
            network = model.freeze()
            logits = self._outputs(network, everything[held_out])[1][: model.classes]
            sharpness = best_sharpness(logits, self.targets[held_out])
            rehearsal = Fitted(network, *self._measure(network, sharpness, taught), losses, logits)
        if second < steps:
            sharpness *= LONGER_TRAINING_GAIN
        else:
            model = self._new_network(everything)
        losses = self._train(model, everything, footage, second, (1 - second / steps, 1.0), tally)
        network = model.freeze()
        return rehearsal, Fitted(network, *self._measure(network, sharpness, everything), losses)

    def loop(
        self,
        tally: Tally,
        loss_at: Callable[[float], Tensor],
        optimizers: list[Optimizer],
        steps: int,
        state: list[Any],
    ) -> list[float]:
        rule = LossSpeedRule() if self.recipe.architecture == "paper" else warm_up_then_decay
        progress = tally.next_part(steps)
        return train(
            loss_at, optimizers, steps, rule, progress, checkpoint=self.checkpoint, state=state
        )

    def _measure(
        self, network: Network, sharpness: float, clips: np.ndarray
    ) -> tuple[Readout, GestureProfile]:
        embeddings, outputs = self._outputs(network, clips)
        readout = measure_readout(embeddings, outputs, network.classes, sharpness)
        scores = readout.gesture_score(outputs), readout.familiarity(embeddings, outputs)
        times = None if self.times is None else [self.times[row] for row in clips]
        return readout, measure_profile(
            self.lengths[clips],
            self.movements[clips],
            *scores,
            self.held,
            self.targets[clips],
            times,
        )

    def _new_network(self, clips: np.ndarray) -> TrainableNetwork:
        batches = Rounds(self._drawing(clips, np.empty(0)), self.dice.generator)
        examples = [batch.chunks for batch in itertools.islice(batches, EXAMPLE_BATCHES)]
        classes = int(self.targets.max()) + 1
        return TrainableNetwork(
            self.recipe, self.anatomy, classes, torch.cat(examples, -1), self.dice
        )

    def _drawing(
        self, clips: np.ndarray, non_gestures: np.ndarray
    ) -> Callable[[], Iterable[Batch]]:
        if self.windows:
            return self.windows.drawing(clips, non_gestures)

        def epoch() -> Iterator[Batch]:
            order = clips[self.dice.uniform(len(clips)).argsort().numpy(force=True)]
            for rows in np.array_split(order, -(-len(clips) // self.recipe.batch_size)):
                known = clips_last(self.chunks[rows]), self.targets[rows]
                whole = np.ones(len(rows), np.float32), np.zeros((len(rows), 2), np.float32)
                yield Batch._make(torch.from_numpy(one).to(self.device) for one in known + whole)

        return epoch

    def _train(
        self,
        model: TrainableNetwork,
        clips: np.ndarray,
        footage: Footage,
        steps: int,
        share: tuple[float, float],
        tally: Tally,
    ) -> list[float]:
        """`share` is the stretch of the whole annealing that these steps cover."""
        random = np.random.default_rng(self.seed)
        draw = self._drawing(clips, footage.non_gestures(clips, self.recipe.chunks, random))

        def described() -> Iterator[tuple[Tensor, Batch]]:
            return ((model.centred(batch.chunks), batch) for batch in draw())

        batches = Rounds(described, self.dice.generator)
        signals: Iterator[tuple[Tensor, Batch]] = batches
        if not (self.windows or len(clips) > self.recipe.batch_size):
            signals = itertools.repeat(next(batches))

        def loss_at(done: float) -> Tensor:
            model.basis.anneal(share[0] + done * (share[1] - share[0]))
            return model.loss(*next(signals))

        state = [model.basis, batches, self.dice.on_cpu]
        return self.loop(tally, loss_at, model.optimizers(), steps, state)

    def _outputs(self, network: Network, clips: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        blocks = np.split(clips, range(CLIPS_AT_ONCE, len(clips), CLIPS_AT_ONCE))
        forward = network.bind()
        return joined([forward(clips_last(self.chunks[rows])) for rows in blocks])
