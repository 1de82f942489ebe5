"""Chunk means of many clips in NumPy, with a short cut for the clips that have no gaps."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from crispgraph.core.errors import InputError
from crispgraph.skeleton.anatomy import Anatomy
from crispgraph.skeleton.chunking import chunk_means, chunk_weights, equal_chunks
from crispgraph.skeleton.clips import LARGEST_COORDINATE, Namer, value_problem

LONGEST_CACHED = 512


def frame_weights(frames: int, chunks: int) -> np.ndarray:
    """The matrix (chunks, frames) that takes a clip without gaps to its chunk means."""
    return chunk_weights(np, *equal_chunks(np, np.arange(frames, dtype=np.float32) + 0.5, chunks))


_cached_weights = lru_cache(maxsize=2 * LONGEST_CACHED)(frame_weights)


def resample(clips: Sequence[np.ndarray], anatomy: Anatomy, chunks: int, name: Namer) -> np.ndarray:
    """The used joints' chunk means, of shape (clips, chunks, joints, coordinates)."""
    joints, coordinates = len(anatomy.joints), clips[0].shape[2]
    if joints < clips[0].shape[1]:
        clips = [clip.take(anatomy.joints, axis=1) for clip in clips]
    flat = np.empty((len(clips), chunks, joints * coordinates), dtype=np.float32)
    with np.errstate(invalid="ignore", over="ignore"):
        for clip, row in zip(clips, flat, strict=True):
            frames = clip.reshape(len(clip), -1)
            if len(clip) <= LONGEST_CACHED:
                np.dot(_cached_weights(len(clip), chunks), frames, out=row)
            else:  # the sums are long, so the terms are kept small
                row[:] = frame_weights(len(clip), chunks) @ (frames - frames[0]) + frames[0]
    means = flat.reshape(len(clips), chunks, joints, coordinates)

    # A NaN or an infinity anywhere in a clip shows in its means, which are far quicker to check.
    largest = np.abs(flat).reshape(len(clips), -1).max(axis=1)
    for index, magnitude in enumerate(largest.tolist()):
        if not magnitude <= LARGEST_COORDINATE:
            if problem := value_problem(clips[index]):
                raise InputError(f"{name(index)} {problem}")
            means[index] = chunk_means(np, clips[index], chunks, anatomy.closeness)
    return means


def clips_last(means: np.ndarray) -> np.ndarray:
    """From `resample`'s order of axes to the network's."""
    return np.ascontiguousarray(means.transpose(3, 2, 1, 0))
