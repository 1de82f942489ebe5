"""Writing recordings that the readers take back: one clip, or each event of a stream."""

import itertools
import re
from collections import deque
from collections.abc import Hashable
from pathlib import Path
from typing import Any

import numpy as np

from crispgraph.core.file_kinds import RECORDING
from crispgraph.core.writing import PathLike, make_folder
from crispgraph.report.tables import write_csv
from crispgraph.skeleton.body.layout import UNNAMED, Layout
from crispgraph.skeleton.live.stream import MOST_TRACKS, Event, Stream
from crispgraph.tracking.settings import STAMP_COLUMN

# Of an event that is longer, such as a held pose, only the end is kept.
MOST_KEPT_FRAMES = 3000


def write_recording(
    path: PathLike,
    frames: np.ndarray,
    layout: Layout,
    seconds: np.ndarray | None = None,
    stamp: str | None = None,
) -> None:
    """A new CSV file with a row a frame: its time if known, and each named joint's coordinates.

    A tracker's `stamp` stands once, in a last column.
    """
    names = [
        f"joint{name}" if layout.name == UNNAMED else name for name in layout.one_person().joints
    ]
    if layout.people > 1:
        names = [f"p{person + 1}_{name}" for person in range(layout.people) for name in names]
    header = [f"{name}_{axis}" for name in names for axis in "xyz"[: frames.shape[2]]]
    clock = np.arange(len(frames)) if seconds is None else np.round(seconds, 6)
    rows = [
        [time, *("" if np.isnan(value) else value for value in frame.ravel())]
        for time, frame in zip(clock.tolist(), np.asarray(frames, np.float32), strict=True)
    ]
    if stamp:
        header.append(STAMP_COLUMN)
        rows = [[*row, "" if number else stamp] for number, row in enumerate(rows)]
    write_csv(path, RECORDING, ["frame" if seconds is None else "time", *header], rows)


class SavingStream:
    """A stream that also writes each event's frames to `folder/<label>/<number>.csv`."""

    def __init__(self, stream: Stream, folder: PathLike) -> None:
        self.stream, self.folder, self.current = stream, Path(folder), stream.current
        self._recent: dict[Hashable, deque[tuple[float, np.ndarray]]] = {}
        self._timed: dict[Hashable, bool] = {}
        make_folder(self.folder)
        # Numbers run on across classes, so that a file can be moved to another without a clash.
        stems = [path.stem for path in self.folder.glob("*/*.csv")]
        self._numbers = itertools.count(1 + max(map(int, filter(str.isdecimal, stems)), default=0))

    def push(self, frame: Any, time: float | None = None, track: Hashable = None) -> list[Event]:
        events = self.stream.push(frame, time, track)
        recent = self._recent.pop(track, None) or deque(maxlen=MOST_KEPT_FRAMES)
        number = recent[-1][0] + 1 if recent else 0
        recent.append((number if time is None else time, self.stream.taken_in(frame).copy()))
        self._recent[track], self._timed[track] = recent, time is not None
        self._save(events)
        self._forget(list(self._recent)[:-MOST_TRACKS])
        return events

    def flush(self, *tracks: Hashable) -> list[Event]:
        self._save(events := self.stream.flush(*tracks))
        self._forget(tracks or list(self._recent))
        return events

    def _save(self, events: list[Event]) -> None:
        for event in events:
            times, frames = map(np.array, zip(*self._recent[event.track], strict=True))
            start, end = (abs(times - edge).argmin() for edge in (event.start, event.end))
            own = slice(start, end + 1)
            seconds = (times[own] - times[start]) * self.stream.seconds_a_unit
            make_folder(folder := self.folder / _folder_name(event.label))
            path, is_timed = folder / f"{next(self._numbers):05}.csv", self._timed[event.track]
            write_recording(path, frames[own], self.stream.layout, seconds if is_timed else None)

    def _forget(self, tracks: Any) -> None:
        for track in tracks:
            self._recent.pop(track, None)
            self._timed.pop(track, None)


def _folder_name(label: Any) -> str:
    """A label is a user's text, and must not lead out of the folder."""
    return re.sub(r'[\\/:*?"<>|\x00-\x1f]|^\.|[. ]$', "_", str(label)) or "_"
