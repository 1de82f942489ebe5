"""Synthetic creatures with known correspondence, for trying things out and for tests."""

import numpy as np
from scipy.spatial import ConvexHull

from crispgraph.mesh.mesh import Mesh
from crispgraph.shapes.nearest import nearest

# Direction and length: a head, two arms, two legs and a tail. Left and right mirror each other.
LIMBS = np.array(
    [
        [0.0, 1.0, 0.2, 0.7],
        [1.0, 0.45, 0.2, 1.5],
        [-1.0, 0.45, 0.2, 1.5],
        [0.55, -1.0, 0.2, 2.1],
        [-0.55, -1.0, 0.2, 2.1],
        [0.0, -0.3, -1.0, 1.0],
    ]
)


def sphere(vertices: int) -> Mesh:
    """The unit sphere, with its vertices spread evenly along a spiral."""
    heights = 1 - (2 * np.arange(vertices) + 1) / vertices
    turns = np.sqrt(1 - heights**2) * np.exp(1j * np.pi * (3 - np.sqrt(5)) * np.arange(vertices))
    points = np.column_stack([turns.real, turns.imag, heights])
    return Mesh(points, Mesh(points, ConvexHull(points).simplices).triangles)


def creatures(
    count: int, vertices: int = 1000, seed: int = 0, remeshed: bool = True
) -> tuple[list[Mesh], list[np.ndarray]]:
    """Meshes of different builds and poses, and each vertex's index on one template.

    Unless `remeshed`, they share the template's triangulation.
    """
    random, template = np.random.default_rng(seed), sphere(vertices)
    axes = LIMBS[:, :3] / np.linalg.norm(LIMBS[:, :3], axis=1, keepdims=True)
    meshes, labels = [], []
    for _ in range(count):
        turn = np.linalg.qr(random.normal(size=(3, 3)))[0] if remeshed else np.eye(3)
        directions = template.vertices @ (turn * np.linalg.det(turn))
        reach = np.exp(14 * (directions @ axes.T - 1))
        lengths = LIMBS[:, 3] * random.uniform(0.93, 1.07, len(LIMBS))
        bends = np.cross(axes, random.normal(0, 0.15, axes.shape))
        points = directions * (1 + reach @ lengths)[:, None] + reach**2 @ bends
        meshes.append(Mesh(points, template.faces))
        labels.append(nearest(directions, template.vertices))
    return meshes, labels
