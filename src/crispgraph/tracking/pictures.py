"""A video's pictures, upright and with their own times."""

import math
from collections.abc import Generator, Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np
from PIL import Image

from crispgraph.core.errors import InputError
from crispgraph.core.progress import Progress
from crispgraph.tracking.libraries import from_extra

# FFmpeg goes by content, and would follow a playlist to other files or to the network.
_PLAIN_VIDEOS = {"format_whitelist": "asf,avi,flv,matroska,mov,mpeg,mpegts"}
_USUAL_RATE = 30


class Shot(NamedTuple):
    picture: Image.Image
    seconds: float


def video_shots(
    path: str, most_fps: int | None = None, progress: Progress | None = None
) -> Generator[Shot, None, None]:
    """Times count from the first picture. `progress` is told milliseconds of the video."""
    av = from_extra("av")
    try:
        with av.open(f"file:{path}", options=_PLAIN_VIDEOS) as video:
            if (stream := video.streams.best("video")) is None:
                raise InputError(f"{path} holds no pictures. Give a video.")
            frames = timed(video.decode(stream), 1 / (stream.guessed_rate or _USUAL_RATE))
            matrix = None
            for frame, seconds in thinned(frames, most_fps):
                matrix = matrix or _display_matrix(frame)
                yield Shot(_upright(frame, matrix, stream.sample_aspect_ratio or 1), seconds)
                if progress and video.duration:
                    progress(round(1000 * seconds), video.duration // 1000)
    except av.FFmpegError as error:
        raise InputError(
            f"{path} cannot be read as a video ({error.strerror}). Copy or export it again."
        ) from error


def thinned(frames: Iterable[tuple[Any, float]], fps: int | None) -> Iterator[tuple[Any, float]]:
    """The first frame in each period of 1 / fps, or all."""
    taken = -1
    for frame, seconds in frames:
        # Containers round times, so a frame may come a little before its period.
        period = math.floor(seconds * fps + 0.1) if fps else taken + 1
        if period > taken:
            taken = period
            yield frame, seconds


def timed(frames: Iterable[Any], usual_step: float) -> Iterator[tuple[Any, float]]:
    """Where a frame has no time, or the clock starts again, the usual step stands in."""
    seconds, before = 0.0, math.nan
    for number, frame in enumerate(frames):
        now = math.nan if frame.time is None else frame.time
        if number:
            seconds += now - before if now > before else usual_step
        before = now
        yield frame, round(seconds, 6)


def _display_matrix(frame: Any) -> tuple[int, ...]:
    """The signs (a, b, c, d) by which a player shows (x, y) at (ax + cy, bx + dy)."""
    if (data := frame.side_data.get("DISPLAYMATRIX")) is None:
        return 1, 0, 0, 1
    entries = np.frombuffer(bytes(data), np.int32)[[0, 1, 3, 4]]
    return tuple(np.sign(np.round(entries / (1 << 16))).astype(int))


def _upright(frame: Any, matrix: tuple[int, ...], pixel_aspect: float) -> Image.Image:
    a, b, c, d = matrix
    pixels = frame.to_ndarray(format="rgb24", width=round(frame.width * pixel_aspect))
    picture = Image.fromarray(pixels)
    if not a:
        picture = picture.transpose(Image.Transpose.TRANSPOSE)
    if (a or c) < 0:
        picture = picture.transpose(Image.Transpose.FLIP_LEFT_RIGHT)
    if (d or b) < 0:
        picture = picture.transpose(Image.Transpose.FLIP_TOP_BOTTOM)
    return picture
