"""What numbers without names tell about themselves."""

from collections.abc import Iterable
from itertools import combinations

import numpy as np

from crispgraph.skeleton.layout import Layout
from crispgraph.skeleton.layouts import BUILT_IN, HAND, POSE

MEDIAPIPE = (HAND, HAND.repeated(2), POSE)
WITH_CONFIDENCE = (BUILT_IN["coco-17"], BUILT_IN["body-25"])
# Other skeletons of 15, 20 or 22 joints are too like the built-in ones to be told from them.
RECOGNISABLE = (
    *MEDIAPIPE,
    *WITH_CONFIDENCE,
    *(BUILT_IN[name] for name in ("fpha", "kinect-v2", "mediapipe-holistic")),
)
_BONE_RATIO = 0.55
_SAMPLE_FRAMES = 48


def sample_frames(clips: Iterable[np.ndarray]) -> np.ndarray:
    """A few frames from all over each clip, with NaN for infinities."""
    frames = np.concatenate([clip[:: -(-len(clip) // _SAMPLE_FRAMES)] for clip in clips])
    return np.where(abs(frames) < 1e30, frames, np.nan).astype(np.float64)


def bone_ratio(poses: np.ndarray, layout: Layout) -> float:
    """Mean bone length over mean distance between joints: about 1 if the bones are wrong."""
    poses = poses.reshape(-1, layout.joints_per_person, poses.shape[-1])
    poses = np.where((poses == 0).all(axis=-1, keepdims=True), np.nan, poses)
    poses = poses[:: -(-len(poses) // 200)]
    one = layout.one_person()
    means = []
    for pairs in (one.bones, list(combinations(one.key_joints or range(len(one.joints)), 2))):
        first, second = np.transpose(pairs)
        lengths = np.linalg.norm(poses[:, first] - poses[:, second], axis=-1)
        if (lengths > 0).mean() < 0.1:
            return np.inf
        means.append(lengths[lengths > 0].mean())
    return float(means[0] / means[1])


def recognise(
    readings: Iterable[np.ndarray], layouts: Iterable[Layout]
) -> tuple[int, Layout] | None:
    """Which reading (frames, joints, coordinates) has the bones of which layout, if any has."""
    fits = [
        (bone_ratio(poses, layout), index, layout)
        for index, poses in enumerate(readings)
        for layout in layouts
        if len(layout.joints) == poses.shape[1] and layout.bones
    ]
    best = min(fits, key=lambda fit: fit[0], default=None)
    return best[1:] if best and best[0] < _BONE_RATIO else None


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


def is_planar(rows: np.ndarray, channels: int) -> bool:
    """All x before all y: neighbouring numbers are alike, except where one axis ends."""
    joints = rows.shape[1] // channels
    rows = rows[(abs(rows) > 0).mean(axis=1) > 0.8]
    if joints < 8 or not len(rows):
        return False
    steps, strides = (
        np.nan_to_num(abs(rows[:, lag:] - rows[:, :-lag])).mean(0) for lag in (1, channels)
    )
    typical = np.sort(steps)[[len(steps) // 2, len(steps) * 3 // 4]]
    jump = steps[joints - 1 :: joints].max()
    return bool(typical[0] < 0.8 * np.sort(strides)[len(strides) // 2] and jump > 2 * typical[1])


def is_mixed(points: np.ndarray) -> bool:
    """Whether some "joints" are too far from the rest to be joints: angles, say, or a label."""
    sizes = np.sort(np.nan_to_num(abs(points)).max(axis=(0, 2)))
    sizes = sizes[sizes > 0]
    return bool(len(sizes) and sizes[-1] > 25 * sizes[len(sizes) // 2])


def extra_columns(clips: list[np.ndarray]) -> list[str]:
    """For each column: "frame", "time" or "label" if it surely is no coordinate, "doubt" or ""."""
    rows = sample_frames(clips)
    steps = np.concatenate([np.diff(clip[:200], axis=0) for clip in clips])
    with np.errstate(invalid="ignore"):
        whole = (rows % 1 == 0).all(axis=0)
    zero = (rows == 0).all(axis=0)
    still = (steps == 0).all(axis=0)
    rising = (steps >= 0).all(axis=0) & ~still
    # Among whole pixels or steady motion, being whole or rising is nothing special.
    few_whole, few_rising = (whole & ~zero).mean() < 0.2, rising.mean() < 0.1
    counting = whole & rising & (few_whole | ((steps == 1).all(axis=0) & few_rising))
    beside_zero = np.convolve(zero, [1, 0, 1])[1:-1] > 0
    kinds = np.select(
        [
            counting & (few_whole or len(steps) > 1),
            rising
            & few_rising
            & (len(steps) >= 8)
            & ((steps > 0).mean(axis=0) > 0.9 if len(steps) else False),
            whole & ~zero & few_whole,
            (rising | whole & still) & ~(zero & beside_zero),
        ],
        ["frame", "time", "label", "doubt"],
        "",
    )
    return kinds.tolist()
