"""The estimator for the named parts of a shape."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import softmax
from sklearn.utils.validation import check_is_fitted

from crispgraph.core.errors import InputError
from crispgraph.core.model_file import ModelFile
from crispgraph.core.progress import Progress
from crispgraph.core.writing import PathLike
from crispgraph.mesh.mesh import Mesh
from crispgraph.shapes.copies import to_score, unfairness
from crispgraph.shapes.labels import checked_parts, is_known
from crispgraph.shapes.learner import ShapeLearner
from crispgraph.shapes.learning.network import ARCHITECTURES, Architecture

DESIGN = replace(ARCHITECTURES["diffusion"], steps=2000)


class ShapeSegmenter(ShapeLearner):
    """Names the part that each vertex belongs to, on any triangulation and in any pose.

    Args:
        steps: of training. By default they grow with the root of the number of meshes.

    Attributes:
        classes_: the parts' names or numbers, sorted.
    """

    KIND = "shape segmenter"
    FEWEST_SCORED = 1

    def __init__(
        self,
        steps: int | None = None,
        random_state: int | np.random.RandomState | None = 0,
        device: str = "cpu",
    ) -> None:
        self.steps = steps
        self.random_state = random_state
        self.device = device

    def fit(
        self,
        meshes: Sequence[Mesh],
        labels: Sequence[ArrayLike],
        *,
        validation: Any = None,
        progress: Progress | None = None,
        checkpoint: PathLike | None = None,
    ) -> Self:
        """Learn from a part for each vertex of each mesh, where None, "" or −1 means unknown.

        Args:
            validation: the share of the meshes to hold out, or their positions or a mask.
            progress: called with the work done and the work in all.
            checkpoint: a file that keeps the state of training, and from which it resumes.
        """
        return self._fit(meshes, checked_parts(meshes, labels), validation, progress, checkpoint)

    def _targets(self, labels: list[np.ndarray]) -> tuple[np.ndarray, list[np.ndarray]]:
        classes = np.unique(np.concatenate([given[is_known(given)] for given in labels]))
        if len(classes) < 2:
            raise InputError("The labels name fewer than two parts. Label some more.")
        return classes, [np.where(is_known(p), np.searchsorted(classes, p), -1) for p in labels]

    def predict_proba(self, mesh: Mesh) -> np.ndarray:
        """(vertices, parts), in the order of `classes_`."""
        return softmax(DESIGN.sharpness * self.transform(mesh) @ self._template().T, axis=1)

    def predict(self, mesh: Mesh) -> np.ndarray:
        """Each vertex's likeliest part."""
        likeliest = self.predict_proba(mesh).argmax(axis=1)
        return self.classes_[likeliest]

    def evaluate(self, meshes: Sequence[Mesh], labels: Sequence[ArrayLike]) -> dict[str, Any]:
        """The `accuracy` by labelled area, and for each of the `parts` its intersection over union.

        Meshes that were trained on are counted as `copies`, and `left_out` if another remains.
        """
        parts = checked_parts(meshes, labels)
        kept, counts = to_score(self.trained_on(meshes), self.FEWEST_SCORED)
        if message := unfairness(counts):
            warnings.warn(message, stacklevel=2)
        found = np.concatenate([self.predict(meshes[n]) for n in kept]).astype(str)
        truth = np.concatenate([parts[n] for n in kept])
        areas = np.concatenate([meshes[n].mass / meshes[n].area for n in kept]) * is_known(truth)
        if not areas.any():
            raise InputError("No vertex has a label, so there is nothing to score.")
        truth = truth.astype(str)
        overlaps = {}
        for part in np.unique(truth[areas > 0]).tolist():
            is_found, is_true = found == part, truth == part
            overlaps[part] = float(areas @ (is_found & is_true) / (areas @ (is_found | is_true)))
        accuracy = float(np.average(found == truth, weights=areas))
        return {"meshes": len(kept), "accuracy": accuracy, "parts": overlaps} | counts

    def score(self, meshes: Sequence[Mesh], labels: Sequence[ArrayLike]) -> float:
        """The share of the labelled area whose part is right."""
        return self.evaluate(meshes, labels)["accuracy"]

    def save(self, path: PathLike) -> None:
        """Write a safetensors file, which `crispgraph.load` opens."""
        check_is_fitted(self)
        self._write(path, {"classes": self.classes_.tolist()}, {})

    @classmethod
    def from_file(cls, file: ModelFile) -> Self:
        classes = np.array(file.settings["classes"])
        if classes.ndim != 1 or classes.dtype.kind not in "iU":
            raise ValueError("its classes are not the names of parts")
        return cls._read(file, classes)

    @staticmethod
    def _design(parameters: Mapping[str, Any]) -> Architecture:
        return DESIGN
