"""Feeding a stream from recordings or from JSON lines. `video.live` has a camera's frames."""

from collections.abc import Callable, Hashable
from itertools import repeat
from typing import Any, BinaryIO
from warnings import warn

import numpy as np

from crispgraph.core.errors import InputError
from crispgraph.formats.skeletons.options import Expectation
from crispgraph.skeleton.data.dataset import Dataset
from crispgraph.skeleton.recognizer import Recognizer
from crispgraph.workflows.notes import Note

Push = Callable[[Any, float | None, Hashable], object]
"""Takes a frame, its time and its track, as `Stream.push` does."""


def feed_recordings(push: Push, data: Dataset) -> None:
    """Of several recordings, each is a track, named by its source."""
    for index, frames in enumerate(data.clips):
        track = data.sources[index] if len(data.clips) > 1 else None
        times = np.maximum.accumulate(data.times[index]) if data.times else repeat(None)
        for frame, time in zip(np.asarray(frames), times, strict=False):
            push(frame, time, track)


def feed_lines(push: Push, model: Recognizer, file: BinaryIO, name: str, note: Note = warn) -> None:
    """A line that cannot be read is noted and skipped. `name` stands for the file in messages."""
    from crispgraph.formats.skeletons.lines.frames import read_frame_lines

    skipped = taken = False

    def skip(number: int, error: InputError) -> None:
        nonlocal skipped
        skipped = True
        note(f"{name}, line {number}, skipped: {error}")

    expect = Expectation(model.layout, model.dimensions)
    for number, frame, time, track in read_frame_lines(file, expect, skip, **model.reading):
        try:
            push(frame, time, track)
            taken |= frame is not None
        except InputError as error:
            skip(number, error)
    if skipped and not taken:
        raise InputError(f"{name} holds no frame that could be read. Correct the lines above.")
