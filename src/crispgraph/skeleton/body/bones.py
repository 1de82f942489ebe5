"""Bones: inferring them from recordings, and rooting them as a tree."""

from collections.abc import Sequence

import numpy as np

SAMPLED_POSES = 600


def sample_poses(clips: Sequence[np.ndarray]) -> np.ndarray:
    """Poses spread evenly over the clips and over time, of shape (poses, joints, coordinates)."""
    chosen = clips[:: -(-len(clips) // SAMPLED_POSES)]
    places = (np.arange(SAMPLED_POSES) * 0.6180339887) % 1
    poses = [chosen[index % len(chosen)] for index in range(SAMPLED_POSES)]
    return np.stack([clip[int(at * len(clip))] for clip, at in zip(poses, places, strict=True)])


def link_costs(poses: np.ndarray) -> np.ndarray:
    """How unlike a bone each pair of joints is: a bone is short and keeps its length."""
    costs = np.empty((poses.shape[1], poses.shape[1]))
    for joint in range(poses.shape[1]):
        lengths = np.linalg.norm(poses - poses[:, joint, None], axis=-1).astype(np.float64)
        lengths = np.ma.masked_invalid(lengths)
        costs[joint] = (lengths.mean(axis=0) + 2 * lengths.std(axis=0)).filled(np.nan)
    return np.nan_to_num(costs, nan=2 * np.nanmax(costs, initial=1.0))


def spanning_parents(costs: np.ndarray, bones: Sequence[tuple[int, int]] = ()) -> np.ndarray:
    """Each joint's parent in the cheapest tree that holds as many of `bones` as a tree can.

    The root is the most central joint. Its own entry is one of its children, so that every joint
    has a bone.
    """
    from scipy.sparse import csgraph  # slow to import, and only training needs it

    if len(costs) == 1:
        return np.zeros(1, dtype=np.int64)
    weights = 2 + costs / max(costs.max(), np.finfo(float).tiny)  # csgraph reads 0 as no edge
    for first, second in bones:
        weights[first, second] = weights[second, first] = weights[first, second] % 2 / 2 + 1
    tree = csgraph.minimum_spanning_tree(weights)
    root = csgraph.shortest_path(tree, directed=False, unweighted=True).sum(axis=1).argmin()
    order, parents = csgraph.breadth_first_order(tree, root, directed=False)
    parents[root] = order[1]
    return parents.astype(np.int64)


def bones_of(parents: np.ndarray) -> tuple[tuple[int, int], ...]:
    pairs = {(min(pair), max(pair)) for pair in enumerate(parents.tolist()) if pair[0] != pair[1]}
    return tuple(sorted(pairs))


def infer_bones(clips: Sequence[np.ndarray]) -> tuple[tuple[int, int], ...]:
    """A tree over the joints, of the links that are shortest and most rigid in the clips."""
    return bones_of(spanning_parents(link_costs(sample_poses(clips))))
