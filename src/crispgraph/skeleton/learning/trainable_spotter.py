"""The spotter while it learns, and the scenes that it learns from, as tensors."""

from collections.abc import Iterator

import array_api_compat.torch as xp
import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from crispgraph.skeleton.learning.footage import Mark
from crispgraph.skeleton.learning.recipes import Recipe
from crispgraph.skeleton.learning.recurrence import remember_all
from crispgraph.skeleton.learning.scenes import SCENE_TICKS
from crispgraph.skeleton.model.spotter import (
    Outputs,
    hindsight_shapes,
    look_back,
    matrix_shapes,
    spot,
)
from crispgraph.training.dice import Dice
from crispgraph.training.muon import Muon
from crispgraph.training.optimizer import Adam, Optimizer
from crispgraph.training.ranks import my_share
from crispgraph.training.rounds import Rounds

TICKS, TRACKS = 112, 16
# For so many ticks after its end, a gesture counts as just over, and weighs so much more.
_JUST_OVER, _END_WEIGHT = 4, 3.0
_AGO_WEIGHT, _HINDSIGHT_WEIGHT, _EDGE_WEIGHT = 0.2, 1.0, 2.0
_LABEL_SMOOTHING, _INPUT_DROPOUT = 0.05, 0.15
_RATE, _MATRIX_RATE, _MATRIX_DECAY, _MOMENTUM = 0.01, 0.03, 0.15, 0.8
# The gates start out remembering from one tick to about thirty.
_GATE_BIASES = (-1.0, 3.5)


def truth_of(marks: list[Mark], lasting: np.ndarray) -> np.ndarray:
    """(7, ticks): the class, or one more for none; whether it is over; the ticks since it began
    and since it ended; whether it is lasting; and for hindsight, the class that is under way, and
    how near an edge is."""
    truth = np.zeros((7, SCENE_TICKS), np.float32)
    truth[[0, 5]], now = len(lasting), np.arange(1, SCENE_TICKS + 1)
    for is_over in (False, True):
        for target, start, stop in marks:
            ticks = slice(stop, stop + _JUST_OVER) if is_over else slice(max(start, 0), stop)
            truth[:5, ticks] = np.array([target, is_over, 0, 0, lasting[target]])[:, None]
            truth[2:4, ticks] = now[ticks] - start, (now[ticks] - stop) * is_over
    for target, start, stop in marks:
        truth[5, max(start, 0) : stop] = target
        nearest = np.minimum(abs(now - 1 - start), abs(now - 1 - stop))
        truth[6] = np.maximum(truth[6], 1 - nearest / 2)
    return truth


class TrainableSpotter:
    def __init__(self, recipe: Recipe, classes: int, dice: Dice) -> None:
        device = dice.device
        self.classes, self.dice, self.device = classes, dice, device
        self.emphasis, width = torch.ones(classes + 1, device=device), recipe.spotter_width
        self.wanted = torch.eye(classes + 1, device=device) * (1 - _LABEL_SMOOTHING)
        self.wanted += _LABEL_SMOOTHING / (classes + 1)
        self.shapes = matrix_shapes(recipe.pose_width, width, recipe.spotter_layers, classes)
        self.weights = self._layers(self.shapes)
        self.hindsight = self._layers(hindsight_shapes(width, recipe.hindsight_width, classes))

    def _layers(self, shapes: dict[str, tuple[int, int]]) -> dict[str, Tensor]:
        weights: dict[str, Tensor] = {}
        for name, (rows, columns) in shapes.items():
            matrix = self.dice.normal(rows, columns) / (3 * rows) ** 0.5
            bias = torch.linspace(*_GATE_BIASES, columns, device=self.device)
            for key, values in ((name, matrix), (f"{name}_bias", bias * name.startswith("gate"))):
                weights[key] = torch.nn.Parameter(values)
        return weights

    def optimizers(self) -> list[Optimizer]:
        others = [weight for name, weight in self.weights.items() if name not in self.shapes]
        others += self.hindsight.values()
        return [
            Adam(others, _RATE, 0.01, (0.9, 0.99), decoupled=True),
            Muon(
                [self.weights[name] for name in self.shapes], _MATRIX_RATE, _MATRIX_DECAY, _MOMENTUM
            ),
        ]

    def study(
        self, features: np.ndarray, truths: np.ndarray, is_balanced: bool = False
    ) -> Rounds[tuple[Tensor, ...]]:
        """Endless batches from these scenes, whose features (scenes, ticks, features) it takes
        over and standardises. Each batch is a part of a few scenes, with a dropout mask.

        Args:
            is_balanced: give every class the same weight, however few ticks it has.
        """
        scenes, truth = (torch.from_numpy(one).to(self.device) for one in (features, truths))
        self.mean = scenes.mean(dim=(0, 1))
        self.gain = 1 / scenes.sub_(self.mean).square().mean().sqrt().clamp(min=0.02)
        scenes *= self.gain
        if is_balanced:
            ticks = np.bincount(truths[:, 5].astype(int).ravel(), minlength=self.classes + 1)[:-1]
            self.emphasis[:-1] = torch.from_numpy(ticks.mean() / ticks.clip(ticks.mean() / 10))

        poses, truth = scenes.flatten(0, 1), truth.mT.flatten(0, 1)
        offsets, dice = torch.arange(TICKS, device=self.device)[:, None], self.dice

        def draw() -> Iterator[tuple[Tensor, ...]]:
            firsts = dice.below(len(scenes), TRACKS) * SCENE_TICKS
            rows = (firsts + dice.below(SCENE_TICKS - TICKS + 1, TRACKS) + offsets).flatten()
            own, marks = (
                one.index_select(0, rows).view(TICKS, TRACKS, -1) for one in (poses, truth)
            )
            yield own.mul_(dice.dropout(_INPUT_DROPOUT, TRACKS, poses.shape[1])), marks

        return Rounds(draw, dice.generator)

    def loss(self, features: Tensor, truth: Tensor) -> Tensor:
        mine, factor = my_share(TRACKS)
        found = spot(xp, self.weights, features[:, mine], remember_all)
        targets, ended, since, ago, lasting, now, edges = truth[:, mine].unbind(2)
        # A track may start within a gesture. That of a lasting class then starts with the track.
        so_far = torch.arange(1.0, TICKS + 1, device=self.device)[:, None]
        counts = (since <= so_far + 1) | (lasting > ended * (so_far <= ago))
        counts = counts * self.emphasis[now.long()] * (factor / targets.numel())
        weights = counts * (1 + (_END_WEIGHT - 1) * ended)
        log_since = since.minimum(so_far).clamp(min=1).log()
        timing = (
            functional.binary_cross_entropy_with_logits(
                found.ended[..., 0], ended, reduction="none"
            )
            + functional.smooth_l1_loss(
                found.log_since[..., 0], log_since, reduction="none", beta=0.1
            )
            + functional.smooth_l1_loss(found.ago[..., 0], ago, reduction="none", beta=0.5)
            * (_AGO_WEIGHT * ended)
        )
        total = (timing * (weights * (targets < self.classes))).sum()
        total = total + self._mistakes(found.logits, targets, weights)
        if not self.hindsight:
            return total
        return total + self._hindsight_errors(found, now, edges, _HINDSIGHT_WEIGHT * counts)

    def _hindsight_errors(
        self, found: Outputs, targets: Tensor, edges: Tensor, weights: Tensor
    ) -> Tensor:
        logits, edge = look_back(xp, self.hindsight, found, remember_all)
        misplaced = functional.binary_cross_entropy_with_logits(
            edge, edges, weights, reduction="sum"
        )
        return self._mistakes(logits, targets, weights) + _EDGE_WEIGHT * misplaced

    def _mistakes(self, logits: Tensor, targets: Tensor, weights: Tensor) -> Tensor:
        """The weighted sum of the ticks' cross entropies."""
        wanted = self.wanted.index_select(0, targets.flatten().long()).mul_(-weights.reshape(-1, 1))
        return logits.log_softmax(dim=2).flatten() @ wanted.flatten()

    def freeze(self) -> tuple[dict[str, np.ndarray], dict[str, np.ndarray]]:
        """Its own and hindsight's as plain arrays, with the standardisation in the first layer."""
        weights, hindsight = (
            {name: one.numpy(force=True).copy() for name, one in own.items()}
            for own in (self.weights, self.hindsight)
        )
        weights["enter"] *= float(self.gain)
        weights["enter_bias"] -= self.mean.numpy(force=True) @ weights["enter"]
        return weights, hindsight
