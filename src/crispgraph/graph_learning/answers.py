"""What a classifier and a regressor keep of their labels, and how they answer and are scored."""

import warnings
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import ClassifierMixin, RegressorMixin

from crispgraph.graph_learning.data.targets import Classes, Measurements, as_measurements, r_squared
from crispgraph.graph_learning.estimator import Estimator


class Classifier(ClassifierMixin, Estimator):
    """`classes_` has the labels, in the order of `predict_proba`'s columns."""

    TARGETS = Classes
    classes_: np.ndarray

    def _learn_targets(self, labels: list[Any]) -> Classes:
        targets = Classes.of(labels)
        self.classes_ = targets.names
        return targets

    def _target_settings(self) -> dict[str, Any]:
        return {"classes": self.classes_.tolist()}

    def _restore_targets(self, settings: Mapping[str, Any]) -> None:
        self.classes_ = np.array(settings["classes"])

    def _outputs(self) -> int:
        return len(self.classes_)

    def _answers(self, beliefs: np.ndarray) -> np.ndarray:
        return self.classes_[beliefs.argmax(axis=1)]

    def _measures(self, answers: np.ndarray, truth: np.ndarray) -> dict[str, Any]:
        # Files give labels as text, also for a model whose classes are numbers.
        guesses, names = (np.array(list(map(as_text, a)), str) for a in (answers, truth))
        right = guesses == names
        recalls = {name: float(right[names == name].mean()) for name in np.unique(names).tolist()}
        return {
            "accuracy": float(right.mean()) if recalls else None,
            "balanced_accuracy": float(np.mean([*recalls.values()])) if recalls else None,
            "classes": {name: {"recall": recall} for name, recall in recalls.items()},
        }


class Regressor(RegressorMixin, Estimator):
    """`mean_` and `deviation_` are those of the labels."""

    TARGETS = Measurements
    mean_: float
    deviation_: float

    def _learn_targets(self, labels: list[Any]) -> Measurements:
        targets = Measurements.of(labels)
        self.mean_, self.deviation_ = targets.mean, targets.deviation
        return targets

    def _target_settings(self) -> dict[str, Any]:
        return {"mean": self.mean_, "deviation": self.deviation_}

    def _restore_targets(self, settings: Mapping[str, Any]) -> None:
        self.mean_, self.deviation_ = float(settings["mean"]), float(settings["deviation"])

    def _outputs(self) -> int:
        return 1

    def _answers(self, beliefs: np.ndarray) -> np.ndarray:
        return self.mean_ + self.deviation_ * beliefs[:, 0].astype(np.float64)

    def _measures(self, answers: np.ndarray, truth: np.ndarray) -> dict[str, Any]:
        if not len(truth):
            return dict.fromkeys(("r2", "rmse", "mae"))
        values = as_measurements(truth.tolist())
        errors = abs(answers - values)
        rmse = float(np.sqrt((errors**2).mean()))
        return {"r2": r_squared(values, answers), "rmse": rmse, "mae": float(errors.mean())}


class Tested(NamedTuple):
    """A model's answers, the right ones, and which of the examples it was trained on."""

    model: Estimator
    answers: np.ndarray
    truth: np.ndarray
    copies: np.ndarray

    def scores(self, with_copies: bool) -> dict[str, Any]:
        """The measures are None if only copies of training examples are given."""
        kept = ~self.copies | with_copies
        counts = {"tested": int(kept.sum()), "copies": int(self.copies.sum())}
        return self.model._measures(self.answers[kept], self.truth[kept]) | counts

    def score(self, with_copies: bool) -> float:
        """Given nothing but training examples, this is the score on them, as in scikit-learn."""
        if self.copies.all() and not with_copies:
            message = (
                "All of these were trained on, so this is no test. Pass with_copies=True if meant."
            )
            warnings.warn(message, stacklevel=3)
        return float(next(iter(self.scores(with_copies or all(self.copies)).values())))


def as_text(label: Any) -> str:
    """As the readers spell it, for whom 1.0 is 1."""
    return str(int(label) if not isinstance(label, str) and label % 1 == 0 else label)
