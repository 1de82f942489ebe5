"""Telling a confidence from a coordinate, and hiding the joints that a tracker is unsure of."""

import numpy as np


def could_be_confidence(values: np.ndarray) -> bool:
    """Scores up to about 1, or the flags 0, 1 and 2 of COCO and Kinect."""
    values = values[~np.isnan(values)]
    return bool(((values >= 0) & ((values < 1.2) | (values == 2))).all())


def ends_in_confidence(points: np.ndarray) -> bool:
    """Whether the last channel is plainly not of a kind with the channels before it."""
    last, others = points[..., -1], points[..., :-1]
    if not could_be_confidence(last):
        return False
    if points.shape[-1] == 3:
        return bool((last > 0).any() and (abs(others) > 10).any())
    return not could_be_confidence(others[..., 1:]) or len(np.unique(last[last > 0])) <= 1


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
