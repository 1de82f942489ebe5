"""A surface in a few hundred cells, with the distance and the direction from each to every other.

Matching works on sketches, so that little of its cost grows with the mesh. Lengths are in √area.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components, shortest_path
from scipy.spatial.distance import cdist

from crispgraph.mesh.mesh import Mesh
from crispgraph.mesh.surface import lengths
from crispgraph.mesh.topology import edges_of
from crispgraph.shapes.matching.rims import rims_of

CELLS, SAMPLES = 400, 1600
WIDEST_HOLE = 0.4
BLENDED_CELLS = 6


@dataclass(frozen=True, eq=False)
class Sketch:
    """Samples and cells are in farthest-point order, so that the first few cover the surface too.

    Attributes:
        size: √area, in the mesh's own units.
        points, normals: of every vertex.
        used: the vertices that lie on the surface.
        samples: vertices. The first of them are the cells' `centres`.
        cells, nearest_samples: for every vertex, the place of its cell, and of its sample.
        blend: (vertices, cells), which interpolates from the cells.
        areas: of the cells.
        is_rim: which cells touch a hole or a cut.
        distances: (cells, cells), along the surface.
        bearings: (cells, cells). How the distance to the column rises at the row, as a complex
            number in the row's tangent plane.
    """

    size: float
    points: np.ndarray
    normals: np.ndarray
    used: np.ndarray
    samples: np.ndarray
    cells: np.ndarray
    nearest_samples: np.ndarray
    blend: sparse.csr_array
    areas: np.ndarray
    is_rim: np.ndarray
    distances: np.ndarray
    bearings: np.ndarray

    @property
    def centres(self) -> np.ndarray:
        return self.samples[: len(self.areas)]

    @property
    def inland(self) -> np.ndarray:
        """Each cell's distance from the rim; infinite on a closed surface."""
        return self.distances[:, self.is_rim].min(axis=1, initial=np.inf)


def sketch_of(mesh: Mesh) -> Sketch:
    return mesh.derived("sketch", lambda: _sketch(mesh.without_small_parts()))


def _sketch(mesh: Mesh) -> Sketch:
    mass, normals = mesh.mass / mesh.area, mesh.frames[:, 2]
    points = (mesh.vertices - mass @ mesh.vertices) / np.sqrt(mesh.area)
    centres, cells = mesh.farthest_points(CELLS)
    samples, nearest_samples = mesh.farthest_points(SAMPLES)
    membership = sparse.csr_array((mass, (cells, np.arange(len(cells)))))

    edges = edges_of(mesh.triangles)
    touching = np.eye(len(centres), dtype=np.float32)
    touching[*cells[edges.ends].T] = touching[*cells[edges.ends].T[::-1]] = 1
    rims = rims_of(mesh, edges)
    beside = np.zeros((len(centres), len(rims)), np.float32)
    for hole, rim in enumerate(rims):
        beside[cells[rim], hole] = 1

    distances = _distances(points[centres], touching, beside)
    return Sketch(
        size=mesh.area**0.5,
        points=points,
        normals=normals,
        used=mesh.surface.used,
        samples=samples,
        cells=cells,
        nearest_samples=nearest_samples,
        blend=_blend(points, centres, cells, distances),
        areas=np.bincount(cells, mass).astype(np.float32),
        is_rim=beside.sum(axis=1) > 0,
        distances=distances,
        bearings=_bearings(points[centres], membership @ normals, touching, distances),
    )


def _distances(centres: np.ndarray, touching: np.ndarray, beside: np.ndarray) -> np.ndarray:
    """Along straight steps, which skip a cell or cross a hole. `beside` is (cells, holes)."""
    steps = cdist(centres, centres)
    is_step = (touching @ touching > 0) | ((beside @ beside.T > 0) & (steps < WIDEST_HOLE))
    # Separate parts are joined between their cuts, or anywhere if they have none.
    parts = connected_components(sparse.csr_array(is_step))[1]
    is_rim = beside.any(axis=1)
    is_port = is_rim | ~np.isin(parts, parts[is_rim])
    is_step |= (parts != parts[:, None]) & is_port & is_port[:, None]
    return shortest_path(sparse.csr_array((steps + 1e-9) * is_step), "D").astype(np.float32)


def _bearings(
    centres: np.ndarray, normals: np.ndarray, touching: np.ndarray, distances: np.ndarray
) -> np.ndarray:
    """Twice the mean slope toward the cells around, each times its direction, is the gradient."""
    first = np.cross(normals, np.eye(3)[abs(normals).argmin(axis=1)])
    tangents = first * lengths(normals)[:, None] + 1j * np.cross(normals, first)
    rows, columns = np.nonzero(touching - np.eye(len(touching)))
    offsets = np.einsum("ed,ed->e", tangents[rows], centres[columns] - centres[rows])
    weights = 2 * np.exp(1j * np.angle(offsets)) / distances[rows, columns] / touching.sum(1)[rows]
    slopes = sparse.csr_array((weights.astype(np.complex64), (rows, columns)), touching.shape)
    bearings = slopes @ distances - slopes.sum(axis=1)[:, None] * distances
    np.fill_diagonal(bearings, 0)
    return bearings


def _blend(
    points: np.ndarray, centres: np.ndarray, cells: np.ndarray, distances: np.ndarray
) -> sparse.csr_array:
    near = np.argsort(distances, axis=1)[:, :BLENDED_CELLS][cells]
    weights = (lengths(points[centres][near] - points[:, None]) + 0.01) ** -4
    weights /= weights.sum(axis=1, keepdims=True)
    starts = np.arange(len(near) + 1) * near.shape[1]
    return sparse.csr_array((weights.ravel(), near.ravel(), starts), (len(near), len(centres)))
