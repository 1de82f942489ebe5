"""The default architecture: a graph convolution in each chunk, then a convolution over time."""

from collections.abc import Callable, Mapping
from typing import Any

from crispgraph.core.arrays import Array, Namespace, relu
from crispgraph.skeleton.model.networks.geometry import (
    bones_and_size,
    squared_lengths,
    unstretching,
)

TAPS = 3


def describe(
    xp: Namespace,
    chunks: Array,
    anatomy: Mapping[str, Array],
    steps: Array | None = None,
    more: Callable[[Namespace, Array], list[Array]] = lambda xp, chunks: [],
) -> Array:
    """The signal (joints, channels, chunks × clips), free of units and of place in the room.

    A joint's channels are its place in the pose, its bone's direction, its velocity and speed,
    and its distance to each anchor. Square roots keep small motions visible beside large ones.
    `steps` are the velocities, if not the differences between the chunks, and `more` gives
    further channels from the chunks in bones.
    """
    joints = chunks.shape[1]
    if "proportions" in anatomy:
        factors = unstretching(xp, chunks, anatomy)
        chunks, steps = chunks * factors, None if steps is None else steps * factors
    bones, lengths, size = bones_and_size(xp, chunks, anatomy)
    size = anatomy.get("scale", size)
    chunks = chunks / size
    pose = chunks - xp.sum(chunks, axis=1, keepdims=True) / joints
    direction = bones / (lengths + 0.05 * size)

    if steps is None:
        steps = chunks[:, :, 1:, :] - chunks[:, :, :-1, :]
        steps = xp.concat([steps[:, :, :1, :], steps], axis=2)
    else:
        steps = steps / size
    root_speed = xp.sqrt(xp.sqrt(squared_lengths(xp, steps) + 4e-4))

    to_anchors = pose[:, None, ...] - xp.take(pose, anatomy["anchors"], axis=1)[:, :, None, ...]
    distances = xp.sqrt(squared_lengths(xp, to_anchors))[0, ...]

    parts = [pose, direction, steps / root_speed, root_speed, distances, *more(xp, chunks)]
    signal = xp.concat([xp.permute_dims(part, (1, 0, 2, 3)) for part in parts], axis=1)
    return xp.reshape(signal, (joints, signal.shape[1], -1))


def mix_joints(xp: Namespace, weights: Mapping[str, Array], hidden: Array) -> Array:
    """The features of each whole pose, of shape (pose width, chunks × clips)."""
    flat = xp.reshape(hidden, (weights["mix"].shape[1], -1))
    return relu(xp, weights["mix"] @ flat + weights["mix_bias"])


def embed(xp: Namespace, weights: Mapping[str, Array], hidden: Array, chunks: int) -> Array:
    return over_time(xp, weights, mix_joints(xp, weights, hidden), chunks)


def over_time(xp: Namespace, weights: Mapping[str, Array], poses: Array, chunks: int) -> Array:
    """Convolve the poses' features with stride 2, and pool: each half's mean, and the peak."""
    width = poses.shape[0]
    poses = xp.reshape(poses, (width, chunks, -1))

    taps = xp.concat([poses[:, tap : chunks - 2 + tap : 2, :] for tap in range(TAPS)], axis=0)
    motions = weights["time"] @ xp.reshape(taps, (TAPS * width, -1)) + weights["time_bias"]
    motions = xp.reshape(relu(xp, motions), (motions.shape[0], 2, chunks // 4, -1))

    halves = xp.sum(motions, axis=2) / (chunks // 4)
    return xp.concat([halves[:, 0, :], halves[:, 1, :], xp.max(motions, axis=(1, 2))], axis=0)


def embedding_shapes(recipe: Any, joints: int) -> tuple[dict[str, tuple[int, int]], int]:
    """The shapes of `embed`'s matrices, and the length of an embedding."""
    shapes = {
        "mix": (recipe.pose_width, joints * recipe.filters),
        "time": (recipe.motion_width, TAPS * recipe.pose_width),
    }
    return shapes, 3 * recipe.motion_width
