"""A trained skeleton model. It predicts with NumPy alone."""

from dataclasses import asdict, dataclass, field, replace
from typing import Any

import numpy as np

from crispgraph.core.model_file import ModelFile
from crispgraph.core.writing import PathLike
from crispgraph.nn.wiring import is_crisp
from crispgraph.skeleton.body.layout import Layout
from crispgraph.skeleton.data.clip import Clip
from crispgraph.skeleton.live.stream import Stream
from crispgraph.skeleton.model.clip_model import ClipModel
from crispgraph.skeleton.model.network import Network
from crispgraph.skeleton.model.profile import GestureProfile
from crispgraph.skeleton.model.readout import Readout

KIND = "skeleton"
MOST_CHUNKS = 1025
LARGEST_WEIGHT = 1e12


@dataclass(frozen=True, eq=False, repr=False)
class Recognizer(ClipModel):
    """What `crispgraph.load` returns and `SkeletonClassifier` wraps.

    Attributes:
        training: the recipe, losses and held-out scores of the training run.
    """

    training: dict[str, Any] = field(default_factory=dict)

    def read(self, path: PathLike, **options: Any) -> Clip:
        """A recording, read as the training files were, but for these reading options."""
        from crispgraph.formats.skeletons.clips import read_clip
        from crispgraph.formats.skeletons.options import Expectation

        expect = Expectation(self.layout, self.dimensions)
        return read_clip(path, expect=expect, **self.reading | options)

    def with_reading(self, **options: Any) -> "Recognizer":
        """The same model with some other reading options, such as `window=0`."""
        return replace(self, reading=self.reading | options) if options else self

    def stream(self, **options: Any) -> Stream:
        """A detector of gestures in live frames; see `Stream` for the options."""
        return Stream(self, **options)

    def export(self, path: PathLike) -> None:
        """Write one ONNX file that takes a clip's raw frames to probabilities."""
        from crispgraph.skeleton.deploy.export import export_onnx

        export_onnx(self, path)

    @property
    def n_weights_(self) -> int:
        """Every stored number that prediction needs, the readout's two factors included."""
        return 2 + sum(array.size for array in self._arrays().values())

    def facts(self) -> dict[str, Any]:
        """What `crispgraph inspect MODEL` shows."""
        operators = self.network.operators
        return {
            "recipe": self.training.get("recipe"),
            "classes": self.classes_.tolist(),
            "layout": self.layout.name,
            "joints": len(self.layout.joints),
            "joints_used": operators.shape[1],
            "dimensions": self.dimensions,
            "weights": self.n_weights_,
            "bytes": len(self.to_file().to_bytes()),
            "multiply_adds": self.network.multiply_adds(),
            "terms": len(operators),
            "sparsity": float((operators == 0).mean()),
            "crisp": is_crisp(operators),
            "held_out": self.training.get("held_out"),
        }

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
            "readout": {"sharpness": self.readout.sharpness, "reach": self.readout.reach},
            "profile": asdict(self.profile),
            "reading": self.reading,
            "training": self.training,
        }
        return ModelFile(KIND, settings, self._arrays())

    def _arrays(self) -> dict[str, np.ndarray]:
        return self.network.arrays() | {"centre": self.readout.centre}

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
            Readout(len(settings["classes"]), centre=file.arrays["centre"], **settings["readout"]),
            GestureProfile(**settings["profile"]),
            settings["reading"],
            settings["training"],
        )
        model._check()
        return model

    @np.errstate(all="ignore")
    def _check(self) -> None:
        """Not every file has a checksum."""
        anatomy, classes = self.network.anatomy, len(self.classes_)
        self.profile.check(classes)
        if not (
            isinstance(self.reading, dict)
            and type(self.window) is int
            and 0 <= self.window < 2**63
            and isinstance(self.training, dict)
            and type(self.network.classes) is int
            and self.network.classes == classes
            and anatomy.parents.shape == anatomy.rigidity.shape == anatomy.joints.shape
            and anatomy.parents.dtype.kind == anatomy.joints.dtype.kind == "i"
            and min(anatomy.parents.min(), anatomy.joints.min()) >= 0
            and anatomy.rigidity.sum() > 0
            and 0 < self.readout.sharpness < LARGEST_WEIGHT
            and all((abs(array) < LARGEST_WEIGHT).all() for array in self.network.weights.values())
        ):
            raise ValueError("its parts do not fit together")
        trial = [np.ones((1, len(self.layout.joints), self.dimensions))]
        if self.predict_proba(trial).size < classes or not np.isfinite(self.familiarity(trial)):
            raise ValueError("its weights give no probabilities")
