"""A model that learned from windows of long recordings knows no other time scale."""

import numpy as np

from crispgraph.core.arrays import Array, Namespace
from crispgraph.skeleton.data.clips import sees_a_joint


def window_count(xp: Namespace, frames: Array, window: int) -> Array:
    """Into how many windows a clip of so many frames is cut: one, unless it is twice as long."""
    return xp.where(frames >= 2 * window, xp.round(frames / window), 1.0)


def window_starts(xp: Namespace, numbers: Array, frames: Array, count: Array) -> Array:
    """The first frames of the windows with these numbers, whose lengths differ by one at most."""
    length = xp.floor(frames / count)
    return numbers * length + xp.minimum(numbers, frames - length * count)


def in_windows(clip: np.ndarray, window: int, used: np.ndarray) -> list[np.ndarray]:
    """Those in which one of the used joints is seen, or else the whole clip."""
    count = window_count(np, len(clip), window)
    parts = np.split(clip, window_starts(np, np.arange(1, count), len(clip), count).astype(int))
    return [part for part in parts if sees_a_joint(part[:, used])] or [clip]
