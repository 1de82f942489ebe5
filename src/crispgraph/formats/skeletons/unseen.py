"""Joints that a tracker is unsure of count as unseen."""

import numpy as np


def blank_unsure(
    points: np.ndarray, confidence: np.ndarray, threshold: float, scored: np.ndarray | None = None
) -> None:
    """Set joints of low confidence to NaN, in place.

    Args:
        scored: which joints have ever had a confidence above 0, if these are not all the frames.
    """
    # MediaPipe gives hands and faces a visibility of exactly 0 in every frame.
    ever = (confidence > 0).any(axis=0) if scored is None else scored
    never_scored = ~ever & (abs(points) > 0).any(axis=(0, -1))
    is_unscored = never_scored.sum(axis=-1, keepdims=True) >= min(confidence.shape[-1], 21)
    points[(confidence < threshold) & ~(never_scored & is_unscored)] = np.nan
