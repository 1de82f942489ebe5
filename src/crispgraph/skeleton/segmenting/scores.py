"""Segmentations against the marks of their recordings, a frame and a bout at a time."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from crispgraph.skeleton.data.dataset import Recording
from crispgraph.skeleton.live.stream import Event
from crispgraph.skeleton.scoring.detection import LEAST_OVERLAP, event_scores
from crispgraph.skeleton.segmenting.segmentation import Segmentation


def segment_scores(
    recordings: Sequence[Recording],
    found: Sequence[Segmentation],
    period: float,
    least_overlap: float = LEAST_OVERLAP,
) -> dict[str, Any]:
    """`frames` counts the marked frames, and gives the share of the others that got a label."""
    truth = np.concatenate([_by_frame(one.spans, len(one.frames)) for one in recordings])
    said = np.concatenate([_by_frame(one.spans, len(one.seconds)) for one in found])
    is_marked, is_right = truth != "", truth == said
    recalls = {c: float(is_right[truth == c].mean()) for c in sorted(set(truth[is_marked]))}
    frames = {
        "marked": int(is_marked.sum()),
        "accuracy": float(is_right[is_marked].mean()) if recalls else 0.0,
        "balanced_accuracy": float(np.mean(list(recalls.values()) or 0)),
        "classes": recalls,
        "unmarked_labelled": float(1 - is_right[~is_marked].mean()) if not is_marked.all() else 0.0,
    }
    announced = []
    for recording, one in zip(recordings, found, strict=True):
        clock = one.seconds if recording.times is None else recording.times
        announced.append([(Event(c, clock[a], clock[b], 1), clock[b]) for c, a, b in one.spans])
    bouts = event_scores(recordings, announced, period, least_overlap)
    return {"frames": frames, "bouts": bouts | {"median_delay": None}}


def _by_frame(spans: Sequence[tuple[Any, int, int]], frames: int) -> np.ndarray:
    labels = np.full(frames, "", object)
    for label, start, end in spans:
        labels[start : end + 1] = str(label)
    return labels
