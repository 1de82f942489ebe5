"""`crispgraph track`: a recording for each video."""

import os
import zlib
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from crispgraph.core.errors import InputError, raise_together
from crispgraph.core.file_kinds import RECORDING
from crispgraph.core.progress import Progress
from crispgraph.core.writing import PathLike, check_writable, has_content, make_folder
from crispgraph.formats.files import read_text
from crispgraph.formats.skeletons.options import ReadOptions
from crispgraph.formats.walking import walk
from crispgraph.report.recordings import write_recording
from crispgraph.tracking.libraries import TrackerMissing
from crispgraph.tracking.settings import STAMP_BYTES, VIDEO_SUFFIXES, Tracking, is_video
from crispgraph.tracking.tracker import track_video

_STEPS_A_VIDEO = 1000
_SAMPLE_BYTES = 1 << 20


class Tracked(NamedTuple):
    video: Path
    recording: Path
    was_done: bool


def track(
    videos: Iterable[PathLike] | PathLike,
    folder: PathLike,
    *,
    tracker: str | None = None,
    track_fps: int | None = None,
    weights: PathLike | None = None,
    progress: Progress | None = None,
) -> list[Tracked]:
    """Write a CSV file in `folder` for each video that has none yet, keeping their folders.

    Args:
        videos: videos, or folders of them.
        tracker, track_fps, weights: as in `ReadOptions`.

    Raises:
        InputError: listing the videos that failed, once all others are written.
    """
    tracking = ReadOptions(tracker=tracker, track_fps=track_fps).tracking()
    given = [videos] if isinstance(videos, str | os.PathLike) else videos
    places = _places(list(map(Path, given)), Path(folder))
    results, problems = [], []
    for number, (recording, video) in enumerate(places.items()):
        try:
            stamp = f"{tracking.stamp} (video {_fingerprint(video)})"
            if not (was_done := _is_done(recording, video, stamp)):
                part = progress and _share_of(progress, number, len(places))
                _write(video, recording, stamp, tracking, weights, part)
            results.append(Tracked(video, recording, was_done))
        except TrackerMissing:
            raise
        except InputError as error:
            problems.append(str(error))
    raise_together(problems, f"of {len(places)} videos are not tracked")
    return results


def _places(given: list[Path], folder: Path) -> dict[Path, Path]:
    """Each recording's video. Paths are kept from the deepest folder that holds all `given`."""
    videos = [video for path in given for video in _videos_in(path)]
    tops = [os.path.abspath(path if path.is_dir() else path.parent) for path in given]  # noqa: PTH100
    root, places = os.path.commonpath(tops or ["."]), dict[Path, Path]()
    for video in dict.fromkeys(videos):
        recording = folder / os.path.relpath(video.with_suffix(".csv"), root)
        if places.setdefault(recording, video) != video:
            raise InputError(
                f"{places[recording]} and {video} would both become {recording}. Rename one."
            )
    return places


def _videos_in(path: Path) -> list[Path]:
    if not path.exists():
        raise InputError(f"{path} does not exist. Check the path.")
    if videos := list(filter(is_video, walk(str(path)) if path.is_dir() else [str(path)])):
        return list(map(Path, videos))
    raise InputError(f"{path} is no video, and holds none. Give {', '.join(VIDEO_SUFFIXES)}.")


def _fingerprint(video: Path) -> str:
    try:
        with video.open("rb") as file:
            return f"{zlib.crc32(file.read(_SAMPLE_BYTES), video.stat().st_size):08x}"
    except OSError as error:
        raise InputError(f"{video} cannot be read: {error.strerror}. Check the file.") from error


def _is_done(recording: Path, video: Path, stamp: str) -> bool:
    if has_content(recording) and stamp not in read_text(str(recording), STAMP_BYTES):
        raise InputError(
            f"{recording} was not made from {video} with these settings. "
            "Delete it, or choose another folder."
        )
    return has_content(recording)


def _write(
    video: Path,
    recording: Path,
    stamp: str,
    tracking: Tracking,
    weights: PathLike | None,
    progress: Progress | None,
) -> None:
    make_folder(recording.parent)
    check_writable(recording, RECORDING)
    clip = track_video(str(video), tracking, weights, progress)
    write_recording(recording, clip, tracking.layout, clip.times, stamp)


def _share_of(progress: Progress, number: int, count: int) -> Progress:
    return lambda done, total: progress(
        round(_STEPS_A_VIDEO * (number + min(done / max(total, 1), 1))), _STEPS_A_VIDEO * count
    )
