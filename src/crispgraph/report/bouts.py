"""Whole recordings' bouts, as a manifest and as an ethogram."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from crispgraph.core.writing import PathLike
from crispgraph.report.tables import write_manifest
from crispgraph.skeleton.data.dataset import Dataset
from crispgraph.skeleton.segmenting.segmentation import Segmentation

MOST_DRAWN = 12
_IN_MINUTES_FROM = 180


def write_bouts(path: PathLike, data: Dataset, found: Sequence[Segmentation]) -> None:
    """`found` has an entry for each clip of `data`."""
    rows = [
        (
            number,
            span,
            [
                f"{one.seconds[span.start] - one.seconds[0]:.3f}",
                f"{length:.3f}",
                f"{event.confidence:.3f}",
            ],
        )
        for number, one in enumerate(found)
        for span, event, length in zip(one.spans, one.events, one.durations, strict=True)
    ]
    write_manifest(path, data, ["onset", "duration", "confidence"], rows)


def ethogram(sources: Sequence[str], found: Sequence[Segmentation]) -> Any:
    """A Matplotlib figure with a panel for each of the first recordings, and a lane a class."""
    from matplotlib import colormaps
    from matplotlib.figure import Figure

    found = found[:MOST_DRAWN]
    lanes = [list(one.summary()) for one in found]
    classes = sorted({label for own in lanes for label in own})
    heights = [0.75 + 0.24 * max(len(own), 1) for own in lanes]
    figure = Figure(figsize=(10, sum(heights) + 0.3), layout="constrained")
    ratios = [max(len(own), 1) for own in lanes]
    panels = figure.subplots(len(found), squeeze=False, height_ratios=ratios)[:, 0]
    for axes, source, one, own in zip(panels, sources, found, lanes, strict=False):
        unit, word = (60, "minutes") if np.ptp(one.seconds) > _IN_MINUTES_FROM else (1, "seconds")
        clock = (one.seconds - one.seconds[0]) / unit
        for lane, label in enumerate(own):
            bars = [
                (clock[span.start], length / unit)
                for span, length in zip(one.spans, one.durations, strict=True)
                if span.label == label
            ]
            colour = colormaps["tab10"](classes.index(label) % 10)
            axes.broken_barh(bars, (lane - 0.4, 0.8), color=colour, linewidth=0.3)
        axes.set_yticks(range(len(own)), list(map(str, own)), parse_math=False)
        axes.set(xlim=(0, clock[-1] or 1), ylim=(max(len(own), 1) - 0.5, -0.5), xlabel=word)
        axes.set_title(source + ": no bouts" * (not own), loc="left", size=10, parse_math=False)
        axes.spines[["top", "right"]].set_visible(False)
    return figure
