"""Telling whether a caller's times are seconds."""

import math
from collections import deque

import numpy as np

from crispgraph.skeleton.live.clock import SLOWEST_PACE

_INTERVALS = 32
# A smaller unit is believed if it gives a frame rate within this factor of the training rate.
_PLAUSIBLE = 8


class TimeUnit:
    """`seconds` is the length of one unit: 1, a milli-, micro- or nanosecond, or else whatever
    makes the usual interval one `period`, as when frames are merely numbered."""

    def __init__(self, period: float) -> None:
        self.seconds, self._period = 1.0, period
        self._intervals: deque[float] = deque(maxlen=_INTERVALS)

    def note(self, interval: float) -> None:
        self._intervals.append(interval)
        # A mean sees through bursts, and leaving out the longest sees through a pause.
        shorter = sorted(self._intervals)[:-1]
        periods = sum(shorter) / max(len(shorter), 1) / self._period
        if periods <= SLOWEST_PACE:
            self.seconds = 1.0
            return
        unit = 1000.0 ** -round(math.log(min(periods, 1e12), 1000))
        self.seconds = unit if 1 / _PLAUSIBLE <= periods * unit <= _PLAUSIBLE else 1 / periods


def in_seconds(times: np.ndarray, period: float) -> np.ndarray:
    """A whole recording's times, whatever their unit."""
    unit = TimeUnit(period)
    for interval in np.diff(times[: _INTERVALS + 1]).tolist():
        unit.note(interval)
    return times * unit.seconds
