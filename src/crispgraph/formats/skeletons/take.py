"""What every reader of a file returns, and the later steps refine."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar

import numpy as np

from crispgraph.core.errors import InputError, raise_together
from crispgraph.skeleton.body.layout import Layout

Item = TypeVar("Item")
Result = TypeVar("Result")


class Mark(NamedTuple):
    """A gesture within a recording as its annotation states it, in frame numbers or seconds."""

    label: str
    start: float
    end: float
    place: str
    in_seconds: bool = False


@dataclass(slots=True)
class Take:
    """One stretch of recording.

    Attributes:
        values: as far as the file tells them apart: (frames, numbers), (frames, joints, channels)
            or (frames, people, joints, channels). Channels may include a confidence.
        layout: one person's joints, where the format or the header tells them.
        has_channels: False once the last axis is known to hold only coordinates.
        confidence: shaped like `values` without its last axis.
        frame_numbers: the file's own number for each frame.
        file_numbers: the number in each frame's name, where a clip is saved a file a frame.
        keeps_rows: skipped frame numbers are no gaps, as in a benchmark.
        is_frame: the file looks like one frame of a clip that is saved a file a frame.
        is_picked: a header has told the coordinates from the other columns already.
        is_sparse: the file lists only the joints that were seen, so others may be absent.
        zeros_are_real: the format has its own way to mark unseen joints.
        is_trimmed: it is known to hold one gesture, so it is never cut into windows unasked.
    """

    source: str
    values: np.ndarray
    layout: Layout | None = None
    has_channels: bool = False
    confidence: np.ndarray | None = None
    frame_numbers: np.ndarray | None = None
    times: np.ndarray | None = None
    label: str | None = None
    subject: str | None = None
    split: str | None = None
    marks: list[Mark] | None = None
    is_frame: bool = False
    is_picked: bool = False
    is_sparse: bool = False
    zeros_are_real: bool = False
    is_trimmed: bool = False
    file_numbers: np.ndarray | None = None
    keeps_rows: bool = False

    @classmethod
    def empty_frame(cls, source: str) -> "Take":
        """A frame in which the tracker found nobody, so that even the joints are unknown."""
        return cls(source, np.empty((1, 0, 0, 2)), is_frame=True)

    def nothing_seen(self) -> InputError:
        return InputError(f"{self.source}: no joint is seen in any frame. Remove this clip.")


@dataclass
class Entry:
    """Files to read, which may be the frames of one clip, and what their listing says of them."""

    paths: list[str]
    label: str | None = None
    subject: str | None = None
    split: str | None = None
    marks: list[Mark] | None = None


@dataclass
class Log:
    """The problems and the notes of one reading, gathered so that all are told at once."""

    problems: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def each(self, step: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
        """The results of the step for those items on which it raises no `InputError`."""
        results = []
        for item in items:
            try:
                results.append(step(item))
            except InputError as error:
                self.problems.append(str(error))
        return results

    def keep(self, step: Callable[[Item], object], items: Iterable[Item]) -> list[Item]:
        """The items on which the step, which changes them in place, raises no `InputError`."""
        return self.each(lambda item: (step(item), item)[1], items)

    def note_once(self, text: str, source: str) -> None:
        """Note something that may hold for every file, naming only the first."""
        if not any(note.startswith(text) for note in self.notes):
            self.notes.append(f"{text}, first in {source}.")

    def settle(self, skip_broken: bool) -> None:
        if skip_broken:
            self.notes += [f"Left out: {problem}" for problem in self.problems]
            self.problems = []
        raise_together(self.problems, "clips cannot be read (--skip-broken goes on without them)")


def spread(items: list[Item], count: int = 16) -> list[Item]:
    """A few items from all over the list, to judge the whole by."""
    return items[:: -(-len(items) // count)]
