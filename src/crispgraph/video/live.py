"""A camera's frames for a model, and takes from a camera."""

import itertools
import math
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path

import numpy as np

from crispgraph.core.errors import InputError, check_whole
from crispgraph.core.file_kinds import RECORDING
from crispgraph.core.writing import PathLike, check_writable, make_folder
from crispgraph.formats.skeletons.options import Expectation, ReadOptions
from crispgraph.report.recordings import write_recording
from crispgraph.skeleton.data.clip import Clip
from crispgraph.skeleton.recognizer import Recognizer
from crispgraph.tracking.camera import watch

Frames = Iterator[tuple[np.ndarray, float]]


def frames_for(model: Recognizer, camera: int | PathLike = 0) -> Frames:
    """Frames and times for `stream.push`, tracked as the model's training videos were."""
    options = ReadOptions.from_dict(model.reading)
    tracking = options.tracking(Expectation(model.layout, model.dimensions))
    for joints, time in watch(camera, tracking, options.weights):
        yield Clip(joints[:, : model.dimensions], tracking.layout), time


def record(
    folder: PathLike,
    camera: int | PathLike = 0,
    *,
    takes: int = 10,
    seconds: float = 2.0,
    pause: float = 2.0,
    tracker: str | None = None,
    track_fps: int | None = None,
    weights: PathLike | None = None,
    prompt: Callable[[str], None] = print,
) -> Iterator[Path]:
    """Add takes of one class to its folder, and yield each file as it is written.

    A take starts after the pause, as soon as the tracker sees something.
    """
    check_whole("--takes", takes, 1)
    if not (0 < seconds < math.inf and 0 <= pause < math.inf):
        raise InputError("--seconds must be more than 0, and --pause 0 or more.")
    tracking = ReadOptions(tracker=tracker, track_fps=track_fps).tracking()
    make_folder(Path(folder))
    check_writable(_unused_name(Path(folder)), RECORDING)
    with closing(watch(camera, tracking, weights)) as frames:
        for number in range(1, takes + 1):
            prompt(f"Take {number} of {takes}: get ready, with your {tracking.tracker} in view.")
            _stretch(frames, pause)
            if any(not np.isnan(joints).all() for joints, _ in frames):
                prompt("Go!")
            if not (take := _stretch(frames, seconds)):
                if number == 1:
                    raise InputError(f"{camera} ended before a take of your {tracking.tracker}.")
                return
            joints, times = map(np.array, zip(*take, strict=True))
            if np.isnan(joints).all(axis=(1, 2)).mean() > 0.5:
                prompt(f"Not saved: your {tracking.tracker} was mostly out of view.")
                continue
            path = _unused_name(Path(folder))
            write_recording(path, joints, tracking.layout, times - times[0], tracking.stamp)
            yield path


def _stretch(frames: Frames, seconds: float) -> list[tuple[np.ndarray, float]]:
    """The next frames, until they span this time; none if the frames end before."""
    taken = []
    for joints, time in frames:
        taken.append((joints, time))
        if round(time - taken[0][1], 6) >= seconds:
            return taken
    return []


def _unused_name(folder: Path) -> Path:
    paths = (folder / f"{number:03}.csv" for number in itertools.count(1))
    return next(path for path in paths if not path.exists())
