"""The highest few of many scores, several times as fast as `argpartition`."""

import numpy as np

GROUP = 16
# A float32 leaves this many bits of a float64 empty.
_SPARE_BITS = 29


def highest(scores: np.ndarray, length: int) -> np.ndarray:
    """The places of each row's highest, in order. The width is a multiple of `GROUP`.

    They lie in the groups with the highest maxima, which are far cheaper to find.
    """
    count, groups = len(scores), scores.shape[1] // GROUP
    maxima = scores.reshape(count, GROUP, groups).max(axis=1)
    chosen = _first(maxima, np.arange(groups), min(length, groups))
    places = (chosen[:, None] + groups * np.arange(GROUP)[:, None]).reshape(count, -1)
    values = scores.take(places + np.arange(count)[:, None] * scores.shape[1])
    return _first(values, places, length)


def _first(values: np.ndarray, places: np.ndarray, length: int) -> np.ndarray:
    """Each place rides in its value's lowest bits, since plain values sort far faster."""
    keys = np.maximum(values, np.finfo(np.float32).min).astype(float)
    keys.view(np.int64)[:] |= places
    keys.partition(-length)
    return np.sort(keys[:, -length:])[:, ::-1].view(np.int64) & (1 << _SPARE_BITS) - 1
