"""Clips with their labels and whatever else is known about them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from crispgraph.skeleton.body.layout import Layout
from crispgraph.skeleton.data.stored_clips import StoredClips

_PER_CLIP = ("clips", "labels", "sources", "subjects", "times", "splits", "frame_numbers")


@dataclass(frozen=True)
class Dataset:
    """Every list but `notes` and `recordings` has one entry a clip.

    Attributes:
        clips: float32 arrays (frames, joints, 2 or 3); NaN means not seen. Those of a store
            stay on disk.
        labels: the class of each clip.
        sources: where each clip came from, for messages and reports.
        subjects: who performed each clip, where known.
        layout: the joints' names and bones. Readers number the joints that they do not know.
        times: the time of each frame in seconds, where known.
        splits: "train", "validation" or "test", where the data states a split.
        untrimmed: whether the clips were cut out of longer recordings by labelled spans.
        notes: what was left out or assumed in reading, for the user to see.
        reading: the options that read further files the same way, as JSON-safe values.
        recordings: for untrimmed data, all the whole recordings. Those of a store stay on disk.
        frame_numbers: for clips read whole, what a manifest calls each frame.
    """

    clips: list[np.ndarray] | StoredClips
    labels: list[str]
    sources: list[str]
    subjects: list[str] | None = None
    layout: Layout | None = None
    times: list[np.ndarray] | None = None
    splits: list[str] | None = None
    untrimmed: bool = False
    notes: list[str] = field(default_factory=list)
    reading: dict[str, Any] = field(default_factory=dict)
    recordings: Sequence["Recording"] = field(default_factory=list)
    frame_numbers: list[np.ndarray] | None = None

    def select(self, indices: Iterable[int]) -> "Dataset":
        """The clips at these positions, in this order."""
        chosen = list(indices)
        lists: dict[str, Any] = {
            name: values[chosen] if isinstance(values, StoredClips) else [values[i] for i in chosen]
            for name in _PER_CLIP
            if (values := getattr(self, name)) is not None
        }
        return replace(self, **lists)

    def part(self, *split_names: str) -> "Dataset":
        """The clips of these splits. Where no split is stated, every clip is a "train" clip."""
        splits = self.splits or ["train"] * len(self.clips)
        return self.select(index for index, split in enumerate(splits) if split in split_names)

    def recordings_of(self, split: str | None) -> list["Recording"]:
        """Those that are wholly of this split, or with None or "all", every one."""
        return [one for one in self.recordings if split in (None, "all", one.split or "train")]


class Span(NamedTuple):
    """One gesture within a recording, from row `start` to row `end`, both included."""

    label: str
    start: int
    end: int


@dataclass(frozen=True)
class Recording:
    """A whole recording, with its labelled gestures in order of their start."""

    frames: np.ndarray
    times: np.ndarray | None
    spans: list[Span]
    source: str
    subject: str | None = None
    split: str | None = None
