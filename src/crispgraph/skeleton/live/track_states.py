"""The states of a stream's tracks, kept as one batch for as long as they are pushed together."""

from collections.abc import Hashable, Iterator

import numpy as np

from crispgraph.core.arrays import Arrays

Tracks = tuple[Hashable, ...]


class TrackStates:
    """It iterates from the track that has been idle longest. No array is ever written to."""

    def __init__(self, fresh: Arrays) -> None:
        self._fresh = fresh
        self._idle: dict[Hashable, Arrays] = {}
        self._rows: dict[Hashable, int] = {}
        self._batch = fresh

    def __iter__(self) -> Iterator[Hashable]:
        return iter([*self._idle, *self._rows])

    def __len__(self) -> int:
        return len(self._idle) + len(self._rows)

    def __contains__(self, track: Hashable) -> bool:
        return track in self._rows or track in self._idle

    def of(self, tracks: Tracks) -> Arrays:
        """A row for each, and a fresh one for a track that is new."""
        if tracks == tuple(self._rows):
            return self._batch
        each = [self._one(track) for track in tracks]
        if len(each) == 1:
            return each[0]
        return {name: np.concatenate([one[name] for one in each]) for name in self._fresh}

    def put(self, tracks: Tracks, batch: Arrays) -> None:
        if tracks != tuple(self._rows):
            self.remove(tracks)
            self._set_aside(set())
            self._rows = {track: row for row, track in enumerate(tracks)}
        self._batch = batch

    def remove(self, tracks: Tracks) -> None:
        if not self._rows.keys().isdisjoint(tracks):
            self._set_aside(set(tracks))
        for track in tracks:
            self._idle.pop(track, None)

    def _one(self, track: Hashable) -> Arrays:
        if (row := self._rows.get(track)) is None:
            return self._idle.get(track, self._fresh)
        return {name: array[row : row + 1] for name, array in self._batch.items()}

    def _set_aside(self, but: set[Hashable]) -> None:
        for track in self._rows:
            if track not in but:
                # A view would keep its whole batch alive.
                self._idle[track] = (
                    {name: array.copy() for name, array in self._one(track).items()}
                    if len(self._rows) > 1
                    else self._batch
                )
        self._rows, self._batch = {}, self._fresh
