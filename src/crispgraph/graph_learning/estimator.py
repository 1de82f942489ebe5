"""What the two classifiers share: seeding, and their place in the model file."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from numbers import Integral
from typing import Any, ClassVar, Self

import numpy as np
import torch
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted

from crispgraph.core.errors import InputError
from crispgraph.core.model_file import ModelFile
from crispgraph.core.writing import PathLike
from crispgraph.graph_learning.features import Scaling
from crispgraph.training.checkpoint import Checkpoint
from crispgraph.training.device import default_generators, running_on

NETWORK = "network."
Run = tuple[torch.device, np.random.Generator, Checkpoint]


class Estimator(ClassifierMixin, BaseEstimator):
    """A fitted network lives on the CPU, in evaluation mode.

    Attributes:
        classes_: the labels, in the order of `predict_proba`'s columns.
        architecture_: the network that was trained.
        validation_score_: accuracy on the examples that chose the epoch, and so a little
            optimistic; None if there were none.
        reading_: how the command line read the training files.
    """

    KIND: ClassVar[str]
    classes_: np.ndarray
    architecture_: str
    n_features_in_: int
    scaling_: Scaling
    network_: torch.nn.Module
    validation_score_: float | None
    reading_: dict[str, Any]

    def _build(self, architecture: str) -> torch.nn.Module:
        raise NotImplementedError

    @contextmanager
    def _training(
        self, architectures: Collection[str], work: float, checkpoint: PathLike | None, data: Any
    ) -> Iterator[Run]:
        """Check the settings, and seed torch without disturbing the caller's random numbers.

        `work` is for `running_on`, and `data` is what tells this run's checkpoint from another's.
        """
        if self.architecture not in architectures:
            raise InputError(
                f"There is no architecture {self.architecture!r} for a {self.KIND}. "
                f"Choose one of {', '.join(architectures)}."
            )
        for name in ("hidden", "epochs", "layers"):
            value = getattr(self, name, None)
            if value is not None and not (isinstance(value, Integral) and int(value) >= 1):
                raise InputError(f"{name} must be a whole number of at least 1, not {value!r}.")
        seed = int(check_random_state(self.random_state).randint(2**31))
        self.reading_ = {}
        settings = self.get_params() | {"random_state": seed, "device": None}
        with (
            running_on(self.device, work) as device,
            torch.random.fork_rng([device.index] if device.type == "cuda" else []),
            Checkpoint(checkpoint, self.KIND, settings, data) as saved,
        ):
            for generator in default_generators(device):
                generator.manual_seed(seed)
            yield device, np.random.default_rng(seed), saved
        self.network_.cpu().eval()

    def _check_width(self, columns: int) -> None:
        if columns != self.n_features_in_:
            raise InputError(
                f"The model was trained on {self.n_features_in_:,} features, and these have "
                f"{columns:,}. Give the same columns, in the same order."
            )

    @property
    def n_weights_(self) -> int:
        return sum(array.size for array in self._arrays().values())

    def _arrays(self) -> dict[str, np.ndarray]:
        weights = {NETWORK + name: w.numpy() for name, w in self.network_.state_dict().items()}
        return weights | self.scaling_.arrays()

    def save(self, path: PathLike) -> None:
        """Write a safetensors file, which `crispgraph.load` opens."""
        check_is_fitted(self, "network_")
        parameters = {
            name: int(value) if isinstance(value, Integral) else value
            for name, value in self.get_params().items()
            if name != "device" and not isinstance(value, np.random.RandomState)
        }
        settings = {
            "parameters": parameters,
            "classes": self.classes_.tolist(),
            "architecture": self.architecture_,
            "features": self.n_features_in_,
            "validation_score": self.validation_score_,
            "reading": self.reading_,
        }
        ModelFile(self.KIND, settings, self._arrays()).write(path)

    @classmethod
    def from_file(cls, file: ModelFile) -> Self:
        settings, arrays = file.settings, file.arrays
        if settings["parameters"].get("layers", 0) > len(arrays):
            raise ValueError("it has fewer arrays than layers")
        if not all(np.isfinite(array).all() for array in arrays.values()):
            raise ValueError("its weights are not finite")
        model = cls(**settings["parameters"])
        model.classes_, model.n_features_in_ = np.array(settings["classes"]), settings["features"]
        model.architecture_, model.reading_ = settings["architecture"], settings["reading"]
        model.validation_score_ = settings["validation_score"]
        model.scaling_ = Scaling(arrays.get("shift"), arrays["scale"])
        if len({array.shape for array in model.scaling_.arrays().values()}) > 1:
            raise ValueError("its scaling is not whole")
        # On the meta device, the sizes that a file claims cost nothing until its arrays match.
        with torch.device("meta"):
            network = model._build(model.architecture_)
        weights = {
            name: torch.tensor(arrays[NETWORK + name], dtype=blank.dtype)
            for name, blank in network.state_dict().items()
        }
        network.load_state_dict(weights, assign=True)
        model.network_ = network.eval()
        return model
