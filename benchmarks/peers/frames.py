"""The peers need a fixed number of frames and no NaN."""

import numpy as np

FRAMES = 32


def without_gaps(clip):
    """Drop the frames in which a joint is unseen."""
    whole = ~np.isnan(clip).any(axis=(1, 2))
    return clip if whole.all() else clip[whole]


def resampled(clip):
    places = np.linspace(0, len(clip) - 1, FRAMES, dtype=np.float32)
    before = places.astype(int)
    share = (places % 1)[:, None, None]
    return clip[before] * (1 - share) + clip[np.minimum(before + 1, len(clip) - 1)] * share
