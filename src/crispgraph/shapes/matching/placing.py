"""What it costs to put a cell of the source on each cell of the target. No pose changes that."""

import numpy as np

from crispgraph.shapes.matching.sketch import Sketch

RADII = (0.06, 0.12, 0.24)
BEARING_WEIGHT = 0.02


def unlikeness(source: Sketch, target: Sketch, scale: float) -> np.ndarray:
    """(source cells, target cells): how the areas around them differ, which tells tips from trunks.

    A cut takes area away, so a radius counts for little where it reaches the source's rim.
    """
    ours, theirs = _surroundings(source, scale), _surroundings(target, 1.0)
    trust = 1 - 0.9 * np.exp(-(np.divide.outer(scale * source.inland, RADII) ** 2))
    own = (trust * ours**2).sum(axis=1, keepdims=True)
    squares = own - 2 * (trust * ours) @ theirs.T + trust @ theirs.T**2
    return squares.astype(np.float32) / len(RADII)


def _surroundings(sketch: Sketch, scale: float) -> np.ndarray:
    """(cells, radii): the logarithm of the area nearby."""
    # The limit keeps out subnormal numbers, which are slow.
    kernels = (np.exp(-np.minimum((sketch.distances * (scale / r)) ** 2, 30)) for r in RADII)
    return np.log(np.column_stack([kernel @ sketch.areas for kernel in kernels]) * scale**2)


def view_costs(
    distances: np.ndarray,
    bearings: np.ndarray,
    weights: np.ndarray,
    target: Sketch,
    images: np.ndarray,
) -> np.ndarray:
    """(..., rows, target cells): how differently a row sees some anchors, and a cell their images.

    With the weights w, which sum to 1, the distances d and e, and the bearings u and v, that is
    Σ w (d − e)² / (d + 0.15), plus the least Σ w |u − r v|² over the turns r. No turn undoes a
    mirror, which is how left is told from right.

    Args:
        distances, bearings, weights: (..., rows, anchors), on the source at the target's scale.
        images: (..., anchors), cells of the target.
    """
    weights = weights / weights.sum(axis=-1, keepdims=True)
    strictness = weights / (distances + 0.15)
    their_distances, their_bearings = target.distances[images], target.bearings.T[images]
    own = strictness * distances**2 + BEARING_WEIGHT * weights * abs(bearings) ** 2
    return (
        own.sum(axis=-1, keepdims=True)
        - (2 * strictness * distances) @ their_distances
        + strictness @ their_distances**2
        + (BEARING_WEIGHT * weights) @ abs(their_bearings) ** 2
        - 2 * BEARING_WEIGHT * abs((weights * bearings.conj()) @ their_bearings)
    )
