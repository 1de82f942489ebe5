"""Chunk means of many clips in NumPy, with a short cut for the clips that have no gaps."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import groupby, islice

import numpy as np

from crispgraph.core.errors import InputError
from crispgraph.skeleton.body.anatomy import Anatomy
from crispgraph.skeleton.data.clips import LARGEST_COORDINATE, Namer, value_problem
from crispgraph.skeleton.model.chunking import borrow, chunk_means, frame_weights

LONG_CLIP = 512
LONGEST_CACHED = 8192
# Of clips that are bridged together: enough to pay for the calls, and few enough for the cache.
NUMBERS_AT_ONCE = 40_000


def _weights(frames: int, chunks: int) -> np.ndarray:
    return frame_weights(np, np.arange(1, frames + 1, dtype=np.float32), chunks)


_cached_weights = lru_cache(maxsize=2 * LONG_CLIP)(_weights)
# A stream asks for the same few long windows over and over.
_cached_long_weights = lru_cache(maxsize=16)(_weights)


def resample(clips: Sequence[np.ndarray], anatomy: Anatomy, chunks: int, name: Namer) -> np.ndarray:
    """The used joints' chunk means, of shape (clips, chunks, joints, coordinates)."""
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
                weights = _cached_long_weights if len(clip) <= LONGEST_CACHED else _weights
                row[:] = weights(len(clip), chunks) @ (frames - frames[0]) + frames[0]
    means = flat.reshape(len(clips), chunks, joints, coordinates)

    # A NaN or an infinity anywhere in a clip shows in its means, which are far quicker to check.
    if np.maximum.reduce(np.abs(flat), None) <= LARGEST_COORDINATE:
        return means
    broken = np.flatnonzero(~(np.abs(flat).max(axis=(1, 2)) <= LARGEST_COORDINATE)).tolist()

    def padded_length(index: int) -> int:
        """32, 48, 64, 96 … Since a clip alone sets it, no other clip changes its rounding."""
        step = 1 << max(len(clips[index]).bit_length() - 2, 0)
        return -(-len(clips[index]) // step) * step

    for index in broken:
        if problem := value_problem(clips[index]):
            raise InputError(f"{name(index)} {problem}")
    broken = [row for row in broken if not _fill_absent(clips[row], means[row], anatomy.closeness)]
    for length, alike in groupby(sorted(broken, key=padded_length), padded_length):
        while rows := list(islice(alike, 1 + NUMBERS_AT_ONCE // (length * flat.shape[2]))):
            some = [clips[row] for row in rows]
            means[rows] = bridged(some, chunks, anatomy.closeness, anatomy.trims, length)
    return means


def _fill_absent(clip: np.ndarray, means: np.ndarray, closeness: np.ndarray) -> bool:
    """Mend the means if each joint is seen always or never, as when a second person is absent."""
    absent = np.isnan(means[0]).any(axis=1, keepdims=True)
    if np.count_nonzero(np.isnan(clip)) != np.count_nonzero(absent) * clip[:, 0].size:
        return False
    means[...] = borrow(np, np.where(absent, 0, means), 1 - absent.astype(np.float32), closeness)
    return True


def bridged(
    clips: Sequence[np.ndarray],
    chunks: int,
    closeness: np.ndarray,
    trims: bool = False,
    length: int = 0,
) -> np.ndarray:
    """The chunk means of clips with gaps, in `resample`'s order of axes.

    Args:
        trims: leave out the frames before anybody is seen, and after.
        length: pad them to at least so many frames.
    """
    shape, kind = (
        (len(clips), *clips[0].shape[:0:-1], max(length, *map(len, clips))),
        clips[0].dtype,
    )
    padded, counted = np.full(shape, np.nan, kind), np.zeros((len(clips), 1, 1, shape[3]), kind)
    for row, clip in enumerate(clips):
        padded[row, ..., : len(clip)], counted[row, ..., : len(clip)] = clip.T, 1
    means = chunk_means(np, padded, chunks, closeness, None if trims else counted)
    return means.transpose(0, 3, 2, 1)


def clips_last(means: np.ndarray) -> np.ndarray:
    """From `resample`'s order of axes to the network's."""
    return np.ascontiguousarray(means.transpose(3, 2, 1, 0))
