"""Which skeleton, and which order of coordinates, the proportions of some poses fit."""

from collections.abc import Iterable
from itertools import combinations

import numpy as np

from crispgraph.skeleton.body.layout import Layout
from crispgraph.skeleton.body.layouts import BUILT_IN, HAND, POSE

USUAL_JOINTS = {len(layout.joints) for layout in BUILT_IN.values()}
# MediaPipe Holistic's usual rows: the pose has a visibility, and the other parts have none.
_HOLISTIC = [BUILT_IN[f"mediapipe-{name}"] for name in ("holistic", "holistic-553", "pose-hands")]
PACKED = {3 * len(layout.joints) + len(POSE.joints): layout for layout in _HOLISTIC}
USUAL_WIDTHS = {
    n * channels * people for n in USUAL_JOINTS for channels in (2, 3, 4) for people in (1, 2)
} | set(PACKED)
MEDIAPIPE = (HAND, HAND.repeated(2), POSE)
WITH_CONFIDENCE = (BUILT_IN["coco-17"], BUILT_IN["body-25"], BUILT_IN["body-25b"])
# Other skeletons of 15, 20 or 22 joints are too like the built-in ones to be told from them.
RECOGNISABLE = (
    *MEDIAPIPE,
    *WITH_CONFIDENCE,
    *(
        BUILT_IN[name]
        for name in ("fpha", "kinect-v2", "mediapipe-holistic", "mediapipe-holistic-553")
    ),
)
# Mean bone length over mean distance between joints, which is about 1 for the wrong bones.
_MOST_BONE_RATIO = 0.7
_MOST_UNLIKENESS = 0.3
_SAMPLE_FRAMES = 48


def sample_frames(clips: Iterable[np.ndarray]) -> np.ndarray:
    """A few frames from all over each clip, with NaN for infinities."""
    frames = np.concatenate([clip[:: -(-len(clip) // _SAMPLE_FRAMES)] for clip in clips])
    frames = frames.astype(np.float64)
    return np.where(abs(frames) < 1e30, frames, np.nan)


def misfit(poses: np.ndarray, layout: Layout) -> float:
    """Below 1 if the layout's bones are short, and alike where they should be, in these poses."""
    poses = poses.reshape(-1, layout.joints_per_person, poses.shape[-1])
    poses = np.where((poses == 0).all(axis=-1, keepdims=True), np.nan, poses)
    poses = poses[:: -(-len(poses) // 200)]

    def lengths(pairs: np.ndarray) -> np.ndarray:
        found = np.linalg.norm(poses[:, pairs[:, 0]] - poses[:, pairs[:, 1]], axis=-1)
        counts = (found > 0).sum(axis=0)
        return np.nansum(found, axis=0) / np.where(counts, counts, np.nan)

    one = layout.one_person()
    bones = np.array(one.bones)
    twins = _twin_joints(one)[bones]
    own, twin = lengths(bones), lengths(twins)
    compared = (np.sort(twins) != np.sort(bones)).any(axis=1) & (own + twin > 0)
    if compared.sum() < 4:
        return np.inf
    pairs = np.array(list(combinations(one.key_joints or range(len(one.joints)), 2)))
    shortness = np.nanmean(own) / np.nanmean(lengths(pairs))
    unlikeness = 2 * abs(own - twin)[compared].sum() / (own + twin)[compared].sum()
    return float(max(shortness / _MOST_BONE_RATIO, unlikeness / _MOST_UNLIKENESS))


def _twin_joints(layout: Layout) -> np.ndarray:
    """Each joint's counterpart: on the other side of a body, or on the next finger of a hand."""
    mirrored = np.array(layout.mirrored_order())
    if (mirrored != np.arange(len(mirrored))).any():
        return mirrored
    place = {name: index for index, name in enumerate(layout.joints)}
    names = (name.replace("middle", "ring").replace("index", "middle") for name in layout.joints)
    return np.array([place.get(name, index) for index, name in enumerate(names)])


def recognise(
    readings: Iterable[np.ndarray], layouts: Iterable[Layout]
) -> tuple[int, Layout] | None:
    """Which reading (frames, joints, coordinates) has the bones of which layout, if any has."""
    fits = [
        (misfit(poses, layout), index, layout)
        for index, poses in enumerate(readings)
        for layout in layouts
        if len(layout.joints) == poses.shape[1] and layout.bones
    ]
    best = min(fits, key=lambda fit: fit[0], default=None)
    return best[1:] if best and best[0] < 1 else None
