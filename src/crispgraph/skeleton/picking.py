"""From a flood of overlapping windows to one event a gesture."""

from dataclasses import dataclass, replace

SAME_GESTURE = 0.3
STILL_GOING = 0.9


@dataclass(frozen=True)
class Window:
    """The frames from `start` up to but not including `stop`, scored for their best class."""

    target: int
    start: int
    stop: int
    score: float

    def shares_frames_with(self, other: "Window") -> bool:
        shared = min(self.stop, other.stop) - max(self.start, other.start)
        return shared > SAME_GESTURE * min(self.stop - self.start, other.stop - other.start)


class Picker:
    """Holds the best window so far, and lets it go once `patience` frames bring no better one."""

    def __init__(self) -> None:
        self.pending: Window | None = None
        self._last: Window | None = None

    def step(self, windows: list[Window], now: int, patience: int) -> list[Window]:
        """Take the windows that end at `now`, and return those that are now decided."""
        decided = []
        fresh = [w for w in windows if not (self._last and w.shares_frames_with(self._last))]
        if fresh:
            best = max(fresh, key=lambda window: window.score)
            if self.pending and not best.shares_frames_with(self.pending):
                decided += self.release()
            self.pending = _better(self.pending, best) if self.pending else best
        if self.pending and now - self.pending.stop >= patience:
            decided += self.release()
        return decided

    def release(self) -> list[Window]:
        if self.pending is None:
            return []
        self._last, self.pending = self.pending, None
        return [self._last]


def _better(pending: Window, newer: Window) -> Window:
    if newer.target != pending.target:
        return max(pending, newer, key=lambda window: window.score)
    if newer.score < STILL_GOING * pending.score:
        return pending
    return replace(
        newer, start=min(newer.start, pending.start), score=max(newer.score, pending.score)
    )
