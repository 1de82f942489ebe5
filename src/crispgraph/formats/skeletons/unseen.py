"""Turning what trackers write for an unseen joint into NaN."""

import re
from functools import lru_cache

import numpy as np

from crispgraph.formats.skeletons.evidence import sample_frames
from crispgraph.formats.skeletons.take import spread
from crispgraph.skeleton.body.layout import UNNAMED, Layout, name_key

_ROOT = re.compile(
    r"(.*hand)?(wrist|palm)|(mid)?hips?(center|centre)?|pelvis|root|spine.*|torso|waist|base|"
    r"neck|(pose)?nose|shouldercenter|center|centre"
)


def mark_unseen(frames: np.ndarray, layout: Layout) -> np.ndarray:
    """A float32 copy of a frame or of frames (…, joints, coordinates), with NaN for unseen joints.

    A joint is unseen if all its coordinates are zero or one is NaN. The `origins` of the layout
    stay at zero for as long as a joint next to them is seen.
    """
    marked = np.array(frames, np.float32, order="C")
    people = marked.reshape(-1, layout.joints_per_person, marked.shape[-1])
    blank_unseen(people, layout)
    return marked


def blank_unseen(points: np.ndarray, layout: Layout, zeros_are_real: bool = False) -> bool:
    """`mark_unseen` in place on contiguous (…, one person's joints, axes). Is anything seen?"""
    if (points != 0).all() and not np.isnan(points).any():
        return bool(points.size)
    magnitudes = np.abs(points)
    sizes = magnitudes[..., 0] + magnitudes[..., 1]
    if points.shape[-1] > 2:
        sizes += magnitudes[..., 2]
    seen = sizes >= 0 if zeros_are_real else sizes > 0
    for origin in layout.origins or ():
        is_attached = seen[..., _neighbours(layout, origin)].any(-1)
        seen[..., origin] |= (sizes[..., origin] == 0) & is_attached
    points.reshape(seen.size, -1)[(~seen).ravel().nonzero()[0]] = np.nan
    return bool(seen.any())


@lru_cache(maxsize=64)
def _neighbours(layout: Layout, joint: int) -> list[int]:
    joined = [a + b - joint for a, b in layout.bones if joint in (a, b)]
    return joined or list(range(layout.joints_per_person))


def find_origins(clips: list[np.ndarray], layout: Layout) -> tuple[int, ...]:
    """The joints that one person's clips are centred on, as opposed to never seen."""
    roots = [i for i, name in enumerate(layout.joints) if _ROOT.fullmatch(name_key(name))]
    candidates = np.zeros(len(layout.joints), bool)
    candidates[roots if roots and layout.name != UNNAMED else slice(None)] = True
    unmoved = np.arange(len(candidates))
    for clip in clips:
        if (abs(rest := clip.take(unmoved, axis=1)) > 0).any():
            unmoved = unmoved[~(abs(rest) > 0).any(axis=(0, 2))]
            if not candidates[unmoved].any():
                return ()
    examples = spread(clips) if clips else []
    fixed = [
        joint
        for joint in unmoved[candidates[unmoved]].tolist()
        if any((clip[:, joint] == 0).any() for clip in examples)
    ]
    if not fixed or len(unmoved) == len(candidates):
        return ()
    if len(unmoved) == 1 and "nose" not in layout.joints[fixed[0]] and fixed[0] in (0, *roots):
        return (fixed[0],)
    return (
        tuple(fixed if roots and layout.name != UNNAMED else fixed[:1])
        if _surrounds_origin(examples)
        else ()
    )


def _surrounds_origin(clips: list[np.ndarray]) -> bool:
    """In pixels or camera coordinates, the origin lies well away from the skeleton."""
    poses = sample_frames(clips)
    distances = np.linalg.norm(poses, axis=-1)
    unseen = ~(distances > 0)
    poses[unseen] = distances[unseen] = np.nan
    extents = np.linalg.norm(np.fmax.reduce(poses, axis=1) - np.fmin.reduce(poses, axis=1), axis=-1)
    nearest = np.fmin.reduce(distances, axis=1)
    return bool((poses[..., :2] < 0).any() and np.nansum(nearest) < 0.6 * np.nansum(extents))


def blank_unsure(points: np.ndarray, confidence: np.ndarray, threshold: float) -> None:
    """Set joints of low confidence to NaN, in place."""
    # MediaPipe gives hands and faces a visibility of exactly 0 in every frame.
    never_scored = ~(confidence > 0).any(axis=0) & (abs(points) > 0).any(axis=(0, -1))
    is_unscored = never_scored.sum(axis=-1, keepdims=True) >= min(confidence.shape[-1], 21)
    points[(confidence < threshold) & ~(never_scored & is_unscored)] = np.nan
