"""What a spotter can learn from: the clips, and what surrounds those cut from recordings."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from crispgraph.skeleton.body.anatomy import Anatomy
from crispgraph.skeleton.body.identity import keep_identities_in
from crispgraph.skeleton.body.unseen import mark_unseen
from crispgraph.skeleton.data.dataset import Recording
from crispgraph.skeleton.live.clock import BREAK_SECONDS
from crispgraph.skeleton.model.chunking import chunk_weights
from crispgraph.skeleton.model.intake import Intake
from crispgraph.skeleton.model.mending import mended

_MOST_NON_GESTURES = 2000
_MOST_KEPT_BYTES = 1 << 28
# The marks of a gesture vary in length by a factor of 1.5 or less, and those of a bout by over 2.
_BOUT_SPREAD, _FEWEST_BOUTS = 0.7, 6
_TILED = 0.9


class Mark(NamedTuple):
    """A gesture, from row `start` up to row `stop`."""

    target: int
    start: int
    stop: int


class Place(NamedTuple):
    """Where a clip lies in a recording, and the rows around it that are nearer to no other."""

    recording: int
    first: int
    start: int
    stop: int
    last: int


@dataclass(frozen=True)
class Stretch:
    """Frames in a row, of which each stands for `pace` frames at the training rate. One that has a
    `source` is from a recording, and is yet to be taken in. `whole` has the same rows, ready for
    the network, if there was room to keep them."""

    frames: np.ndarray
    pace: float
    marks: Sequence[Mark] = ()
    times: np.ndarray | None = None
    source: str | None = None
    whole: np.ndarray | None = None


def gaps_in(stretches: Sequence[Stretch]) -> list[Stretch]:
    """What lies between the marks."""
    gaps = []
    for one in stretches:
        firsts = np.maximum.accumulate([0, *(mark.stop for mark in one.marks)])
        lasts = [*(mark.start for mark in one.marks), len(one.frames)]
        gaps += [
            replace(
                one, frames=one.frames[rows], marks=(), times=None, whole=_part(one.whole, rows)
            )
            for rows in map(slice, firsts, lasts)
            if rows.start < rows.stop
        ]
    return gaps


def _part(values: np.ndarray | None, rows: slice) -> np.ndarray | None:
    return None if values is None else values[rows]


def places_of(clips: Sequence[np.ndarray], recordings: Sequence[Recording]) -> dict[int, Place]:
    """By the clips' positions. A mark that is not among the clips, such as a test one, keeps its
    surroundings out of training."""

    def key(frames: np.ndarray) -> int:
        return hash((len(frames), frames[0].tobytes(), frames[-1].tobytes()))

    known = {}
    for number, recording in enumerate(recordings):
        spans = sorted((span.start, span.end + 1) for span in recording.spans)
        reach = np.maximum.accumulate([stop for _, stop in spans])
        between = [
            int(stop + start) // 2 for stop, (start, _) in zip(reach, spans[1:], strict=False)
        ]
        ends = [0, *between, len(recording.frames)]
        for (start, stop), first, last in zip(spans, ends, ends[1:], strict=False):
            place = Place(number, min(first, start), start, stop, max(last, stop))
            known[key(recording.frames[start:stop])] = place
    found = {row: known.get(key(clip)) for row, clip in enumerate(clips if known else ())}
    return {row: place for row, place in found.items() if place}


@dataclass(frozen=True)
class Footage:
    """`clips` have been taken in, and `recordings` are taken in as they are read."""

    clips: Sequence[np.ndarray]
    targets: np.ndarray
    times: Sequence[np.ndarray] | None
    recordings: Sequence[Recording]
    places: dict[int, Place]
    intake: Intake
    anatomy: Anatomy
    rate: float | None = None
    _kept: dict[tuple[bool, int], np.ndarray] = field(default_factory=dict)

    @cached_property
    def bouts(self) -> np.ndarray:
        """For each class, whether its marks show an activity that goes on for any time."""
        lengths: list[list[int]] = [[] for _ in range(self.targets.max() + 1)]
        for row, place in self.places.items():
            lengths[self.targets[row]].append(place.stop - place.start)
        return np.array(
            [len(own) >= _FEWEST_BOUTS and np.log(own).std() > _BOUT_SPREAD for own in lengths]
        )

    @cached_property
    def is_tiled(self) -> bool:
        """Whether bouts follow on each other, so that the rest is unmarked, not "no gesture"."""
        marked = sum(place.stop - place.start for place in self.places.values())
        between = sum(
            place.start - place.first if place.first else 0 for place in self.places.values()
        )
        return bool(self.bouts.mean() >= 0.5 and marked >= _TILED * (marked + 2 * between))

    @property
    def has_surroundings(self) -> bool:
        return any((one.first, one.last) != (one.start, one.stop) for one in self.places.values())

    def clip(self, row: int) -> Stretch:
        pace, place = self._pace(self.times[row] if self.times else None), self.places.get(row)
        if place and (around := self._whole(True, place.recording)) is not None:
            return Stretch(self.clips[row], pace, whole=around[place.start : place.stop])
        return Stretch(self.clips[row], pace, whole=self._whole(False, row))

    def stretches(self, rows: np.ndarray) -> list[Stretch]:
        """The parts of recordings that belong to these clips, where there is more than one clip."""
        joined: list[tuple[Place, list[Mark]]] = []
        for place, row in sorted((self.places[row], row) for row in rows if row in self.places):
            mark = Mark(int(self.targets[row]), place.start, place.stop)
            if self.is_tiled:
                place = place._replace(first=place.start, last=place.stop)
            before, marks = joined[-1] if joined else (None, [])
            if before and before.recording == place.recording and place.first <= before.last:
                marks += [mark] * (mark != marks[-1])
                joined[-1] = before._replace(last=max(before.last, place.last)), marks
            else:
                joined.append((place, [mark]))
        return [
            self._stretch(place, marks)
            for place, marks in joined
            if (place.first, place.last) != (place.start, place.stop)
        ]

    def non_gestures(
        self, rows: np.ndarray, chunks: int, random: np.random.Generator
    ) -> np.ndarray:
        """Chunk means of unmarked movement, as long as the clips at `rows`: (pieces, chunks, …)."""
        gaps, pieces = gaps_in(self.stretches(rows)), []
        room = np.array([len(gap.frames) for gap in gaps])
        for row in random.choice(rows, min(int(room.sum()) // 4, _MOST_NON_GESTURES)):
            length = len(self.clips[row]) * random.uniform(0.6, 1.4)
            if (places := np.maximum(room - length, 0)).any():
                at = random.choice(len(gaps), p=places / places.sum())
                middles = (
                    random.uniform(0, places[at]) + (np.arange(chunks) + 0.5) * length / chunks
                )
                piece = self.poses(gaps[at], middles, length / chunks * gaps[at].pace)
                pieces.append(piece - piece.mean(axis=(0, 1)))
        return np.array(pieces, np.float32)

    def poses(self, stretch: Stretch, rows: np.ndarray, tick: float) -> np.ndarray:
        """The used joints' means over a tick around each of these fractional rows, with no NaN."""
        width = tick / stretch.pace
        rows = rows.clip(0, len(stretch.frames) - 1)
        first = max(int(rows.min() - width / 2), 0)
        own = slice(first, int(rows.max() + width / 2) + 2)
        if (frames := _part(stretch.whole, own)) is None:
            frames = self._ready(stretch.frames[own], stretch.source is not None)
        places = (rows - first + 0.5).astype(np.float32)
        offsets = places[:, None] - (np.arange(len(frames), dtype=np.float32) + 0.5)
        means = chunk_weights(np, offsets, np.float32(width)) @ frames.reshape(len(frames), -1)
        return means.reshape(len(rows), *frames.shape[1:])

    def _stretch(self, place: Place, marks: list[Mark]) -> Stretch:
        recording, rows = self.recordings[place.recording], slice(place.first, place.last)
        times, whole = _part(recording.times, rows), _part(self._whole(True, place.recording), rows)
        own = [Mark(target, a - place.first, b - place.first) for target, a, b in marks]
        return Stretch(
            recording.frames[rows], self._pace(times), own, times, recording.source, whole
        )

    def _whole(self, is_recording: bool, number: int) -> np.ndarray | None:
        """Making frames ready is slow where they have gaps."""
        if (key := (is_recording, number)) not in self._kept and self._has_room:
            frames = self.recordings[number].frames if is_recording else self.clips[number]
            self._kept[key] = self._ready(frames, is_recording)
        return self._kept.get(key)

    @cached_property
    def _has_room(self) -> bool:
        frames = sum(len(one.frames) for one in self.recordings) or sum(map(len, self.clips))
        return 4 * frames * len(self.anatomy.joints) * self.intake.dimensions < _MOST_KEPT_BYTES

    def _ready(self, frames: np.ndarray, is_raw: bool) -> np.ndarray:
        if is_raw:
            frames = mark_unseen(np, self.intake.frames(frames), self.intake.layout)
            frames = keep_identities_in([frames], self.intake.layout.people)[0]
        if len(self.anatomy.joints) < frames.shape[1]:
            frames = frames.take(self.anatomy.joints, axis=1)
        return mended(frames, self.anatomy.closeness)

    def _pace(self, times: np.ndarray | None) -> float:
        if times is None or not self.rate or times[-1] <= times[0]:
            return 1.0
        # A break in a recording says nothing about its frame rate.
        intervals = np.minimum(np.diff(times), max(BREAK_SECONDS, 4 / self.rate))
        return float(intervals.mean() * self.rate)
