"""Whole recordings whose frames stay in a memory-mapped file."""

from collections.abc import Iterable, Sequence
from typing import Any

from crispgraph.skeleton.data.dataset import Recording, Span
from crispgraph.skeleton.data.stored_clips import StoredClips

Details = tuple[list[Span], str, str | None, str | None]


class StoredRecordings(Sequence[Recording]):
    """Like a list of recordings, whose read-only frames are checked when each is first taken.

    Args:
        details: each recording's spans, source, subject and split.
    """

    def __init__(self, frames: StoredClips, details: list[Details]) -> None:
        self._frames, self._details = frames, details

    def __len__(self) -> int:
        return len(self._details)

    def __getitem__(self, chosen: Any) -> Any:
        if isinstance(chosen, slice):
            return StoredRecordings(self._frames[chosen], self._details[chosen])
        frames = self._frames[chosen]
        return Recording(frames, frames.times, *self._details[chosen])

    def __add__(self, others: Iterable[Recording]) -> list[Recording]:
        return [*self, *others]

    def __radd__(self, others: Iterable[Recording]) -> list[Recording]:
        return [*others, *self]

    def __repr__(self) -> str:
        return f"<{len(self):,} stored recordings>"
