"""The architecture of Sahbi 2021: one graph convolution over each joint's chunk means."""

from collections.abc import Mapping
from typing import Any

from crispgraph.core.arrays import Array, Namespace
from crispgraph.skeleton.model.networks.geometry import bones_and_size


def describe(xp: Namespace, chunks: Array, anatomy: Mapping[str, Array]) -> Array:
    """The signal (joints, coordinates × chunks, clips): each chunk's pose, centred and scaled."""
    coordinates, joints, steps = chunks.shape[:3]
    centred = chunks - xp.mean(chunks, axis=1, keepdims=True)
    poses = centred / bones_and_size(xp, chunks, anatomy)[2]
    return xp.reshape(xp.permute_dims(poses, (1, 0, 2, 3)), (joints, coordinates * steps, -1))


def embed(xp: Namespace, weights: Mapping[str, Array], hidden: Array, chunks: int) -> Array:
    """Every filter's response at every joint."""
    return xp.reshape(hidden, (hidden.shape[0] * hidden.shape[1], -1))


def embedding_shapes(recipe: Any, joints: int) -> tuple[dict[str, tuple[int, int]], int]:
    """`embed` has no matrices; and the length of an embedding."""
    return {}, joints * recipe.filters
