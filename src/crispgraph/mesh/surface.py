"""The sound surface within a mesh's vertices and faces, on which every operator is defined."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from crispgraph.core.errors import InputError
from crispgraph.mesh.topology import Edges, agreeing_signs, edges_of, is_repeated, parts_of

THINNEST = 1e-7
"""A triangle lower than this share of its longest side has no area, to float32's precision."""
WIDEST_OPENING = 0.2
"""The share of its area that a part's holes may have, for it still to have an inside."""


@dataclass(frozen=True, eq=False)
class Surface:
    """Triangles with an area, none repeated, whose corners run anticlockwise seen from outside.

    Attributes:
        vertices: all of the mesh's, in its order.
        triangles: (triangles, 3).
        shares: how much of each triangle counts; below 1 where a point cloud's overlap.
    """

    vertices: np.ndarray
    triangles: np.ndarray
    shares: np.ndarray

    @property
    def corners(self) -> np.ndarray:
        return corners_of(self.vertices, self.triangles)

    @cached_property
    def area_vectors(self) -> np.ndarray:
        """Each triangle's normal times its whole area."""
        return area_vectors(self.corners)

    @cached_property
    def areas(self) -> np.ndarray:
        return lengths(self.area_vectors) * self.shares

    @cached_property
    def incidence(self) -> sparse.csr_array:
        """(vertices, triangles), holding 1 + the corner at which the triangle has the vertex."""
        count = len(self.triangles)
        entries = (np.tile(np.arange(1, 4, dtype=np.int8), count), self.triangles.ravel())
        shape = (len(self.vertices), count)
        return sparse.csc_array((*entries, np.arange(0, 3 * count + 1, 3)), shape).tocsr()

    def gather(self, values: np.ndarray) -> np.ndarray:
        """At each vertex, the sum of its triangles' values."""
        return self.incidence.sign() @ values

    @cached_property
    def mass(self) -> np.ndarray:
        return np.bincount(self.triangles.ravel(), self.areas.repeat(3), len(self.vertices)) / 3

    @cached_property
    def used(self) -> np.ndarray:
        """The vertices that lie on a triangle."""
        return np.flatnonzero(self.mass)

    @cached_property
    def stand_ins(self) -> np.ndarray:
        """For each vertex, the nearest one that lies on a triangle: usually itself."""
        stand_ins, strays = np.arange(len(self.vertices)), self.mass == 0
        if strays.any():
            from scipy.spatial import KDTree

            nearest = KDTree(self.vertices[self.used]).query(self.vertices[strays])[1]
            stand_ins[strays] = self.used[nearest]
        return stand_ins


def lengths(vectors: np.ndarray) -> np.ndarray:
    return np.sqrt(np.einsum("...d,...d->...", vectors, vectors))


def corners_of(vertices: np.ndarray, triangles: np.ndarray) -> np.ndarray:
    """`vertices[triangles]`, stored with the triangles last, along which NumPy then works."""
    return np.ascontiguousarray(vertices.T).take(triangles.T, axis=1).T


def sides_of(corners: np.ndarray) -> list[np.ndarray]:
    """Three arrays (coordinates, triangles): from each corner to the next."""
    return [corners[:, corner - 2].T - corners[:, corner].T for corner in range(3)]


def crossed(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """The cross product along the first axis."""
    return np.stack([a[i - 2] * b[i - 1] - a[i - 1] * b[i - 2] for i in range(3)])


def area_vectors(corners: np.ndarray) -> np.ndarray:
    first, second, third = corners.transpose(1, 2, 0)
    return crossed(second - first, third - first).T / 2


def slimness(corners: np.ndarray) -> np.ndarray:
    """Each triangle's least height, as a share of its longest side."""
    longest = np.max([lengths(side.T) for side in sides_of(corners)], axis=0)
    return 2 * lengths(area_vectors(corners)) / np.where(longest > 0, longest**2, 1)


def sound(vertices: np.ndarray, triangles: np.ndarray) -> np.ndarray:
    has_area = slimness(corners_of(vertices, triangles)) > THINNEST
    return triangles.compress(has_area & ~is_repeated(triangles), axis=0)


def welded(vertices: np.ndarray, faces: np.ndarray, edges: Edges) -> np.ndarray:
    """The faces with their seams closed: of boundary vertices at one place, the first is used.

    Exporters split vertices at creases and texture seams, which would cut the surface apart.
    """
    border = np.unique(edges.ends[edges.sides == 1])
    _, first, place = np.unique(vertices[border], axis=0, return_index=True, return_inverse=True)
    renamed = np.arange(len(vertices))
    renamed[border] = border[first[place.ravel()]]
    return renamed[faces]


def surface_of(vertices: np.ndarray, faces: np.ndarray) -> Surface:
    edges = edges_of(faces)
    triangles = sound(vertices, welded(vertices, faces, edges))
    if not len(triangles):
        raise InputError("No face of the mesh has an area. Check its coordinates and indices.")
    edges = edges if np.array_equal(triangles, faces) else edges_of(triangles)
    signs, parts = agreeing_signs(edges.twins // 3, edges.clash, len(triangles))
    return facing_out(Surface(vertices, triangles, np.ones(len(triangles))), signs, parts)


def large_parts(surface: Surface) -> Surface:
    links = surface.triangles[:, [0, 1, 0, 2]].reshape(-1, 2)
    parts = parts_of(links, len(surface.vertices))[surface.triangles[:, 0]]
    areas = np.bincount(parts, surface.areas)
    if (kept := areas[parts] >= areas.max() / 10).all():
        return surface
    return Surface(surface.vertices, surface.triangles[kept], surface.shares[kept])


def facing_out(
    surface: Surface, signs: np.ndarray, parts: np.ndarray, wound: bool = True
) -> Surface:
    """Flip the triangles whose sign is −1, and then any part that is inside out.

    A sheet has no inside. If the triangles were `wound` by their maker, most of its area decides.
    """

    def totals(values: np.ndarray) -> np.ndarray:
        return np.stack([np.bincount(parts, column) for column in values.T], axis=1)

    normals = surface.area_vectors * (signs * surface.shares)[:, None]
    middles, areas = surface.corners.mean(axis=1), surface.areas
    area = np.maximum(np.bincount(parts, areas), np.finfo(float).tiny)
    centres = totals(middles * areas[:, None]) / area[:, None]
    volume = np.bincount(
        parts, np.einsum("td,td->t", middles - centres.take(parts, axis=0), normals)
    )
    is_sheet = wound & (lengths(totals(normals)) > WIDEST_OPENING * area)
    flipped = (signs < 0) ^ (np.where(is_sheet, np.bincount(parts, signs * areas), volume) < 0)[
        parts
    ]
    if not flipped.any():
        return surface
    triangles = np.where(flipped[:, None], surface.triangles[:, ::-1], surface.triangles)
    return Surface(surface.vertices, triangles, surface.shares)
