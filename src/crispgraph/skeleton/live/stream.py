"""Live recognition in Python: push frames, get events. It keeps tracks and times for `step`."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from crispgraph.core.arrays import Arrays
from crispgraph.core.errors import InputError
from crispgraph.skeleton.data.clips import LARGEST_COORDINATE
from crispgraph.skeleton.live.clock import flushing_seconds
from crispgraph.skeleton.live.detector import Detector
from crispgraph.skeleton.live.step import current, fresh_state, step
from crispgraph.skeleton.live.time_unit import TimeUnit
from crispgraph.skeleton.live.track_states import TrackStates

MOST_TRACKS = 1000
# Float32 must still tell an event's ends apart after the gap that settles it.
_LONGEST_GAP = 1e4


@dataclass(frozen=True)
class Event:
    """One gesture. `start` and `end` are the times of its first and last frames, on the clock
    given to `push`, or else frame numbers counted from 0."""

    label: Any
    start: float
    end: float
    confidence: float
    track: Hashable = None


@dataclass(frozen=True)
class Current:
    """What is going on. `since` is when it began, like an event's `start`. With nothing going on,
    `label` and `since` are None."""

    label: Any = None
    confidence: float = 0.0
    since: float | None = None


class Stream:
    """Detects gestures causally, in constant memory, on any number of tracks.

    A call that raises `InputError` leaves the stream as it was.
    """

    def __init__(self, detector: Detector) -> None:
        self.background, self._detector = detector.background, detector
        self._intake, self.layout = detector.model.intake, detector.model.layout
        self._nobody = np.full(self._intake.shape, np.nan, np.float32)
        self._unit = TimeUnit(detector.period)
        # Beside the step's state: the last frame's time or number, and whether it was a time.
        own = {"time": np.full(1, -np.inf), "is_timed": np.zeros(1, bool)}
        self._tracks = TrackStates(fresh_state(detector, 1) | own)

    def push(self, frame: Any, time: float | None = None, track: Hashable = None) -> list[Event]:
        """Take the next frame, and return the events that it settles, usually none.

        Args:
            frame: (joints, coordinates), or None if nobody is seen.
            time: in seconds, never falling. Give it for all of a track's frames or for none.
            track: whose frame it is. Tracks are independent.
        """
        return self._push((track,), self.taken_in(frame)[None], time)

    def push_all(self, frames: Any, time: float | None = None) -> list[Event]:
        """`push` for many tracks at once, at a fraction of the cost.

        Args:
            frames: {track: frame}, or an array (tracks, joints, coordinates) for tracks 0, 1, …
        """
        if isinstance(frames, np.ndarray) and frames.ndim == 3:
            tracks, stack = tuple(range(len(frames))), self._intake.frames(frames, "Each frame")
        elif isinstance(frames, Mapping | list | tuple):
            given = frames if isinstance(frames, Mapping) else dict(enumerate(frames))
            tracks, stack = tuple(given), np.array([self.taken_in(one) for one in given.values()])
        else:
            raise InputError("Give {track: frame}, or an array (tracks, joints, coordinates).")
        return self._push(tracks, stack, time) if tracks else []

    def current(self, track: Hashable = None) -> Current:
        """What is going on now, as far as can be told before it is over."""
        if track not in self._tracks:
            return Current()
        state = self._tracks.of((track,))
        index, confidence, seconds = current(np, self._detector, state)[0].tolist()
        if index < 0:
            return Current()
        return Current(self._detector.labels[int(index)], confidence, self._ago(state, 0, seconds))

    def flush(self, *tracks: Hashable) -> list[Event]:
        """End these tracks, or all of them, and return the gestures that were still undecided."""
        known = tuple(one for one in dict.fromkeys(tracks or self._tracks) if one in self._tracks)
        if not known:
            return []
        state, gap = self._tracks.of(known), flushing_seconds(self._detector)
        self._tracks.remove(known)
        frames = np.broadcast_to(self._nobody, (len(known), *self._nobody.shape))
        return self._step(known, state, frames, np.full(len(known), gap), state, gap)[0]

    def taken_in(self, given: Any) -> np.ndarray:
        """A frame with the model's joints."""
        if given is None:
            return self._nobody
        frame = self._intake.frames(given)
        if frame.ndim != 2:
            raise InputError(f"The frame has the shape {frame.shape}. Push one frame at a time.")
        return frame

    @property
    def seconds_a_unit(self) -> float:
        """Of the times that it is given."""
        return self._unit.seconds

    def _push(self, tracks: tuple[Hashable, ...], frames: np.ndarray, time: Any) -> list[Event]:
        if np.fmax.reduce(np.abs(frames), None) > LARGEST_COORDINATE:
            raise InputError("The frame has an infinite value. Use NaN for an unseen joint.")
        state = self._tracks.of(tracks)
        before, is_timed = state["time"], time is not None
        is_known = before > -np.inf
        if (is_known & (state["is_timed"] != is_timed)).any():
            raise InputError("Give a time with every frame of a track, or with none.")
        if is_timed:
            now = np.full(len(tracks), _checked(time, before.max()))
            if is_known[0]:
                self._unit.note(float(now[0] - before[0]))
            elapsed = (now - before) * self._unit.seconds
        else:
            now, elapsed = np.maximum(before + 1, 0), np.full(len(tracks), self._detector.period)
        clock = {"time": now, "is_timed": np.full(len(tracks), is_timed)}
        gaps = np.minimum(elapsed, _LONGEST_GAP)
        events, state = self._step(tracks, state, frames, gaps, clock, gaps - elapsed)
        self._tracks.put(tracks, state | clock)
        if (spare := len(self._tracks) - max(MOST_TRACKS, len(tracks))) > 0:
            events += self.flush(*list(self._tracks)[:spare])
        return events

    def _step(
        self,
        tracks: tuple[Hashable, ...],
        state: Arrays,
        frames: np.ndarray,
        elapsed: np.ndarray,
        clock: Arrays,
        ahead: Any,
    ) -> tuple[list[Event], Arrays]:
        """`ahead` is how many seconds later than `clock` the step takes the frames to come."""
        own = {name: array for name, array in state.items() if name not in ("time", "is_timed")}
        found, after = step(np, self._detector, own, frames, elapsed.astype(np.float32)[:, None])
        events = []
        for row in (found[:, 0] >= 0).nonzero()[0].tolist():
            index, confidence, *ages = found[row].tolist()
            shift = float(np.broadcast_to(ahead, len(tracks))[row])
            start, end = (self._ago(clock, row, max(age - shift, 0)) for age in ages)
            label = self._detector.labels[int(index)]
            events.append(Event(label, start, end, confidence, tracks[row]))
        return events, after

    def _ago(self, clock: Arrays, row: int, seconds: float) -> float:
        now = float(clock["time"][row])
        if clock["is_timed"][row]:
            return now - seconds / self._unit.seconds
        return max(round(now - seconds / self._detector.period), 0)


def _checked(time: Any, latest: float) -> float:
    time = time.item() if isinstance(time, np.number) else time
    if not (isinstance(time, int | float) and abs(time) < 1e300 and latest <= float(time)):
        raise InputError(f"The time {time!r} is not a number, or is before the previous frame's.")
    return float(time)
