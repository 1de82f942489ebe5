"""One skeleton followed through time: its recent frames, its clock and its pending gesture."""

import numpy as np

from crispgraph.skeleton.body.order import fresh_order
from crispgraph.skeleton.live.picking import Picker, Sighting
from crispgraph.skeleton.live.scanning import Scanner

Found = tuple[Sighting, float, float]
"""A decided gesture, with the times of its first and last frames."""


class Track:
    """An unbroken stretch of frames, in constant memory.

    Args:
        lag: look at each frame this many frames late. It finds the same, at another time.
    """

    def __init__(self, scanner: Scanner, lag: int = 0) -> None:
        model = scanner.model
        self.scanner = scanner
        self.order = fresh_order(1, model.layout.people, *model.intake.shape)
        self.picker = Picker(scanner.longest)
        self.count, self._looked, self._lag = 0, 0, lag
        self._reach = 2 * scanner.lengths[-1]
        self._frames = np.empty((2 * self._reach, len(model.layout.joints), model.dimensions), "f4")
        self._seen = np.empty(2 * self._reach, dtype=bool)
        self._times = np.empty(2 * self._reach)
        self._filled = 0

    def add(self, frame: np.ndarray, seen: bool, time: float) -> None:
        if self._filled == len(self._frames):
            for buffer in (self._frames, self._seen, self._times):
                buffer[: self._reach] = buffer[self._reach :]
            self._filled = self._reach
        row = self._filled
        self._frames[row], self._seen[row], self._times[row] = frame, seen, time
        self._filled += 1
        self.count += 1

    def decide(self, last: bool = False) -> list[Found]:
        """Look at the latest frame. With `last`, no more will come, so nothing stays pending."""
        found = []
        while self._looked < self.count - (0 if last else self._lag):
            self._looked += 1
            found += self._timed(self._look(every=False))
        if last:
            found += self._timed(self._look(every=True) + self.picker.release())
        return found

    def _look(self, every: bool) -> list[Sighting]:
        rows, sightings = self._filled - self.count + self._looked, []
        if self._seen[rows - 1]:
            sightings = self.scanner.scan(
                self._frames[:rows], self._seen[:rows], self._looked, every
            )
        return self.picker.step(sightings, self._looked, self.scanner.hop)

    def _timed(self, decided: list[Sighting]) -> list[Found]:
        return [(one, self._time_of(one.start), self._time_of(one.stop - 1)) for one in decided]

    def _time_of(self, frame: float) -> float:
        row = min(round(frame), self._looked - 1) - self.count + self._filled
        return float(self._times[max(row, 0)])
