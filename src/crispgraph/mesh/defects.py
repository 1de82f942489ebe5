"""What is wrong with a mesh, or unusual about it."""

import numpy as np

from crispgraph.mesh.surface import THINNEST, area_vectors, lengths, slimness, sound, welded
from crispgraph.mesh.topology import Edges, agreeing_signs, edges_of, is_repeated, parts_of

SLIVER = 0.02


def defects_of(vertices: np.ndarray, faces: np.ndarray) -> dict[str, int]:
    """The count of each kind of defect that occurs."""
    if not len(faces):
        repeats = len(vertices) - len(np.unique(vertices, axis=0))
        return {"repeated points": repeats} if repeats else {}
    joined = welded(vertices, faces, edges_of(faces))
    triangles, slim = sound(vertices, joined), slimness(vertices[joined])
    edges, used = edges_of(triangles), np.unique(triangles)
    border = edges.ends[edges.sides == 1]
    counts = {
        "unused vertices": len(vertices) - len(np.unique(faces)),
        "vertices split at seams": len(np.unique(faces)) - len(np.unique(joined)),
        "faces without area": (slim <= THINNEST).sum(),
        "repeated faces": is_repeated(joined).sum(),
        "slivers": ((slim > THINNEST) & (slim < SLIVER)).sum(),
        "extra parts": len(np.unique(parts_of(edges.ends, len(vertices))[used])) - 1,
        "boundaries": len(np.unique(parts_of(border, len(vertices))[border])),
        "non-manifold edges": (edges.sides > 2).sum(),
        "non-manifold vertices": _pinches(triangles, edges),
    } | _windings(vertices, triangles, edges)
    return {name: int(count) for name, count in counts.items() if count > 0}


def _pinches(triangles: np.ndarray, edges: Edges) -> int:
    """Vertices at which several fans of triangles touch, away from any non-manifold edge."""
    tails, heads = edges.twins, edges.twins // 3 * 3 + (edges.twins + 1) % 3
    meets = np.where(edges.clash, [tails[:, 1], heads[:, 1]], [heads[:, 1], tails[:, 1]])
    same_corner = np.stack([np.append(tails[:, 0], heads[:, 0]), meets.ravel()], axis=1)
    fans = np.unique(parts_of(same_corner, triangles.size), return_index=True)[1]
    pinched = np.flatnonzero(np.bincount(triangles.ravel()[fans]) > 1)
    return len(np.setdiff1d(pinched, edges.ends[edges.sides > 2]))


def _windings(vertices: np.ndarray, triangles: np.ndarray, edges: Edges) -> dict[str, int]:
    pairs = edges.twins // 3
    signs, parts = agreeing_signs(pairs, edges.clash, len(triangles))
    twisted = (signs[pairs].prod(axis=1) < 0) != edges.clash
    flipped = np.minimum(np.bincount(parts, signs < 0), np.bincount(parts, signs > 0))
    corners = vertices[triangles] - vertices.mean(axis=0)
    normals = area_vectors(corners)
    volumes = np.bincount(parts, np.einsum("td,td->t", corners[:, 0], normals))
    inner_sides = np.bincount(parts[pairs.ravel()], minlength=len(volumes))
    is_closed = inner_sides == 3 * np.bincount(parts)
    is_inverted = volumes < -1e-9 * np.bincount(parts, lengths(normals)) ** 1.5
    return {
        "flipped faces": flipped.sum(),
        "inside-out parts": (is_closed & is_inverted).sum(),
        "one-sided parts": len(np.unique(parts[pairs[twisted, 0]])),
    }
