"""The part of a report on live events: scores, marks against events, and the threshold."""

import itertools
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from crispgraph.report.clips import BLUE, ORANGE
from crispgraph.report.saving import address_of
from crispgraph.skeleton.live.detector import THRESHOLD
from crispgraph.skeleton.scoring.detection import judge_events, seconds_of
from crispgraph.skeleton.scoring.trial import LOWEST_THRESHOLD, Trial

MOST_ROWS = 14
# A row of the timeline is about this many usual gestures long.
GESTURES_A_ROW = 24
NAMED_THRESHOLDS = (0.5, 0.6, 0.8, 0.9, 0.95)


def live_section(heading: str, trial: Trial, sweep: Trial) -> dict[str, Any]:
    """`trial` ran at the default threshold or lower, and `sweep` at the lowest."""
    rows = _timeline(trial)
    return trial.scores() | {
        "heading": heading,
        "rows": rows[:MOST_ROWS],
        "more_rows": max(len(rows) - MOST_ROWS, 0),
        "curve": _precision_and_recall(sweep),
    }


def _timeline(trial: Trial) -> list[dict[str, Any]]:
    clocks = [seconds_of(one, trial.period) for one in trial.recordings]
    lengths = [
        c[s.end] - c[s.start]
        for c, r in zip(clocks, trial.recordings, strict=True)
        for s in r.spans
    ]
    longest_row, rows = GESTURES_A_ROW * max(np.median(lengths or [1]), trial.period), []
    for recording, clock, events in zip(trial.recordings, clocks, trial.events(), strict=True):
        verdicts = judge_events(recording, events, trial.period)
        lanes = [
            [(s.label, clock[s.start], clock[s.end], "mark") for s in recording.spans],
            [(e.label, e.start, e.end, v) for (e, _), (v, _) in zip(events, verdicts, strict=True)],
        ]
        count = int(np.clip(round(np.ptp(clock) / longest_row), 1, 10_000))
        ends = np.linspace(clock[0], clock[-1] + trial.period, count + 1)
        for first, last in itertools.pairwise(ends):
            bars = [_bars(lane, first, last) for lane in lanes]
            if any(bars):
                times = {"first": first - clock[0], "last": last - clock[0]}
                rows.append({"source": recording.source, "lanes": bars} | times)
    return rows


def _bars(lane: list[tuple], first: float, last: float) -> list[dict[str, Any]]:
    """With their places in percent of the row."""
    scale = 100 / (last - first)
    return [
        {
            "label": label,
            "kind": kind,
            "left": scale * (max(start, first) - first),
            "width": scale * (min(end, last) - max(start, first)),
        }
        for label, start, end, kind in lane
        if start < last and end > first
    ]


def _precision_and_recall(sweep: Trial) -> str:
    def place(threshold: float) -> tuple[float, float]:
        found = sweep.scores(threshold)
        return found["recall"], found["precision"] if found["events"] else np.nan

    figure = Figure(figsize=(4.6, 3.4), layout="constrained")
    axes = figure.add_subplot()
    axes.plot(*np.array([place(one) for one in np.linspace(LOWEST_THRESHOLD, 0.98, 35)]).T, BLUE)
    named: list[tuple[float, float]] = []
    for threshold in (THRESHOLD, *NAMED_THRESHOLDS):
        point, is_default = place(threshold), threshold == THRESHOLD
        if all(np.hypot(*np.subtract(point, other)) > 0.08 for other in named):
            named.append(point)
            axes.plot(*point, "o", color=ORANGE if is_default else BLUE)
            text = f"{threshold:g}" + ", the default" * is_default
            axes.annotate(text, point, (-5, -12), textcoords="offset points", ha="right")
    axes.set(xlabel="recall", ylabel="precision", xlim=(0, 1.03), ylim=(0, 1.03))
    axes.spines[["top", "right"]].set_visible(False)
    return address_of(figure)
