"""Scores on the examples that a model was not trained on."""

import warnings
from typing import Any

import numpy as np


def scores_of(
    predicted: np.ndarray, truth: np.ndarray, copies: np.ndarray, with_copies: bool
) -> dict[str, Any]:
    """The accuracies are None if only copies of training examples are given."""
    kept = ~copies | with_copies
    # Files give labels as text, also for a model whose classes are numbers.
    guesses, answers = (np.array(list(map(as_text, a[kept])), str) for a in (predicted, truth))
    right = guesses == answers
    recalls = {name: float(right[answers == name].mean()) for name in np.unique(answers).tolist()}
    return {
        "tested": len(right),
        "copies": int(copies.sum()),
        "accuracy": float(right.mean()) if recalls else None,
        "balanced_accuracy": float(np.mean([*recalls.values()])) if recalls else None,
        "classes": {name: {"recall": recall} for name, recall in recalls.items()},
    }


def accuracy_of(
    predicted: np.ndarray, truth: np.ndarray, copies: np.ndarray, with_copies: bool
) -> float:
    """Given nothing but training examples, this is the accuracy on them, as in scikit-learn."""
    if copies.all() and not with_copies:
        message = (
            "All of these were trained on, so this is no test. Pass with_copies=True if meant."
        )
        warnings.warn(message, stacklevel=3)
    return float(scores_of(predicted, truth, copies, with_copies or all(copies))["accuracy"])


def as_text(label: Any) -> str:
    """As the readers spell it, for whom 1.0 is 1."""
    return str(int(label) if not isinstance(label, str) and label % 1 == 0 else label)
