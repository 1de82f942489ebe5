"""From a flood of overlapping sightings to one event a gesture."""

from dataclasses import dataclass, replace

import numpy as np

SAME_GESTURE = 0.5
STILL_GOING = 0.92
SUPPORT = 2.0


@dataclass(frozen=True)
class Sighting:
    """A gesture as one window saw it: from frame `start` up to frame `stop`, both fractional.

    `support` counts the frames for which windows have seen it.
    """

    target: int
    start: float
    stop: float
    score: float
    support: int

    @property
    def length(self) -> float:
        return self.stop - self.start

    def overlaps(self, other: "Sighting") -> bool:
        shared = min(self.stop, other.stop) - max(self.start, other.start)
        return shared > SAME_GESTURE * min(self.length, other.length)

    def agrees_with(self, other: "Sighting") -> bool:
        return self.target == other.target and self.overlaps(other)


class Picker:
    """Holds the best sighting so far, and decides on it once its end is `patience` frames ago.

    A gesture that goes on and on, such as a held pose, is decided when it outlasts its class's
    entry in `longest`, and then stays quiet until it stops.
    """

    def __init__(self, longest: np.ndarray) -> None:
        self._longest = longest
        self._pending: Sighting | None = None
        self._last: Sighting | None = None

    def step(self, sightings: list[Sighting], now: int, patience: int) -> list[Sighting]:
        """Take what the windows that end at `now` saw, and return what is now decided."""
        decided = []
        if best := self._best_new(sightings):
            if self._pending and not best.overlaps(self._pending):
                decided += self.release()
            self._pending = _merged(self._pending, best) if self._pending else best
        if (pending := self._pending) and (
            now - pending.stop >= patience or pending.length > self._longest[pending.target]
        ):
            decided += self.release()
        return decided

    def release(self) -> list[Sighting]:
        """Decide now. The lower its score, the longer a gesture must have been seen."""
        pending, self._pending = self._pending, None
        if pending is None or pending.support < SUPPORT * (1 - pending.score) * pending.length:
            return []
        self._last = pending
        return [pending]

    def _best_new(self, sightings: list[Sighting]) -> Sighting | None:
        ranked = sorted(sightings, key=lambda sighting: -sighting.score)
        if ranked and self._last:
            if ranked[0].agrees_with(self._last):
                self._last = replace(self._last, stop=max(self._last.stop, ranked[0].stop))
            ranked = [sighting for sighting in ranked if not sighting.overlaps(self._last)]
        if not ranked:
            return None
        support = sum(other.support for other in ranked if other.agrees_with(ranked[0]))
        return replace(ranked[0], support=support)


def _merged(pending: Sighting, newer: Sighting) -> Sighting:
    if newer.target != pending.target:
        return max(pending, newer, key=lambda sighting: sighting.score)
    support = pending.support + newer.support
    if newer.score < STILL_GOING * pending.score:
        return replace(pending, support=support)
    start, score = min(newer.start, pending.start), max(newer.score, pending.score)
    return Sighting(newer.target, start, newer.stop, score, support)
