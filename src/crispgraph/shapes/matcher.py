"""The estimator for correspondence between meshes."""

import math
import warnings
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
import torch
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from crispgraph.core.errors import InputError
from crispgraph.core.model_file import ModelFile
from crispgraph.core.progress import Progress, silent
from crispgraph.core.writing import PathLike
from crispgraph.mesh.mesh import Mesh, check_mesh
from crispgraph.shapes.copies import digests_of, to_score, unfairness
from crispgraph.shapes.evaluation import evaluate_pairs, summary_of
from crispgraph.shapes.labels import checked_labels
from crispgraph.shapes.matching import match_meshes
from crispgraph.shapes.nearest import nearest
from crispgraph.shapes.network import ARCHITECTURES, Architecture, DescriptorNetwork, Shape
from crispgraph.shapes.trainer import Example, Trainer
from crispgraph.training.estimators import (
    check_counts,
    restored,
    seeded_run,
    stored_parameters,
    stored_weights,
)

OBJECTIVES = ("labelling", "siamese")
WORK_OF_A_STEP = 3e8
WHITENING_EXAMPLES = 1000


class ShapeMatcher(BaseEstimator):
    """Finds corresponding vertices on two meshes, whatever their place, size and numbering.

    `match` also works before `fit`, from wave signatures and functional maps.

    Args:
        architecture: "diffusion" serves meshes of any triangulation, and point clouds. "monet" and
            "geodesic" find the exact vertex on meshes that share the training triangulation.
        objective: "labelling", a softmax over the template's vertices, or "siamese".
        steps: of training. By default they grow with the root of the number of meshes.

    Attributes:
        classes_: the template indices that the labels named.
    """

    KIND = "shape matcher"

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
        progress: Progress | None = None,
        checkpoint: PathLike | None = None,
    ) -> Self:
        """Learn from a template index for each vertex of each mesh, where −1 means unknown.

        Args:
            labels: may be left out if the meshes share their faces.
            progress: called with the work done and the work in all.
            checkpoint: a file that keeps the state of training, and from which it resumes.
        """
        design = self._design()
        classes, kept, targets = self._encode(meshes, checked_labels(meshes, labels))
        steps = self.steps or round(design.steps * math.sqrt(max(len(kept), 10) / 80))
        data = [(mesh.vertices, mesh.faces) for mesh in kept], targets
        report = progress or silent
        with seeded_run(self, WORK_OF_A_STEP, checkpoint, data) as (device, seed, saved):
            examples = []
            for mesh, rows in zip(kept, targets, strict=True):
                sizes = np.ones(len(rows)) if design.on_patches else _areas(mesh)
                examples.append(Example(Shape.of(mesh, design, device), rows, sizes))
                report(len(examples), len(kept) + steps)
            network = self._network(len(classes)).to(device)
            inputs = [example.shape.inputs for example in examples]
            network.whiten_for(torch.cat([x[:: -(-len(x) // WHITENING_EXAMPLES)] for x in inputs]))
            if len(network.template):
                fullest = np.argmax([len(np.unique(rows)) for rows in targets])
                network.lay_out_template(kept[fullest], targets[fullest], design.eigenpairs)
            trainer = Trainer(network, design, examples, len(classes), seed)
            trainer.run(steps, lambda done, _: report(len(kept) + done, len(kept) + steps), saved)
        self.classes_, self.network_ = classes, network.cpu().eval()
        self.taught_, self._parameters = digests_of(kept), stored_parameters(self)
        return self

    def transform(self, mesh: Mesh) -> np.ndarray:
        """(vertices, 64): descriptors of length 1, which are near where vertices correspond."""
        check_is_fitted(self)
        check_mesh(mesh)
        with torch.no_grad():
            return self.network_(Shape.of(mesh, self._trained_design, torch.device("cpu"))).numpy()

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
            refine: whether to smooth the map with functional maps. By default, only a map without
                training, or with landmarks, is refined.
        """
        return match_meshes(source, target, self._describer(), landmarks, refine)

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

    def trained_on(self, meshes: Sequence[Mesh]) -> np.ndarray:
        """Which of the meshes have the vertices of a training mesh, in any order."""
        return np.isin(digests_of(meshes), getattr(self, "taught_", ()))

    def score(self, meshes: Sequence[Mesh], labels: Sequence[ArrayLike] | None = None) -> float:
        """Minus the mean geodesic error, so that higher is better."""
        return -self.evaluate(meshes, labels)["mean_error"]

    @property
    def n_weights_(self) -> int:
        return sum(weight.numel() for weight in self.network_.state_dict().values())

    def save(self, path: PathLike) -> None:
        """Write a safetensors file, which `crispgraph.load` opens."""
        check_is_fitted(self)
        arrays = stored_weights(self.network_) | {"classes": self.classes_, "taught": self.taught_}
        ModelFile(self.KIND, {"parameters": self._parameters}, arrays).write(path)

    @classmethod
    def from_file(cls, file: ModelFile) -> Self:
        model = cls(**file.settings["parameters"])
        model._parameters = stored_parameters(model)
        model.classes_ = file.arrays["classes"]
        model.taught_ = file.arrays.get("taught", digests_of([]))
        if model.classes_.ndim != 1 or model.classes_.dtype.kind != "i":
            raise ValueError("its classes are not template indices")
        model.network_ = restored(model._blank_network, file.arrays)
        return model

    @property
    def _trained_design(self) -> Architecture:
        return ARCHITECTURES[self._parameters["architecture"]]

    def _template(self) -> np.ndarray:
        return torch.nn.functional.normalize(self.network_.template.detach(), dim=1).numpy()

    def _describer(self) -> Any:
        return self.describe if hasattr(self, "network_") else None

    def _design(self) -> Architecture:
        for name, choices in (("architecture", ARCHITECTURES), ("objective", OBJECTIVES)):
            if (value := getattr(self, name)) not in tuple(choices):
                raise InputError(f"There is no {name} {value!r}. Choose from {', '.join(choices)}.")
        check_counts(self, "steps")
        return ARCHITECTURES[self.architecture]

    def _network(self, classes: int) -> DescriptorNetwork:
        return DescriptorNetwork(self._design(), classes if self.objective == "labelling" else 0)

    def _blank_network(self) -> DescriptorNetwork:
        """Only the template's size comes from a file, so only it needs the meta device.

        Arithmetic on that device would import torch's compiler, which takes over a second.
        """
        with torch.device("cpu"), torch.random.fork_rng([]):
            network = self._network(0)
        rows = len(self.classes_) if self.objective == "labelling" else 0
        blank = torch.empty(rows, network.template.shape[1], device="meta")
        network.template = torch.nn.Parameter(blank)
        return network

    def _encode(
        self, meshes: Sequence[Mesh], labels: list[np.ndarray]
    ) -> tuple[np.ndarray, list[Mesh], list[np.ndarray]]:
        """The classes, the meshes that have any, and each vertex's place among the classes."""
        known = [np.unique(given[given >= 0]) for given in labels]
        classes, meshes_with = np.unique(np.concatenate(known), return_counts=True)
        if len(classes) < 2:
            raise InputError("The labels name fewer than two template vertices. Label some more.")
        if self.objective == "siamese" and meshes_with.max() < 2:
            raise InputError("Siamese training needs two meshes that share labels.")
        kept = [number for number, some in enumerate(known) if len(some)]
        targets = [np.where(labels[n] < 0, -1, np.searchsorted(classes, labels[n])) for n in kept]
        return classes, [meshes[number] for number in kept], targets


def _areas(mesh: Mesh) -> np.ndarray:
    """Vertices that have no mass of their own share their stand-in's, and so can be learned."""
    surface = mesh.without_small_parts().surface
    return surface.mass[surface.stand_ins] / np.bincount(surface.stand_ins)[surface.stand_ins]
