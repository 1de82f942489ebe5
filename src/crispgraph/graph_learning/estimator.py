"""What the estimators on graphs share: their checks, their choice of a model, and its file."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, ClassVar, Self

import numpy as np
import torch
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from crispgraph.core.arrays import under, with_prefix
from crispgraph.core.errors import InputError
from crispgraph.core.memory import check_memory
from crispgraph.core.model_file import ModelFile
from crispgraph.core.writing import PathLike
from crispgraph.graph_learning.data.features import Scaling
from crispgraph.graph_learning.data.inputs import checked_reading
from crispgraph.graph_learning.data.targets import Classes, Measurements, Targets
from crispgraph.graph_learning.linear.contest import LinearContest, Result
from crispgraph.graph_learning.linear.expansion import Arrays, Expansion
from crispgraph.graph_learning.linear.models import LinearModel
from crispgraph.graph_learning.networks.graph_trainer import Run
from crispgraph.training.estimators import restored, seeded_run, stored_weights
from crispgraph.training.protocol import HeldOut, check_counts, held_out_of, stored_parameters

AUTO = "auto"
USUAL_SHARE = 0.2


class Estimator(BaseEstimator):
    """Fitted, it holds a linear model or a network, on the CPU and in evaluation mode.

    Attributes:
        architecture_: the model that was kept.
        validation_score_: its score on the examples that chose it and its epoch, and so a little
            optimistic; None if there were none.
        baselines_: the plain baselines' scores on those examples, if they were fitted.
        reading_: the ids or names of features by which inputs are matched; see `inputs`.
        taught_: digests of the training examples; None if an early model file lacks them.
    """

    KIND: ClassVar[str]
    TARGETS: ClassVar[type[Classes] | type[Measurements]]
    architecture_: str
    n_features_in_: int
    scaling_: Scaling
    expansion_: Expansion
    both_ways_: bool
    model_: torch.nn.Module | LinearModel
    validation_score_: float | None
    baselines_: dict[str, float]
    reading_: dict[str, Any]
    taught_: np.ndarray | None

    # From `answers`: what tells a classifier from a regressor.
    def _learn_targets(self, labels: list[Any]) -> Targets:
        raise NotImplementedError

    def _target_settings(self) -> dict[str, Any]:
        raise NotImplementedError

    def _restore_targets(self, settings: Mapping[str, Any]) -> None:
        raise NotImplementedError

    def _outputs(self) -> int:
        raise NotImplementedError

    def _answers(self, beliefs: np.ndarray) -> np.ndarray:
        raise NotImplementedError

    def _measures(self, answers: np.ndarray, truth: np.ndarray) -> dict[str, Any]:
        """The first entry is what `score` gives."""
        raise NotImplementedError

    # From the estimators of nodes and of graphs.
    def _build(self, architecture: str) -> torch.nn.Module:
        raise NotImplementedError

    def _try_out(self) -> None:
        """Predict for a tiny graph, which fails if a file's arrays do not fit together."""
        raise NotImplementedError

    def _check_settings(self, architectures: Collection[str]) -> None:
        if self.architecture not in tuple(architectures):
            raise InputError(
                f"There is no architecture {self.architecture!r} for a {self.KIND}. "
                f"Choose one of {', '.join(architectures)}."
            )
        check_counts(self, "hidden", "epochs", "layers")

    @staticmethod
    def _held_out(validation: Any, targets: Targets) -> HeldOut:
        """A class that only validates is not learned, and its examples count as mistakes."""
        share, named = held_out_of(validation, len(targets.values), USUAL_SHARE)
        if named is None:
            return HeldOut(share)
        if not (named & targets.known).any():
            raise InputError("Nothing in the validation set has a label. Give its labels too.")
        if len(np.unique(targets.values[targets.known & ~named])) < 2:
            raise InputError(
                f"Outside the validation set, the labels have fewer than {targets.FEWEST}. "
                "Leave more to train on."
            )
        return HeldOut(share, named & targets.known)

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
            # With numbers of its own, so that the folds and the networks do not depend on it.
            self.expansion_ = Expansion({}, np.random.default_rng([seed, 1]))
            yield device, np.random.default_rng(seed), saved
        self.expansion_ = Expansion(self.expansion_.arrays)
        if isinstance(self.model_, torch.nn.Module):
            self.model_.cpu().eval()
        self._parameters = stored_parameters(self)

    def _choose(self, contest: LinearContest | None, networks: Mapping[str, Result]) -> None:
        """Settle `architecture_` and the scores. With nothing held out, a network is trusted."""
        self.baselines_ = contest.baseline_scores() if contest else {}
        results = (contest.results if contest else {}) | dict(networks)
        if self.architecture != AUTO:
            if self.architecture not in results:
                raise InputError(f"The architecture {self.architecture!r} needs features.")
            self.architecture_ = self.architecture
        elif networks and not (contest and len(contest.checked)):
            self.architecture_ = next(iter(networks))
        else:
            # The loss is the finer measure, but what scores below a baseline is never kept.
            least = max((s for name, s in self.baselines_.items() if name in results), default=0)
            kept = [name for name, (_, score) in results.items() if score is None or score >= least]
            self.architecture_ = min(kept, key=lambda name: results[name].loss)
        self.validation_score_ = results[self.architecture_].score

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

    def _arrays(self) -> Arrays:
        arrays = self.scaling_.arrays() | with_prefix("tables.", self.expansion_.arrays)
        if isinstance(self.model_, LinearModel):
            return arrays | with_prefix("linear.", self.model_.weights) | {"bias": self.model_.bias}
        return arrays | stored_weights(self.model_)

    def save(self, path: PathLike) -> None:
        """Write a safetensors file, which `crispgraph.load` opens."""
        check_is_fitted(self, "model_")
        settings = {
            "parameters": self._parameters,
            **self._target_settings(),
            "architecture": self.architecture_,
            "both_ways": self.both_ways_,
            "features": self.n_features_in_,
            "validation_score": self.validation_score_,
            "baselines": self.baselines_,
            "reading": self.reading_,
        }
        taught = {} if self.taught_ is None else {"taught": self.taught_}
        ModelFile(self.KIND, settings, self._arrays() | taught).write(path)

    @classmethod
    def from_file(cls, file: ModelFile) -> Self:
        settings, arrays = file.settings, file.arrays
        model = cls(**settings["parameters"])
        model._parameters = stored_parameters(model)
        model._restore_targets(settings)
        model.architecture_, model.n_features_in_ = settings["architecture"], settings["features"]
        model.both_ways_ = settings.get("both_ways", False)
        model.reading_ = checked_reading(settings["reading"])
        model.validation_score_, model.taught_ = settings["validation_score"], arrays.get("taught")
        model.baselines_ = settings.get("baselines", {})
        model.scaling_ = Scaling(arrays.get("shift"), arrays["scale"])
        model.expansion_ = Expansion(under("tables.", arrays))
        if len({array.shape for array in model.scaling_.arrays().values()}) > 1:
            raise ValueError("its scaling is not whole")
        if "bias" in arrays:
            model.model_ = LinearModel(under("linear.", arrays), arrays["bias"])
            if not all(np.isfinite(array).all() for array in arrays.values()):
                raise ValueError("its weights are not finite")
            if arrays["bias"].shape != (model._outputs(),):
                raise ValueError("its weights do not fit its classes")
            model._try_out()
            return model
        if settings["parameters"].get("layers", 0) > len(arrays):
            raise ValueError("it has fewer arrays than layers")
        model.model_ = restored(lambda: model._build(model.architecture_), arrays)
        return model
