"""Nearest-neighbour dynamic time warping, with dtaidistance, on sliding windows."""

import numpy as np
from dtaidistance import dtw_ndim

from benchmarks.peers.frames import without_gaps

POINTS, BAND = 16, 4


def _directions(clip):
    """Unit steps between equally spaced times, which no pace, size or place changes."""
    flat = clip.reshape(len(clip), -1).astype(np.float64)
    means = [part.mean(axis=0) for part in np.array_split(flat, min(POINTS + 1, len(flat)))]
    steps = np.diff(means, axis=0)
    return steps / (np.linalg.norm(steps, axis=1, keepdims=True) + 1e-9)


class NearestDtw:
    def fit(self, clips, labels):
        self.templates = [_directions(without_gaps(np.asarray(clip))) for clip in clips]
        self.classes_, self.targets = np.unique(labels, return_inverse=True)
        return self

    def predict_proba(self, windows):
        """For each class, the mean cosine along the best path to its nearest template."""
        found = np.full((len(windows), len(self.classes_)), -1.0)
        for row, window in zip(found, map(_directions, windows), strict=True):
            for target, template in zip(self.targets, self.templates, strict=True):
                distance = dtw_ndim.distance_fast(window, template, window=BAND)
                row[target] = max(row[target], 1 - distance**2 / (2 * POINTS))
        return found
