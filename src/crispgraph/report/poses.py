"""How a skeleton is shown: from which side, and in which colours."""

from collections.abc import Sequence

import numpy as np

from crispgraph.core.names import name_key
from crispgraph.report.palette import BLUE, GREEN, GREY, ORANGE, PURPLE, RED
from crispgraph.skeleton.body.layout import Layout

Bones = Sequence[tuple[int, int]]
_PEOPLE = (GREY, GREEN, PURPLE, RED)
_TOPS = ("head", "nose", "neck", "middlefingermcp", "middlemcp", "middlebase")
_BOTTOMS = ("hip", "pelvis", "spinebase", "torso", "shoulder", "wrist")


def upright_view(clip: np.ndarray, layout: Layout | None = None) -> np.ndarray:
    """The clip (frames, joints, 2) as seen from where it shows most, with its top at the top.

    A 2D clip is at most flipped. Without telling names, a 3D clip stands on its longest axis.
    """
    people = layout.people if layout else 1
    persons = clip.reshape(len(clip) * people, -1, clip.shape[-1]).astype(float)
    up = _named_up(persons, layout.one_person().joints) if layout else None
    # MediaPipe's depth is a guess, on a different scale for each part, so show what it saw.
    if clip.shape[-1] == 2 or (layout and layout.name.startswith("mediapipe")):
        # Trackers of images count y downwards.
        is_hand = layout is not None and "hand" in layout.name and "pose" not in layout.name
        up = None if is_hand else up
        return clip[..., :2] * [1, -1 if up is None or up[1] < 0 else 1]
    if up is None:
        up = np.eye(3)[_scatter(persons).diagonal().argmax()]
    elif abs(up).max() > 0.8 * np.linalg.norm(up):
        # Keep the recording's own vertical, so that leaning and bending show as such.
        up = np.sign(up) * (abs(up) == abs(up).max())
    up = up / np.linalg.norm(up)
    level = np.linalg.svd(up[None])[2][1:]
    across = np.linalg.eigh(level @ _scatter(clip.astype(float)) @ level.T)[1][:, -1] @ level
    across *= np.sign(across[abs(across).argmax()])
    return clip @ np.stack([across, up], axis=1)


def _mean(points: np.ndarray, axis: int) -> np.ndarray:
    counts = (~np.isnan(points)).sum(axis)
    return np.nansum(points, axis) / np.where(counts, counts, np.nan)


def _scatter(poses: np.ndarray) -> np.ndarray:
    offsets = np.nan_to_num(poses - _mean(poses, 1)[:, None]).reshape(-1, poses.shape[-1])
    return offsets.T @ offsets


def _named_up(persons: np.ndarray, names: Sequence[str]) -> np.ndarray | None:
    keys = list(map(name_key, names))
    for top in _TOPS:
        for bottom in _BOTTOMS:
            ends = [[i for i, key in enumerate(keys) if word in key] for word in (top, bottom)]
            if all(ends):
                up = _mean(_mean(persons[:, ends[0]], 1) - _mean(persons[:, ends[1]], 1), 0)
                if np.linalg.norm(up) > 0:
                    return up
    return None


def joint_colours(layout: Layout) -> list[str]:
    """Left joints blue and right ones orange; the others in a colour for each person."""
    colours = [_PEOPLE[j // layout.joints_per_person % 4] for j in range(len(layout.joints))]
    for joint, other in enumerate(layout.mirrored_order()):
        # Of two names that differ only in their side, the one with the "l" sorts first.
        if other != joint:
            is_left = layout.joints[joint].casefold() < layout.joints[other].casefold()
            colours[joint] = BLUE if is_left else ORANGE
    return colours


def seen_joints(poses: np.ndarray) -> np.ndarray:
    return ~np.isnan(poses).any(axis=-1)


def seen_bones(pose: np.ndarray, bones: Bones) -> np.ndarray:
    """(bones, 2): those of which both ends are seen."""
    ends = np.array(bones, int).reshape(-1, 2)
    return ends[seen_joints(pose)[ends].all(axis=1)]


def spread_frames(clip: np.ndarray, count: int) -> np.ndarray:
    """The numbers of `count` frames that show something, from the first such to the last."""
    filled = np.flatnonzero(seen_joints(clip).any(axis=1))
    return filled[np.linspace(0, len(filled) - 1, count).round().astype(int)]


def bounds_of(poses: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The lowest and highest corner of all that is seen in poses (…, 2)."""
    points = poses.reshape(-1, 2)
    return np.nan_to_num(np.fmin.reduce(points)), np.nan_to_num(np.fmax.reduce(points))


def in_pixels(poses: np.ndarray, width: float, height: float, margin: float) -> np.ndarray:
    """Poses (…, 2), as large as fits the middle of a picture whose y counts downwards."""
    low, high = bounds_of(poses)
    size = np.array([width, height])
    units_a_pixel = ((high - low) / (size - 2 * margin)).max() or 1
    return size / 2 + (poses - (low + high) / 2) * [1, -1] / units_a_pixel
