"""The part of a report on live events: scores, the threshold, and every miss and false alarm."""

from collections import Counter
from typing import Any, NamedTuple

import numpy as np

from crispgraph.report.pages.charts import Chart
from crispgraph.skeleton.data.dataset import Recording
from crispgraph.skeleton.live.detector import THRESHOLD
from crispgraph.skeleton.scoring.detection import (
    LEAST_OVERLAP,
    Announced,
    judge_events,
    overlap,
    seconds_of,
)
from crispgraph.skeleton.scoring.trial import LOWEST_THRESHOLD, Trial

THRESHOLDS = sorted({LOWEST_THRESHOLD, 0.4, 0.5, 0.6, THRESHOLD, 0.8, 0.9, 0.95})
FAULTS = ("missed", "loose", "false")


class Streamed(NamedTuple):
    """`trial` ran at the default threshold or lower, and `sweep` at the lowest. An estimate is
    the trial that training itself made, and not a replay by the saved model."""

    heading: str
    trial: Trial
    sweep: Trial
    is_estimate: bool


class Bar(NamedTuple):
    """A mark (found or missed) or an event (right, loose or false), in seconds from the start."""

    start: float
    end: float
    label: str
    verdict: str


class Timeline(NamedTuple):
    source: str
    seconds: float
    marks: list[Bar]
    events: list[Bar]

    @property
    def faults(self) -> list[Bar]:
        return sorted(bar for bar in self.marks + self.events if bar.verdict in FAULTS)


def live_section(streamed: Streamed) -> dict[str, Any]:
    trial = streamed.trial
    timelines = [
        timeline_of(recording, events, trial.period)
        for recording, events in zip(trial.recordings, trial.events(), strict=True)
    ]
    levels = {threshold: streamed.sweep.scores(threshold) for threshold in THRESHOLDS}
    firing = {threshold: one for threshold, one in levels.items() if one["events"]}
    curves = {
        "gestures found": (THRESHOLDS, [100 * one["recall"] for one in levels.values()]),
        "events right": (list(firing), [100 * one["precision"] for one in firing.values()]),
    }
    return trial.scores() | {
        "heading": streamed.heading,
        "by_rehearsal": streamed.is_estimate and trial.is_held_out,
        "in_excerpts": streamed.is_estimate,
        "is_made_up": trial.basis == "spliced clips",
        "classes": _faulty_classes(timelines),
        "timelines": sorted(timelines, key=lambda one: -len(one.faults)),
        "levels": levels,
        "default": THRESHOLD,
        "chart": Chart.of(curves),
    }


def timeline_of(recording: Recording, announced: Announced, period: float) -> Timeline:
    clock = seconds_of(recording, period)
    verdicts = judge_events(recording, announced, period)
    events = [
        Bar(event.start, event.end, str(event.label), verdict)
        for (event, _), (verdict, _) in zip(announced, verdicts, strict=True)
    ]
    unclaimed, marks = [event for event in events if event.verdict == "right"], []
    for label, first, last in recording.spans:
        ends = clock[first], clock[last]
        own = [e for e in unclaimed if e.label == label and overlap(e[:2], ends) >= LEAST_OVERLAP]
        if own:
            unclaimed.remove(own[0])
        marks.append(Bar(*ends, label, "found" if own else "missed"))

    def from_the_start(bars: list[Bar]) -> list[Bar]:
        return [Bar(max(a - clock[0], 0), b - clock[0], *others) for a, b, *others in bars]

    seconds = float(np.ptp(clock)) + period
    return Timeline(recording.source, seconds, from_the_start(marks), from_the_start(events))


def _faulty_classes(timelines: list[Timeline]) -> list[tuple[str, Counter[str]]]:
    """Each with the count of its verdicts, and those with most faults first."""
    verdicts: dict[str, Counter[str]] = {}
    for timeline in timelines:
        for bar in timeline.marks + timeline.events:
            verdicts.setdefault(bar.label, Counter())[bar.verdict] += 1
    faults = Counter(bar.label for timeline in timelines for bar in timeline.faults)
    return [(label, verdicts[label]) for label, _ in faults.most_common()]
