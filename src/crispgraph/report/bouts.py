"""Whole recordings' bouts, as a manifest and as an ethogram."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from crispgraph.core.writing import PathLike
from crispgraph.report.names import line_count, wrapped
from crispgraph.report.palette import SERIES
from crispgraph.report.tables import write_manifest
from crispgraph.skeleton.data.dataset import Dataset
from crispgraph.skeleton.segmenting.segmentation import Segmentation

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MOST_DRAWN = 12
_LINE_INCHES = 0.24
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


def ethogram(sources: Sequence[str], found: Sequence[Segmentation]) -> "Figure":
    """A Matplotlib figure with a panel for each of the first recordings, and a lane a class."""
    from matplotlib.figure import Figure

    from crispgraph.report.fonts import typeset

    found = found[:MOST_DRAWN]
    lanes = [list(one.summary()) for one in found]
    classes = sorted({label for own in lanes for label in own})
    names = {label: wrapped(label, 32) for label in classes}
    titles = [
        wrapped(source + ": no bouts" * (not own), 60)
        for source, own in zip(sources, lanes, strict=False)
    ]
    lines_a_lane = max(map(line_count, names.values()), default=1)
    lines = [lines_a_lane * max(len(own), 1) for own in lanes]
    height = 0.3 + 0.5 * len(found) + _LINE_INCHES * (sum(lines) + line_count(*titles))
    figure = Figure(figsize=(10, height), layout="constrained")
    panels = figure.subplots(len(found), squeeze=False, height_ratios=lines)[:, 0]
    for axes, title, one, own in zip(panels, titles, found, lanes, strict=True):
        unit, word = (60, "minutes") if np.ptp(one.seconds) > _IN_MINUTES_FROM else (1, "seconds")
        clock = (one.seconds - one.seconds[0]) / unit
        for lane, label in enumerate(own):
            bars = [
                (clock[span.start], length / unit)
                for span, length in zip(one.spans, one.durations, strict=True)
                if span.label == label
            ]
            colour = SERIES[classes.index(label) % len(SERIES)]
            axes.broken_barh(bars, (lane - 0.4, 0.8), color=colour, linewidth=0.3)
        axes.set_yticks(range(len(own)), [names[label] for label in own])
        axes.set(xlim=(0, clock[-1] or 1), ylim=(max(len(own), 1) - 0.5, -0.5), xlabel=word)
        axes.set_title(title, loc="left", size=10)
        axes.spines[["top", "right"]].set_visible(False)
    return typeset(figure)
