"""Clips that stay in a memory-mapped file."""

import mmap
import zlib
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from crispgraph.core.errors import InputError
from crispgraph.skeleton.body.layout import Layout
from crispgraph.skeleton.data.clip import Clip

CLIPS_BETWEEN_RELEASES = 256


class MappedFrames:
    """The float32 frames (frames, joints, coordinates) at `offset` bytes into a file."""

    def __init__(self, path: str, offset: int, shape: tuple[int, ...]) -> None:
        self._place, self._reads = (path, offset, shape), 0
        self._sound: set[tuple[int, int]] = set()
        with open(path, "rb") as file:  # noqa: PTH123
            self._map = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        self.array = np.ndarray(shape, "<f4", self._map, offset)

    def clip(self, start: int, stop: int, checksum: int) -> np.ndarray:
        """Checked on first use, since opening must not wait for a pass over the whole file."""
        if (start, stop) not in self._sound:
            if self.checksum(start, stop) != checksum:
                raise InputError(
                    f"{self._place[0]} is damaged within frames {start:,} to {stop - 1:,}. "
                    "Make it again with `crispgraph store`."
                )
            self._sound.add((start, stop))
        return self._view(start, stop)

    def checksum(self, start: int, stop: int) -> int:
        return zlib.crc32(self._view(start, stop).data)

    def _view(self, start: int, stop: int) -> np.ndarray:
        # Pages that have been read count as the process's own until it hands them back. The system
        # still caches them while it has room, and views of them stay valid.
        self._reads += 1
        if self._reads % CLIPS_BETWEEN_RELEASES == 0 and hasattr(mmap, "MADV_DONTNEED"):
            self._map.madvise(mmap.MADV_DONTNEED)
        return self.array[start:stop]

    def __reduce__(self) -> tuple[type, tuple]:
        """Another process maps the file for itself."""
        return MappedFrames, self._place


class StoredClips(Sequence[np.ndarray]):
    """Like a list of read-only clips. A slice or an array of positions selects without reading.

    Args:
        spans: (clips, 3); each clip's first frame, the one after its last, and its checksum.
    """

    def __init__(
        self,
        frames: MappedFrames,
        spans: np.ndarray,
        layout: Layout | None = None,
        times: Sequence[np.ndarray] | None = None,
    ) -> None:
        self.frames, self.spans, self.layout = frames, spans, layout
        self.times = np.fromiter([None] * len(spans) if times is None else times, object)

    def __len__(self) -> int:
        return len(self.spans)

    def __getitem__(self, chosen: Any) -> Any:
        spans = self.spans[chosen]
        if spans.ndim == 1:
            return Clip(self.frames.clip(*spans.tolist()), self.layout, self.times[chosen])
        return StoredClips(self.frames, spans, self.layout, self.times[chosen])

    @property
    def shape(self) -> tuple[int]:
        """With a shape, scikit-learn's folds select from the clips instead of listing them."""
        return (len(self),)

    def __add__(self, others: Iterable[np.ndarray]) -> list[np.ndarray]:
        return [*self, *others]

    def __radd__(self, others: Iterable[np.ndarray]) -> list[np.ndarray]:
        return [*others, *self]

    def __repr__(self) -> str:
        return f"<{len(self):,} stored clips>"
