"""How good a map is, judged from the two surfaces alone."""

from dataclasses import dataclass

import numpy as np

from crispgraph.mesh.surface import lengths
from crispgraph.shapes.matching.bending import Bending, beyond_the_rim, placed
from crispgraph.shapes.matching.pairs import Pairs
from crispgraph.shapes.matching.sketch import Sketch

WIDTH = 0.06
WEIGHTS = {"distortion": 0.1, "strain": 1.0, "disagreement": 1.0, "neglect": 0.3}
SUSPICION = {"model": 1.0, "geometry": 2.2}
"""A map that was fitted to the surfaces shows less of its error in these faults."""
HALF_QUALITY = 0.11
POOR = 0.6
FARTHEST_RETURN = 0.025


@dataclass(frozen=True, eq=False)
class Correspondence:
    """A map from the source's vertices to the target's, and how far to trust it.

    Attributes:
        matches: a target vertex for each source vertex.
        quality: from 0 to 1, of the region that has a counterpart. Below 0.6, the map is poor.
        vertex_quality: from 0 to 1 for each source vertex; 0 if it has no counterpart.
        has_counterpart: False where the target has a hole, or has been cut away.
        method: "model" for a trained model's own map, or "geometry".
    """

    matches: np.ndarray
    quality: float
    vertex_quality: np.ndarray
    has_counterpart: np.ndarray
    method: str

    @property
    def is_poor(self) -> bool:
        return self.quality < POOR


def assessed(
    source: Sketch, target: Sketch, matches: np.ndarray, back: np.ndarray, method: str
) -> Correspondence:
    """`back` has a source vertex for each of the target's samples, found in the same way."""
    faults, is_cut_off = _faults(source, target, matches, back)
    has_counterpart = ~is_cut_off | (faults["disagreement"] < FARTHEST_RETURN)
    total = np.sum([WEIGHTS[name] * fault for name, fault in faults.items()], axis=0)
    doubts = SUSPICION[method] * total
    shared = source.samples[has_counterpart[source.samples]]
    quality = float(_quality(doubts[shared].mean())) if len(shared) else 0.0
    qualities = has_counterpart * _quality(doubts)
    return Correspondence(matches, quality, qualities, has_counterpart, method)


def _quality(doubts: np.ndarray) -> np.ndarray:
    return 1 / (1 + (doubts / HALF_QUALITY) ** 3)


def _faults(
    source: Sketch, target: Sketch, matches: np.ndarray, back: np.ndarray
) -> tuple[dict[str, np.ndarray], np.ndarray]:
    """For each source vertex, four lengths, and whether it lies past the target's rim.

    Distortion is the change in its distances to other places; strain, how far its match is from
    where its region moves; disagreement, how far from itself it returns; and neglect, how much of
    the target nearby is reached by no match.
    """
    there = matches[source.samples]
    is_cut_off = beyond_the_rim(target, source, back)
    is_shared = ~beyond_the_rim(source, target, there)[target.cells[target.samples]]
    weights = np.where(is_cut_off, 1e-4, 1)
    pairs = Pairs(source.samples, there, weights[source.cells[source.samples]], 1.0)
    bending = Bending.fitted(source, target, pairs, WIDTH)
    strain = lengths(bending.moved(slice(None)) - placed(target, matches))

    images = target.cells[matches[source.centres]]
    ours, theirs = source.distances, target.distances[images][:, images]
    weights = weights * source.areas
    scale = weights @ theirs @ weights / (weights @ ours @ weights)
    nearness = weights / (ours + 0.2)
    distortion = (nearness * abs(theirs - scale * ours)).sum(axis=1) / nearness.sum(axis=1)

    returns = back[target.nearest_samples[matches]]
    disagreement = lengths(source.points[returns] - source.points)
    missed = is_shared * lengths(target.points[matches[back]] - target.points[target.samples])
    expected = len(back) * source.areas
    neglect = np.bincount(source.cells[back], missed, len(expected)) / expected

    size = min(scale, 1) or 1
    faults = {
        "distortion": source.blend @ distortion / size,
        "strain": strain / size,
        "disagreement": disagreement * max(scale, 1),
        "neglect": source.blend @ neglect / size,
    }
    return faults, is_cut_off[source.cells]
