"""Scoring the windows of many lengths that end at a track's latest frame."""

import math
from collections.abc import Collection

import numpy as np

from crispgraph.skeleton.data.clips import namer
from crispgraph.skeleton.live.picking import Sighting
from crispgraph.skeleton.model.clip_model import ClipModel
from crispgraph.skeleton.model.networks.geometry import movement
from crispgraph.skeleton.model.resampling import clips_last, resample

LENGTH_RATIO = 1.4
# How much faster than its quickest clips, or slower than its slowest, a gesture may be.
PACE_MARGIN = 2.5
FEWEST_FRAMES = 4
LEAST_SEEN = 0.5
LOOKS_A_GESTURE = 16
LONGEST_HOP_SECONDS = 0.1
MOST_HOPS = 2


class Scanner:
    """Shared by all tracks of a stream; it keeps nothing between calls.

    Args:
        silent: the classes that are never sighted.
    """

    def __init__(self, model: ClipModel, threshold: float, silent: Collection[int]) -> None:
        self.model, self.threshold, self.silent = model, threshold, silent
        profile = model.profile
        self.shortest = np.array(profile.shortest) / PACE_MARGIN
        self.longest = np.maximum(profile.longest, FEWEST_FRAMES) * PACE_MARGIN
        self.least_movement = np.array(profile.least_movement) * (threshold > 0)
        self.usual_score = np.array(profile.usual_score)
        self.usual_familiarity = np.array(profile.usual_familiarity)

        low, high = max(self.shortest.min(), FEWEST_FRAMES), self.longest.max()
        lengths = np.geomspace(low, high, 1 + math.ceil(math.log(high / low, LENGTH_RATIO)))
        self.lengths: list[int] = np.unique(lengths.round()).astype(int).tolist()

        usual_length = np.median(np.sqrt(np.multiply(profile.shortest, profile.longest)))
        cap = LONGEST_HOP_SECONDS * (profile.frame_rate or math.inf)
        # Windows are scored together, once a hop, since each call has a large fixed cost.
        self.hop = max(1, round(min(usual_length / LOOKS_A_GESTURE, cap)))
        # A long window changes little from one hop to the next.
        self.strides = [min(max(length // (8 * self.hop), 1), MOST_HOPS) for length in self.lengths]

    def scan(self, frames: np.ndarray, seen: np.ndarray, now: int, every: bool) -> list[Sighting]:
        """What passes the threshold in the windows due at frame count `now`, or in `every` one.

        `seen` says for each frame whether any joint was seen.
        """
        hops, between_hops = divmod(now, self.hop)
        if between_hops and not every:
            return []
        due = [
            (min(length, len(frames)), stride * self.hop)
            for place, (length, stride) in enumerate(zip(self.lengths, self.strides, strict=True))
            if (every or (hops + place) % stride == 0)
            and length <= len(frames) * LENGTH_RATIO
            and np.count_nonzero(seen[-length:]) >= LEAST_SEEN * length
        ]
        if not due:
            return []
        network = self.model.network
        clips = [frames[-length:] for length, _ in due]
        means = resample(clips, network.anatomy, network.chunks, namer(None))
        embeddings, outputs = self.model.quick(means)
        targets = outputs[: network.classes].argmax(axis=0)
        scores = self.model.readout.gesture_score(outputs) / self.usual_score[targets]
        if scores.max() < self.threshold:
            return []

        familiarity = self.model.readout.familiarity(embeddings, outputs)
        scores *= np.minimum(familiarity / self.usual_familiarity[targets], 1)
        lengths, strides = np.array(due).T
        late_starts, late_ends = self.model.readout.edges(outputs)
        starts = np.maximum(now - lengths * (1 - late_starts), now - len(frames))
        stops = now + lengths * late_ends
        movements = movement(np, clips_last(means), self.model.forward.anatomy)
        passed = (
            (scores >= self.threshold)
            & (movements >= self.least_movement[targets])
            & (self.shortest[targets] <= stops - starts)
            & (stops - starts <= self.longest[targets])
        )
        rows = zip(*(c.tolist() for c in (targets, starts, stops, scores, strides)), strict=True)
        return [
            Sighting(*row)
            for row, clip, is_likely in zip(rows, clips, passed, strict=True)
            if is_likely
            and row[0] not in self.silent
            and not (self.least_movement[row[0]] and _is_only_jitter(clip))
        ]


def _is_only_jitter(frames: np.ndarray) -> bool:
    """Von Neumann's test: under mere noise, a joint's squared steps sum to twice its squared
    deviations from its mean. Under any real movement they sum to far less."""
    seen = ~np.isnan(frames)
    mean = np.where(seen, frames, 0).sum(axis=0) / np.maximum(seen.sum(axis=0), 1)
    deviations = np.where(seen, frames - mean, 0)
    steps = deviations[1:] - deviations[:-1]
    squares = (np.einsum("tjc,tjc->j", values, values) for values in (steps, deviations))
    return bool(np.greater_equal(*squares).all())
