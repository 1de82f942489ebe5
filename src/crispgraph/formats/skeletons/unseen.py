"""Joints that a tracker is unsure of count as unseen."""

import numpy as np


def blank_unsure(points: np.ndarray, confidence: np.ndarray, threshold: float) -> None:
    """Set joints of low confidence to NaN, in place."""
    # MediaPipe gives hands and faces a visibility of exactly 0 in every frame.
    never_scored = ~(confidence > 0).any(axis=0) & (abs(points) > 0).any(axis=(0, -1))
    is_unscored = never_scored.sum(axis=-1, keepdims=True) >= min(confidence.shape[-1], 21)
    points[(confidence < threshold) & ~(never_scored & is_unscored)] = np.nan
