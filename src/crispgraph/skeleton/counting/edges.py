"""Where each repetition leaves its starting pose, and where it is back."""

from itertools import pairwise

import numpy as np

from crispgraph.skeleton.counting.matching import Cycle
from crispgraph.skeleton.counting.series import Series
from crispgraph.skeleton.counting.windows import BINS

# Noise hides the very start, so it is found from the times at these shares of the way out. A
# cosine starts before the first by about a fifth of the time between them.
_LOW, _HIGH, _LEAD = 0.05, 0.9, 0.22
# A pause shorter than this share of a repetition is part of it.
_SHORTEST_REST = 0.25
# How far from its middle a cycle's ends are sought, in its lengths.
_REACH = 1.0


def edges_of(chosen: list[Series]) -> list[tuple[float, float, int]]:
    """Each repetition's start and end in steps, and the number of its series; in order, apart."""
    cycles = [(one, number) for number, series in enumerate(chosen) for one in series.cycles]
    cycles.sort(key=lambda pair: pair[0].start + pair[0].length / 2)
    middles = [-np.inf, *(one.start + one.length / 2 for one, _ in cycles), np.inf]
    spans = [
        _span(cycle, chosen[number].view.signals, before, after)
        for (cycle, number), before, after in zip(cycles, middles, middles[2:], strict=False)
    ]
    for one, other in pairwise(spans):
        if other[0] - one[1] < _SHORTEST_REST * min(one[1] - one[0], other[1] - other[0]):
            one[1] = other[0] = min(max((one[1] + other[0]) / 2, one[0]), other[1])
    return [(start, end, number) for (start, end), (_, number) in zip(spans, cycles, strict=True)]


def _span(cycle: Cycle, signals: np.ndarray, before: float, after: float) -> list[float]:
    """`before` and `after` are the middles of its neighbours, beyond which it cannot reach."""
    middle, length = cycle.start + cycle.length / 2, cycle.length
    first = int(max(middle - _REACH * length, before, 0))
    stop = int(min(middle + _REACH * length, after, len(signals) - 1)) + 1
    width = int(length / BINS / 2)
    heights = np.pad(signals[first:stop] @ cycle.direction, width, "edge")
    heights = np.convolve(heights, np.ones(2 * width + 1), "valid")
    is_central = abs(np.arange(first, stop) - middle) <= length / 4
    top = int(np.where(is_central, heights, -np.inf).argmax())
    return [first + top - _descent(heights[top::-1]), first + top + _descent(heights[top:])]


def _descent(heights: np.ndarray) -> float:
    """After how many steps heights that begin at the top have come to the bottom."""
    lowest = np.minimum.accumulate(heights)
    levels = lowest[-1] + np.array([_LOW, _HIGH]) * (lowest[0] - lowest[-1])
    low, high = np.interp(-levels, -lowest, np.arange(len(lowest)))
    return min(low + _LEAD * (low - high), len(heights) - 1)
