"""Scoring a stream's events against the labelled gestures of whole recordings."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import Any

import numpy as np

from crispgraph.skeleton.data.dataset import Recording
from crispgraph.skeleton.live.stream import ASSUMED_FRAME_RATE, Event, Stream

LEAST_OVERLAP = 0.5

Announced = list[tuple[Event, float]]
"""Events, each with the time at which it came out."""


def seconds_of(recording: Recording) -> np.ndarray:
    if recording.times is not None:
        return recording.times
    return np.arange(len(recording.frames)) / ASSUMED_FRAME_RATE


def replay(
    stream: Stream, frames: np.ndarray, times: np.ndarray | None, track: Hashable = None
) -> Iterator[tuple[Event, float]]:
    """Push a recording. Without times, frame numbers stand in; a repeated time is passed over."""
    clock = np.arange(len(frames)) if times is None else times
    for row in np.flatnonzero(clock > np.maximum.accumulate(np.append(-np.inf, clock[:-1]))):
        for event in stream.push(frames[row], None if times is None else times[row], track):
            yield event, clock[row]


def detect(new_stream: Callable[[], Stream], recording: Recording) -> Announced:
    """A whole recording's events, in seconds, including any that its end cuts short."""
    stream, seconds = new_stream(), seconds_of(recording)
    announced = list(replay(stream, recording.frames, recording.times))
    end = len(seconds) - 1 if recording.times is None else seconds[-1]
    announced += [(event, end) for event in stream.flush()]
    if recording.times is not None:
        return announced
    return [
        (Event(e.label, seconds[int(e.start)], seconds[int(e.end)], e.confidence), seconds[int(at)])
        for e, at in announced
    ]


def overlap(first: tuple[float, float], second: tuple[float, float]) -> float:
    """Intersection over union."""
    shared = min(first[1], second[1]) - max(first[0], second[0])
    union = max(first[1], second[1]) - min(first[0], second[0])
    return max(shared, 0) / union if union else 1.0


def event_scores(recordings: Sequence[Recording], announced: Sequence[Announced]) -> dict[str, Any]:
    """An event is right if it has a gesture's label and overlaps it by half; a gesture counts once.

    The delay runs from a gesture's end to the moment at which its event came out.
    """
    delays, minutes = [], 0.0
    for recording, events in zip(recordings, announced, strict=True):
        seconds = seconds_of(recording)
        minutes += float(seconds[-1] - seconds[0]) / 60
        unmatched = [(s.label, seconds[s.start], seconds[s.end]) for s in recording.spans]
        for event, at in events:
            fits = [
                (overlap((event.start, event.end), span[1:]), span)
                for span in unmatched
                if span[0] == str(event.label)
            ]
            if fits and max(fits)[0] >= LEAST_OVERLAP:
                unmatched.remove(span := max(fits)[1])
                delays.append(float(at - span[2]))
    right, found = len(delays), sum(map(len, announced))
    gestures = sum(len(recording.spans) for recording in recordings)
    return {
        "gestures": gestures,
        "events": found,
        "precision": right / found if found else 0.0,
        "recall": right / gestures if gestures else 0.0,
        "f1": 2 * right / (found + gestures) if right else 0.0,
        "median_delay": float(np.median(delays)) if delays else None,
        "false_alarms_per_minute": (found - right) / minutes if minutes else 0.0,
    }
