"""Scenes: long recordings spliced from the footage, as a stream might show it, a pose a tick.

Between gestures comes real unmarked movement where there is any, and else movement made to be no
gesture: rests, drifts, parts of gestures, and gestures turned askew or moved to other joints.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from crispgraph.skeleton.learning.footage import Footage, Mark, Stretch, gaps_in
from crispgraph.skeleton.learning.motions import drifting, passage, turns, uneven_pace
from crispgraph.skeleton.learning.symmetry import Symmetry

SCENE_TICKS = 256
LONGEST_GESTURE = 90
# People record their examples slowly, and perform up to this many times faster.
_SLOWEST, _FASTEST = 0.5, 3.5
_NO_PAUSE, _REPEATED = 0.3, 0.3
_REAL_SHARE, _EXCERPT_TICKS = 0.5, 120
_LARGEST_PART = 0.4
_OWN_PACE = 0.8, 1.25


@dataclass(frozen=True)
class Cast:
    """The kinds of class, as masks, and how they are shown.

    Attributes:
        held: a pose.
        lasting: a pose or an activity, which may go on for any time.
        silent: what the user recorded to be ignored.
        paced: told from another by its speed, which must then be kept.
    """

    held: np.ndarray
    lasting: np.ndarray
    silent: np.ndarray
    paced: np.ndarray
    tick: int
    symmetries: Sequence[Symmetry]


class Splicer:
    """Makes scenes from the clips at `rows`, and from their surroundings."""

    def __init__(
        self, footage: Footage, rows: np.ndarray, cast: Cast, random: np.random.Generator
    ) -> None:
        self.footage, self.cast, self.random, self.rows = footage, cast, random, rows
        targets = footage.targets[rows]
        self.members = {int(target): rows[targets == target] for target in np.unique(targets)}
        self.moving = rows[~(cast.held | cast.silent)[targets]]
        self.silent = rows[cast.silent[targets]]
        stretches = footage.stretches(rows)
        marked = [(one, mark) for one in stretches for mark in one.marks]
        by_class = [[one for one in marked if one[1].target == target] for target in self.members]
        self.marked = list(filter(None, by_class))
        self.gaps = [gap for gap in gaps_in(stretches) if self._ticks_of(gap) > 4]
        self.size = float(footage.anatomy.size[0])
        self._parts: list[np.ndarray] = []
        self._marks: list[Mark] = []
        self._ticks = 0

    def scene(self) -> tuple[np.ndarray, list[Mark]]:
        """Poses (ticks, joints, coordinates), of which there are at least `SCENE_TICKS`."""
        self._parts, self._marks, self._ticks = [], [], 0
        is_real = bool(self.marked) and (self._chance(_REAL_SHARE) or self.footage.is_tiled)
        while self._ticks < SCENE_TICKS:
            self._excerpt() if is_real else self._gesture()
        self._join(self._filler(), 4)
        return np.concatenate(self._parts), self._marks

    def _gesture(self) -> None:
        """One gesture, and what leads up to it."""
        lasting, before = self.cast.lasting, self._marks[-1].target if self._marks else None
        target, is_tight = self._any(list(self.members)), self._chance(_NO_PAUSE)
        if before is not None and is_tight and not lasting[before] and self._chance(_REPEATED):
            target = before
        must_part = before is not None and bool(lasting[before])
        is_tight &= not (must_part and target == before)
        if not is_tight:
            if self._parts and not must_part and self._chance(0.6):
                self._add(self._resting(self._parts[-1][-1], self._count(2, 40)))
            for _ in range(self.random.integers(must_part, 3)):
                self._join(self._filler(), self._count(1, 8))

        poses = self._performed(target)
        rest = 0 if is_tight or lasting[target] or self._chance(0.5) else self._count(1, 20)
        poses = np.concatenate([np.repeat(poses[:1], rest, axis=0), poses])
        self._join(poses, self._count(1, 4) - 1 if is_tight else self._count(1, 10), is_tight)
        self._marks.append(Mark(target, self._ticks - len(poses) + rest, self._ticks))

    def _performed(self, target: int) -> np.ndarray:
        members, random = self.members[target], self.random
        if self.cast.held[target]:
            poses = self._held(self.footage.clip(self._any(members)))
        elif self.cast.lasting[target]:
            poses, ticks = self._piece(self.footage.clip(self._any(members))), self._count(12, 160)
            while len(poses) < ticks:
                more = self._piece(self.footage.clip(self._any(members)))
                more += poses[-1].mean(axis=0) - more[0].mean(axis=0)
                poses = np.concatenate([poses, passage(poses[-1], more[0], 1), more])
        else:
            first, last = 0.2 * random.random(2) ** 3
            poses = self._played(self._any(members), first, 1 - last)
        middle = poses.mean(axis=0)
        poses = middle + (poses - middle) * random.uniform(0.75, 1.2)
        if self._chance(0.5):
            poses = drifting(poses, self._scale(0.01, 0.15), self.size, random)
        return self._rearranged(poses, [target])

    def _held(self, clip: Stretch) -> np.ndarray:
        """Into the pose and out of it as recorded, with a hold of any length between."""
        edge, hold = min(self._ticks_of(clip) / 5, 8), self._count(8, 160)
        ends = (0.2, 0.8) if self._chance(0.7) else (self.random.uniform(0.3, 0.7),) * 2
        knots = np.cumsum([0, edge, hold, edge])
        shares = np.interp(np.arange(int(knots[-1])), knots, [0, *ends, 1])
        return self.footage.poses(clip, shares * (len(clip.frames) - 1), self.cast.tick)

    def _excerpt(self) -> None:
        """A part of a real recording, mostly around a gesture, that cuts none short."""
        stretch, mark = self._any(self._any(self.marked))
        random, rows = self.random, len(stretch.frames)
        speed = self._scale(*(_OWN_PACE if self.cast.paced.any() else (0.65, 1.5)))
        step = self.cast.tick / stretch.pace * speed
        middle = random.uniform(*((mark.start, mark.stop) if self._chance(0.8) else (0, rows)))
        first, last = middle - _EXCERPT_TICKS / 2 * step, middle + _EXCERPT_TICKS / 2 * step
        marks = [one for one in stretch.marks if one.start < last and one.stop > first]
        for one in (one for one in marks if one.stop - one.start < LONGEST_GESTURE * step):
            first, last = min(first, one.start), max(last, one.stop + 4 * step)
        first, last = max(first, 0), min(last, rows - 1)
        ticks = np.arange(max(round((last - first) / step), 2))
        places = np.exp(0.25 * np.sin(ticks * random.uniform(0.05, 0.4) + random.uniform(0, 7)))
        places = first + (places.cumsum() - places[0]) / places[1:].sum() * (last - first)
        poses = self.footage.poses(stretch, places, self.cast.tick)
        between = 0 if self.footage.is_tiled else self._count(1, 8)
        self._join(self._rearranged(poses, [one.target for one in marks]), between)
        for target, *ends in marks:
            start, stop = np.searchsorted(places, np.subtract(ends, 0.5)) + self._ticks - len(poses)
            self._marks.append(Mark(target, min(start, stop - 1), stop))

    def _filler(self) -> np.ndarray:
        random, kind = self.random, self.random.random()
        if len(self.silent) and self._chance(0.4):
            return self._piece(self.footage.clip(self._any(self.silent)))
        if self.gaps and self._chance(0.5):
            return self._piece(self._any(self.gaps))
        if not len(self.moving):  # between two poses is neither
            one, other = (self._pose(self._any(self.rows), 0.5) for _ in range(2))
            strange = one + np.roll(other - other.mean(axis=0), 1, axis=0) * random.uniform(0.2, 1)
            return self._resting(strange, self._count(2, 20))
        row = self._any(self.moving)
        if kind < 0.25:
            width = random.uniform(0.1, _LARGEST_PART)
            first = self._any([0, 1 - width, random.uniform(0, 1 - width)])
            part = self._played(row, first, first + width)
            there_and_back = np.concatenate([part, part[::-1]]) if width < 0.25 else part
            return self._any([part, part[::-1], there_and_back])
        pose = self._pose(row, self._any([0, 1, random.random()]))
        if self._chance(0.3):
            other = self._pose(self._any(self.rows), random.random())
            pose = pose + (other - pose) * random.uniform(0, 0.5)
        if kind < 0.7:
            still = np.repeat(pose[None], self._count(4, 30), axis=0)
            bones = self._scale(0.1, 2)
            return still if kind < 0.45 else drifting(still, bones, self.size, random)
        moves = self._played(self._any(self.moving), 0, 1, longest=40)
        askew = turns(random.uniform(1.2, math.pi, 1), pose.shape[1], random)[0]
        moves = (moves - moves[0]) @ askew * random.uniform(0.2, 1)
        return pose + np.roll(moves, random.integers(len(pose)) * self._chance(0.5), axis=1)

    def _played(self, row: int, first: float, last: float, longest: int = 0) -> np.ndarray:
        """A clip between these shares of its length, at another pace."""
        clip = self.footage.clip(row)
        speed = self._scale(_SLOWEST, _FASTEST) if self._chance(0.6) else self._scale(0.75, 1.33)
        if self.cast.paced[self.footage.targets[row]]:
            speed = self._scale(*_OWN_PACE)
        ticks = round((last - first) * self._ticks_of(clip) / speed)
        shares = uneven_pace(min(max(ticks, 4), longest or LONGEST_GESTURE), self.random)
        rows = (first + (last - first) * shares) * (len(clip.frames) - 1)
        # A tick blurs a quick performance more.
        return self.footage.poses(clip, rows, self.cast.tick * max(speed, 1))

    def _piece(self, stretch: Stretch) -> np.ndarray:
        """From anywhere within it, at about its own pace."""
        step, rows = self.cast.tick / stretch.pace * self._scale(0.7, 1.4), len(stretch.frames)
        length = min(self._scale(8, 60) * step, rows)
        places = self.random.uniform(0, rows - length) + np.arange(0, length, step)
        return self.footage.poses(stretch, places, self.cast.tick)

    def _pose(self, row: int, share: float) -> np.ndarray:
        clip = self.footage.clip(row)
        return self.footage.poses(clip, np.array([share * len(clip.frames)]), self.cast.tick)[0]

    def _resting(self, pose: np.ndarray, ticks: int) -> np.ndarray:
        still = np.repeat(pose[None], ticks, axis=0)
        bones = self._scale(0.01, 0.3)
        return drifting(still, bones, self.size, self.random) if self._chance(0.5) else still

    def _rearranged(self, poses: np.ndarray, targets: list[int]) -> np.ndarray:
        for symmetry in self.cast.symmetries:
            if symmetry.classes[targets].all() and self._chance(0.5):
                poses = symmetry(poses)
        return poses

    def _join(self, poses: np.ndarray, ticks: int, may_leap: bool = False) -> None:
        """Add the poses near where the scene has got to, after a passage of so many ticks."""
        last = self._parts[-1][-1] if self._parts else poses[0] - poses[0].mean(axis=0)
        reach = self.size * self._scale(0.1, 4) * (1 if may_leap else 0.3)
        shift = (
            last.mean(axis=0) - poses[0].mean(axis=0) + self.random.normal(0, reach, len(last.T))
        )
        poses = poses + shift.astype(np.float32)
        if self._parts and ticks:
            self._add(passage(last, poses[0], ticks))
        self._add(poses)

    def _add(self, poses: np.ndarray) -> None:
        self._parts.append(poses)
        self._ticks += len(poses)

    def _ticks_of(self, stretch: Stretch) -> float:
        return len(stretch.frames) * stretch.pace / self.cast.tick

    def _any(self, items: Any) -> Any:
        return items[int(self.random.random() * len(items))]

    def _chance(self, share: float) -> bool:
        return self.random.random() < share

    def _scale(self, low: float, high: float) -> float:
        """Even in its logarithm."""
        return low * (high / low) ** self.random.random()

    def _count(self, low: int, high: int) -> int:
        return int(self._scale(low, high))
