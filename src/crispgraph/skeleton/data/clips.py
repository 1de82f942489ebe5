"""Checking the clips that a caller hands over."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from crispgraph.core.errors import InputError, raise_together
from crispgraph.skeleton.data.stored_clips import StoredClips

LARGEST_COORDINATE = 1e12

Namer = Callable[[int], str]


def namer(sources: Sequence[str] | None) -> Namer:
    """What messages call the clip at each position."""
    return sources.__getitem__ if sources else "clip {}".format


def shifted(name: Namer, start: int) -> Namer:
    """The names within a block that begins at `start`."""
    return lambda index: name(start + index)


def as_sequence(clips: Iterable[Any]) -> Sequence[Any]:
    if isinstance(clips, np.ndarray) and clips.ndim == 3:
        raise InputError("Expected a list of clips, but got one array. Pass [clip] for one clip.")
    return clips if isinstance(clips, list | StoredClips) else list(clips)


def as_numbers(frames: Any, name: str) -> np.ndarray:
    """A plain float32 array, with NaN for whatever was masked. It may be the caller's own."""
    if isinstance(frames, np.ndarray) and frames.dtype == np.float32 and not _is_masked(frames):
        return np.asarray(frames)
    try:
        with np.errstate(over="ignore"):
            if isinstance(frames, list | tuple) and any(map(_is_masked, frames)):
                frames = [as_numbers(part, name) for part in frames]
            if _is_masked(frames):
                frames = frames.astype(np.float32).filled(np.nan)
            return np.asarray(frames, dtype=np.float32)
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"{name} is not an array of numbers: {error}") from error


def _is_masked(frames: Any) -> bool:
    return hasattr(frames, "filled")  # importing numpy.ma would slow the start


def as_clip(clip: Any, name: str) -> np.ndarray:
    array = as_numbers(clip, name)
    if array.ndim != 3 or array.shape[2] not in (2, 3) or not array.size:
        raise InputError(
            f"{name} has the shape {array.shape}. A clip needs the shape "
            "(frames, joints, 2 or 3), with at least one frame."
        )
    return array


def value_problem(clip: np.ndarray) -> str | None:
    """Why a clip's numbers cannot be used, if they cannot."""
    if np.fmax.reduce(np.abs(clip), None) <= LARGEST_COORDINATE and sees_a_joint(clip[0]):
        return None
    too_large = np.abs(clip) > LARGEST_COORDINATE
    if too_large.any():
        frame, joint, _ = np.argwhere(too_large)[0]
        return (
            f"has an infinite value, or one beyond {LARGEST_COORDINATE:g}, at frame {frame}, "
            f"joint {joint}. Write NaN for a joint that was not seen."
        )
    if not sees_a_joint(clip):
        return "has no frame in which a joint is seen. Remove it, or record it again."
    return None


def sees_a_joint(frames: np.ndarray) -> bool:
    return not np.isnan(frames).any(axis=-1).all()


def check_values(clips: Iterable[np.ndarray], name: Namer) -> None:
    found = [f"{name(i)} {why}" for i, clip in enumerate(clips) if (why := value_problem(clip))]
    raise_together(found, "clips cannot be used")


def checked_times(times: Any, frames: int, name: str) -> np.ndarray:
    """A clip's times as float64 seconds. Neighbours may be equal, as a coarse clock makes them."""
    remedy = "Give one time a frame, in seconds, or no times."
    try:
        stamps = np.asarray(times, dtype=np.float64)
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"The times of {name} are not numbers. {remedy}") from error
    if stamps.shape != (frames,):
        given = f"{len(stamps)} times" if stamps.ndim == 1 else f"times of the shape {stamps.shape}"
        raise InputError(f"{name} has {frames} frames but {given}. {remedy}")
    for frame in np.flatnonzero(~np.isfinite(stamps))[:1]:
        raise InputError(f"{name} has the time {stamps[frame]} at frame {frame}. {remedy}")
    for frame in np.flatnonzero(stamps[1:] < stamps[:-1])[:1] + 1:
        raise InputError(
            f"The times of {name} fall at frame {frame}, from {stamps[frame - 1]:.12g} to "
            f"{stamps[frame]:.12g}. Put the frames in order, or give no times."
        )
    return stamps
