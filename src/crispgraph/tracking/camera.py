"""Joints from a camera, or from a video in its place."""

import sys
import time
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from typing import Any

import numpy as np

from crispgraph.core.errors import InputError
from crispgraph.core.writing import PathLike
from crispgraph.tracking.libraries import from_extra
from crispgraph.tracking.pictures import Shot, thinned, timed, video_shots
from crispgraph.tracking.settings import Tracking, is_video
from crispgraph.tracking.tracker import follow

_RATE = 30


def watch(
    camera: int | PathLike, tracking: Tracking, weights: PathLike | None = None
) -> Generator[tuple[np.ndarray, float], None, None]:
    """Each frame's joints and time. `camera` is a number from 0, a device's name, or a video."""
    source = video_shots if is_video(str(camera)) else _camera_shots
    with closing(source(str(camera), tracking.track_fps)) as shots:
        yield from follow(shots, tracking, weights)


def _camera_shots(camera: str, most_fps: int | None) -> Generator[Shot, None, None]:
    av = from_extra("av")
    try:
        with _open(av, camera) as device:
            frames = thinned(timed(device.decode(video=0), 1 / _RATE), most_fps)
            yield from (Shot(frame.to_image(), seconds) for frame, seconds in keeping_up(frames))
    except av.FFmpegError as error:
        raise InputError(
            f"The camera {camera} cannot be read ({error.strerror}). Check that it is connected, "
            "that this program may use it, and that no other is using it."
        ) from error


def _open(av: Any, camera: str) -> Any:
    if sys.platform == "darwin":
        # FFmpeg asks for 29.97 frames a second, which Apple's cameras refuse.
        return av.open(camera, format="avfoundation", options={"framerate": str(_RATE)})
    if sys.platform == "win32":
        devices = [one for one in av.enumerate_input_devices("dshow") if "video" in one.media_types]
        names = {str(number): one.name for number, one in enumerate(devices)}
        return av.open(f"video={names.get(camera, camera)}", format="dshow")
    return av.open(f"/dev/video{camera}" if camera.isdecimal() else camera, format="v4l2")


def keeping_up(frames: Iterable[tuple[Any, float]]) -> Iterator[tuple[Any, float]]:
    """Drops the frames that came while the last one was worked on, so that no delay builds up."""
    free_at = 0.0
    for frame, seconds in frames:
        if seconds >= free_at:
            started = time.monotonic()
            yield frame, seconds
            free_at = seconds + time.monotonic() - started
