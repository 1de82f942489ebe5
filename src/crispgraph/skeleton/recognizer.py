"""A trained skeleton model. It predicts with NumPy alone."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from crispgraph.core.errors import InputError
from crispgraph.core.model_file import ModelFile, damaged
from crispgraph.core.writing import PathLike
from crispgraph.skeleton.clips import as_clips, namer
from crispgraph.skeleton.layout import Layout
from crispgraph.skeleton.network import BoundNetwork, Network
from crispgraph.skeleton.networks.forward import softmax
from crispgraph.skeleton.profile import GestureProfile
from crispgraph.skeleton.resampling import clips_last, resample

if TYPE_CHECKING:
    from crispgraph.skeleton.stream import Stream

KIND = "skeleton"
# Enough to fill the matrix products, few enough to stay in the processor's cache.
CLIPS_AT_ONCE = 32
MOST_CHUNKS = 1025

Clips = Iterable[np.ndarray]
Sources = Sequence[str] | None


@dataclass(frozen=True, eq=False, repr=False)
class Recognizer:
    """What `crispgraph.load` returns and `SkeletonClassifier` wraps.

    Methods take a list of clips (frames, joints, coordinates) of any lengths, with NaN for a
    joint that was not seen. Their `sources` name the clips in error messages.

    Attributes:
        sharpness: the calibrated factor on the logits.
        reading: the options with which the training files were read.
        training: the recipe, losses and held-out scores of the training run.
    """

    network: Network
    classes_: np.ndarray
    layout: Layout
    dimensions: int
    sharpness: float
    profile: GestureProfile
    reading: dict[str, Any] = field(default_factory=dict)
    training: dict[str, Any] = field(default_factory=dict)

    def predict(self, clips: Clips, sources: Sources = None) -> np.ndarray:
        return self.classes_[self._outputs(clips, sources)[1][: len(self.classes_)].argmax(axis=0)]

    def predict_proba(self, clips: Clips, sources: Sources = None) -> np.ndarray:
        """Calibrated probabilities (clips, classes), in the order of `classes_`."""
        return self.probabilities(np, self._outputs(clips, sources)[1]).T

    def familiarity(self, clips: Clips, sources: Sources = None) -> np.ndarray:
        """From 0 to 1: low for stillness, part of a gesture, or a gesture that was never taught."""
        return self.gesture_scores(np, self._outputs(clips, sources)[1]).max(axis=0)

    def transform(self, clips: Clips, sources: Sources = None) -> np.ndarray:
        """Embeddings (clips, features)."""
        return self._outputs(clips, sources)[0].T

    def stream(self, **options: Any) -> "Stream":
        """A detector of gestures in live frames; see `Stream` for the options."""
        from crispgraph.skeleton.stream import Stream

        return Stream(self, **options)

    def export(self, path: PathLike) -> None:
        """Write one ONNX file that takes a clip's raw frames to probabilities."""
        from crispgraph.skeleton.export import export_onnx

        export_onnx(self, path)

    @property
    def connectivity_(self) -> np.ndarray:
        """The matrices Aₖ (terms, receivers, senders), over the joints in `joints_`."""
        return self.network.operators.copy()

    @property
    def joints_(self) -> np.ndarray:
        """The joints of a clip that the model uses: all, unless there are very many."""
        return self.network.anatomy.joints.copy()

    @property
    def n_weights_(self) -> int:
        """Every stored number that prediction needs."""
        return 1 + sum(array.size for array in self.network.arrays().values())

    def probabilities(self, xp: Any, logits: Any) -> Any:
        return softmax(xp, logits[: len(self.classes_), :] * self.sharpness)

    def gesture_scores(self, xp: Any, logits: Any) -> Any:
        """For each class, the probability that the window is one whole gesture of it."""
        is_gesture = xp.sum(softmax(xp, logits)[: len(self.classes_), :], axis=0, keepdims=True)
        return is_gesture * self.probabilities(xp, logits)

    @cached_property
    def forward(self) -> BoundNetwork:
        return self.network.bind()

    def _outputs(self, clips: Clips, sources: Sources) -> tuple[np.ndarray, np.ndarray]:
        name = namer(sources)
        arrays = as_clips(clips, name, (len(self.layout.joints), self.dimensions))
        if not arrays:
            head = self.network.weights["head"]
            return head.T[:, :0], head[:, :0]
        parts = []
        for start in range(0, len(arrays), CLIPS_AT_ONCE):
            means = resample(
                arrays[start : start + CLIPS_AT_ONCE],
                self.network.anatomy,
                self.network.chunks,
                lambda index, start=start: name(start + index),  # type: ignore[misc]
            )
            parts.append(self.forward(clips_last(means)))
        if len(parts) == 1:
            return parts[0]
        embeddings, logits = zip(*parts, strict=True)
        return np.hstack(embeddings), np.hstack(logits)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "forward"}

    def __repr__(self) -> str:
        return f"<Recognizer: {len(self.classes_)} classes, {self.n_weights_:,} weights>"

    def save(self, path: PathLike) -> None:
        self.to_file().write(path)

    def to_file(self) -> ModelFile:
        settings = {
            "network": self.network.settings(),
            "classes": self.classes_.tolist(),
            "layout": self.layout.to_dict(),
            "dimensions": self.dimensions,
            "sharpness": self.sharpness,
            "profile": asdict(self.profile),
            "reading": self.reading,
            "training": self.training,
        }
        return ModelFile(KIND, settings, self.network.arrays())

    @classmethod
    def from_file(cls, file: ModelFile) -> "Recognizer":
        settings = file.settings
        if not 0 < settings["network"]["chunks"] <= MOST_CHUNKS or settings["dimensions"] > 3:
            raise ValueError("its sizes are out of range")
        model = cls(
            Network.restore(settings["network"], file.arrays),
            np.array(settings["classes"]),
            Layout.from_dict(settings["layout"]),
            settings["dimensions"],
            settings["sharpness"],
            GestureProfile(**settings["profile"]),
            settings["reading"],
            settings["training"],
        )
        trial = model.predict_proba([np.ones((1, len(model.layout.joints), model.dimensions))])
        if trial.shape != (1, len(model.classes_)) or not np.isfinite(trial).all():
            raise ValueError("its weights give no probabilities")
        return model


def load(path: PathLike) -> Recognizer:
    """Open a saved model. No code in the file is run, and torch is not imported."""
    file = ModelFile.read(path)
    if file.kind != KIND:
        raise InputError(f"{path} holds a {file.kind} model. Upgrade crispgraph to open it.")
    try:
        return Recognizer.from_file(file)
    except (LookupError, TypeError, ValueError) as error:
        raise damaged(path, error) from error
