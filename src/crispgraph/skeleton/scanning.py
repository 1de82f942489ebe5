"""Scoring the windows of many lengths that end at a track's latest frame."""

import math
from collections.abc import Collection

import numpy as np

from crispgraph.skeleton.clips import namer
from crispgraph.skeleton.networks.geometry import movement
from crispgraph.skeleton.picking import Window
from crispgraph.skeleton.recognizer import Recognizer
from crispgraph.skeleton.resampling import clips_last, resample

LENGTH_RATIO = 1.3
# How much faster or slower than in training a gesture may be.
PACE_MARGIN = 1.7
FEWEST_FRAMES = 4
LEAST_SEEN = 0.5


class Scanner:
    """Shared by all tracks of a stream; it keeps nothing between calls.

    Args:
        silent: the classes that never give a window.
        longest_stride: the most frames between two looks at one window length.
    """

    def __init__(
        self, model: Recognizer, threshold: float, silent: Collection[int], longest_stride: int
    ) -> None:
        self.model, self.threshold = model, threshold
        profile = model.profile
        shortest = np.maximum(np.array(profile.shortest) / PACE_MARGIN, FEWEST_FRAMES)
        longest = np.maximum(np.array(profile.longest) * PACE_MARGIN, shortest * LENGTH_RATIO)
        count = 1 + math.ceil(math.log(longest.max() / shortest.min(), LENGTH_RATIO))
        self.lengths = np.unique(np.geomspace(shortest.min(), longest.max(), count).round())
        self.lengths = self.lengths.astype(int)
        self.allowed = (shortest[:, None] <= self.lengths + 0.5) & (
            self.lengths - 0.5 <= longest[:, None]
        )
        self.allowed[list(silent)] = False
        self.least_movement = np.array(profile.least_movement) * (threshold > 0)
        # A long window changes little from one frame to the next.
        self.strides = np.clip(self.lengths // 10, 2, longest_stride).tolist()

    def scan(self, frames: np.ndarray, seen: np.ndarray, now: int, every: bool) -> list[Window]:
        """The windows that pass the threshold, among those due at frame count `now`, or `every` one.

        `seen` says for each frame whether any joint was seen.
        """
        due = [
            (place, min(length, len(frames)))
            for place, length in enumerate(self.lengths.tolist())
            if (every or (now + place) % self.strides[place] == 0)
            and length <= len(frames) * LENGTH_RATIO
            and np.count_nonzero(seen[-length:]) >= LEAST_SEEN * length
        ]
        if not due:
            return []
        model, network = self.model, self.model.network
        clips = [frames[-length:] for _, length in due]
        chunks = clips_last(resample(clips, network.anatomy, network.chunks, namer(None)))
        scores = model.gesture_scores(np, model.forward(chunks)[1])
        windows = [
            (column, Window(target, now - length, now, float(scores[target, column])))
            for column, ((place, length), target) in enumerate(
                zip(due, scores.argmax(axis=0).tolist(), strict=True)
            )
            if self.allowed[target, place] and scores[target, column] >= self.threshold
        ]
        if not windows:
            return []
        moved = movement(np, chunks, model.forward.anatomy)
        return [w for column, w in windows if moved[column] >= self.least_movement[w.target]]
