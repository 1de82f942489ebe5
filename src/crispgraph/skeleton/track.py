"""One skeleton followed through time: its recent frames, its clock and its pending gesture."""

import numpy as np

from crispgraph.skeleton.identity import IdentityKeeper
from crispgraph.skeleton.picking import Picker, Window
from crispgraph.skeleton.scanning import Scanner

Found = tuple[Window, float, float]
"""A decided window, with the times of its first and last frames."""


class Track:
    """An unbroken stretch of frames, in constant memory."""

    def __init__(self, scanner: Scanner) -> None:
        model = scanner.model
        self.scanner = scanner
        self.keeper = IdentityKeeper(model.layout.people)
        self.picker = Picker()
        self.count = 0
        self._reach = int(scanner.lengths[-1])
        self._frames = np.empty((2 * self._reach, len(model.layout.joints), model.dimensions), "f4")
        self._seen = np.empty(2 * self._reach, dtype=bool)
        self._times = np.empty(2 * self._reach)
        self._filled = 0
        self._time_of: dict[int, float] = {}

    def add(self, frame: np.ndarray, seen: bool, time: float) -> None:
        if self._filled == len(self._frames):
            for buffer in (self._frames, self._seen, self._times):
                buffer[: self._reach] = buffer[self._reach :]
            self._filled = self._reach
        row = self._filled
        self._frames[row], self._seen[row], self._times[row] = frame, seen, time
        self._filled += 1
        self.count += 1

    def decide(self, patience: int, last: bool = False) -> list[Found]:
        """Look at the latest frame. With `last`, no more will come, so nothing stays pending."""
        rows = self._filled
        windows = []
        if rows and self._seen[rows - 1]:
            windows = self.scanner.scan(self._frames[:rows], self._seen[:rows], self.count, last)
        for window in windows:
            for frame in (window.start, window.stop - 1):
                self._time_of[frame] = float(self._times[frame - self.count + rows])
        decided = self.picker.step(windows, self.count, patience)
        if last:
            decided += self.picker.release()
        found = [(w, self._time_of[w.start], self._time_of[w.stop - 1]) for w in decided]
        # A pending gesture can outlast the buffer, so its two times are kept apart from it.
        pending = self.picker.pending
        ends = (pending.start, pending.stop - 1) if pending else ()
        self._time_of = {frame: self._time_of[frame] for frame in ends}
        return found
