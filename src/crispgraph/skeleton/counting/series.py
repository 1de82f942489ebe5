"""From each swing out and back, following the series of movements like it."""

from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

import numpy as np

from crispgraph.skeleton.counting.matching import Cycle, matches
from crispgraph.skeleton.counting.views import View
from crispgraph.skeleton.counting.windows import BINS, PHASES, SWING, Windows

# A series starts from a window that is at least this pure a swing, this far above the jitter.
_LEAST_PURITY, _LEAST_CLARITY = 0.35, 20.0
# No more series than this pass through one place, which keeps the work linear.
_MOST_VISITS = 4
# Weights that give a swing from one extreme to the other.
_TO_RANGE = SWING * (8 / BINS) ** 0.5


class Series(NamedTuple):
    """Cycles in order, and the view that they were found in."""

    view: View
    cycles: list[Cycle]


def series_in(view: View) -> Iterator[Series]:
    """Every reading of the view as repetitions. They overlap, and most are chance."""
    windows = Windows(view.signals)
    visits = np.zeros(len(windows.start), np.int32)

    def is_open(match: tuple[int, Cycle]) -> bool:
        return visits[match[0]] < _MOST_VISITS

    for seed in _seeds(windows, view).tolist():
        if visits[seed]:
            continue
        rows = (windows.start[seed] + PHASES * windows.length[seed]).astype(int)
        if view.is_slight_turn(rows.clip(0, len(view.signals) - 1), _TO_RANGE):
            continue
        template = windows.values(seed)
        later = dict(takewhile(is_open, matches(windows, seed, template, 1)))
        blend = windows.values(np.array([seed, *later][:3])).mean(axis=0)
        earlier = dict(takewhile(is_open, matches(windows, seed, blend, -1)))
        if nearest := [next(iter(side.values())) for side in (earlier, later) if side]:
            likeness = max(one.likeness for one in nearest)
            own = Cycle(windows.start[seed], windows.length[seed], likeness, SWING @ template)
            visits[_alike(windows, np.array([seed, *earlier, *later]))] += 1
            yield Series(view, [*reversed(earlier.values()), own, *later.values()])


def _seeds(windows: Windows, view: View) -> np.ndarray:
    """Clear swings that are purer than their neighbours in time and length, the purest first."""
    purity = windows.purity
    is_peak = (purity >= np.roll(purity, 1)) & (purity > np.roll(purity, -1))
    is_large = 8 * windows.swing > view.least_movement**2  # a cosine's range is √8 deviations
    seeds = np.flatnonzero(is_peak & is_large & (purity > _LEAST_PURITY))
    rivals = _alike(windows, seeds, levels=1, bins=0)
    seeds = seeds[purity[seeds] >= purity[rivals].max(axis=(1, 2))]

    start, length = windows.start[seeds], windows.length[seeds]
    sums = np.append(0, view.jitter.cumsum(dtype=np.float64))
    before, after = np.interp([start, start + length], np.arange(len(sums)), sums)
    seeds = seeds[windows.swing[seeds] * length > _LEAST_CLARITY * (after - before) / length]
    return seeds[np.argsort(-purity[seeds], kind="stable")]


def _alike(windows: Windows, these: np.ndarray, levels: int = 2, bins: int = 2) -> np.ndarray:
    """For each of these, the windows of nearly its middle and length: (these, levels, places)."""
    own = these[:, None, None]
    others = windows.level[own] + np.arange(-levels, levels + 1)[:, None]
    others = others.clip(0, len(windows.lengths) - 1)
    starts = windows.start[own] + (windows.length[own] - windows.lengths[others]) / 2
    found, exists = windows.near(others, starts, np.arange(-bins, bins + 1))
    return np.where(exists, found, own)
