"""Rough maps from nothing: a beam search for the places of a few cells, the anchors."""

from collections.abc import Sequence

import numpy as np

from crispgraph.shapes.matching.pairs import Pairs
from crispgraph.shapes.matching.placing import unlikeness, view_costs
from crispgraph.shapes.matching.sketch import Sketch

ANCHORS, STARTS = 24, 4
SCALES_OF_A_PART = (0.74, 0.8, 0.86, 0.93, 1.0)
SMALLEST_PART = 0.5
BEAM = 100
BRANCHES = (8, 4, 4, 2)
"""How many places are tried for each of the first anchors, and for all after them."""
APART = 0.12
"""Places that are nearer to each other than this count as one."""
UNLIKENESS_WEIGHT = 0.15
FAR_INLAND = 0.3


def starts(source: Sketch, target: Sketch, landmarks: np.ndarray) -> list[Pairs]:
    """Distinct ways of laying one shape on the other. A shape with a rim may be a part."""
    swapped = [pairs.swapped() for pairs in _as_a_part(target, source, landmarks[:, ::-1])]
    found = _as_a_part(source, target, landmarks) + swapped
    return found or _searched(source, target, landmarks, [1.0])


def _as_a_part(part: Sketch, whole: Sketch, landmarks: np.ndarray) -> list[Pairs]:
    if not part.is_rim.any():
        return []
    found = _searched(part, whole, landmarks, SCALES_OF_A_PART)
    if SMALLEST_PART < (in_the_same_units := part.size / whole.size) < SCALES_OF_A_PART[-2]:
        found += _searched(part, whole, landmarks, [in_the_same_units])
    return found


def _searched(
    part: Sketch, whole: Sketch, landmarks: np.ndarray, scales: Sequence[float]
) -> list[Pairs]:
    anchors = _anchors(part, part.cells[landmarks[:, 0]])
    unlike = np.stack([unlikeness(part, whole, scale)[anchors] for scale in scales])
    # A guess is a row of each: the index of its scale, its anchors' images so far, and its cost.
    kinds, totals = np.arange(len(scales)), np.zeros(len(scales))
    images = np.tile(whole.cells[landmarks[:, 1]], (len(scales), 1))
    barred = np.where(whole.distances < APART, np.inf, 0).astype(np.float32)
    for placed in range(len(landmarks), len(anchors)):
        costs = totals[:, None] + UNLIKENESS_WEIGHT * unlike[kinds, placed]
        if placed:
            scale, views = (
                np.array(scales, np.float32)[kinds, None, None],
                (anchors[placed], anchors[:placed]),
            )
            distances, bearings = scale * part.distances[views], part.bearings[views]
            costs += view_costs(distances, bearings, 1 / (distances + 0.15), whole, images)[:, 0]
        places, totals = _best_places(costs, barred, BRANCHES[min(placed, len(BRANCHES) - 1)])
        # The first few anchors say little, so more guesses are kept, and even like ones.
        is_early = placed < len(BRANCHES)
        best = np.argsort(totals)[: 3 * BEAM if is_early else BEAM]
        parents = best % len(kinds)
        kinds, totals, images = kinds[parents], totals[best], np.c_[images[parents], places[best]]
        if not is_early:
            is_new = ~np.tril(_gaps(whole, images) < APART / 2, -1).any(axis=1)
            kinds, totals, images = kinds[is_new], totals[is_new], images[is_new]

    found: list[Pairs] = []
    is_left, gaps = np.ones(len(kinds), bool), _gaps(whole, images)
    while is_left.any() and len(found) < STARTS:
        guess = int(is_left.argmax())
        is_left &= gaps[guess] > APART
        scale = scales[kinds[guess]]
        found.append(Pairs.alike(part.centres[anchors], whole.centres[images[guess]], scale))
    return found


def _anchors(sketch: Sketch, given: np.ndarray) -> np.ndarray:
    """The given cells, then far-flung ones. A stump could be anywhere, so the rim comes late."""
    trust = 0.1 + 0.9 * np.minimum(sketch.inland / FAR_INLAND, 1)
    anchors = given.tolist() or [(trust * (sketch.distances @ sketch.areas)).argmax()]
    while len(anchors) < len(given) + ANCHORS:
        anchors.append((trust * sketch.distances[anchors].min(axis=0)).argmax())
    return np.array(anchors)


def _best_places(
    costs: np.ndarray, barred: np.ndarray, count: int
) -> tuple[np.ndarray, np.ndarray]:
    """Each row's best few columns that lie apart, and their costs: the best of all rows first."""
    places, least = [], []
    for _ in range(count):
        places.append(costs.argmin(axis=1))
        least.append(costs.min(axis=1))
        costs = costs + barred[places[-1]]
    return np.concatenate(places), np.concatenate(least)


def _gaps(sketch: Sketch, images: np.ndarray) -> np.ndarray:
    """(guesses, guesses): how far apart two guesses put an anchor, on average."""
    return sketch.distances[images[:, None], images].mean(axis=2)
