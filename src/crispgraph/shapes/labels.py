"""Labels on meshes: a template index for each vertex, or −1 where it is unknown."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from crispgraph.core.errors import InputError
from crispgraph.mesh.checks import checked_indices
from crispgraph.mesh.mesh import Mesh, check_mesh

MOST_LABELS = 2**31


def checked_labels(meshes: Sequence[Mesh], labels: Sequence[ArrayLike] | None) -> list[np.ndarray]:
    """Without labels, the meshes must share their faces, and each vertex is its own label."""
    if isinstance(meshes, Mesh) or not len(meshes):
        raise InputError("Give a list of at least one Mesh.")
    for mesh in meshes:
        check_mesh(mesh)
    if labels is None:
        if not are_registered(meshes):
            raise InputError(
                "The meshes do not share one triangulation, so they need labels: for each mesh, a "
                "template index for each vertex."
            )
        return [np.arange(meshes[0].n_vertices)] * len(meshes)
    if len(labels) != len(meshes):
        raise InputError(
            f"There are {len(meshes):,} meshes but {len(labels):,} lists of labels. "
            "Give one for each mesh."
        )
    checked = []
    for number, (mesh, given) in enumerate(zip(meshes, labels, strict=True)):
        indices = checked_indices(given, MOST_LABELS, f"labels of mesh {number}", lowest=-1)
        if indices.shape != (mesh.n_vertices,):
            raise InputError(
                f"Mesh {number} has {mesh.n_vertices:,} vertices, but its labels have shape "
                f"{indices.shape}. Give one template index a vertex, with −1 where it is unknown."
            )
        checked.append(indices)
    return checked


def are_registered(meshes: Sequence[Mesh]) -> bool:
    first = meshes[0]
    return len(first.faces) > 0 and all(
        mesh.n_vertices == first.n_vertices and np.array_equal(mesh.faces, first.faces)
        for mesh in meshes
    )


def label_centres(mesh: Mesh, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The known labels in order, and for each the vertex nearest the middle of those with it."""
    vertices = np.flatnonzero(labels >= 0)
    known, group, counts = np.unique(labels[vertices], return_inverse=True, return_counts=True)
    points = mesh.vertices[vertices]
    middles = np.stack([np.bincount(group, axis) / counts for axis in points.T], axis=1)
    order = np.lexsort((((points - middles[group]) ** 2).sum(axis=1), group))
    return known, vertices[order[counts.cumsum() - counts]]
