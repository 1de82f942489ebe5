"""Scores of predicted labels, in NumPy so that evaluating need not import scikit-learn."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

Z_95 = 1.959964


def confusion_matrix(truth: Sequence, predicted: Sequence, classes: Sequence) -> np.ndarray:
    """Counts, with a row for each true class and a column for each predicted one."""
    place = {label: index for index, label in enumerate(classes)}
    counts = np.zeros((len(place), len(place)), dtype=int)
    np.add.at(counts, ([place[label] for label in truth], [place[label] for label in predicted]), 1)
    return counts


def wilson_interval(share: float, count: float) -> tuple[float, float]:
    """The 95% score interval of a proportion."""
    weight = Z_95**2 / count
    middle = (share + weight / 2) / (1 + weight)
    reach = math.sqrt(weight * share * (1 - share) + weight**2 / 4) / (1 + weight)
    return max(0.0, middle - reach), min(1.0, middle + reach)


def scores(truth: Sequence, predicted: Sequence) -> dict[str, Any]:
    """Accuracy per clip and mean accuracy per class, each with its 95% interval."""
    counts = confusion_matrix(truth, predicted, list(dict.fromkeys([*truth, *predicted])))
    support = counts.sum(axis=1)
    present = support > 0
    accuracy = float(counts.trace() / support.sum())
    balanced = float((counts.diagonal()[present] / support[present]).mean())
    # Kish's effective sample size, since clips of rare classes weigh more.
    effective = float(present.sum() ** 2 / (1 / support[present]).sum())
    return {
        "clips": len(truth),
        "accuracy": accuracy,
        "accuracy_interval": wilson_interval(accuracy, len(truth)),
        "balanced_accuracy": balanced,
        "balanced_accuracy_interval": wilson_interval(balanced, effective),
    }


def calibration_error(confidences: np.ndarray, correct: np.ndarray, bins: int = 15) -> float:
    """Expected calibration error: the mean gap between confidence and accuracy, over equal bins."""
    places = np.minimum((confidences * bins).astype(int), bins - 1)
    return float(np.abs(np.bincount(places, confidences - correct)).sum() / len(confidences))
