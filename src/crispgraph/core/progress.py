"""How long work reports on itself."""

from collections.abc import Callable

Progress = Callable[[int, int], None]
"""Told the work done and the work in all."""


def silent(done: int, total: int) -> None:
    """The `Progress` of a caller who wants none."""


class Tally:
    """Reports several jobs, one after another, as one of `total` steps."""

    def __init__(self, progress: Progress | None, total: int) -> None:
        self._progress, self._total, self._done = progress, total, 0

    def next_part(self, steps: int) -> Progress | None:
        progress, earlier = self._progress, self._done
        self._done += steps
        return progress and (lambda done, _: progress(earlier + done, self._total))
