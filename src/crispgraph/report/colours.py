"""Colours that show a map: smooth over the target, and carried back to the source."""

import numpy as np

from crispgraph.mesh.mesh import Mesh


def upright(mesh: Mesh) -> np.ndarray:
    """The vertices, turned so that y is the longest axis and z, toward the viewer, the shortest."""
    centred = mesh.vertices - mesh.mass @ mesh.vertices / mesh.area
    axes = np.linalg.eigh((centred.T * mesh.mass) @ centred)[1][:, [1, 2, 0]]
    # Of the two ways up, take the one nearer to the file's own.
    axes *= np.sign(axes[abs(axes).argmax(axis=0), range(3)])
    axes[:, 0] *= np.linalg.det(axes)
    return centred @ axes


def position_colours(mesh: Mesh) -> np.ndarray:
    """uint8 (vertices, 3), from where each vertex lies along the shape's own axes."""
    points = upright(mesh)[mesh.surface.stand_ins]
    spans = np.ptp(points, axis=0)
    shares = (points - points.min(axis=0)) / np.maximum(spans, 0.01 * spans.max())
    return (30 + 220 * shares).astype(np.uint8)
