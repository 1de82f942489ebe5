"""Improving a map in space: the source is bent onto the target, each region nearly rigidly.

Along the surface, a body's back is much like its front. In space, a heel does not fit on a toe.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from crispgraph.mesh.surface import lengths
from crispgraph.shapes.matching.pairs import Pairs
from crispgraph.shapes.matching.sketch import Sketch
from crispgraph.shapes.nearest import nearest

NORMAL_LENGTH = 0.04
"""What a unit normal counts for beside a position. It keeps apart two limbs that touch."""
OUTLYING = 0.09
LANDMARK_WEIGHT = 5.0
RIM_WIDTH = 0.1


def placed(sketch: Sketch, vertices: np.ndarray | slice) -> np.ndarray:
    """(vertices, 6): positions and normals."""
    return np.hstack([sketch.points[vertices], NORMAL_LENGTH * sketch.normals[vertices]])


@dataclass(frozen=True)
class Bending:
    """For each cell of the source, the turn, growth and shift that take it onto the target."""

    source: Sketch
    turns: np.ndarray
    growths: np.ndarray
    shifts: np.ndarray

    @classmethod
    def fitted(cls, source: Sketch, target: Sketch, pairs: Pairs, width: float) -> "Bending":
        """By least squares on the pairs that lie within about `width` of each cell."""
        ours, theirs = placed(source, pairs.sources), placed(target, pairs.targets)
        x, y, count = ours[:, :3], theirs[:, :3], len(ours)
        products = y[:, :, None] * x[:, None] + theirs[:, 3:, None] * ours[:, None, 3:]
        terms = np.c_[
            np.ones(count), lengths(x) ** 2, lengths(y) ** 2, x, y, products.reshape(-1, 9)
        ]
        entries = (pairs.weights, source.cells[pairs.sources], np.arange(count + 1))
        in_cells = sparse.csc_array(entries, (len(source.areas), count)) @ terms
        # On a coarse mesh, a region must still reach the cells around.
        widths = np.maximum(width, 0.6 * np.sqrt(source.areas))[:, None]
        sums = np.exp(-np.minimum(0.5 * (source.distances / widths) ** 2, 30)) @ in_cells
        xx, yy, x, y, products = np.split(sums[:, 1:] / sums[:, :1], [1, 2, 5, 8], axis=1)

        left, _, right = np.linalg.svd(products.reshape(-1, 3, 3) - y[:, :, None] * x[:, None])
        left[:, :, 2] *= np.linalg.det(left @ right)[:, None]
        turns = left @ right
        spreads = xx[:, 0] - lengths(x) ** 2, yy[:, 0] - lengths(y) ** 2
        growths = np.sqrt((spreads[1] + 1e-4 * pairs.scale**2) / (spreads[0] + 1e-4))
        return cls(source, turns, growths, y - growths[:, None] * np.einsum("cij,cj->ci", turns, x))

    @property
    def scale(self) -> float:
        return float(self.growths @ self.source.areas)

    def moved(self, vertices: np.ndarray | slice) -> np.ndarray:
        """`placed`, after the bending."""
        grown = self.growths[:, None, None] * self.turns
        motions = np.hstack([grown.reshape(-1, 9), self.turns.reshape(-1, 9), self.shifts])
        motions = self.source.blend[vertices] @ motions
        before = placed(self.source, vertices).reshape(-1, 2, 3)
        after = np.einsum("vkij,vkj->vki", motions[:, :18].reshape(-1, 2, 3, 3), before)
        after[:, 0] += motions[:, 18:]
        return after.reshape(-1, 6)


@dataclass(frozen=True)
class Fit:
    """`misfit` is the mean gap that is left between the two surfaces, where they overlap."""

    bending: Bending
    pairs: Pairs
    misfit: float


def bent(
    source: Sketch,
    target: Sketch,
    pairs: Pairs,
    landmarks: np.ndarray,
    widths: Sequence[float],
    probes: int,
) -> Fit:
    """In turn, bend to the pairs, and pair so many samples of each shape with the nearest."""
    theirs = placed(target, target.samples)
    for width in widths:
        pairs = pairs.with_landmarks(landmarks, LANDMARK_WEIGHT)
        bending = Bending.fitted(source, target, pairs, width)
        ours = bending.moved(source.samples)
        there, back = nearest(ours[:probes], theirs), nearest(theirs[:probes], ours)
        gaps = np.vstack([ours[:probes] - theirs[there], theirs[:probes] - ours[back]])
        sources, targets = source.samples[:probes], target.samples[:probes]
        there, back = target.samples[there], source.samples[back]
        is_beyond = np.append(
            beyond_the_rim(target, source, back)[source.cells[sources]],
            beyond_the_rim(source, target, there)[target.cells[targets]],
        )
        weights = np.where(is_beyond, 1e-4, 1 / (1 + (lengths(gaps) / OUTLYING) ** 2))
        pairs = Pairs(np.append(sources, back), np.append(there, targets), weights, pairs.scale)
    # Most of a gap in position comes from the sampling, so the normals count double.
    gaps = lengths(gaps * np.repeat([1 / min(pairs.scale, 1), 2], 3))
    misfit = np.average(gaps, weights=np.where(is_beyond, 1e-4, 1))
    return Fit(bending, pairs, float(misfit))


def beyond_the_rim(part: Sketch, whole: Sketch, images: np.ndarray) -> np.ndarray:
    """The whole's cells whose nearest image, of the part's first samples, comes from its rim."""
    if not part.is_rim.any():
        return np.zeros(len(whole.areas), bool)
    distances = whole.distances[whole.cells[images[: len(part.areas)]]]
    is_outer = part.inland < RIM_WIDTH
    from_rim, from_inland = distances[is_outer], distances[~is_outer]
    return from_rim.min(axis=0) < from_inland.min(axis=0, initial=np.inf)
