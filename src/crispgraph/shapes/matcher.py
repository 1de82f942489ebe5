"""The estimator for correspondence between meshes."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils.validation import check_is_fitted

from crispgraph.core.errors import InputError
from crispgraph.core.model_file import ModelFile
from crispgraph.core.progress import Progress
from crispgraph.core.writing import PathLike
from crispgraph.mesh.mesh import Mesh
from crispgraph.shapes.copies import to_score, unfairness
from crispgraph.shapes.evaluation import evaluate_pairs, summary_of
from crispgraph.shapes.labels import checked_labels
from crispgraph.shapes.learner import ShapeLearner
from crispgraph.shapes.learning.network import ARCHITECTURES, Architecture
from crispgraph.shapes.matching.correspondence import correspondence
from crispgraph.shapes.matching.quality import Correspondence
from crispgraph.shapes.nearest import nearest

OBJECTIVES = ("labelling", "siamese")


class ShapeMatcher(ShapeLearner):
    """Finds corresponding vertices on two meshes, whatever their place, size and numbering.

    `match` also works before `fit`, from the two surfaces' geometry alone.

    Args:
        architecture: "diffusion" serves meshes of any triangulation, and point clouds. "monet" and
            "geodesic" find the exact vertex on meshes that share the training triangulation.
        objective: "labelling", a softmax over the template's vertices, or "siamese".
        steps: of training. By default they grow with the root of the number of meshes.

    Attributes:
        classes_: the template indices that the labels named.
    """

    KIND = "shape matcher"
    FEWEST_SCORED = 2

    def __init__(
        self,
        architecture: str = "diffusion",
        objective: str = "labelling",
        steps: int | None = None,
        random_state: int | np.random.RandomState | None = 0,
        device: str = "cpu",
    ) -> None:
        self.architecture = architecture
        self.objective = objective
        self.steps = steps
        self.random_state = random_state
        self.device = device

    def fit(
        self,
        meshes: Sequence[Mesh],
        labels: Sequence[ArrayLike] | None = None,
        *,
        validation: Any = None,
        progress: Progress | None = None,
        checkpoint: PathLike | None = None,
    ) -> Self:
        """Learn from a template index for each vertex of each mesh, where −1 means unknown.

        Args:
            labels: may be left out if the meshes share their faces.
            validation: the share of the meshes to hold out, or their positions or a mask.
            progress: called with the work done and the work in all.
            checkpoint: a file that keeps the state of training, and from which it resumes.
        """
        return self._fit(meshes, checked_labels(meshes, labels), validation, progress, checkpoint)

    def _targets(self, labels: list[np.ndarray]) -> tuple[np.ndarray, list[np.ndarray]]:
        known = np.concatenate([np.unique(given[given >= 0]) for given in labels])
        classes, meshes_with = np.unique(known, return_counts=True)
        if len(classes) < 2:
            raise InputError("The labels name fewer than two template vertices. Label some more.")
        if self.objective == "siamese" and meshes_with.max() < 2:
            raise InputError("Siamese training needs two meshes that share labels.")
        return classes, [
            np.where(given < 0, -1, np.searchsorted(classes, given)) for given in labels
        ]

    def predict(self, mesh: Mesh) -> np.ndarray:
        """Each vertex's likeliest template index."""
        descriptors = self.transform(mesh)
        if not len(self.network_.template):
            raise InputError("A Siamese model has no template. Use match(mesh, template) instead.")
        return self.classes_[nearest(descriptors, self._template())]

    def describe(self, mesh: Mesh) -> np.ndarray:
        """What `match` compares: `transform`, which a patch network draws halfway to its label."""
        descriptors, template = self.transform(mesh), self._template()
        if len(template) and self._trained_design.on_patches:
            return (descriptors + template[nearest(descriptors, template)]) / 2
        return descriptors

    def match(
        self,
        source: Mesh,
        target: Mesh,
        landmarks: ArrayLike | None = None,
        refine: bool | None = None,
    ) -> np.ndarray:
        """For each vertex of the source, the index of a vertex of the target.

        Args:
            landmarks: pairs (source vertex, target vertex) that are known to correspond.
            refine: whether to fit the map to the surfaces. By default, that is done unless the
                model's own map is sound.
        """
        return self.correspondence(source, target, landmarks, refine).matches

    def correspondence(
        self,
        source: Mesh,
        target: Mesh,
        landmarks: ArrayLike | None = None,
        refine: bool | None = None,
    ) -> Correspondence:
        """What `match` gives, with its quality and the vertices that have no counterpart."""
        return correspondence(source, target, self._describer(), landmarks, refine)

    def evaluate(
        self,
        meshes: Sequence[Mesh],
        labels: Sequence[ArrayLike] | None = None,
        refine: bool | None = None,
    ) -> dict[str, Any]:
        """Over pairs of the meshes: `mean_error`, the share `exact`, and the Princeton `curve`.

        Meshes that were trained on are counted as `copies`, and `left_out` if a pair remains.
        """
        given = checked_labels(meshes, labels)
        kept, counts = to_score(self.trained_on(meshes))
        if message := unfairness(counts):
            warnings.warn(message, stacklevel=2)
        meshes, labels = [meshes[n] for n in kept], [given[n] for n in kept]
        return summary_of(evaluate_pairs(meshes, labels, self._describer(), refine)) | counts

    def score(self, meshes: Sequence[Mesh], labels: Sequence[ArrayLike] | None = None) -> float:
        """Minus the mean geodesic error, so that higher is better."""
        return -self.evaluate(meshes, labels)["mean_error"]

    def save(self, path: PathLike) -> None:
        """Write a safetensors file, which `crispgraph.load` opens."""
        check_is_fitted(self)
        self._write(path, {}, {"classes": self.classes_})

    @classmethod
    def from_file(cls, file: ModelFile) -> Self:
        if (classes := file.arrays["classes"]).ndim != 1 or classes.dtype.kind != "i":
            raise ValueError("its classes are not template indices")
        return cls._read(file, classes)

    def _describer(self) -> Any:
        return self.describe if hasattr(self, "network_") else None

    @staticmethod
    def _design(parameters: Mapping[str, Any]) -> Architecture:
        for name, choices in (("architecture", ARCHITECTURES), ("objective", OBJECTIVES)):
            if (value := parameters[name]) not in tuple(choices):
                raise InputError(f"There is no {name} {value!r}. Choose from {', '.join(choices)}.")
        has_template = parameters["objective"] == "labelling"
        return replace(ARCHITECTURES[parameters["architecture"]], has_template=has_template)
