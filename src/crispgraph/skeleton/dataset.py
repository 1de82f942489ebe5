"""Clips with their labels and whatever else is known about them."""

from dataclasses import dataclass

import numpy as np

from crispgraph.skeleton.layout import Layout


@dataclass(frozen=True)
class Dataset:
    """Every list has one entry a clip.

    Attributes:
        clips: float32 arrays (frames, joints, 2 or 3); NaN means not seen.
        labels: the class of each clip.
        sources: where each clip came from, for messages and reports.
        subjects: who performed each clip, where known.
        layout: the joints' names and bones, where known.
        times: the time of each frame in seconds, where known.
        splits: "train", "validation" or "test", where the data states a split.
    """

    clips: list[np.ndarray]
    labels: list[str]
    sources: list[str]
    subjects: list[str] | None = None
    layout: Layout | None = None
    times: list[np.ndarray] | None = None
    splits: list[str] | None = None
