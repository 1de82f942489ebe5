"""What the estimators on meshes share: training the network, and its weights in a file."""

import math
from collections.abc import Mapping, Sequence
from itertools import compress
from typing import Any, ClassVar, Self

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
from crispgraph.shapes.copies import digests_of
from crispgraph.shapes.labels import is_known
from crispgraph.shapes.learning.examples import examples_of
from crispgraph.shapes.learning.network import Architecture, DescriptorNetwork, Shape
from crispgraph.shapes.learning.trainer import Trainer
from crispgraph.training.estimators import restored, seeded_run, stored_weights
from crispgraph.training.protocol import check_counts, held_out_of, seed_of, stored_parameters

WORK_OF_A_STEP = 3e8
WHITENING_EXAMPLES = 1000


class ShapeLearner(BaseEstimator):
    """A network that describes each vertex, with a row of its template for each of `classes_`.

    Attributes:
        validation_score_: `score` on the meshes that were held out; None if there were none.
    """

    KIND: ClassVar[str]
    FEWEST_SCORED: ClassVar[int]
    steps: int | None
    classes_: np.ndarray
    validation_score_: float | None

    def score(self, meshes: Sequence[Mesh], labels: Sequence[ArrayLike]) -> float:
        raise NotImplementedError

    def transform(self, mesh: Mesh) -> np.ndarray:
        """(vertices, 64): descriptors of length 1, which are near where vertices are alike."""
        check_is_fitted(self)
        check_mesh(mesh)
        with torch.no_grad():
            return self.network_(Shape.of(mesh, self._trained_design, torch.device("cpu"))).numpy()

    def trained_on(self, meshes: Sequence[Mesh]) -> np.ndarray:
        """Which of the meshes have the vertices of a training mesh, in any order."""
        return np.isin(digests_of(meshes), getattr(self, "taught_", ()))

    @property
    def n_weights_(self) -> int:
        return sum(weight.numel() for weight in self.network_.state_dict().values())

    @staticmethod
    def _design(parameters: Mapping[str, Any]) -> Architecture:
        raise NotImplementedError

    @property
    def _trained_design(self) -> Architecture:
        return self._design(self._parameters)

    def _template(self) -> np.ndarray:
        return torch.nn.functional.normalize(self.network_.template.detach(), dim=1).numpy()

    def _targets(self, labels: list[np.ndarray]) -> tuple[np.ndarray, list[np.ndarray]]:
        """The classes, and each vertex's place among them, or −1."""
        raise NotImplementedError

    def _fit(
        self,
        meshes: Sequence[Mesh],
        labels: list[np.ndarray],
        validation: Any,
        progress: Progress | None,
        checkpoint: PathLike | None,
    ) -> Self:
        """Training is too long to repeat, so the meshes that are held out never train."""
        is_held = self._held_out(validation, labels)
        taught = list(compress(meshes, ~is_held))
        classes, targets = self._targets(list(compress(labels, ~is_held)))
        self._learn(taught, targets, classes, progress, checkpoint)
        checked = list(compress(meshes, is_held)), list(compress(labels, is_held))
        self.validation_score_ = self.score(*checked) if is_held.any() else None
        return self

    def _held_out(self, validation: Any, labels: list[np.ndarray]) -> np.ndarray:
        share, mask = held_out = held_out_of(validation, len(labels), usual=0)
        if not held_out.is_any:
            return np.zeros(len(labels), bool)
        if mask is None:
            places = np.random.default_rng(seed_of(self.random_state)).permutation(len(labels))
            mask = places < max(round(share * len(labels)), self.FEWEST_SCORED)
        known = [np.unique(given[is_known(given)]) for given in compress(labels, mask)]
        meshes_with = np.unique(np.concatenate(known), return_counts=True)[1]
        if mask.all() or meshes_with.max(initial=0) < self.FEWEST_SCORED:
            raise InputError(
                f"The validation of a {self.KIND} needs a label on at least {self.FEWEST_SCORED} "
                "of the held-out meshes, and others to train on. Give more, or hold none out."
            )
        return mask

    def _learn(
        self,
        meshes: Sequence[Mesh],
        targets: Sequence[np.ndarray],
        classes: np.ndarray,
        progress: Progress | None,
        checkpoint: PathLike | None,
    ) -> None:
        design, report = self._design(self.get_params()), progress or silent
        check_counts(self, "steps")
        labelled = [number for number, rows in enumerate(targets) if rows.max() >= 0]
        meshes, targets = [meshes[n] for n in labelled], [targets[n] for n in labelled]
        count = len(meshes)
        steps = self.steps or round(design.steps * math.sqrt(max(count, 10) / 80))
        data = [(mesh.vertices, mesh.faces) for mesh in meshes], targets
        with seeded_run(self, WORK_OF_A_STEP, checkpoint, data) as (device, seed, saved):
            examples = []
            for done, (mesh, rows) in enumerate(zip(meshes, targets, strict=True), 1):
                examples += examples_of(mesh, rows, design, device)
                report(done, count + steps)
            network = DescriptorNetwork(design, len(classes) * design.has_template).to(device)
            inputs = [example.shape.inputs for example in examples]
            network.whiten_for(torch.cat([x[:: -(-len(x) // WHITENING_EXAMPLES)] for x in inputs]))
            if design.has_template:
                fullest = np.argmax([len(np.unique(rows)) for rows in targets])
                network.lay_out_template(meshes[fullest], targets[fullest], design.eigenpairs)
            trainer = Trainer(network, design, examples, len(classes), seed)
            trainer.run(steps, lambda done, _: report(count + done, count + steps), saved)
        self.classes_, self.network_ = classes, network.cpu().eval()
        self.taught_, self._parameters = digests_of(meshes), stored_parameters(self)

    def _write(self, path: PathLike, settings: dict[str, Any], arrays: dict[str, Any]) -> None:
        arrays = stored_weights(self.network_) | arrays | {"taught": self.taught_}
        shared = {"parameters": self._parameters, "validation_score": self.validation_score_}
        ModelFile(self.KIND, shared | settings, arrays).write(path)

    @classmethod
    def _read(cls, file: ModelFile, classes: np.ndarray) -> Self:
        model = cls(**file.settings["parameters"])
        model._parameters, model.classes_ = stored_parameters(model), classes
        model.taught_ = file.arrays.get("taught", digests_of([]))
        model.validation_score_ = file.settings.get("validation_score")
        model.network_ = restored(model._blank_network, file.arrays)
        return model

    def _blank_network(self) -> DescriptorNetwork:
        """Only the template's size comes from a file, so only it needs the meta device.

        Arithmetic on that device would import torch's compiler, which takes over a second.
        """
        with torch.device("cpu"), torch.random.fork_rng([]):
            network = DescriptorNetwork(self._trained_design, 0)
        rows = len(self.classes_) * self._trained_design.has_template
        blank = torch.empty(rows, network.template.shape[1], device="meta")
        network.template = torch.nn.Parameter(blank)
        return network
