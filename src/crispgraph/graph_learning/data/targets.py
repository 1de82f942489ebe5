"""What is learned, classes or measurements: all that a classifier and a regressor do differently.

A model gives *scores*, (examples, width), which become *beliefs*: probabilities of the classes, or
a standardised measurement.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, NamedTuple, Self, TypeAlias

import numpy as np
import torch
from scipy import optimize, special
from sklearn.metrics import r2_score
from torch import Tensor

from crispgraph.core.errors import InputError
from crispgraph.nn.transfer import on_device
from crispgraph.training import labels as labelling

USUAL_SHARPNESS = 5.0
# How firmly calibration keeps to that, and to the classes' frequencies.
SHARPNESS_PENALTY, BIAS_PENALTY = 0.02, 0.2


@dataclass(frozen=True)
class Classes:
    """`values` holds positions in `names`, or `UNKNOWN`."""

    FEWEST: ClassVar[str] = "two classes"
    names: np.ndarray
    values: np.ndarray

    @classmethod
    def of(cls, labels: list[Any]) -> Self:
        return cls(*labelling.encode(labels))

    @property
    def known(self) -> np.ndarray:
        return self.values != labelling.UNKNOWN

    @property
    def strata(self) -> np.ndarray:
        return self.values

    @cached_property
    def matrix(self) -> np.ndarray:
        """The beliefs that would be right."""
        return (self.values[:, None] == np.arange(len(self.names))).astype(np.float32)

    def evened(self, rows: np.ndarray) -> np.ndarray:
        """The rows, repeated so that each class has about as many."""
        counts = np.bincount(self.values[rows])
        return rows.repeat((4 * counts.max() / counts[self.values[rows]]).round().astype(int))

    @staticmethod
    def beliefs(scores: Tensor) -> Tensor:
        # With the classes first, the softmax runs along memory, several times faster.
        return scores.T.contiguous().softmax(dim=0).T

    def loss(self, scores: Tensor, rows: np.ndarray) -> Tensor:
        answers = on_device(self.values[rows], scores.device)
        return torch.nn.functional.cross_entropy(scores, answers)

    def validation_loss(self, beliefs: np.ndarray, rows: np.ndarray) -> float:
        return labelling.validation_loss(beliefs, self.values[rows])

    def score(self, beliefs: np.ndarray, rows: np.ndarray) -> float:
        return float((beliefs.argmax(axis=1) == self.values[rows]).mean())

    def calibration(self, fitted: np.ndarray, rows: np.ndarray) -> tuple[float, np.ndarray]:
        """The factor and the shift that turn least-squares fits, made without `rows`, into scores.

        Ridge shrinks toward the classes' frequencies, and so names the rare ones too seldom.
        """
        right = self.matrix[rows]
        counts = right.sum(axis=0) + 0.5
        shares = counts / counts.sum()
        start = np.append(USUAL_SHARPNESS, np.log(shares))
        penalties = np.append(SHARPNESS_PENALTY, np.full(len(shares), BIAS_PENALTY))
        centred = fitted - shares

        def loss_and_gradient(point: np.ndarray) -> tuple[float, np.ndarray]:
            logs = special.log_softmax(point[0] * centred + point[1:], axis=1)
            errors, pull = np.exp(logs) - right, penalties * (point - start)
            gradient = np.append((errors * centred).sum(), errors.sum(axis=0)) + pull
            return pull @ (point - start) / 2 - (logs * right).sum(), gradient

        bounds = [(1.0, None)] + [(None, None)] * len(shares)
        best = optimize.minimize(loss_and_gradient, start, jac=True, bounds=bounds).x
        return best[0], best[1:] - best[0] * shares


@dataclass(frozen=True)
class Measurements:
    """`values` are standardised, and NaN where unknown."""

    FEWEST: ClassVar[str] = "two different values"
    mean: float
    deviation: float
    values: np.ndarray

    @classmethod
    def of(cls, labels: list[Any]) -> Self:
        values = as_measurements(labels)
        known = values[~np.isnan(values)]
        if len(np.unique(known)) < 2:
            raise InputError(f"A regressor needs labels of at least {cls.FEWEST}. Give more.")
        return cls(float(known.mean()), float(known.std()), (values - known.mean()) / known.std())

    @property
    def known(self) -> np.ndarray:
        return ~np.isnan(self.values)

    @property
    def strata(self) -> np.ndarray:
        """Quantiles, so that each fold has low and high values."""
        count = self.known.sum()
        ranks = self.values.argsort().argsort()
        return np.where(self.known, ranks * max(count // 10, 1) // count, labelling.UNKNOWN)

    @cached_property
    def matrix(self) -> np.ndarray:
        return self.values[:, None].astype(np.float32)

    @staticmethod
    def beliefs(scores: Tensor) -> Tensor:
        return scores

    def loss(self, scores: Tensor, rows: np.ndarray) -> Tensor:
        answers = on_device(self.matrix[rows], scores.device)
        return torch.nn.functional.mse_loss(scores, answers)

    def validation_loss(self, beliefs: np.ndarray, rows: np.ndarray) -> float:
        return float(((beliefs - self.matrix[rows]) ** 2).mean())

    def score(self, beliefs: np.ndarray, rows: np.ndarray) -> float:
        return r_squared(self.values[rows], beliefs[:, 0])

    def calibration(self, fitted: np.ndarray, rows: np.ndarray) -> tuple[float, np.ndarray]:
        return 1.0, np.zeros(1)


Targets: TypeAlias = Classes | Measurements


class Split(NamedTuple):
    """The examples that train, and those that are held out."""

    taught: np.ndarray
    checked: np.ndarray


def as_measurements(labels: list[Any]) -> np.ndarray:
    """float64, with NaN for None. Files give their numbers as text."""
    numbers = [np.nan if label is None else labelling.as_number(label) for label in labels]
    if None in numbers:
        raise InputError(
            f"The label {labels[numbers.index(None)]!r} is not a finite number. Correct it or "
            "leave it out; if the labels are classes, train a classifier."
        )
    return np.array(numbers, float)


def r_squared(truth: np.ndarray, predicted: np.ndarray) -> float:
    """scikit-learn's, but 0 for one example, where that is NaN."""
    return float(r2_score(truth, predicted)) if len(truth) > 1 else 0.0
