"""The linear models: the plain baselines, each on the views of one kind, and one on every view."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import torch

from crispgraph.graph.laplacians import or_one
from crispgraph.graph_learning.data.targets import Split, Targets
from crispgraph.graph_learning.linear import ridge
from crispgraph.graph_learning.linear.expansion import Arrays
from crispgraph.graph_learning.linear.views import SpreadView, Views

LINEAR = "linear"
"""The name of the model on every view."""
CONSTANT = "constant"
"""The baseline that always gives the commonest class, or the mean."""


@dataclass(frozen=True)
class LinearModel:
    """`weights` has an array for each view in use, by name."""

    weights: Arrays
    bias: np.ndarray

    def scores(self, views: Views, count: int) -> torch.Tensor:
        # In one order, so that a model from a file rounds alike.
        weights = dict(sorted(self.weights.items()))
        total = ridge.scores_of(views, weights, (count, len(self.bias))) + self.bias
        return torch.from_numpy(total.astype(np.float32))

    @classmethod
    def mean_of(cls, models: Sequence["LinearModel"]) -> Self:
        weights: Arrays = {}
        for model in models:
            for name, own in model.weights.items():
                weights[name] = (weights.get(name, 0) + own / len(models)).astype(np.float32)
        return cls(weights, np.mean([model.bias for model in models], axis=0))


@dataclass(frozen=True)
class Solution:
    """A model, and its scores for every example."""

    model: LinearModel
    scores: np.ndarray

    def calibrated(self, factor: float, shift: np.ndarray) -> "Solution":
        weights = {name: factor * own for name, own in self.model.weights.items()}
        model = LinearModel(weights, factor * self.model.bias + shift)
        return Solution(model, factor * self.scores + shift)


class Fit:
    """Fits to the labels, made into scores by a calibration that is set once.

    Attributes:
        left_out: the scores of the first split's taught examples, each made without its own
            label; None if they are too many for that.
    """

    def __init__(
        self, targets: Targets, split: Split, first: Solution, left_out: np.ndarray | None
    ) -> None:
        if left_out is None:
            # So many labels leave so many held out that these few numbers do not flatter them.
            factor, shift = targets.calibration(first.scores[split.checked], split.checked)
        else:
            factor, shift = targets.calibration(left_out, split.taught)
        self.calibration = factor, shift
        self.left_out = None if left_out is None else factor * left_out + shift
        self._solutions = {split.taught.tobytes(): first.calibrated(factor, shift)}

    def taught(self, rows: np.ndarray) -> Solution:
        if (key := rows.tobytes()) not in self._solutions:
            self._solutions[key] = self._solve(rows).calibrated(*self.calibration)
        return self._solutions[key]

    def _solve(self, rows: np.ndarray) -> Solution:
        raise NotImplementedError


class RidgeFit(Fit):
    """Least squares on some views, with the strengths of the first split."""

    def __init__(
        self,
        evidence: ridge.Evidence,
        names: Collection[str],
        targets: Targets,
        split: Split,
        sift: bool,
    ) -> None:
        self.views, self.answers = evidence.views, targets.matrix
        self.prior, duals, left_out = evidence.weigh(names, sift)
        if len(split.taught) == len(evidence.sample):
            super().__init__(targets, split, self._from_duals(duals, split.taught), left_out)
        else:
            super().__init__(targets, split, self._solve(split.taught), None)

    def _solve(self, rows: np.ndarray) -> Solution:
        return self._from_duals(ridge.duals_of(self.views, self.prior, self.answers, rows), rows)

    def _from_duals(self, duals: np.ndarray, rows: np.ndarray) -> Solution:
        weights = ridge.weights_of(self.views, self.prior, ridge.placed(duals, rows, self.answers))
        scores = ridge.scores_of(self.views, weights, self.answers.shape)
        bias = (self.answers - scores)[rows].mean(axis=0)
        return Solution(LinearModel(weights, bias), scores + bias)


class SpreadFit(Fit):
    """Label propagation, which reaches nodes that are too far from any label for the ridge."""

    def __init__(
        self, name: str, view: SpreadView, targets: Targets, split: Split, are_few: bool
    ) -> None:
        self.name, self.view, self.answers = name, view, targets.matrix
        rows, left_out = split.taught, None
        if are_few:
            impulses = np.zeros((len(self.answers), len(rows)), np.float32)
            impulses[rows, np.arange(len(rows))] = 1
            nearness, mean = view.spread(impulses)[rows], self.answers[rows].mean(axis=0)
            np.fill_diagonal(nearness, 0)
            left_out = (
                mean + nearness @ (self.answers[rows] - mean) / or_one(nearness.sum(1))[:, None]
            )
        super().__init__(targets, split, self._solve(rows), left_out)

    def _solve(self, rows: np.ndarray) -> Solution:
        mean, centred = self.answers[rows].mean(axis=0), np.zeros_like(self.answers)
        centred[rows] = self.answers[rows] - mean
        weights = self.view.values.times(centred, transposed=True)
        return Solution(LinearModel({self.name: weights}, mean), self.view @ weights + mean)
