"""Rearrangements of a clip that leave its label true, for use as augmentation."""

from dataclasses import dataclass

import numpy as np

from crispgraph.core.groups import members_of
from crispgraph.skeleton.body.anatomy import Anatomy
from crispgraph.skeleton.body.bones import link_costs
from crispgraph.skeleton.body.layout import Layout
from crispgraph.skeleton.learning.chunk_cache import ChunkCache
from crispgraph.skeleton.model.mirror import opposite_joints

COMPARED_CLIPS = 1500
# The length of the mean of a bone's directions, which is 1 if they all agree.
_AIMLESS, _FEWEST_HEADINGS = 0.5, 10


@dataclass(frozen=True)
class Symmetry:
    """Reorder the joints, then multiply the coordinates by `matrix`; true of `classes`."""

    order: np.ndarray
    matrix: np.ndarray
    classes: np.ndarray

    def __call__(self, clips: np.ndarray) -> np.ndarray:
        return clips[..., self.order, :] @ self.matrix.astype(np.float32)


def find_symmetries(
    grids: ChunkCache, targets: np.ndarray, anatomy: Anatomy, layout: Layout, mirror: bool
) -> list[Symmetry]:
    """Those asked for, and for two people those that the clips themselves bear out.

    Args:
        grids: the clips, as (clips, times, joints, coordinates).
    """
    every_class = np.ones(targets.max() + 1, dtype=bool)
    same_place = np.eye(grids.shape[3])
    same_order = np.arange(grids.shape[2])
    some = grids[np.arange(0, len(grids), -(-len(grids) // 100))]
    poses = some[:, :: grids.shape[1] // 4].reshape(-1, *grids.shape[2:])
    found = [_mirror(poses, anatomy, layout, every_class)] if mirror else []

    people = layout.people if len(same_order) % layout.people == 0 else 1
    swapped = np.roll(same_order, len(same_order) // max(people, 2))
    if people > 1:
        found.append(Symmetry(swapped, same_place, every_class))
    if people == 2 or _has_two_like_halves(poses):
        half_turn = _half_turn(poses[:, : len(same_order) // 2])
        candidates = [(swapped, half_turn), (same_order, half_turn), (swapped, same_place)]
        for order, matrix in candidates[: 2 if people == 2 else 3]:
            classes = _borne_out(Symmetry(order, matrix, every_class), grids, targets)
            found.append(Symmetry(order, matrix, classes))
    return [symmetry for symmetry in found if symmetry.classes.any()]


def face_any_way(chunks: ChunkCache, targets: np.ndarray, anatomy: Anatomy) -> bool:
    """Whether no bone and no path has a usual direction in any class, as for animals from above."""
    if chunks.shape[3] != 2:
        return False
    poses = chunks.gather(lambda means: means[:, chunks.shape[1] // 2])
    paths = chunks.gather(lambda means: means.mean(axis=2))
    bones, offsets = poses - poses[:, anatomy.parents], paths - paths.mean(axis=1, keepdims=True)
    vectors = np.concatenate([bones, offsets], axis=1)
    headings = vectors / (np.linalg.norm(vectors, axis=2, keepdims=True) + 1e-3 * anatomy.size)
    usual = [np.linalg.norm(headings[own].mean(axis=0), axis=1) for own in members_of(targets)]
    return bool(min(np.bincount(targets)) >= _FEWEST_HEADINGS and np.max(usual) < _AIMLESS)


def _mirror(poses: np.ndarray, anatomy: Anatomy, layout: Layout, classes: np.ndarray) -> Symmetry:
    """Swap left and right, along the axis that parts them; for one hand, along the first axis."""
    order, signs = opposite_joints(layout, anatomy), np.ones(poses.shape[2])
    signs[np.abs(poses - poses[:, order]).sum(axis=(0, 1)).argmax()] = -1
    return Symmetry(order, np.diag(signs), classes)


def _has_two_like_halves(poses: np.ndarray) -> bool:
    half, odd = divmod(poses.shape[1], 2)
    if odd or half < 5:
        return False
    costs = link_costs(poses)
    first, second, across = costs[:half, :half], costs[half:, half:], costs[:half, half:]
    nearest_within = np.median(np.sort(first, axis=1)[:, 1])
    alike = np.abs(first - second).sum() < 0.2 * first.sum()
    return bool(alike and across.min() > 2 * nearest_within)


def _half_turn(one_person: np.ndarray) -> np.ndarray:
    """180° about the long axis of the mean pose, which for bodies is the vertical."""
    pose = one_person.mean(axis=0)
    upright = np.linalg.svd(pose - pose.mean(axis=0))[2][0]
    return 2 * np.outer(upright, upright) - np.eye(len(upright))


def _borne_out(symmetry: Symmetry, everything: ChunkCache, targets: np.ndarray) -> np.ndarray:
    """The classes whose rearranged clips find a nearest clip of their own class nearly as often
    as the originals do, and not far further off."""
    classes = targets.max() + 1
    sample = np.linspace(0, len(targets) - 1, min(len(targets), COMPARED_CLIPS)).astype(int)
    grids, targets = everything[sample][:, :: everything.shape[1] // 8], targets[sample]

    def outline(clips: np.ndarray) -> np.ndarray:
        places = clips - clips.mean(axis=(1, 2), keepdims=True)
        motions = clips - clips.mean(axis=1, keepdims=True)
        return (places + 3 * motions).reshape(len(clips), -1).astype(np.float64)

    known = outline(grids)

    def nearest(queries: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        squares = (queries**2).sum(axis=1)[:, None] - 2 * queries @ known.T + (known**2).sum(axis=1)
        np.fill_diagonal(squares, np.inf)
        hits = targets[squares.argmin(axis=1)] == targets
        gaps = np.sqrt(np.maximum(squares.min(axis=1), 0))
        return np.bincount(targets, hits, classes), np.bincount(targets, gaps, classes)

    usual_hits, usual_gaps = nearest(known)
    hits, gaps = nearest(outline(symmetry(grids)))
    return (hits > 0.6 * usual_hits) & (usual_hits > 0) & (gaps < 1.5 * usual_gaps)
