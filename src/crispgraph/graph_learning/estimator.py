"""What the two classifiers share: their checks, and their place in the model file."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import Any, ClassVar, Self

import numpy as np
import torch
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from crispgraph.core.errors import InputError
from crispgraph.core.memory import check_memory
from crispgraph.core.model_file import ModelFile
from crispgraph.core.writing import PathLike
from crispgraph.graph_learning.features import Scaling
from crispgraph.graph_learning.inputs import checked_reading
from crispgraph.training.checkpoint import Checkpoint
from crispgraph.training.estimators import (
    check_counts,
    restored,
    seeded_run,
    stored_parameters,
    stored_weights,
)

Run = tuple[torch.device, np.random.Generator, Checkpoint]


class Estimator(ClassifierMixin, BaseEstimator):
    """A fitted network lives on the CPU, in evaluation mode.

    Attributes:
        classes_: the labels, in the order of `predict_proba`'s columns.
        architecture_: the network that was trained.
        validation_score_: accuracy on the examples that chose the epoch, and so a little
            optimistic; None if there were none.
        reading_: the ids or names of features by which inputs are matched; see `inputs`.
        taught_: digests of the training examples; None if an early model file lacks them.
    """

    KIND: ClassVar[str]
    classes_: np.ndarray
    architecture_: str
    n_features_in_: int
    scaling_: Scaling
    network_: torch.nn.Module
    validation_score_: float | None
    reading_: dict[str, Any]
    taught_: np.ndarray | None

    def _build(self, architecture: str) -> torch.nn.Module:
        raise NotImplementedError

    def _check_settings(self, architectures: Collection[str]) -> None:
        if self.architecture not in tuple(architectures):
            raise InputError(
                f"There is no architecture {self.architecture!r} for a {self.KIND}. "
                f"Choose one of {', '.join(architectures)}."
            )
        check_counts(self, "hidden", "epochs", "layers")

    def _check_size(self, nodes: int, features: int, layers: int) -> None:
        """Roughly, five networks' weights with their optimiser's state, and one's activations."""
        hidden = int(self.hidden or 0)
        size = 16.0 * hidden * (features + layers * nodes) + (layers - 1) * (
            200.0 * hidden**2 + 1e5
        )
        what = f"{layers:,} layers of {hidden:,} hidden channels"
        check_memory(size, what, "Choose a smaller network.")

    @contextmanager
    def _training(self, work: float, checkpoint: PathLike | None, data: Any) -> Iterator[Run]:
        with seeded_run(self, work, checkpoint, data) as (device, seed, saved):
            yield device, np.random.default_rng(seed), saved
        self.network_.cpu().eval()
        self._parameters = stored_parameters(self)

    def _check_width(self, columns: int) -> None:
        if columns != self.n_features_in_:
            raise InputError(
                f"The model was trained on {self.n_features_in_:,} features, and these have "
                f"{columns:,}. Give the same columns, in the same order."
            )

    def _was_taught(self, digests: np.ndarray) -> np.ndarray:
        return np.isin(digests, () if self.taught_ is None else self.taught_)

    @property
    def n_weights_(self) -> int:
        return sum(array.size for array in self._arrays().values())

    def _arrays(self) -> dict[str, np.ndarray]:
        return stored_weights(self.network_) | self.scaling_.arrays()

    def save(self, path: PathLike) -> None:
        """Write a safetensors file, which `crispgraph.load` opens."""
        check_is_fitted(self, "network_")
        settings = {
            "parameters": self._parameters,
            "classes": self.classes_.tolist(),
            "architecture": self.architecture_,
            "features": self.n_features_in_,
            "validation_score": self.validation_score_,
            "reading": self.reading_,
        }
        taught = {} if self.taught_ is None else {"taught": self.taught_}
        ModelFile(self.KIND, settings, self._arrays() | taught).write(path)

    @classmethod
    def from_file(cls, file: ModelFile) -> Self:
        settings, arrays = file.settings, file.arrays
        if settings["parameters"].get("layers", 0) > len(arrays):
            raise ValueError("it has fewer arrays than layers")
        model = cls(**settings["parameters"])
        model._parameters = stored_parameters(model)
        model.classes_, model.n_features_in_ = np.array(settings["classes"]), settings["features"]
        model.architecture_ = settings["architecture"]
        model.reading_ = checked_reading(settings["reading"])
        model.validation_score_, model.taught_ = settings["validation_score"], arrays.get("taught")
        model.scaling_ = Scaling(arrays.get("shift"), arrays["scale"])
        if len({array.shape for array in model.scaling_.arrays().values()}) > 1:
            raise ValueError("its scaling is not whole")
        model.network_ = restored(lambda: model._build(model.architecture_), arrays)
        return model
