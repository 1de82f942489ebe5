"""Live recognition: push frames, get events."""

import math
from collections import deque
from collections.abc import Collection, Hashable
from dataclasses import dataclass, field
from statistics import median
from typing import Any

import numpy as np

from crispgraph.core.errors import InputError
from crispgraph.skeleton.body.layout import name_key
from crispgraph.skeleton.body.order import keep_order
from crispgraph.skeleton.body.unseen import mark_unseen
from crispgraph.skeleton.data.clips import LARGEST_COORDINATE
from crispgraph.skeleton.live.scanning import Scanner
from crispgraph.skeleton.live.track import Found, Track
from crispgraph.skeleton.model.clip_model import ClipModel

THRESHOLD = 0.7
BREAK_SECONDS = 0.5
ASSUMED_FRAME_RATE = 30.0
MOST_TRACKS = 1000
# Tracks that start together would all be scanned on the same frames, so crowds take turns.
TRACKS_A_TURN = 16
# Times that would have each frame repeated more often are not in seconds, so frames are counted.
MOST_REPEATS = 10
BACKGROUND_NAMES = {"background", "idle", "negative", "nogesture", "none", "nothing", "other"}


@dataclass(frozen=True)
class Event:
    """One gesture. `start` and `end` are the times of its first and last frames, in the seconds
    given to `push`, or else frame numbers counted from 0."""

    label: Any
    start: float
    end: float
    confidence: float
    track: Hashable = None


@dataclass
class _Feed:
    """What has arrived for one track; `track` is None while the skeleton is lost."""

    track: Track | None = None
    pushed: int = 0
    timed: bool = False
    time: float = -math.inf
    seen_at: float = -math.inf
    next_tick: float = 0.0
    frame: np.ndarray = field(default_factory=lambda: np.empty(0))
    intervals: deque[float] = field(default_factory=lambda: deque(maxlen=9))


class Stream:
    """Detects gestures causally, in constant memory, on any number of tracks.

    Args:
        threshold: the least confidence of an event, by default 0.7. 0 turns rejection off.
        background: the classes that give no events. By default, any that is called background,
            idle, negative, no gesture, none, nothing or other.
    """

    def __init__(
        self,
        model: ClipModel,
        threshold: float | None = None,
        background: Collection | None = None,
    ) -> None:
        self._labels = labels = model.classes_.tolist()
        threshold = THRESHOLD if threshold is None else threshold
        if not 0 <= threshold <= 1:
            raise InputError(f"The threshold must be from 0 to 1, not {threshold}.")
        if background is None:
            background = [label for label in labels if name_key(str(label)) in BACKGROUND_NAMES]
        if unknown := [label for label in background if label not in labels]:
            raise InputError(f"The model has no class {unknown[0]!r} to treat as background.")
        self.background = list(background)
        self._shape = (len(model.layout.joints), model.dimensions)
        self._used, self._layout = model.joints_, model.layout
        self._model_rate = model.profile.frame_rate
        silent = [labels.index(label) for label in background]
        self._scanner = Scanner(model, threshold, silent)
        self._feeds: dict[Hashable, _Feed] = {}

    def push(self, frame: Any, time: float | None = None, track: Hashable = None) -> list[Event]:
        """Take the next frame, and return the events that it settles, usually none.

        A frame that raises `InputError` leaves the stream as it was.

        Args:
            frame: (joints, coordinates) with NaN for unseen joints, or None if nobody is seen.
            time: in seconds, rising. Give it for all of a track's frames or for none.
            track: whose frame it is. Tracks are independent.
        """
        pose, seen = self._checked(frame)
        feed = self._feeds.get(track) or _Feed(timed=time is not None)
        now = self._checked_time(feed, time)
        self._feeds.pop(track, None)
        self._feeds[track] = feed
        events = self.flush(next(iter(self._feeds))) if len(self._feeds) > MOST_TRACKS else []

        interval = median(feed.intervals) if feed.intervals else 0.0
        rate = self._model_rate or ASSUMED_FRAME_RATE
        longest_break = max(BREAK_SECONDS, 4 * interval) if feed.timed else BREAK_SECONDS * rate
        found = []
        if feed.track and now - feed.seen_at > longest_break:
            found, feed.track = feed.track.decide(last=True), None
        if seen and not feed.track:
            lag = (len(self._feeds) - 1) // TRACKS_A_TURN % self._scanner.hop
            feed.track, feed.next_tick = Track(self._scanner, lag), now
        if feed.track:
            people = self._layout.people
            poses, feed.track.order = keep_order(np, feed.track.order, pose[None], people)
            pose = poses[0]
            found += self._advance(feed, feed.track, pose, seen, now, interval)

        if feed.timed and feed.pushed:
            feed.intervals.append(now - feed.time)
        feed.frame, feed.time, feed.pushed = pose, now, feed.pushed + 1
        feed.seen_at = now if seen else feed.seen_at
        return events + self._events(found, feed, track)

    def flush(self, *tracks: Hashable) -> list[Event]:
        """End these tracks, or all of them, and return the gestures that were still undecided."""
        events = []
        for track in tracks or list(self._feeds):
            feed = self._feeds.pop(track, None)
            if feed and feed.track:
                events += self._events(feed.track.decide(last=True), feed, track)
        return events

    def _advance(
        self, feed: _Feed, track: Track, pose: np.ndarray, seen: bool, now: float, interval: float
    ) -> list[Found]:
        if not (feed.timed and self._model_rate) or interval * self._model_rate > MOST_REPEATS:
            track.add(pose, seen, now)
            feed.next_tick = now
            return track.decide()
        # Frames are repeated or skipped to arrive at the rate that the model was trained on.
        found, period = [], 1 / self._model_rate
        while feed.next_tick <= now + period / 4:
            early = (now - feed.next_tick) / (now - feed.time)
            between = pose + early * (feed.frame - pose) if track.count and early > 0.25 else pose
            track.add(np.where(np.isnan(between), pose, between), seen, min(feed.next_tick, now))
            found += track.decide()
            feed.next_tick += period
        return found

    def _events(self, found: list[Found], feed: _Feed, track: Hashable) -> list[Event]:
        unit = float if feed.timed else int
        return [
            Event(self._labels[one.target], unit(start), unit(end), min(one.score, 1.0), track)
            for one, start, end in found
        ]

    def _checked(self, frame: Any) -> tuple[np.ndarray, bool]:
        if frame is None:
            return np.full(self._shape, np.nan, dtype=np.float32), False
        try:
            with np.errstate(over="ignore"):
                pose = np.array(frame, dtype=np.float32)
        except (TypeError, ValueError, OverflowError) as error:
            raise InputError(f"The frame is not an array of numbers: {error}") from error
        if pose.shape not in (self._shape, (math.prod(self._shape),)):
            raise InputError(
                f"The frame has the shape {pose.shape}, but the model takes {self._shape[0]} "
                f"joints in {self._shape[1]}D."
            )
        pose = mark_unseen(np, pose.reshape(1, *self._shape), self._layout)[0]
        sizes = np.abs(pose)
        if sizes.max() <= LARGEST_COORDINATE:
            return pose, True
        if (sizes > LARGEST_COORDINATE).any():
            raise InputError("The frame has an infinite value. Use NaN for an unseen joint.")
        return pose, not np.isnan(pose[self._used]).any(axis=1).all()

    @staticmethod
    def _checked_time(feed: _Feed, time: Any) -> float:
        if feed.timed != (time is not None):
            raise InputError("Give a time with every frame of a track, or with none.")
        if time is None:
            return feed.pushed
        if not (isinstance(time, int | float | np.number) and feed.time < time < math.inf):
            raise InputError(f"The time {time!r} is not a number later than the previous frame's.")
        return float(time)
