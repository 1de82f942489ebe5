"""All that the live step holds constant: a model's weights, and what follows from them."""

import math
from collections.abc import Collection

import numpy as np

from crispgraph.core.errors import InputError
from crispgraph.core.names import name_key
from crispgraph.skeleton.model.clip_model import ClipModel
from crispgraph.skeleton.model.network import CLIPS_AT_ONCE
from crispgraph.skeleton.model.spotter import Spotter

THRESHOLD = 0.7
BACKGROUND_NAMES = {"background", "idle", "negative", "nogesture", "none", "nothing", "other"}
# How much faster than its quickest clips, or slower than its slowest, a gesture may be.
PACE_MARGIN = 2.5
FEWEST_KEPT, MOST_KEPT = 32, 96
# A network that chooses its joints is meant for a microcontroller, where the past fills the memory.
_KEPT_IF_MICRO = 48

# Without a spotter, windows of many lengths are scored at every tick.
_LENGTH_RATIO = 1.4
_TICKS_A_GESTURE = 16
_LONGEST_TICK_SECONDS = 0.1
_FEWEST_FRAMES = 4
_MOST_KEPT_FOR_WINDOWS = 512


def is_background(label: object) -> bool:
    return name_key(str(label)) in BACKGROUND_NAMES


class Detector:
    """Arrays have an entry for each class, and lengths are in ticks.

    The `spotter` is None for a model that has none, whose clip network then scans windows.
    `threshold` and `background` are those of `Recognizer.stream`.

    Attributes:
        tick: the frames of a tick, at the training rate.
        kept: how many past ticks a track keeps.
        windows: the lengths that are scanned, if there is no spotter.
        tracks_at_once: how many tick together, so that their arrays stay in the cache.
    """

    def __init__(
        self,
        model: ClipModel,
        spotter: Spotter | None,
        threshold: float | None = None,
        background: Collection | None = None,
    ) -> None:
        self.model, self.spotter, profile = model, spotter, model.profile
        self.labels = labels = model.classes_.tolist()
        self.threshold = THRESHOLD if threshold is None else threshold
        if not 0 <= self.threshold <= 1:
            raise InputError(f"The threshold must be from 0 to 1, not {threshold}.")
        self.background = list(filter(is_background, labels) if background is None else background)
        if unknown := [label for label in self.background if label not in labels]:
            raise InputError(f"The model has no class {unknown[0]!r} to treat as background.")
        self.audible = _floats([label not in self.background for label in labels])
        self.period = profile.period
        self.least_movement = _floats(profile.least_movement) * (self.threshold > 0)
        self.usual_score = _floats(profile.usual_score)
        self.usual_familiarity = _floats(profile.usual_familiarity)

        shortest, longest = _floats(profile.shortest), _floats(profile.longest)
        longest = np.maximum(longest, _FEWEST_FRAMES)
        if spotter:
            self.tick, self.power, lasting = spotter.tick, spotter.power, np.array(spotter.lasting)
        else:
            self.tick, self.power = _tick_for_windows(model), 1.0
            lasting = np.equal(profile.least_movement, 0) | bool(model.window)
        self.lasting = _floats(lasting)
        self.shortest = shortest / PACE_MARGIN / self.tick
        # Any stretch of a lasting class is as good as the whole, so a usual one is judged.
        self.longest = np.where(lasting, longest, longest * PACE_MARGIN) / self.tick

        most = _KEPT_IF_MICRO if model.network.chooses else MOST_KEPT
        most = most if spotter else _MOST_KEPT_FOR_WINDOWS
        self.kept = min(max(math.ceil(self.longest.max()) + 8, FEWEST_KEPT), most)
        low = min(max(self.shortest.min(), _FEWEST_FRAMES / self.tick), self.kept)
        high = max(min(self.longest.max(), self.kept), low)
        count = 1 + math.ceil(math.log(high / low, _LENGTH_RATIO))
        self.windows = _floats(np.geomspace(low, high, count))
        self.tracks_at_once = 256 if spotter else max(CLIPS_AT_ONCE // count, 1)


def _tick_for_windows(model: ClipModel) -> int:
    profile = model.profile
    usual = np.median(np.sqrt(np.multiply(profile.shortest, profile.longest)))
    cap = _LONGEST_TICK_SECONDS * (profile.frame_rate or math.inf)
    return max(1, round(min(usual / _TICKS_A_GESTURE, cap)))


def _floats(values: object) -> np.ndarray:
    return np.array(values, np.float32)
