"""A recording with a label for each frame."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from crispgraph.skeleton.data.clip import times_of
from crispgraph.skeleton.data.clips import LARGEST_COORDINATE, check_values, checked_times
from crispgraph.skeleton.data.dataset import Span
from crispgraph.skeleton.live.detector import Detector
from crispgraph.skeleton.live.stream import Event
from crispgraph.skeleton.live.time_unit import in_seconds
from crispgraph.skeleton.segmenting.bouts import find_bouts


@dataclass(frozen=True)
class Segmentation:
    """What `Recognizer.segment` returns.

    Attributes:
        events: the bouts in order, on the recording's clock, or else in frame numbers.
        spans: the same bouts, from their first frame's number to their last.
        seconds: each frame's time in seconds; at the training rate if none was given.
    """

    events: list[Event]
    spans: list[Span]
    seconds: np.ndarray

    @classmethod
    def of(cls, detector: Detector, given: Any, times: Any, name: str) -> "Segmentation":
        [frames] = detector.model.intake.arrange([given], lambda _: name)
        if max(np.fmax.reduce(frames, None), -np.fmin.reduce(frames, None)) > LARGEST_COORDINATE:
            check_values([frames], lambda _: name)
        clock = times_of(given) if times is None else times
        if clock is None:
            clock = np.arange(len(frames))
            seconds = clock * detector.period
        else:
            clock = checked_times(clock, len(frames), name)
            seconds = in_seconds(clock, detector.period)
        bouts, labels = find_bouts(detector, frames, seconds, name), detector.labels
        return cls(
            [Event(labels[t], clock[a].item(), clock[b].item(), sure) for t, a, b, sure in bouts],
            [Span(labels[target], start, end) for target, start, end, _ in bouts],
            seconds,
        )

    @cached_property
    def labels(self) -> list[Any]:
        """A class for each frame, or None."""
        labels: list[Any] = [None] * len(self.seconds)
        for label, start, end in self.spans:
            labels[start : end + 1] = [label] * (end + 1 - start)
        return labels

    @cached_property
    def durations(self) -> list[float]:
        """Each bout's, in seconds. Its last frame lasts as long as a usual one."""
        frame = float(np.median(np.diff(self.seconds))) if len(self.seconds) > 1 else 0.0
        return [
            float(self.seconds[end] - self.seconds[start]) + frame for _, start, end in self.spans
        ]

    def summary(self) -> dict[Any, dict[str, float]]:
        """For each class that occurs: its bouts' count, and their total and mean seconds."""
        times: dict[Any, list[float]] = {}
        for span, duration in zip(self.spans, self.durations, strict=True):
            times.setdefault(span.label, []).append(duration)
        return {
            label: {"count": len(own), "total": sum(own), "mean": sum(own) / len(own)}
            for label, own in sorted(times.items())
        }
