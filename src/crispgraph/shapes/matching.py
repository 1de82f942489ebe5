"""A map from one mesh's vertices to another's, from learned descriptors or from none."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from crispgraph.core.errors import InputError
from crispgraph.mesh.checks import checked_indices
from crispgraph.mesh.mesh import Mesh, check_mesh
from crispgraph.shapes import functional_maps as maps
from crispgraph.shapes.nearest import nearest

ENERGIES = 16


def match_meshes(
    source: Mesh,
    target: Mesh,
    describe: Callable[[Mesh], np.ndarray] | None = None,
    landmarks: ArrayLike | None = None,
    refine: bool | None = None,
) -> np.ndarray:
    """For each source vertex, a target vertex. Without `describe`, wave signatures serve."""
    check_mesh(source)
    check_mesh(target)
    pairs = _checked_landmarks(landmarks, source, target)
    ends = source.without_small_parts(), target.without_small_parts()
    candidates = ends[1].surface.used
    if describe and not len(pairs):
        matches = candidates[nearest(describe(source), describe(target)[candidates])]
        if not refine:
            return matches
        bases = maps.bases_of(*ends)
        functional = maps.from_vertices(bases, matches, maps.FIRST_SIZE)
    else:
        bases = maps.bases_of(*ends)
        k = len(bases[0].eigenvalues)
        ours, theirs = map(describe or (lambda mesh: mesh.wave_signature(ENERGIES, k)), ends)
        functional = maps.from_descriptors(bases, (ours, theirs), pairs)
    if refine is not False:
        functional = maps.zoomed_out(bases, functional, pairs)
    matches = maps.to_vertices(bases, functional, np.arange(source.n_vertices), candidates)
    matches[pairs[:, 0]] = pairs[:, 1]
    return matches


def _checked_landmarks(landmarks: ArrayLike | None, source: Mesh, target: Mesh) -> np.ndarray:
    pairs = np.array([] if landmarks is None else landmarks, dtype=object)
    if pairs.size and (pairs.ndim != 2 or pairs.shape[1] != 2):
        raise InputError(
            f"The landmarks have shape {pairs.shape}. Give a source vertex and a target vertex in "
            "each row."
        )
    sources, targets = pairs.reshape(-1, 2).T.tolist()
    pairs = np.column_stack(
        [
            checked_indices(sources, source.n_vertices, "source landmarks"),
            checked_indices(targets, target.n_vertices, "target landmarks"),
        ]
    )
    vertices, partners = np.unique(np.unique(pairs, axis=0)[:, 0], return_counts=True)
    for vertex in vertices[partners > 1][:1]:
        raise InputError(f"The landmarks send source vertex {vertex} to two places. Keep one.")
    return pairs
