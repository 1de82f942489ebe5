"""The default architecture for two hands, people or animals, which share the pose layer."""

from collections.abc import Mapping
from typing import Any

from crispgraph.core.arrays import Array, Namespace, relu
from crispgraph.skeleton.model.networks import temporal
from crispgraph.skeleton.model.networks.geometry import squared_lengths

PARTS = 2


def describe(
    xp: Namespace, chunks: Array, anatomy: Mapping[str, Array], steps: Array | None = None
) -> Array:
    return temporal.describe(xp, chunks, anatomy, steps, _own_shape_and_path)


def _own_shape_and_path(xp: Namespace, chunks: Array) -> list[Array]:
    """Each one's pose in its own size, which the distance between the two would else dwarf; and
    where it is, from the middle of the whole scene."""
    coordinates, joints, count = chunks.shape[:3]
    parts = xp.reshape(chunks, (coordinates, PARTS, joints // PARTS, count, -1))
    centres = xp.mean(parts, axis=2, keepdims=True)
    poses = parts - centres
    sizes = xp.sqrt(xp.mean(squared_lengths(xp, poses), axis=2, keepdims=True) + 0.05)
    paths = centres - xp.mean(centres, axis=(1, 2, 3), keepdims=True) + 0 * poses
    return [xp.reshape(one, (coordinates, joints, count, -1)) for one in (poses / sizes, paths)]


def mix_joints(xp: Namespace, weights: Mapping[str, Array], hidden: Array) -> Array:
    """The larger and the mean of the two's features, so that their order does not matter."""
    parts = xp.reshape(hidden, (PARTS, weights["mix"].shape[1], -1))
    one, other = (
        relu(xp, weights["mix"] @ parts[part, ...] + weights["mix_bias"]) for part in range(PARTS)
    )
    return xp.concat([one + relu(xp, other - one), (one + other) / 2], axis=0)


def embed(xp: Namespace, weights: Mapping[str, Array], hidden: Array, chunks: int) -> Array:
    return temporal.over_time(xp, weights, mix_joints(xp, weights, hidden), chunks)


def embedding_shapes(recipe: Any, joints: int) -> tuple[dict[str, tuple[int, int]], int]:
    shapes, features = temporal.embedding_shapes(recipe, joints)
    return shapes | {
        "mix": (recipe.pose_width // PARTS, joints // PARTS * recipe.filters)
    }, features
