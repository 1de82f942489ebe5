"""Derivatives of functions that are linear on each triangle, and tangent frames."""

import numpy as np
from scipy import sparse

from crispgraph.mesh.surface import Surface, crossed, lengths, sides_of


def gradient_matrix(surface: Surface) -> sparse.csr_array:
    """G, (3 triangles, vertices): rows 3t to 3t + 2 give the gradient on triangle t in space."""
    sides, normals = sides_of(surface.corners), surface.area_vectors
    slopes = np.stack([crossed(normals.T, sides[corner - 2]) for corner in range(3)])
    slopes /= 2 * lengths(normals) ** 2
    columns = np.repeat(surface.triangles.astype(np.int32), 3, axis=0).ravel()
    rows = 3 * len(normals)
    entries = (slopes.T.ravel(), columns, np.arange(0, 3 * rows + 1, 3, dtype=np.int32))
    return sparse.csr_array(entries, (rows, len(surface.vertices)))


def stiffness_matrix(surface: Surface) -> sparse.csr_array:
    """S = Gᵀ A G for the triangles' areas A, by the cotangent formula."""
    count, triangles = len(surface.vertices), surface.triangles.astype(np.int32)
    sides = sides_of(surface.corners)
    scale = surface.shares / (4 * lengths(surface.area_vectors))
    # Side c leads from corner c to the next. The other two sides meet at the opposite angle.
    weights = [np.einsum("dt,dt->t", sides[c - 1], sides[c - 2]) * scale for c in range(3)]
    ends = triangles.T.ravel(), triangles.T[[1, 2, 0]].ravel()
    one_way = sparse.csr_array((np.concatenate(weights), ends), (count, count))
    links = one_way + one_way.T
    return sparse.csr_array(links - sparse.diags_array(links @ np.ones(count)))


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
