"""A surface for a point cloud: the union of each point's local Delaunay triangles.

A triangle counts a third for each corner that proposes it (Sharp and Crane 2020).
"""

import numpy as np
import potpourri3d
from scipy.sparse.csgraph import minimum_spanning_tree
from scipy.spatial import KDTree

from crispgraph.core.errors import InputError
from crispgraph.mesh.surface import THINNEST, Surface, facing_out, lengths, slimness
from crispgraph.mesh.topology import agreeing_signs, edges_of, links_of

FEWEST_POINTS = 31
SPACING_NEIGHBOUR, HIGHEST_RISE = 8, 0.55


def cloud_surface(points: np.ndarray) -> Surface:
    distinct, first = np.unique(points, axis=0, return_index=True)
    centred = distinct - distinct.mean(axis=0)
    spreads = np.linalg.svd(centred, compute_uv=False)
    if len(distinct) < FEWEST_POINTS or spreads[1] <= THINNEST * spreads[0]:
        raise InputError(
            f"These {len(distinct):,} distinct points have no faces and outline no surface. A "
            f"point cloud needs at least {FEWEST_POINTS}, not all in a line."
        )
    fans = potpourri3d.PointCloudLocalTriangulation(centred / abs(centred).max())
    proposed = fans.get_local_triangulation().reshape(-1, 3)
    proposed = first[proposed[proposed[:, 0] >= 0]]
    proposed = proposed[slimness(points[proposed]) > THINNEST]
    triangles, votes = np.unique(np.sort(proposed, axis=1), axis=0, return_counts=True)
    surface = Surface(points, triangles, votes / 3)
    kept = (votes == 3) | ~_is_a_leap(surface)
    triangles = triangles[kept]
    surface = Surface(points, triangles, votes[kept] / 3)
    normals, parts = _normals(surface)
    facing = np.einsum("td,tcd->t", surface.area_vectors, normals[triangles])
    return facing_out(surface, np.where(facing < 0, -1.0, 1.0), parts[triangles[:, 0]], wound=False)


def _normal_lines(surface: Surface) -> np.ndarray:
    """Each point's normal, or its opposite."""
    vectors = surface.area_vectors
    moments = np.einsum("ti,tj,t->tij", vectors, vectors, surface.shares / lengths(vectors))
    return np.linalg.eigh(surface.gather(moments.reshape(-1, 9)).reshape(-1, 3, 3))[1][..., 2]


def _is_a_leap(surface: Surface) -> np.ndarray:
    """Which triangles rise far from a corner's tangent plane, as from one thigh to the other."""
    corners, points = surface.corners, surface.vertices[surface.used]
    spacing = np.zeros(len(surface.vertices))
    spacing[surface.used] = KDTree(points).query(points, [SPACING_NEIGHBOUR + 1])[0][:, 0]
    heights = np.einsum("tcd,tkd->tck", _normal_lines(surface)[surface.triangles], corners)
    rises = np.ptp(heights, axis=2).max(axis=1)
    return rises > HIGHEST_RISE * spacing[surface.triangles].mean(axis=1)


def _normals(surface: Surface) -> tuple[np.ndarray, np.ndarray]:
    """Normals that agree along the flattest spanning tree (Hoppe et al. 1992), and their parts."""
    count, normals = len(surface.vertices), _normal_lines(surface)
    ends = edges_of(surface.triangles).ends
    steps = np.diff(surface.vertices[ends], axis=1)[:, 0]
    # An edge along a normal jumps between two sheets, which may well face each other.
    leaps = abs(np.einsum("ecd,ed->ec", normals[ends], steps)).max(axis=1) / lengths(steps)
    bends = 2 + leaps - abs(normals[ends].prod(axis=1).sum(axis=1))
    tree = minimum_spanning_tree(links_of(ends, bends, count))
    pairs = np.transpose(tree.nonzero())
    signs, parts = agreeing_signs(pairs, normals[pairs].prod(axis=1).sum(axis=1) < 0, count)
    return normals * signs[:, None], parts
