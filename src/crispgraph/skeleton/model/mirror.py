"""A skeleton as a mirrored camera shows it."""

import numpy as np

from crispgraph.skeleton.body.anatomy import Anatomy
from crispgraph.skeleton.body.layout import Layout


def opposite_joints(layout: Layout, anatomy: Anatomy) -> np.ndarray:
    """The order of the used joints that swaps left and right, as far as their names tell."""
    opposite = layout.mirrored_order()
    place = {joint: index for index, joint in enumerate(anatomy.joints.tolist())}
    return np.array([place.get(opposite[joint], index) for joint, index in place.items()])


def mirror_images(means: np.ndarray, order: np.ndarray) -> list[np.ndarray]:
    """Poses (…, joints, coordinates) flipped along x. A tracker that sees the flipped picture also
    swaps left and right, and a program that flips the numbers does not."""
    flipped = means * np.array([-1, 1, 1], np.float32)[: means.shape[-1]]
    return [flipped] + [flipped[..., order, :]] * bool((np.diff(order) < 0).any())
