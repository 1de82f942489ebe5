"""Bridging the unseen joints of a recording of any length, in linear time."""

import numpy as np

from crispgraph.skeleton.model.resampling import bridged

_BLOCK, _CONTEXT = 192, 48


def mended(frames: np.ndarray, closeness: np.ndarray) -> np.ndarray:
    """The frames with no NaN, each stretch bridged as a clip of it and its surroundings would be.

    Where nobody is seen, the last frame in which somebody was stands.
    """
    unseen = np.isnan(frames[..., 0])
    if not unseen.any():
        return frames
    result, has_gap, is_empty = frames.copy(), unseen.any(axis=1), unseen.all(axis=1)
    is_lost = np.zeros(len(frames), bool)
    for start in range(0, len(frames), _BLOCK):
        own, first = slice(start, start + _BLOCK), max(start - _CONTEXT, 0)
        around = slice(first, start + _BLOCK + _CONTEXT)
        if is_empty[around].all():
            is_lost[own], result[own] = True, 0
        elif has_gap[own].any():
            [means] = bridged([frames[around]], len(frames[around]), closeness)
            result[own] = means[start - first :][:_BLOCK]
    if is_lost.any():
        rows = np.where(is_lost, is_lost.argmin(), np.arange(len(frames)))
        return result[np.maximum.accumulate(rows)]
    return result
