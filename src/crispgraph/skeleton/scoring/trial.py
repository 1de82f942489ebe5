"""A model streamed over marked recordings, and its scores at any threshold."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from crispgraph.skeleton.data.dataset import Recording
from crispgraph.skeleton.live.detector import THRESHOLD, Detector
from crispgraph.skeleton.model.clip_model import ClipModel
from crispgraph.skeleton.model.spotter import Spotter
from crispgraph.skeleton.scoring.detection import Announced, detect, event_scores
from crispgraph.skeleton.scoring.evaluation import spelled_as

LOWEST_THRESHOLD = 0.3


def gestures_in(recordings: Sequence[Recording], detector: Detector) -> list[Recording]:
    """With the marks spelled as the classes are, and without those of the background."""
    classes, silent = list(map(str, detector.labels)), set(map(str, detector.background))

    def gestures_of(recording: Recording) -> Recording:
        labels = spelled_as(classes, [span.label for span in recording.spans])
        spans = [s._replace(label=one) for s, one in zip(recording.spans, labels, strict=True)]
        return replace(recording, spans=[span for span in spans if span.label not in silent])

    return list(map(gestures_of, recordings))


@dataclass(frozen=True)
class Trial:
    """One run at a low threshold tells nearly what a run at each higher one would.

    Attributes:
        recordings: with the marks of the classes that give events.
        announced: each recording's events, down to the threshold of the run.
        basis: "marked recordings", or "spliced clips" for recordings that were made up.
        clips: how many real ones the recordings were made from, if that is known.
        is_held_out: whether the model had not been trained on them.
    """

    recordings: list[Recording]
    announced: list[Announced]
    period: float
    basis: str = "marked recordings"
    is_held_out: bool = True
    clips: int | None = None

    @classmethod
    def of(
        cls,
        model: ClipModel,
        spotter: Spotter | None,
        recordings: Sequence[Recording],
        threshold: float = LOWEST_THRESHOLD,
        **others: Any,
    ) -> "Trial":
        detector = Detector(model, spotter, threshold)
        marked = gestures_in(recordings, detector)
        return cls(marked, detect(detector, recordings), detector.period, **others)

    def events(self, threshold: float = THRESHOLD) -> list[Announced]:
        return [[one for one in own if one[0].confidence >= threshold] for own in self.announced]

    def scores(self, threshold: float = THRESHOLD) -> dict[str, Any]:
        return event_scores(self.recordings, self.events(threshold), self.period)

    def summary(self) -> dict[str, Any]:
        origin = {"basis": self.basis, "held_out": self.is_held_out, "clips": self.clips}
        return self.scores() | origin

    def raised_to(self, power: float) -> "Trial":
        """With every confidence raised to this power."""
        announced = [
            [(replace(event, confidence=event.confidence**power), at) for event, at in own]
            for own in self.announced
        ]
        return replace(self, announced=announced)
