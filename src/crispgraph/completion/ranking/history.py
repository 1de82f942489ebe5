"""How much each of a user's ratings says about their taste."""

import numpy as np

LEVELS = 100
# After this many more ratings, one counts 1/e as much among the recent ones.
RECENT = 10.0


def levels_of(values: np.ndarray) -> np.ndarray:
    """Ratings at evenly spaced quantiles."""
    return np.sort(values)[((np.arange(LEVELS) + 0.5) * len(values) / LEVELS).astype(int)]


def enthusiasm(values: np.ndarray, levels: np.ndarray) -> np.ndarray:
    """1 for the middle rating, rising with its quantile alone, so that any scale will do."""
    doubled = (levels.searchsorted(values, "left") + levels.searchsorted(values, "right")) / LEVELS
    return (doubled.clip(1 / LEVELS) ** 1.25).astype(np.float32)


def lasting(enthusiasms: np.ndarray, counts: np.ndarray | int) -> np.ndarray:
    """`counts` are the numbers of ratings that their users gave."""
    return (enthusiasms / np.sqrt(counts)).astype(np.float32)


def recent(enthusiasms: np.ndarray, ages: np.ndarray) -> np.ndarray:
    return (enthusiasms * np.exp(-ages.clip(max=10 * RECENT) / RECENT)).astype(np.float32)
