"""A picture of recordings' repetitions: the movement, and each one's duration and range."""

from collections.abc import Sequence
from itertools import groupby

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from crispgraph.report.fonts import typeset
from crispgraph.report.names import line_count, wrapped
from crispgraph.report.palette import GREY, SERIES
from crispgraph.skeleton.counting.repetitions import Repetition
from crispgraph.skeleton.data.clip import times_of

_MOST_NUMBERS, _MOST_NAMES = 40, 8
_LINE_INCHES = 0.2


def repetitions_figure(
    recordings: Sequence[tuple[str, np.ndarray, list[Repetition]]], joints: Sequence[str]
) -> Figure:
    """Three panels for each recording, which is given as its name, frames and repetitions."""
    figure = Figure(figsize=(11, 4.2 * len(recordings)), layout="constrained")
    parts = figure.subfigures(len(recordings), squeeze=False)[:, 0]
    for part, (name, frames, found) in zip(parts, recordings, strict=True):
        movement, durations, ranges = part.subplots(3, sharex=True, height_ratios=[2.4, 1, 1])
        times = times_of(frames)
        clock = np.arange(len(frames)) if times is None else times - times[0]
        kinds = [_kind(one, joints) for one in found]
        palette = {kind: SERIES[n % len(SERIES)] for n, kind in enumerate(dict.fromkeys(kinds))}
        colours = [palette[kind] for kind in kinds]

        _draw_movement(movement, np.asarray(frames), clock, found, colours)
        starts, ends = clock[[one.start for one in found]], clock[[one.end for one in found]]
        for axes, measure in ((durations, "duration"), (ranges, "range_of_motion")):
            heights = [getattr(one, measure) for one in found]
            axes.bar((starts + ends) / 2, heights, 0.85 * (ends - starts), color=colours)
            axes.set_ylim(bottom=0)
        unit = "frames" if times is None else "seconds"
        durations.set_ylabel(f"duration,\n{unit}")
        ranges.set(ylabel="range of\nmotion", xlabel=unit)
        part.suptitle(title := wrapped(f"{name}: {len(found)} repetitions", 80))
        named = list(palette)[:_MOST_NAMES]
        labels = [wrapped(f"{kinds.count(kind)} × {kind}", 32) for kind in named]
        patches = [Patch(color=palette[kind]) for kind in named]
        part.legend(patches, labels, loc="outside right center", frameon=False)
        needed = _LINE_INCHES * (line_count(title, *labels) + 6) * len(recordings)
        figure.set_figheight(max(figure.get_figheight(), needed))
        for axes in part.axes:
            axes.spines[["top", "right"]].set_visible(False)
    return typeset(figure)


def _kind(one: Repetition, joints: Sequence[str]) -> str:
    return f"joint {joints[one.joint]}" if one.label is None else str(one.label)


def _draw_movement(
    axes: Axes, frames: np.ndarray, clock: np.ndarray, found: list[Repetition], colours: list[str]
) -> None:
    trace = _trace(frames, found)
    axes.plot(clock, trace, color=GREY, linewidth=0.7)
    axes.set_ylabel("the joint\nthat moves most")
    free_from = -np.inf
    for number, (one, colour) in enumerate(zip(found, colours, strict=True), 1):
        rows = slice(one.start, one.end + 1)
        axes.plot(clock[rows], trace[rows], color=colour, linewidth=1.5)
        shade = 0.1 + 0.1 * (number % 2)
        axes.axvspan(clock[one.start], clock[one.end], color=colour, alpha=shade, linewidth=0)
        if (middle := clock[[one.start, one.end]].mean()) >= free_from:
            free_from, place = middle + np.ptp(clock) / _MOST_NUMBERS, axes.get_xaxis_transform()
            axes.text(middle, 1.02, str(number), ha="center", fontsize=8, transform=place)


def _trace(frames: np.ndarray, found: list[Repetition]) -> np.ndarray:
    """Each series' joint along the line that it moves on, from where it starts."""
    if not found:
        spreads = np.ma.masked_invalid(frames).var(axis=0).filled(0)
        return frames.reshape(len(frames), -1)[:, spreads.argmax()]
    trace, first = np.empty(len(frames)), 0
    for _, group in groupby(found, lambda one: one.series):
        series = list(group)
        path = frames[:, series[0].joint]
        moves = [own[~np.isnan(own[:, 0])] for own in (path[r.start : r.end + 1] for r in series)]
        origin = next((own[0] for own in moves if len(own)), np.nan)
        away = np.concatenate([own - own[:1] for own in moves])
        line = np.linalg.eigh(away.T @ away)[1][:, -1]
        trace[first:] = (path[first:] - origin) @ line * (1 if (away @ line).sum() > 0 else -1)
        first = series[-1].end + 1
    return trace
