"""Derivatives of functions that are linear on each triangle, and tangent frames."""

import numpy as np
from scipy import sparse

from crispgraph.mesh.surface import Surface, lengths


def gradient_matrix(surface: Surface) -> sparse.csr_array:
    """G, (3 triangles, vertices): rows 3t to 3t + 2 give the gradient on triangle t in space."""
    corners, normals = surface.vertices[surface.triangles], surface.area_vectors
    opposite = np.roll(corners, 1, axis=1) - np.roll(corners, -1, axis=1)
    slopes = np.cross(normals[:, None], opposite) / (2 * lengths(normals) ** 2)[:, None, None]
    columns, rows = (
        np.repeat(surface.triangles.astype(np.int32), 3, axis=0).ravel(),
        3 * len(corners),
    )
    entries = (slopes.mT.ravel(), columns, np.arange(0, 3 * rows + 1, 3, dtype=np.int32))
    return sparse.csr_array(entries, (rows, len(surface.vertices)))


def stiffness_matrix(surface: Surface, gradient: sparse.csr_array) -> sparse.csr_array:
    """S = Gᵀ A G for the triangles' areas A, which is the cotangent formula."""
    weighted = sparse.diags_array(np.repeat(np.sqrt(surface.areas), 3)) @ gradient
    return sparse.csr_array(weighted.T @ weighted)


def tangent_frames(surface: Surface) -> np.ndarray:
    """(vertices, 3, 3): two tangents and the normal, as the rows of a rotation."""
    normals = surface.gather(surface.area_vectors * surface.shares[:, None])[surface.stand_ins]
    # Where the two sides of a sheet meet, their normals cancel, and any direction will do.
    normals[lengths(normals) <= 1e-9 * surface.mass[surface.stand_ins]] = (0, 0, 1)
    normals /= lengths(normals)[:, None]
    second = np.cross(normals, np.eye(3)[abs(normals).argmin(axis=1)])
    second /= lengths(second)[:, None]
    return np.stack([np.cross(second, normals), second, normals], axis=1)


def vertex_gradient_matrix(
    surface: Surface, gradient: sparse.csr_array, frames: np.ndarray
) -> sparse.csr_array:
    """(2 vertices, vertices): the mean gradient round each vertex, along its two tangents."""
    around = surface.incidence[surface.stand_ins].tocoo()
    vertices, triangles = around.coords
    shares = surface.areas[triangles] / (3 * surface.mass[surface.stand_ins[vertices]])
    rows, columns = np.broadcast_arrays(
        2 * vertices[:, None, None].astype(np.int64) + np.arange(2)[:, None],
        3 * triangles[:, None, None].astype(np.int64) + np.arange(3),
    )
    entries = (
        (frames[vertices, :2] * shares[:, None, None]).ravel(),
        (rows.ravel(), columns.ravel()),
    )
    return sparse.csr_array(entries, (2 * len(frames), gradient.shape[0])) @ gradient
