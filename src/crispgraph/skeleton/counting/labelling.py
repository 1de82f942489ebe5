"""Naming the exercise of each repetition with a trained model."""

from itertools import pairwise
from typing import Any, Protocol

import numpy as np

# No one repetition can speak against a label by more than changing the label costs.
_LEAST_PROBABILITY = 0.05
_CHANGE_COST = 0.1 - np.log(_LEAST_PROBABILITY)


class Labeller(Protocol):
    """A `Recognizer`, or a fitted `SkeletonClassifier`."""

    @property
    def classes_(self) -> np.ndarray: ...

    def predict_proba(self, clips: Any, /) -> np.ndarray: ...


def steady_classes(probabilities: np.ndarray) -> list[int]:
    """The likeliest class for each of a series' repetitions, if the exercise seldom changes.

    >>> steady_classes(np.eye(2)[[1, 0, 0, 1, 0, 0, 1, 1, 1]])
    [0, 0, 0, 0, 0, 0, 1, 1, 1]
    """
    scores = np.log(np.maximum(probabilities, _LEAST_PROBABILITY))
    for before, row in pairwise(scores):
        row += np.maximum(before, before.max() - _CHANGE_COST)
    path = [int(scores[-1].argmax())]
    for row in scores[-2::-1]:
        path.append(path[-1] if row[path[-1]] >= row.max() - _CHANGE_COST else int(row.argmax()))
    return path[::-1]
