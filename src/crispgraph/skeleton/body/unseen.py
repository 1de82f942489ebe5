"""Turning what trackers write for an unseen joint into NaN."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from crispgraph.core.arrays import Array, Namespace
from crispgraph.skeleton.body.layout import Layout
from crispgraph.skeleton.body.origins import named_roots, surrounds_origin


def mark_unseen(xp: Namespace, frames: Array, layout: Layout) -> Array:
    """Frames (batch, joints, coordinates), with NaN for a joint that is all 0, all −1 or has a NaN.

    The layout's `origins` stay at zero for as long as a joint next to them is seen. Where they
    were never recorded, each frame is judged by itself.
    """
    points = xp.reshape(frames, (-1, layout.joints_per_person, frames.shape[-1]))
    marked = xp.where(seen_joints(xp, points, layout)[..., None], points, np.nan)
    return xp.reshape(marked, (-1, *frames.shape[1:]))


def seen_joints(xp: Namespace, points: Array, layout: Layout) -> Array:
    """Those that `mark_unseen` keeps, of poses (batch, one person's joints, coordinates)."""
    # Adding slices is many times quicker than reducing so short an axis.
    x, y = points[..., 0], points[..., 1]
    sizes, lost = xp.abs(x) + xp.abs(y), (x == -1) & (y == -1)
    if points.shape[-1] > 2:
        z = points[..., 2]
        sizes, lost = sizes + xp.abs(z), lost & (z == -1)
    seen = (sizes > 0) & ~lost
    if layout.origins is None:
        seen = seen | _likely_origins(xp, points, seen, sizes == 0, layout)
    elif layout.origins:
        attached = xp.astype(seen, points.dtype) @ _supports(layout, layout.origins) > 0
        seen = seen | ((sizes == 0) & attached)
    return seen


def may_hide_unseen(clips: Sequence[np.ndarray], layout: Layout) -> bool:
    """A quick look at the first coordinates. If False, no 0 or −1 stands for an unseen joint."""
    x = (
        np.concatenate([clip[..., 0] for clip in clips])
        if len(clips) > 1
        else clips[0][..., 0].copy()
    )
    blanks = np.count_nonzero(x == 0) + np.count_nonzero(x == -1)
    if blanks and layout.origins:
        roots = x.reshape(-1, layout.joints_per_person).take(layout.origins, axis=1)
        return bool(blanks > np.count_nonzero(roots == 0) or np.isnan(x).any())
    return bool(blanks)


def _likely_origins(
    xp: Namespace, points: Array, seen: Array, zero: Array, layout: Layout
) -> Array:
    candidates = np.zeros(layout.joints_per_person, np.float32)
    candidates[list(named_roots(layout) or [0])] = 1
    allowed = candidates > 0
    if not named_roots(layout):
        allowed = (xp.sum(xp.astype(zero, points.dtype), axis=1, keepdims=True) == 1) | allowed
    return zero & allowed & surrounds_origin(xp, points, seen)[:, None]


@lru_cache(maxsize=64)
def _supports(layout: Layout, origins: tuple[int, ...]) -> np.ndarray:
    """(joints, joints): 1 where seeing the first shows that the second, an origin, is there.

    Layouts compare equal whatever their origins, so the cache is given them apart.
    """
    supports = np.zeros((layout.joints_per_person,) * 2, np.float32)
    for origin in origins:
        joined = [a + b - origin for a, b in layout.one_person().bones if origin in (a, b)]
        supports[[joint for joint in joined if joint not in origins] or slice(None), origin] = 1
    return supports
