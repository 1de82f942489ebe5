"""Chunk means of many clips in NumPy, with a short cut for the clips that have no gaps."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from crispgraph.core.errors import InputError
from crispgraph.skeleton.body.anatomy import Anatomy
from crispgraph.skeleton.data.clips import LARGEST_COORDINATE, Namer, value_problem
from crispgraph.skeleton.model.chunking import borrow, chunk_means, chunk_weights, equal_chunks

LONG_CLIP = 512
LONGEST_CACHED = 8192


def frame_weights(frames: int, chunks: int) -> np.ndarray:
    """The matrix (chunks, frames) that takes a clip without gaps to its chunk means."""
    return chunk_weights(np, *equal_chunks(np, np.arange(frames, dtype=np.float32) + 0.5, chunks))


_cached_weights = lru_cache(maxsize=2 * LONG_CLIP)(frame_weights)
# A stream asks for the same few long windows over and over.
_cached_long_weights = lru_cache(maxsize=16)(frame_weights)


def resample(
    clips: Sequence[np.ndarray], anatomy: Anatomy, chunks: int, name: Namer, hurry: bool = True
) -> np.ndarray:
    """The used joints' chunk means, of shape (clips, chunks, joints, coordinates).

    Args:
        hurry: take a short cut, equal but for rounding, for joints that a clip never shows.
    """
    joints, coordinates = len(anatomy.joints), clips[0].shape[2]
    if joints < clips[0].shape[1]:
        clips = [clip.take(anatomy.joints, axis=1) for clip in clips]
    flat = np.empty((len(clips), chunks, joints * coordinates), dtype=np.float32)
    with np.errstate(invalid="ignore", over="ignore"):
        for clip, row in zip(clips, flat, strict=True):
            frames = clip.reshape(len(clip), -1)
            if len(clip) <= LONG_CLIP:
                _cached_weights(len(clip), chunks).dot(frames, row)
            else:  # the sums are long, so the terms are kept small
                weights = _cached_long_weights if len(clip) <= LONGEST_CACHED else frame_weights
                row[:] = weights(len(clip), chunks) @ (frames - frames[0]) + frames[0]
    means = flat.reshape(len(clips), chunks, joints, coordinates)

    # A NaN or an infinity anywhere in a clip shows in its means, which are far quicker to check.
    largest = np.maximum.reduce(np.abs(flat), (1, 2))
    for index, magnitude in enumerate(largest.tolist()):
        if not magnitude <= LARGEST_COORDINATE:
            clip, own = clips[index], means[index]
            if problem := value_problem(clip):
                raise InputError(f"{name(index)} {problem}")
            if not (hurry and _fill_absent(clip, own, anatomy.closeness)):
                own[...] = chunk_means(np, clip, chunks, anatomy.closeness, anatomy.trims)
    return means


def _fill_absent(clip: np.ndarray, means: np.ndarray, closeness: np.ndarray) -> bool:
    """Mend the means if each joint is seen always or never, as when a second person is absent."""
    absent = np.isnan(means[0]).any(axis=1, keepdims=True)
    if np.count_nonzero(np.isnan(clip)) != np.count_nonzero(absent) * clip[:, 0].size:
        return False
    means[...] = borrow(np, np.where(absent, 0, means), 1 - absent.astype(np.float32), closeness)
    return True


def clips_last(means: np.ndarray) -> np.ndarray:
    """From `resample`'s order of axes to the network's."""
    return np.ascontiguousarray(means.transpose(3, 2, 1, 0))
