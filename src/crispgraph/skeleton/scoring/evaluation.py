"""A model's predictions on labelled clips, and the scores that follow from them."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from crispgraph.core.groups import members_of
from crispgraph.skeleton.data.dataset import Dataset
from crispgraph.skeleton.model.clip_model import ClipModel
from crispgraph.skeleton.scoring.metrics import calibration_error, scores


def spelled_as(classes: list[str], labels: list[str]) -> list[str]:
    """The labels, in a class's own letter case where only that differs."""
    exact = set(classes)
    spelling = {name.casefold(): name for name in classes if len(name) > 1}
    return [label if label in exact else spelling.get(label.casefold(), label) for label in labels]


@dataclass(frozen=True)
class Evaluation:
    """`probabilities` is (clips, classes). A label that is not in `classes` is always a mistake."""

    data: Dataset
    classes: list[str]
    probabilities: np.ndarray

    @classmethod
    def of(cls, model: ClipModel, data: Dataset) -> "Evaluation":
        classes = [str(label) for label in model.classes_.tolist()]
        return cls(data, classes, model.predict_proba(data.clips, data.sources))

    @cached_property
    def truth(self) -> np.ndarray:
        return np.array(spelled_as(self.classes, self.data.labels))

    @cached_property
    def predicted(self) -> np.ndarray:
        return np.array(self.classes)[self.probabilities.argmax(axis=1)]

    @cached_property
    def confidences(self) -> np.ndarray:
        return self.probabilities.max(axis=1)

    @property
    def unknown_labels(self) -> list[str]:
        return sorted(set(self.truth.tolist()) - set(self.classes))

    def summary(self) -> dict[str, Any]:
        return {
            **self._scores(np.ones(len(self.truth), dtype=bool)),
            "calibration_error": calibration_error(self.confidences, self.truth == self.predicted),
            "classes": {label: self._of_class(label) for label in np.unique(self.truth).tolist()},
            "subjects": self._by_subject(),
        }

    def _by_subject(self) -> dict[str, Any]:
        if not self.data.subjects:
            return {}
        names, owners = np.unique(self.data.subjects, return_inverse=True)
        return dict(zip(names.tolist(), map(self._scores, members_of(owners)), strict=True))

    def _scores(self, chosen: np.ndarray) -> dict[str, Any]:
        return scores(self.truth[chosen].tolist(), self.predicted[chosen].tolist())

    def _of_class(self, label: str) -> dict[str, Any]:
        found, claimed = self._scores(self.truth == label), self.truth[self.predicted == label]
        return {
            "clips": found["clips"],
            "recall": found["accuracy"],
            "recall_interval": found["accuracy_interval"],
            "precision": float((claimed == label).mean()) if len(claimed) else None,
        }
