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


def as_clips(
    clips: Iterable[Any], name: Namer, shape: tuple[int, int] | None
) -> Sequence[np.ndarray]:
    """Float32 arrays (frames, *shape); without a shape, all must agree with the commonest."""
    if isinstance(clips, StoredClips) and shape in (None, clips.frames.array.shape[1:]):
        return clips
    if isinstance(clips, np.ndarray) and clips.ndim == 3:
        raise InputError("Expected a list of clips, but got one array. Pass [clip] for one clip.")
    arrays = [_as_array(clip, name, index) for index, clip in enumerate(clips)]
    owner = "the model takes"
    if shape is None and arrays:
        shapes = [array.shape[1:] for array in arrays]
        shape, owner = max(dict.fromkeys(shapes), key=shapes.count), "most clips have"
    misfits = [
        f"{name(index)} has {_describe(array.shape[1:])}, but {owner} {_describe(shape or ())}. "
        "Use recordings of the same skeleton."
        for index, array in enumerate(arrays)
        if array.shape[1:] != shape
    ]
    raise_together(misfits, "clips do not fit")
    return arrays


def value_problem(clip: np.ndarray) -> str | None:
    """Why a clip's numbers cannot be used, if they cannot."""
    if np.fmax.reduce(np.abs(clip), None) <= LARGEST_COORDINATE and _sees_a_joint(clip[0]):
        return None
    too_large = np.abs(clip) > LARGEST_COORDINATE
    if too_large.any():
        frame, joint, _ = np.argwhere(too_large)[0]
        return (
            f"has an infinite value, or one beyond {LARGEST_COORDINATE:g}, at frame {frame}, "
            f"joint {joint}. Write NaN for a joint that was not seen."
        )
    if not _sees_a_joint(clip):
        return "has no frame in which a joint is seen. Remove it, or record it again."
    return None


def _sees_a_joint(frames: np.ndarray) -> bool:
    return not np.isnan(frames).any(axis=-1).all()


def check_values(clips: Sequence[np.ndarray], name: Namer) -> None:
    found = [f"{name(i)} {why}" for i, clip in enumerate(clips) if (why := value_problem(clip))]
    raise_together(found, "clips cannot be used")


def _as_array(clip: Any, name: Namer, index: int) -> np.ndarray:
    try:
        array = np.asarray(clip, dtype=np.float32)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name(index)} is not an array of numbers: {error}") from error
    if array.ndim != 3 or array.shape[2] not in (2, 3) or not array.size:
        raise InputError(
            f"{name(index)} has the shape {array.shape}. A clip needs the shape "
            "(frames, joints, 2 or 3), with at least one frame."
        )
    return array


def _describe(shape: tuple[int, ...]) -> str:
    return f"{shape[0]} joints in {shape[1]}D"
