"""A map from one mesh's vertices to another's: a model's if it is sound, or else from geometry."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from crispgraph.core.errors import InputError
from crispgraph.mesh.checks import checked_indices
from crispgraph.mesh.mesh import Mesh, check_mesh
from crispgraph.shapes.matching.geometric import overlaid, smoothed
from crispgraph.shapes.matching.pairs import Pairs
from crispgraph.shapes.matching.quality import Correspondence, assessed
from crispgraph.shapes.matching.sketch import Sketch, sketch_of
from crispgraph.shapes.nearest import nearest

SOUND = 0.93
"""The quality from which a model's map is kept, and no other is sought."""


def correspondence(
    source: Mesh,
    target: Mesh,
    describe: Callable[[Mesh], np.ndarray] | None = None,
    landmarks: ArrayLike | None = None,
    refine: bool | None = None,
) -> Correspondence:
    """`describe` is a trained model's, and gives a descriptor for each vertex."""
    check_mesh(source)
    check_mesh(target)
    marks = _checked_landmarks(landmarks, source, target)
    ours, theirs = sketch_of(source), sketch_of(target)
    if not describe:
        rows = overlaid(ours, theirs, marks, closely=refine is not False)
        return _by_nearness(ours, theirs, *rows, marks, "geometry")

    learned = _by_nearness(ours, theirs, describe(source), describe(target), marks, "model")
    may_stand = not refine and not len(marks)
    if refine is False or (may_stand and learned.quality >= SOUND):
        return learned
    guess = Pairs.alike(ours.samples, learned.matches[ours.samples])
    if learned.quality >= SOUND and not len(marks):
        rows = smoothed(ours, theirs, guess, marks)
    else:
        rows = overlaid(ours, theirs, marks, [guess])
    fitted = _by_nearness(ours, theirs, *rows, marks, "geometry")
    return learned if may_stand and learned.quality >= fitted.quality else fitted


def _by_nearness(
    source: Sketch,
    target: Sketch,
    ours: np.ndarray,
    theirs: np.ndarray,
    landmarks: np.ndarray,
    method: str,
) -> Correspondence:
    """Each vertex goes to the one whose row is nearest to its own."""
    matches = target.used[nearest(ours, theirs[target.used])]
    matches[landmarks[:, 0]] = landmarks[:, 1]
    back = source.used[nearest(theirs[target.samples], ours[source.used])]
    return assessed(source, target, matches, back, method)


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
