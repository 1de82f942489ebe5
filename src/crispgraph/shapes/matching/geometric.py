"""Matching with no training: several rough maps are improved, and the best fit in space wins."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from crispgraph.shapes.matching.bending import Fit, bent, placed
from crispgraph.shapes.matching.pairs import Pairs
from crispgraph.shapes.matching.search import SMALLEST_PART, starts
from crispgraph.shapes.matching.sketch import CELLS, SAMPLES, Sketch
from crispgraph.shapes.matching.transport import ANCHORS, transported

ROUGH_WIDTHS, FINE_WIDTHS = (0.1, 0.08, 0.06, 0.05), (0.05, 0.045, 0.04, 0.04)
STILL_IN_THE_RACE = 1.12
"""After the first round, how much greater than the least a misfit may be."""
PARTS_STILL_IN_THE_RACE = 1.3
FINALISTS, MOST_IN_THE_RACE = 1.06, 4


Overlay = tuple[np.ndarray, np.ndarray]
"""The position and normal of every vertex of the source and of the target, once one is bent."""


def overlaid(
    source: Sketch,
    target: Sketch,
    landmarks: np.ndarray,
    guesses: Sequence[Pairs] = (),
    closely: bool = True,
) -> Overlay:
    """From the best of the `guesses` and of the search's own starts."""
    # What a part lacks could not be bent onto it, so it is the part that is bent.
    if target.is_rim.sum() > source.is_rim.sum():
        swapped = [guess.swapped() for guess in guesses]
        return overlaid(target, source, landmarks[:, ::-1], swapped, closely)[::-1]
    tries = [guess.first(ANCHORS) for guess in guesses] + starts(source, target, landmarks)
    fits = _finalists(source, target, tries, landmarks)
    if closely:
        fits = [
            _after(fit, bent(source, target, fit.pairs, landmarks, FINE_WIDTHS, SAMPLES))
            for fit in fits
        ]
    return _overlay(target, min(fits, key=lambda fit: fit.misfit))


def smoothed(source: Sketch, target: Sketch, pairs: Pairs, landmarks: np.ndarray) -> Overlay:
    """From pairs that are nearly right."""
    return _overlay(target, bent(source, target, pairs, landmarks, FINE_WIDTHS, SAMPLES))


def _overlay(target: Sketch, fit: Fit) -> Overlay:
    return fit.bending.moved(slice(None)), placed(target, slice(None))


def _finalists(
    source: Sketch, target: Sketch, tries: Sequence[Pairs], landmarks: np.ndarray
) -> list[Fit]:
    def improved(pairs: Pairs) -> Fit:
        pairs = transported(source, target, pairs, landmarks)
        return bent(source, target, pairs, landmarks, ROUGH_WIDTHS, CELLS)

    fits = [improved(pairs) for pairs in tries]
    # A part's first scale is a guess, so its first misfit says less.
    has_rim = source.is_rim.any() or target.is_rim.any()
    fits = _leaders(fits, PARTS_STILL_IN_THE_RACE if has_rim else STILL_IN_THE_RACE)
    if len(fits) > 1 or has_rim:
        fits = [_after(fit, improved(_restart(source, target, fit))) for fit in fits]
    return _leaders(fits, FINALISTS)


def _after(earlier: Fit, later: Fit) -> Fit:
    """With enough rounds a wrong map is bent to fit too, so the earlier misfits go on counting."""
    return replace(later, misfit=(earlier.misfit + later.misfit) / 2)


def _leaders(fits: Sequence[Fit], margin: float) -> list[Fit]:
    ranked = sorted(fits, key=lambda fit: fit.misfit)[:MOST_IN_THE_RACE]
    return [fit for fit in ranked if fit.misfit <= margin * ranked[0].misfit]


def _restart(source: Sketch, target: Sketch, fit: Fit) -> Pairs:
    """A few of the fit's pairs, at the scale that it found. Only a shape with a rim is a part."""
    lowest = SMALLEST_PART if source.is_rim.any() else 1
    highest = 1 / SMALLEST_PART if target.is_rim.any() else 1
    return fit.pairs.first(ANCHORS)._replace(
        scale=float(np.clip(fit.bending.scale, lowest, highest))
    )
