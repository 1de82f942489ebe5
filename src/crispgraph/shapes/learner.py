"""What the estimators on meshes share: training the network, and its weights in a file."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, Self

import numpy as np
import torch
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from crispgraph.core.model_file import ModelFile
from crispgraph.core.progress import Progress, silent
from crispgraph.core.writing import PathLike
from crispgraph.mesh.mesh import Mesh, check_mesh
from crispgraph.shapes.copies import digests_of
from crispgraph.shapes.learning.examples import examples_of
from crispgraph.shapes.learning.network import Architecture, DescriptorNetwork, Shape
from crispgraph.shapes.learning.trainer import Trainer
from crispgraph.training.estimators import (
    check_counts,
    restored,
    seeded_run,
    stored_parameters,
    stored_weights,
)

WORK_OF_A_STEP = 3e8
WHITENING_EXAMPLES = 1000


class ShapeLearner(BaseEstimator):
    """A network that describes each vertex, with a row of its template for each of `classes_`."""

    KIND: ClassVar[str]
    steps: int | None
    classes_: np.ndarray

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

    def _learn(
        self,
        meshes: Sequence[Mesh],
        targets: Sequence[np.ndarray],
        classes: np.ndarray,
        progress: Progress | None,
        checkpoint: PathLike | None,
    ) -> Self:
        """`targets` has each vertex's place among the classes, or −1."""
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
        return self

    def _write(self, path: PathLike, settings: dict[str, Any], arrays: dict[str, Any]) -> None:
        arrays = stored_weights(self.network_) | arrays | {"taught": self.taught_}
        ModelFile(self.KIND, {"parameters": self._parameters} | settings, arrays).write(path)

    @classmethod
    def _read(cls, file: ModelFile, classes: np.ndarray) -> Self:
        model = cls(**file.settings["parameters"])
        model._parameters, model.classes_ = stored_parameters(model), classes
        model.taught_ = file.arrays.get("taught", digests_of([]))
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
