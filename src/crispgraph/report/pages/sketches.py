"""Skeletons as the paths of an SVG picture."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from crispgraph.report.poses import (
    bounds_of,
    in_pixels,
    seen_bones,
    seen_joints,
    spread_frames,
    upright_view,
)
from crispgraph.skeleton.body.layout import Layout

STRIP_POSES = 5
MOST_TRAVEL = 0.5
"""In a strip, how far a pose may move, as a share of its own size."""
_MARGIN = 12


@dataclass(frozen=True)
class Sketch:
    """`poses` (poses, joints, 2) are in whole pixels."""

    poses: np.ndarray
    layout: Layout
    width: int
    height: int

    @classmethod
    def of(cls, poses: np.ndarray, layout: Layout, width: int, height: int) -> "Sketch":
        return cls(in_pixels(poses, width, height, _MARGIN).round(), layout, width, height)

    def paths(self) -> Iterator[tuple[str, str]]:
        """Each pose's bones, and its joints as lines of no length, which round caps make dots."""
        for pose in self.poses:
            bones = pose[seen_bones(pose, self.layout.bones)].reshape(-1, 4).tolist()
            yield (
                "".join("M{:g} {:g} {:g} {:g}".format(*ends) for ends in bones),
                "".join(f"M{x:g} {y:g}h0" for x, y in pose[seen_joints(pose)].tolist()),
            )

    def at(self, joints: np.ndarray, values: Iterable) -> list[tuple]:
        """(x, y, value) for those of these joints that the first pose shows."""
        places = self.poses[0, joints].tolist()
        return [(x, y, one) for (x, y), one in zip(places, values, strict=True) if np.isfinite(x)]

    def arcs(self, starts: np.ndarray, ends: np.ndarray) -> list[str]:
        """From joint to joint of the first pose, bent so that opposite ones do not coincide."""
        pose, paths = self.poses[0], []
        for start, end in pose[seen_bones(pose, list(zip(starts, ends, strict=True)))]:
            bend = (start + end) / 2 + 0.2 * (end - start)[::-1] * [1, -1]
            paths.append("M{:g} {:g}Q{:.0f} {:.0f} {:g} {:g}".format(*start, *bend, *end))
        return paths


def pose_strip(clip: np.ndarray, layout: Layout) -> Sketch:
    """Poses from the clip's start to its end, from left to right."""
    view = _key_view(clip, layout)
    poses = view[spread_frames(view, STRIP_POSES)]
    low, high = np.nanmin(poses, axis=1), np.nanmax(poses, axis=1)
    middles, allowed = (low + high) / 2, MOST_TRAVEL * (high - low).max()
    # At its true length, a long way would shrink the poses to specks.
    if (travel := np.ptp(middles, axis=0).max()) > allowed:
        poses -= (1 - allowed / travel) * middles[:, None]
    pitch = 1.1 * np.ptp(bounds_of(poses), axis=0)[0]
    poses[..., 0] += pitch * np.arange(STRIP_POSES)[:, None]
    return Sketch.of(poses, layout, 350, 110)


def clearest_pose(clips: Iterable[np.ndarray], layout: Layout) -> np.ndarray:
    """(1, joints, 2). Each clip offers the middle one of its frames with the most joints seen."""
    offered = []
    for clip in clips:
        view = _key_view(clip, layout)
        counts = seen_joints(view).sum(axis=1)
        fullest = np.flatnonzero(counts == counts.max())
        offered.append(view[fullest[len(fullest) // 2]])
    return max(offered, key=_legibility)[None]


def _key_view(clip: np.ndarray, layout: Layout) -> np.ndarray:
    view = upright_view(clip, layout).astype(float)
    if layout.key_joints:
        view[:, np.setdiff1d(range(view.shape[1]), layout.key_joints)] = np.nan
    return view


def _legibility(pose: np.ndarray) -> tuple[int, float]:
    """Most joints seen, then least crowded."""
    points = pose[seen_joints(pose)]
    distances = np.sort(np.linalg.norm(points[:, None] - points, axis=-1), axis=1)
    return len(points), float(np.sqrt(distances[:, :2] / (distances.max() or 1)).sum())
