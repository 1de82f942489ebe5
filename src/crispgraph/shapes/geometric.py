"""Matching with no training: several rough maps are improved, and the best fit in space wins."""

from collections.abc import Sequence

import numpy as np

from crispgraph.shapes.bending import Fit, bent
from crispgraph.shapes.pairs import Pairs
from crispgraph.shapes.sketch import CELLS, SAMPLES, Sketch
from crispgraph.shapes.transport import ANCHORS, transported

ROUGH_WIDTHS, FINE_WIDTHS = (0.1, 0.08, 0.06, 0.05), (0.05, 0.045, 0.04, 0.04, 0.04)
STILL_IN_THE_RACE = (1.12, 1.05)
"""After each round, how much greater than the least a misfit may be."""
PARTS_STILL_IN_THE_RACE = (1.35, 1.15)


def best_of(source: Sketch, target: Sketch, starts: Sequence[Pairs], landmarks: np.ndarray) -> Fit:
    def improved(pairs: Pairs) -> Fit:
        pairs = transported(source, target, pairs, landmarks)
        return bent(source, target, pairs, landmarks, ROUGH_WIDTHS, CELLS)

    fits = [improved(start) for start in starts]
    # A part's first scale is a guess, so its first misfit says less.
    has_rim = source.is_rim.any() or target.is_rim.any()
    for margin in PARTS_STILL_IN_THE_RACE if has_rim else STILL_IN_THE_RACE:
        least = min(fit.misfit for fit in fits)
        fits = [fit for fit in fits if fit.misfit <= margin * least]
        if len(fits) > 1 or has_rim:
            fits = [improved(_restart(source, target, fit)) for fit in fits]
    return min(fits, key=lambda fit: fit.misfit)


def refined(source: Sketch, target: Sketch, pairs: Pairs, landmarks: np.ndarray) -> Fit:
    return bent(source, target, pairs, landmarks, FINE_WIDTHS, SAMPLES)


def _restart(source: Sketch, target: Sketch, fit: Fit) -> Pairs:
    """A few of the fit's pairs, at the scale that it found. Only a shape with a rim is a part."""
    limits = 0.5 if source.is_rim.any() else 1, 2 if target.is_rim.any() else 1
    sources, targets, weights = (values[:ANCHORS] for values in fit.pairs[:3])
    return Pairs(sources, targets, weights, float(np.clip(fit.bending.scale, *limits)))
