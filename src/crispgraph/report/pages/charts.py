"""Line charts, with every place in percent: they fit any width, and their text keeps its size."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from crispgraph.report.palette import SERIES

MOST_STEPS = 6


@dataclass(frozen=True)
class Chart:
    """`lines` are (name, colour, points), and ticks are (text, place), from the top left."""

    lines: list[tuple[str, str, str]]
    x_ticks: list[tuple[str, float]]
    y_ticks: list[tuple[str, float]]

    @classmethod
    def of(cls, curves: Mapping[str, tuple[ArrayLike, ArrayLike]]) -> "Chart":
        """From each curve's x and y. The y axis starts at zero."""
        points = [np.transpose([x, y]) for x, y in curves.values()]
        everything = np.concatenate(points)
        across = round_ticks(everything[:, 0].min(), everything[:, 0].max())
        down = round_ticks(0, everything[:, 1].max())[::-1]
        first, last = np.array([across[0], down[0]]), np.array([across[-1], down[-1]])
        placed = [100 * (own - first) / (last - first) for own in points]
        lines = [" ".join(f"{x:z.1f},{y:z.1f}" for x, y in own.tolist()) for own in placed]
        return cls(list(zip(curves, SERIES, lines, strict=False)), _placed(across), _placed(down))


def round_ticks(low: float, high: float) -> np.ndarray:
    """Equal steps of 1, 2 or 5 times a power of ten, from at most `low` to at least `high`."""
    least = (high - low or 1) / MOST_STEPS
    steps = 10 ** np.floor(np.log10(least)) * np.array([1, 2, 5, 10])
    step = steps[steps >= least][0]
    first, last = np.floor(round(low / step, 6)), np.ceil(round(high / step, 6))
    return step * np.arange(first, max(last, first + 1) + 1)


def _placed(ticks: np.ndarray) -> list[tuple[str, float]]:
    places = np.linspace(0, 100, len(ticks)).round(1).tolist()
    return [(f"{tick:,g}", place) for tick, place in zip(ticks, places, strict=True)]
