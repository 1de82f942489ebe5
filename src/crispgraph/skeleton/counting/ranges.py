"""How far each joint moves in a repetition."""

import numpy as np

from crispgraph.skeleton.counting.clock import at_steps
from crispgraph.skeleton.counting.views import without_spikes


def ranges_of(frames: np.ndarray) -> np.ndarray:
    """For each joint, the distance between its extremes; 0 if it is not seen.

    A repetition ends where it began, so a shift that the joints share is taken for the camera's.
    """
    frames = frames[~np.isnan(frames[..., 0]).all(axis=1)]
    rows, joints = np.arange(len(frames)), np.arange(frames.shape[1])
    is_seen = ~np.isnan(frames[..., 0])
    paths = without_spikes(frames if is_seen.all() else at_steps(frames, rows, rows))
    shift = np.median((paths[-1] - paths[0])[is_seen.any(axis=0)], axis=0)
    paths = paths - np.linspace(0, 1, len(paths))[:, None, None] * shift
    farthest = np.linalg.norm(paths - paths[0], axis=2).argmax(axis=0)
    return np.linalg.norm(paths - paths[farthest, joints], axis=2).max(axis=0) * is_seen.any(axis=0)
