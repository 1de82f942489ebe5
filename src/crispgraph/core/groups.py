"""Items that are numbered by their group."""

import numpy as np


def members_of(groups: np.ndarray, count: int = 0) -> list[np.ndarray]:
    """For groups numbered from 0, and at least `count` of them, the positions of their members."""
    sizes = np.bincount(groups, minlength=count)
    return np.split(np.argsort(groups, kind="stable"), sizes.cumsum()[:-1])
