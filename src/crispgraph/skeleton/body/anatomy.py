"""What a recogniser knows about the skeleton itself, measured once from the training clips."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property

import numpy as np

from crispgraph.skeleton.body.bones import link_costs, sample_poses, spanning_parents
from crispgraph.skeleton.body.layout import Layout

MOST_JOINTS = 80


@dataclass(frozen=True)
class Anatomy:
    """Every index but those in `joints` counts among the joints that are used.

    Attributes:
        joints: the joints of a clip that are used.
        parents: each joint's parent in the tree of bones; the root has one of its children.
        anchors: a few joints far apart, to which every joint's distance is measured.
        rigidity: from 0 to 1, how far each joint's bone counts toward the skeleton's size.
        size: the usual length of a bone, of shape (1,).
        proportions: if the coordinates are fractions of a picture, whose shape may change: the
            bones' usual extent along each axis, to which every clip is stretched.
        scale: if sizes are a cue: the length in which all is measured, in place of a clip's bones.
        trims: whether a clip's first and last frames are left out where nobody is seen.
    """

    joints: np.ndarray
    parents: np.ndarray
    anchors: np.ndarray
    rigidity: np.ndarray
    size: np.ndarray
    proportions: np.ndarray | None = None
    scale: np.ndarray | None = None
    trims: bool = False

    def arrays(self) -> dict[str, np.ndarray]:
        found = {field.name: getattr(self, field.name) for field in fields(self)}
        return {name: one for name, one in found.items() if isinstance(one, np.ndarray)}

    @cached_property
    def adjacency(self) -> np.ndarray:
        to_parent = np.eye(len(self.parents), dtype=np.float32)[self.parents]
        return np.maximum(to_parent, to_parent.T)

    @cached_property
    def closeness(self) -> np.ndarray:
        """1 / (1 + bones between two joints)⁸."""
        reached = np.eye(len(self.parents), dtype=np.float32)
        hops = np.ones_like(reached)
        for _ in self.parents:
            if reached.all():
                break
            hops += 1 - reached
            reached = np.minimum(reached + reached @ self.adjacency, 1)
        return hops**-8


def measure_anatomy(clips: Sequence[np.ndarray], layout: Layout, anchors: int) -> Anatomy:
    poses = sample_poses(clips)
    joints = np.array(layout.key_joints or range(len(layout.joints)))
    costs = link_costs(poses[:, joints])
    if len(joints) > MOST_JOINTS and not layout.key_joints:
        kept = np.sort(_far_apart(costs, _sightings(poses[:, joints]), MOST_JOINTS))
        joints, costs = joints[kept], costs[np.ix_(kept, kept)]
    poses = poses[:, joints]

    place = {joint: index for index, joint in enumerate(joints.tolist())}
    bones = [(place[a], place[b]) for a, b in layout.bones if a in place and b in place]
    parents = spanning_parents(costs, bones)

    vectors = np.ma.masked_invalid(poses - poses[:, parents])
    lengths = np.ma.masked_invalid(np.linalg.norm(vectors.data, axis=-1))
    variation = (lengths.std(axis=0) / lengths.mean(axis=0)).filled(np.inf)
    rigidity = 1 / (1 + (variation / 0.25) ** 4)
    typical = rigidity @ lengths.mean(axis=0).filled(0) / (rigidity.sum() or 1)
    extents = np.sqrt(rigidity @ (vectors**2).mean(axis=0).filled(0)).astype(np.float32)
    return Anatomy(
        joints=joints,
        parents=parents,
        anchors=_far_apart(costs, _sightings(poses), anchors),
        rigidity=rigidity.astype(np.float32),
        # A single point has no bones, so its range of movement stands in.
        size=np.array([typical or _spread(poses) or 1], dtype=np.float32),
        proportions=extents if _in_picture(poses) and extents[:2].all() else None,
        trims=True,
    )


def _in_picture(poses: np.ndarray) -> bool:
    """Whether x and y run from 0 to 1, with any z about 0, as MediaPipe and YOLO give them."""
    points = poses[~np.isnan(poses).any(axis=2)]
    if not len(points):
        return False
    low, middle, high = np.quantile(points, [0.05, 0.5, 0.95], axis=0)
    is_central = (abs(middle[:2] - 0.5) < 0.35).all() and (abs(middle[2:]) < 0.3).all()
    return bool(is_central and low[:2].min() > -0.1 and high[:2].max() < 2)


def _spread(poses: np.ndarray) -> float:
    return float(np.ma.masked_invalid(poses).std(axis=0).filled(0).max())


def _sightings(poses: np.ndarray) -> np.ndarray:
    return 1 - np.isnan(poses).any(axis=2).mean(axis=0)


def _far_apart(costs: np.ndarray, sightings: np.ndarray, count: int) -> np.ndarray:
    """Farthest-point sampling that prefers joints which are mostly seen."""
    chosen: list[int] = []
    distances = costs.max(axis=0)
    for _ in range(min(count, len(costs))):
        merit = distances * sightings**2
        merit[chosen] = -1
        chosen.append(int(merit.argmax()))
        distances = np.minimum(distances, costs[chosen[-1]])
    return np.array(chosen, dtype=np.int64)
