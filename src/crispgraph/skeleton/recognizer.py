"""A trained skeleton model. It predicts with NumPy alone."""

from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any

import numpy as np

from crispgraph.core.arrays import under, with_prefix
from crispgraph.core.errors import InputError
from crispgraph.core.model_file import ModelFile
from crispgraph.core.writing import PathLike
from crispgraph.nn.wiring import is_crisp
from crispgraph.skeleton.body.layout import Layout
from crispgraph.skeleton.data.clip import Clip
from crispgraph.skeleton.data.clips import namer
from crispgraph.skeleton.data.copies import digest_of
from crispgraph.skeleton.data.dataset import Recording
from crispgraph.skeleton.live.detector import THRESHOLD, Detector
from crispgraph.skeleton.live.stream import Stream
from crispgraph.skeleton.model.clip_model import ClipModel, Clips
from crispgraph.skeleton.model.cues import CUES, Cues
from crispgraph.skeleton.model.network import Network
from crispgraph.skeleton.model.profile import GestureProfile
from crispgraph.skeleton.model.readout import Readout
from crispgraph.skeleton.model.spotter import Spotter
from crispgraph.skeleton.scoring.trial import Trial, gestures_in
from crispgraph.skeleton.segmenting.scores import segment_scores
from crispgraph.skeleton.segmenting.segmentation import Segmentation

KIND = "skeleton"
MOST_CHUNKS = 1025
LARGEST_WEIGHT = 1e12


@dataclass(frozen=True, eq=False, repr=False)
class Recognizer(ClipModel):
    """What `crispgraph.load` returns and `SkeletonClassifier` wraps.

    Attributes:
        training: the recipe, losses and held-out scores of the training run.
        spotter: the network that follows a stream, if it has one.
    """

    training: dict[str, Any] = field(default_factory=dict)
    spotter: Spotter | None = None

    def read(self, path: PathLike, **options: Any) -> Clip:
        """A recording, read as the training files were, but for these reading options."""
        from crispgraph.formats.skeletons.options import Expectation
        from crispgraph.formats.skeletons.read import read_clip

        expect = Expectation(self.layout, self.dimensions)
        return read_clip(path, expect=expect, **self.reading | options)

    def with_reading(self, **options: Any) -> "Recognizer":
        """The same model with some other reading options, such as `window=0`."""
        return replace(self, reading=self.reading | options) if options else self

    def stream(
        self, threshold: float | None = None, background: Collection | None = None
    ) -> Stream:
        """A detector of gestures in live frames.

        Args:
            threshold: the least confidence of an event, by default 0.7. 0 turns rejection off.
            background: the classes that give no events. By default, any that is called
                background, idle, negative, no gesture, none, nothing or other.
        """
        return Stream(Detector(self, self.spotter, threshold, background))

    def replay(self, recordings: Sequence[Recording], threshold: float = THRESHOLD) -> Trial:
        """Stream whole marked recordings. The result has `events()` and `scores()`."""
        return Trial.of(self, self.spotter, recordings, threshold)

    def segment(
        self,
        frames: Any,
        times: Any = None,
        threshold: float | None = None,
        background: Collection | None = None,
        source: str = "The recording",
    ) -> Segmentation:
        """Label every frame of a whole recording, looking both ways. The options are `stream`'s."""
        detector = Detector(self, self.spotter, threshold, background)
        return Segmentation.of(detector, frames, times, source)

    def segment_scores(self, recordings: Sequence[Recording]) -> dict[str, Any]:
        """How well `segment` finds the marks of whole recordings: for `frames` and for `bouts`."""
        detector = Detector(self, self.spotter)
        found = [Segmentation.of(detector, r.frames, r.times, r.source) for r in recordings]
        return segment_scores(gestures_in(recordings, detector), found, detector.period)

    def trained_on(self, clips: Clips) -> np.ndarray:
        """Whether each clip is exactly one of its training clips, as far as it has recorded."""
        taught = set(str(self.training.get("taught", "")).split())
        found = (block for block, _ in self._taken_in(clips, namer(None)))
        return np.array([digest_of(clip) in taught for block in found for clip in block], bool)

    def export(
        self,
        path: PathLike,
        live: bool = False,
        threshold: float | None = None,
        background: Collection | None = None,
    ) -> None:
        """Write FILE.onnx, which takes a clip's raw frames to probabilities, or FILE.c and FILE.h.

        Args:
            live: write the step of a `stream` with this threshold and background instead. C is
                always live.
        """
        from crispgraph.skeleton.deploy.export import export_live, export_onnx, is_c

        if is_c(path) or live:
            export_live(Detector(self, self.spotter, threshold, background), path)
        elif threshold is None and background is None:
            export_onnx(self, path)
        else:
            raise InputError("A threshold and background classes are for live export. Add --live.")

    @property
    def n_weights_(self) -> int:
        """Every stored number that predicting and streaming need, not only those in arrays."""
        settings = [self.readout.sharpness, self.readout.reach, *asdict(self.profile).values()]
        settings += self.spotter.settings().values() if self.spotter else []
        return sum(map(np.size, [*settings, *self._arrays().values()]))

    @property
    def cues_(self) -> dict[str, list[Any]]:
        """Those of speed, size and place that it uses, with the classes that each tells apart."""
        found = {name: self.cues.classes_of(name) for name in CUES} if self.cues else {}
        if self.network.anatomy.scale is not None:
            found["size"] = np.ones(len(self.classes_), bool)
        return {name: self.classes_[own].tolist() for name, own in found.items() if own.any()}

    def facts(self) -> dict[str, Any]:
        """What `crispgraph inspect MODEL` shows."""
        operators = self.network.operators
        return {
            "recipe": self.training.get("recipe"),
            "classes": self.classes_.tolist(),
            "layout": self.layout.name,
            "joints": len(self.layout.joints),
            "joints_used": operators.shape[2],
            "dimensions": self.dimensions,
            "weights": self.n_weights_,
            "bytes": len(self.to_file().to_bytes()),
            "multiply_adds": self.network.multiply_adds(),
            "terms": len(operators),
            "sparsity": float((operators == 0).mean()),
            "crisp": is_crisp(operators),
            "cues": self.cues_,
            "held_out": self.training.get("held_out"),
            "live": self.training.get("live"),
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
            "spotter": self.spotter and self.spotter.settings(),
        }
        return ModelFile(KIND, settings, self._arrays())

    def _arrays(self) -> dict[str, np.ndarray]:
        live = self.spotter.arrays() if self.spotter else {}
        cues = with_prefix("cues.", self.cues.arrays()) if self.cues else {}
        return self.network.arrays() | {"centre": self.readout.centre} | live | cues

    @classmethod
    def from_file(cls, file: ModelFile) -> "Recognizer":
        settings = file.settings
        if not 0 < settings["network"]["chunks"] <= MOST_CHUNKS or settings["dimensions"] > 3:
            raise ValueError("its sizes are out of range")
        cues = under("cues.", file.arrays)
        model = cls(
            Network.restore(settings["network"], file.arrays),
            np.array(settings["classes"]),
            Layout.from_dict(settings["layout"]),
            settings["dimensions"],
            Readout(len(settings["classes"]), centre=file.arrays["centre"], **settings["readout"]),
            GestureProfile(**settings["profile"]),
            settings["reading"],
            Cues.restore(cues, len(settings["classes"])) if cues else None,
            settings["training"],
            Spotter.restore(live, file.arrays) if (live := settings.get("spotter")) else None,
        )
        model._check()
        return model

    @np.errstate(all="ignore")
    def _check(self) -> None:
        """Not every file has a checksum."""
        anatomy, classes = self.network.anatomy, len(self.classes_)
        self.profile.check(classes)
        if self.spotter:
            self.spotter.check(self.network.pose_width, classes)
        if self.cues:
            self.cues.check(classes, self.dimensions)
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
            and anatomy.rigidity.min() >= 0
            and 0 < self.readout.sharpness < LARGEST_WEIGHT
            and all((abs(array) < LARGEST_WEIGHT).all() for array in self.network.weights.values())
        ):
            raise ValueError("its parts do not fit together")
        trial = [np.ones((1, len(self.layout.joints), self.dimensions))]
        if self.predict_proba(trial).size < classes or not np.isfinite(self.familiarity(trial)):
            raise ValueError("its weights give no probabilities")
