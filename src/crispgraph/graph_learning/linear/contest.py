"""Which model the held-out examples prefer, and how the plain baselines did on them."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import torch

from crispgraph.graph_learning.data.targets import Split, Targets
from crispgraph.graph_learning.linear.models import CONSTANT, LINEAR, Fit, LinearModel, RidgeFit
from crispgraph.graph_learning.linear.ridge import Evidence


class Result(NamedTuple):
    """The lower loss wins. `score` is the estimator's own, and None if nothing was held out."""

    loss: float
    score: float | None


def result_of(targets: Targets, beliefs: np.ndarray, rows: np.ndarray) -> Result:
    if not len(rows):
        return Result(np.inf, None)
    return Result(targets.validation_loss(beliefs, rows), targets.score(beliefs, rows))


class LinearContest:
    """Fits each baseline and the model on every view, and scores them over the splits.

    Args:
        evidence: on a sample of the first split's taught examples.
        baselines: the names of each one's views.
        rivals: for some baselines, another way to fit them. The better of the two counts.
    """

    def __init__(
        self,
        evidence: Evidence,
        baselines: Mapping[str, Sequence[str]],
        targets: Targets,
        splits: Sequence[Split],
        rivals: Mapping[str, Fit] | None = None,
    ) -> None:
        self.targets, self.splits = targets, splits
        self.checked = np.concatenate([split.checked for split in splits])

        def fit(names: Sequence[str]) -> Fit:
            # Sifted columns would remember the labels that the later splits hold out.
            return RidgeFit(evidence, names, targets, splits[0], sift=len(splits) == 1)

        self.fits = {name: [fit(names)] for name, names in baselines.items() if names}
        for name, rival in (rivals or {}).items():
            self.fits[name] = min(self.fits[name], [rival], key=self._loss)
        self.results = {name: self._result(fits) for name, fits in self.fits.items()}
        # Many views can overfit few labels, and a mean with the best baseline makes up for that.
        whole = [fit(list(evidence.views))]
        self.fits[LINEAR] = min(whole + self.fits[self.best()], whole, key=self._loss)
        self.results[LINEAR] = self._result(self.fits[LINEAR])

    def best(self) -> str:
        return min(self.results, key=lambda name: self.results[name].loss)

    def baseline_scores(self) -> dict[str, float]:
        if not len(self.checked):
            return {}
        answers = self.targets.matrix
        means = [np.tile(answers[a].mean(axis=0), (len(b), 1)) for a, b in self.splits]
        scores = {CONSTANT: self.targets.score(np.concatenate(means), self.checked)}
        return scores | {
            name: result.score
            for name, result in self.results.items()
            if name != LINEAR and result.score is not None
        }

    def model(self, name: str, taught: np.ndarray) -> LinearModel:
        return LinearModel.mean_of([fit.taught(taught).model for fit in self.fits[name]])

    def beliefs(self, name: str) -> np.ndarray:
        """For every example, after the first split."""
        return self._mean([fit.taught(self.splits[0].taught).scores for fit in self.fits[name]])

    def _loss(self, fits: list[Fit]) -> float:
        return self._result(fits).loss

    def _result(self, fits: list[Fit]) -> Result:
        left_out = [fit.left_out for fit in fits if fit.left_out is not None]
        if left_out and not len(self.checked):
            loss = self.targets.validation_loss(self._mean(left_out), self.splits[0].taught)
            return Result(loss, None)
        scores = [np.concatenate([fit.taught(a).scores[b] for a, b in self.splits]) for fit in fits]
        return result_of(self.targets, self._mean(scores), self.checked)

    def _mean(self, scores: list[np.ndarray]) -> np.ndarray:
        return self.targets.beliefs(torch.from_numpy(np.mean(scores, axis=0))).numpy()
