"""What numbers without names tell about themselves."""

from collections.abc import Iterable
from itertools import combinations

import numpy as np

from crispgraph.skeleton.body.layout import Layout
from crispgraph.skeleton.body.layouts import BUILT_IN, HAND, POSE

MEDIAPIPE = (HAND, HAND.repeated(2), POSE)
WITH_CONFIDENCE = (BUILT_IN["coco-17"], BUILT_IN["body-25"])
# Other skeletons of 15, 20 or 22 joints are too like the built-in ones to be told from them.
RECOGNISABLE = (
    *MEDIAPIPE,
    *WITH_CONFIDENCE,
    *(BUILT_IN[name] for name in ("fpha", "kinect-v2", "mediapipe-holistic")),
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
    if joints < 100:
        both = (
            rows.reshape(-1, joints, channels),
            rows.reshape(-1, channels, joints).swapaxes(1, 2),
        )
        if match := recognise([points[..., :3] for points in both], RECOGNISABLE):
            return match[0] == 1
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
    """For each column, "" if it is a coordinate; else "frame", "time" or "label", with any "?"."""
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
    counting &= few_whole or len(steps) > 1
    ticking = rising & few_rising & (len(steps) >= 8) & ((steps > 0).sum(axis=0) > 0.9 * len(steps))
    # Zeros side by side are an unseen joint; a lone one may be the label 0.
    doubtful = whole & (still | rising) & ~(zero & (np.convolve(zero, [1, 0, 1])[1:-1] > 0))
    could_tick = (np.arange(len(whole)) == whole.argmin()) & (steps >= 0).all(axis=0)
    conditions = [counting, ticking, whole & ~zero & few_whole, doubtful, could_tick]
    return np.select(conditions, ["frame", "time", "label", "label?", "time?"], "").tolist()


def in_seconds(times: np.ndarray, unit: float | None = None) -> np.ndarray:
    """Without a unit, take the one that puts frames between 2 ms and 2 s apart."""
    if unit is None:
        steps = np.diff(times)
        steps = np.sort(steps[steps > 0])
        step = steps[len(steps) // 2] if len(steps) else 0
        unit = next((unit for unit in (1.0, 1e-3, 1e-6) if step * unit < 2), 1e-9)
    return times * unit
