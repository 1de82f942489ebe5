"""How unlikely a series is by chance, and how well it accounts for the movement."""

import numpy as np

from crispgraph.skeleton.counting.series import Series
from crispgraph.skeleton.counting.windows import BINS

# A search among unrelated movements finds a likeness of about tanh(this / √freedom), and more if
# it passes over some of them.
_CHANCE, _CHANCE_IN_GAPS = 1.6, 0.8
# Even equal movements differ by this much, since windows come only at some places and lengths.
_GRAIN = 0.02
# A cycle is worth its likeness above this. Small powers of its length and size let cycles beat
# both the pairs that they form and the tremors within them.
_WORTHLESS, _LENGTH_POWER, _SIZE_POWER = 0.4, 0.3, 0.4
# What share is lost by cycles that run from one top to the next, across the rests.
_INVERSION_COST = 0.25
# In lengths of a cycle.
_NEARBY = 10


def evidence(series: Series) -> float:
    """How much nearer to each other the cycles are than by chance, as a sum of log ratios."""
    starts, lengths, likeness, _ = _columns(series)
    rows, liveliness = _liveliness(series, 0)
    before, after = np.interp([starts, starts + lengths], rows[1:], liveliness.cumsum())
    passed_over = np.append(0, before[1:] - after[:-1]).clip(0)
    search = _CHANCE + _CHANCE_IN_GAPS * np.log1p(passed_over)
    chance = np.tanh(search / np.sqrt(series.view.freedom))
    each = np.log((1 + _GRAIN - chance) / (1 + _GRAIN - likeness))
    return each.sum() - each.max()  # one of them is only the pattern for the others


def worth(series: Series) -> float:
    """Of rival readings of the same movement, the worthiest is taken."""
    starts, lengths, likeness, directions = _columns(series)
    sizes = np.linalg.norm(directions, axis=1)
    total = (likeness - _WORTHLESS) @ (lengths**_LENGTH_POWER * sizes**_SIZE_POWER)
    return total * (1 - _INVERSION_COST * _inversion(series.view.signals, starts, lengths))


def _inversion(signals: np.ndarray, starts: np.ndarray, lengths: np.ndarray) -> float:
    """0 if the rests are spent in the cycles' first pose, and 1 if in their middle one."""
    gaps = starts[1:] - starts[:-1] - lengths[:-1]
    # For each side of a cycle: its edge, its middle, and three places beyond the edge.
    before = np.array([0, 0.5, -0.25, -0.5, -0.75])
    places = starts[:, None] + lengths[:, None] * np.stack([before, 1 - before])[:, None]
    has_rest = np.stack([np.append(np.inf, gaps), np.append(gaps, np.inf)]) > 0.75 * lengths
    poses = signals[places[has_rest].astype(int).clip(0, len(signals) - 1)]
    distances = ((poses[:, None, 2:] - poses[:, :2, None]) ** 2).sum(axis=-1)
    return (distances[:, 0] / (distances.sum(axis=1) + 1e-12)).mean()


def clutter(series: Series, taken: np.ndarray) -> float:
    """For how many cycles' time there is as lively a movement nearby that is not `taken`."""
    rows, liveliness = _liveliness(series, _NEARBY)
    return liveliness[~(taken[rows[1:]] | taken[rows[:-1]])].sum() / 4


def _liveliness(series: Series, margin: float) -> tuple[np.ndarray, np.ndarray]:
    """Steps a quarter of a cycle apart, and between them 0 if still to 1 at a cycle's pace."""
    starts, lengths, _, directions = _columns(series)
    signals, length = series.view.signals, np.median(lengths)
    first, last = starts[0] - margin * length, starts[-1] + lengths[-1] + margin * length
    rows = np.arange(max(first, 0), min(last, len(signals)), length / 4).astype(int)
    # A quarter of a cycle moves a cosine by twice its variance, on average.
    usual = 2 * np.median((directions**2).sum(axis=1)) / BINS
    return rows, np.minimum((np.diff(signals[rows], axis=0) ** 2).sum(axis=1) / usual, 1)


def _columns(series: Series) -> list[np.ndarray]:
    return [np.array(column) for column in zip(*series.cycles, strict=True)]
