"""From one movement to the next that is like it, at any pace and after any rest."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from crispgraph.skeleton.counting.windows import BINS, LEVELS_AN_OCTAVE, SWING, Windows

# A match needs this likeness, after what it pays for an octave's change of pace and for a rest.
_LEAST_LIKENESS, _PACE_COST, _REST_COST, _MOST_REST_COST = 0.25, 0.15, 0.3, 0.25
# Both its way out and its way back must be this share of the template's.
_LEAST_LEG = 0.4
# Its likeness must also be this share of that of those before it.
_LEAST_FORM = 0.5
# How far the template moves toward each match, as the view and the performer's form change.
_ADAPTATION = 0.25
# In bins.
_OVERLAP, _LONGEST_REST = BINS // 4, 10 * BINS


class Cycle(NamedTuple):
    """One movement of a series, in steps of the clock.

    Attributes:
        likeness: to the movements before it in the search, at most 1.
        direction: the way out, among the view's channels.
    """

    start: float
    length: float
    likeness: float
    direction: np.ndarray


def matches(
    windows: Windows, last: int, template: np.ndarray, way: int
) -> Iterator[tuple[int, Cycle]]:
    """The windows that repeat the template, one after another, forward (1) or backward (−1)."""
    pace, form = float(windows.level[last]), 0.0
    while found := _next_match(windows, last, template, round(pace), _LEAST_FORM * form, way):
        yield found
        last, cycle = found
        template = template + _ADAPTATION * (windows.values(last) - template)
        pace, form = (pace + int(windows.level[last])) / 2, (form + cycle.likeness) / 2


def _next_match(
    windows: Windows, last: int, template: np.ndarray, level: int, least: float, way: int
) -> tuple[int, Cycle] | None:
    edge = windows.start[last] + windows.length[last] * (way > 0)
    direction = SWING @ template
    least_leg = _LEAST_LEG * _shorter_leg(template @ direction)
    for reach in (BINS, _LONGEST_REST):  # most follow at once, which spares the long search
        levels, shifts, rests, costs = _places(level, len(windows.lengths), reach, way)
        found, exists = windows.near(levels, edge, shifts)
        found, rests, costs = found[exists], rests[exists], costs[exists]
        likeness = windows.likeness(found, template)
        [good] = ((likeness - costs > _LEAST_LIKENESS) & (likeness > least)).nonzero()
        good = good[_shorter_leg(windows.values(found[good]) @ direction) > least_leg]
        if (soonest := rests[good].min(initial=np.inf)) < 0.25:
            break
    if not len(good):
        return None
    good = good[rests[good] < max(soonest, 0) + 0.5]  # a better one after these gets its turn
    best = good[(likeness - costs)[good].argmax()]
    match = int(found[best])
    start, length = float(windows.start[match]), float(windows.length[match])
    return match, Cycle(start, length, float(likeness[best]), direction)


@lru_cache(maxsize=256)
def _places(level: int, levels: int, reach: int, way: int) -> tuple[np.ndarray, ...]:
    """The levels within an octave and the shifts to try, and each pair's rest and cost."""
    near = np.arange(max(level - LEVELS_AN_OCTAVE, 0), min(level + LEVELS_AN_OCTAVE + 1, levels))
    octaves = (near[:, None] - level) / LEVELS_AN_OCTAVE
    shifts = np.arange(-_OVERLAP, reach)
    rests = shifts / BINS * 2**octaves
    costs = _PACE_COST * octaves**2 + np.minimum(_REST_COST * abs(rests), _MOST_REST_COST)
    return near[:, None], shifts if way > 0 else -shifts - BINS, rests, costs


def _shorter_leg(heights: np.ndarray) -> np.ndarray:
    """The lesser of the rise to the middle and the fall from it, of heights (..., bins)."""
    third, quarter = BINS // 3, BINS // 4
    ends = np.maximum(heights[..., :third].min(axis=-1), heights[..., -third:].min(axis=-1))
    return heights[..., quarter:-quarter].max(axis=-1) - ends
