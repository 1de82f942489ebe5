"""Telling a root that the data is centred on from a joint that is never seen: both are zeros."""

import re
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from crispgraph.core.arrays import Array, Namespace
from crispgraph.core.names import name_key
from crispgraph.skeleton.body.layout import UNNAMED, Layout

_ROOT = re.compile(
    r"(.*hand)?(wrist|palm)|(mid)?hips?(center|centre)?|pelvis|root|spine.*|torso|waist|base|"
    r"neck|(pose)?nose|shouldercenter|center|centre"
)
# How near the origin the nearest joint must be, in diagonals of the skeleton's box: if a joint has
# a negative x or y, and if none has, as in a picture.
_NEAR, _VERY_NEAR = 0.6, 0.2
_FAR = 1e15
_EXAMPLES, _EXAMPLE_FRAMES = 16, 48


@lru_cache(maxsize=64)
def named_roots(layout: Layout) -> tuple[int, ...]:
    """Those of one person's joints whose names say that data might be centred on them."""
    joints = () if layout.name == UNNAMED else layout.one_person().joints
    return tuple(index for index, name in enumerate(joints) if _ROOT.fullmatch(name_key(name)))


def surrounds_origin(xp: Namespace, points: Array, seen: Array) -> Array:
    """For each pose (batch, joints, coordinates), whether its `seen` joints lie round the origin.

    In pixels or camera coordinates, the origin lies well away from the skeleton.
    """
    points = xp.clip(points, -_FAR, _FAR)  # larger ones are refused later, and must not overflow
    raised = xp.where(seen[..., None], points, _FAR)
    lowest = xp.min(raised, axis=1)
    box = xp.maximum(xp.max(xp.where(seen[..., None], points, -_FAR), axis=1) - lowest, 0.0)
    extent, nearest = xp.sum(box * box, axis=1), xp.min(xp.sum(raised * raised, axis=2), axis=1)
    straddles = xp.min(lowest[:, :2], axis=1) < 0
    return (straddles & (nearest < _NEAR**2 * extent)) | (nearest < _VERY_NEAR**2 * extent)


def find_origins(clips: Sequence[np.ndarray], layout: Layout) -> tuple[int, ...]:
    """The joints that the clips' first person is centred on, as opposed to never seen."""
    count, roots = layout.joints_per_person, named_roots(layout)
    candidates = np.zeros(count, bool)
    candidates[list(roots) or slice(None)] = True
    unmoved = np.arange(count)
    for clip in clips:
        if (abs(rest := clip.take(unmoved, axis=1)) > 0).any():
            unmoved = unmoved[~_is_placed(rest).any(axis=0)]
            if not candidates[unmoved].any():
                return ()
    if len(unmoved) == count:
        return ()
    examples = [clip[:, :count] for clip in clips[:: -(-len(clips) // _EXAMPLES)]]
    fixed = [
        joint
        for joint in unmoved[candidates[unmoved]].tolist()
        if any((clip[:, joint] == 0).any() for clip in examples)
    ]
    if not fixed:
        return ()
    if len(unmoved) == 1 and "nose" not in layout.joints[fixed[0]] and fixed[0] in (0, *roots):
        return (fixed[0],)
    poses = np.concatenate([clip[:: -(-len(clip) // _EXAMPLE_FRAMES)] for clip in examples])
    seen = _is_placed(poses)
    if 2 * surrounds_origin(np, poses, seen).sum() <= seen.any(axis=1).sum():
        return ()
    return tuple(fixed if roots else fixed[:1])


def _is_placed(points: np.ndarray) -> np.ndarray:
    return (abs(points).sum(axis=-1) > 0) & (points != -1).any(axis=-1)
