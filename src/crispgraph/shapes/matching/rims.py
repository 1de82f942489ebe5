"""The holes and cuts of a surface, beyond which a part of the shape may be missing."""

import numpy as np

from crispgraph.core.groups import members_of
from crispgraph.mesh.mesh import Mesh
from crispgraph.mesh.topology import Edges, parts_of

NARROWEST_HOLE = 0.025


def rims_of(mesh: Mesh, edges: Edges) -> list[np.ndarray]:
    """The vertices round each hole that is wide enough to matter.

    A point cloud is taken to be whole, since its triangles leave gaps wherever it is thin.
    """
    links = edges.ends[edges.sides == 1]
    if not (len(links) and len(mesh.faces)):
        return []
    vertices, points = np.unique(links), mesh.vertices / np.sqrt(mesh.area)
    holes = np.unique(parts_of(links, mesh.n_vertices)[vertices], return_inverse=True)[1]
    rims = (vertices[members] for members in members_of(holes))
    return [rim for rim in rims if 2 * np.sqrt(points[rim].var(axis=0).sum()) > NARROWEST_HOLE]
