"""Labels on meshes: a template index or a part for each vertex, which may be unknown."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from crispgraph.core.errors import InputError
from crispgraph.mesh.checks import checked_indices
from crispgraph.mesh.mesh import Mesh, check_mesh

MOST_LABELS = 2**31


def checked_labels(meshes: Sequence[Mesh], labels: Sequence[ArrayLike] | None) -> list[np.ndarray]:
    """Without labels, the meshes must share their faces, and each vertex is its own label."""
    _check_meshes(meshes)
    if labels is None:
        if not are_registered(meshes):
            raise InputError(
                "The meshes do not share one triangulation, so they need labels: for each mesh, a "
                "template index for each vertex."
            )
        return [np.arange(meshes[0].n_vertices)] * len(meshes)
    checked = [
        checked_indices(given, MOST_LABELS, f"labels of mesh {number}", lowest=-1)
        for number, given in enumerate(labels)
    ]
    _check_sizes(meshes, checked, "template index")
    return checked


def checked_parts(meshes: Sequence[Mesh], labels: Sequence[ArrayLike]) -> list[np.ndarray]:
    """Names with "" for the unknown, or if there is no name, numbers with −1."""
    _check_meshes(meshes)
    if labels is None:
        raise InputError("Give labels: for each mesh, the part of each vertex.")
    cells = [np.asarray(given, object) for given in labels]
    _check_sizes(meshes, cells, "part")
    # NaN, which is how pandas marks a missing name, is not equal to itself.
    parts = [[-1 if c in (None, "", "-1") or c != c else c for c in given] for given in cells]
    if not any(isinstance(part, str) for given in parts for part in given):
        return checked_labels(meshes, parts)
    return [np.array(["" if part == -1 else str(part) for part in given]) for given in parts]


def is_known(parts: np.ndarray) -> np.ndarray:
    return parts != ("" if parts.dtype.kind == "U" else -1)


def _check_meshes(meshes: Sequence[Mesh]) -> None:
    if isinstance(meshes, Mesh) or not len(meshes):
        raise InputError("Give a list of at least one Mesh.")
    for mesh in meshes:
        check_mesh(mesh)


def _check_sizes(meshes: Sequence[Mesh], labels: Sequence[np.ndarray], what: str) -> None:
    if len(labels) != len(meshes):
        raise InputError(
            f"There are {len(meshes):,} meshes but {len(labels):,} lists of labels. "
            "Give one for each mesh."
        )
    for number, (mesh, given) in enumerate(zip(meshes, labels, strict=True)):
        if given.shape != (mesh.n_vertices,):
            raise InputError(
                f"Mesh {number} has {mesh.n_vertices:,} vertices, but its labels have shape "
                f"{given.shape}. Give one {what} a vertex, with −1 where it is unknown."
            )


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
