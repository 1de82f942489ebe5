"""Scoring a stream's events against the labelled gestures of whole recordings."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from crispgraph.skeleton.data.dataset import Recording
from crispgraph.skeleton.live.clock import flushing_seconds
from crispgraph.skeleton.live.detector import Detector
from crispgraph.skeleton.live.step import fresh_state, step
from crispgraph.skeleton.live.stream import Event

LEAST_OVERLAP = 0.5
_TRACKS_AT_ONCE, _FRAMES_AT_ONCE = 64, 256

Announced = list[tuple[Event, float]]
"""Events, each with the time at which it came out."""


def seconds_of(recording: Recording, period: float) -> np.ndarray:
    if recording.times is not None:
        return recording.times
    return np.arange(len(recording.frames)) * period


def detect(detector: Detector, recordings: Sequence[Recording]) -> list[Announced]:
    """Each recording's events, in seconds, including any that its end cuts short."""
    found: list[Announced] = [[] for _ in recordings]
    order = sorted(range(len(recordings)), key=lambda number: len(recordings[number].frames))
    for first in range(0, len(order), _TRACKS_AT_ONCE):
        some = order[first : first + _TRACKS_AT_ONCE]
        for number, events in zip(
            some, _together(detector, [recordings[n] for n in some]), strict=True
        ):
            found[number] = events
    return found


def _together(detector: Detector, recordings: list[Recording]) -> list[Announced]:
    """As the tracks of one step. After its last frame, each is flushed."""
    intake, gap = detector.model.intake, flushing_seconds(detector)
    clocks = [seconds_of(one, detector.period) for one in recordings]
    intervals = [np.diff(one, prepend=one[0]).clip(0, 1e4) for one in clocks]
    state = fresh_state(detector, len(recordings))
    found: list[Announced] = [[] for _ in recordings]
    for first in range(0, total := max(map(len, clocks)) + 1, _FRAMES_AT_ONCE):
        rows = slice(first, min(first + _FRAMES_AT_ONCE, total))
        frames = np.full((rows.stop - first, len(recordings), *intake.shape), np.nan, np.float32)
        elapsed = np.full((len(frames), len(recordings), 1), gap, np.float32)
        for track, one in enumerate(recordings):
            if count := len(one.frames[rows]):
                frames[:count, track] = intake.frames(one.frames[rows], one.source)
                elapsed[:count, track, 0] = intervals[track][rows]
        for row, given in enumerate(zip(frames, elapsed, strict=True), first):
            events, state = step(np, detector, state, *given)
            for track in (events[:, 0] >= 0).nonzero()[0]:
                index, confidence, began, ended = events[track].tolist()
                now = float(clocks[track][min(row, len(clocks[track]) - 1)])
                at = now + gap * (row >= len(clocks[track]))
                event = Event(detector.labels[int(index)], at - began, at - ended, confidence)
                found[track].append((event, now))
    return found


def overlap(first: tuple[float, float], second: tuple[float, float]) -> float:
    """Intersection over union, or −1 if they do not meet."""
    shared = min(first[1], second[1]) - max(first[0], second[0])
    union = max(first[1], second[1]) - min(first[0], second[0])
    return -1.0 if shared < 0 else shared / union if union else 1.0


def judge_events(
    recording: Recording, events: Announced, period: float, least_overlap: float = LEAST_OVERLAP
) -> list[tuple[str, float]]:
    """Each event's verdict, and its delay after the end of the gesture that it meets.

    It is "right" if it has a gesture's label and overlaps it enough, and is the first to do so;
    else "loose" if it meets a gesture of its label; else "false".
    """
    seconds, taken, verdicts = seconds_of(recording, period), set(), []
    marks: dict[str, list[tuple[float, float]]] = {}
    for span in recording.spans:
        marks.setdefault(span.label, []).append((seconds[span.start], seconds[span.end]))
    for event, at in events:
        label = str(event.label)
        fits = [(overlap((event.start, event.end), one), one) for one in marks.get(label, ())]
        fit, mark = max((one for one in fits if (label, one[1]) not in taken), default=(-1, None))
        if mark and fit >= least_overlap:
            taken.add((label, mark))
            verdicts.append(("right", float(at - mark[1])))
        else:
            verdicts.append(("loose" if any(fit > 0 for fit, _ in fits) else "false", np.nan))
    return verdicts


def event_scores(
    recordings: Sequence[Recording],
    announced: Sequence[Announced],
    period: float,
    least_overlap: float = LEAST_OVERLAP,
) -> dict[str, Any]:
    """Only right events count toward precision, and only false ones as false alarms."""
    verdicts = [
        verdict
        for recording, events in zip(recordings, announced, strict=True)
        for verdict in judge_events(recording, events, period, least_overlap)
    ]
    minutes = sum(float(np.ptp(seconds_of(one, period))) for one in recordings) / 60
    delays = [delay for verdict, delay in verdicts if verdict == "right"]
    right, loose = len(delays), sum(verdict == "loose" for verdict, _ in verdicts)
    found, gestures = len(verdicts), sum(len(recording.spans) for recording in recordings)
    return {
        "gestures": gestures,
        "events": found,
        "found": right,
        "missed": gestures - right,
        "loose": loose,
        "false_alarms": found - right - loose,
        "minutes": minutes,
        "precision": right / found if found else 0.0,
        "recall": right / gestures if gestures else 0.0,
        "f1": 2 * right / (found + gestures) if right else 0.0,
        "median_delay": float(np.median(delays)) if delays else None,
        "false_alarms_per_minute": (found - right - loose) / minutes if minutes else 0.0,
        "loose_per_minute": loose / minutes if minutes else 0.0,
    }
