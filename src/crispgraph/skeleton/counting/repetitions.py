"""The repetitions in a recording, with their times, sizes and exercises."""

from collections import defaultdict
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from crispgraph.skeleton.body.identity import keep_identities
from crispgraph.skeleton.body.layout import Layout
from crispgraph.skeleton.body.unseen import mark_unseen, may_hide_unseen
from crispgraph.skeleton.counting.choosing import choose
from crispgraph.skeleton.counting.clock import steps_of
from crispgraph.skeleton.counting.edges import edges_of
from crispgraph.skeleton.counting.labelling import Labeller, steady_classes
from crispgraph.skeleton.counting.ranges import ranges_of
from crispgraph.skeleton.counting.series import series_in
from crispgraph.skeleton.counting.views import views_of
from crispgraph.skeleton.counting.windows import SHORTEST
from crispgraph.skeleton.data.clip import Clip, layout_of, times_of
from crispgraph.skeleton.data.clips import as_clip, check_values, checked_times, sees_a_joint

_NAME = "The recording"
_MOST_JOINTS = 128


@dataclass(frozen=True)
class Repetition:
    """One movement out and back.

    Attributes:
        start, end: its first and last frame.
        start_time, end_time: their times in seconds, or None if the recording has no times.
        duration: in seconds, or without times in frames.
        range_of_motion: the distance between the extremes of `joint`, in the recording's units.
        joint: the index of the joint that moves most throughout its series.
        series: a number from 0, shared by neighbouring repetitions of the same movement.
        label, confidence: with a model, the exercise and this repetition's probability of it.
    """

    start: int
    end: int
    start_time: float | None
    end_time: float | None
    duration: float
    range_of_motion: float
    joint: int
    series: int
    label: Any = None
    confidence: float | None = None


def find_repetitions(
    frames: Any, times: Any = None, *, model: Labeller | None = None
) -> list[Repetition]:
    """Each repetition of any movement that is made at least twice, in order. It needs no training.

    Args:
        frames: (frames, joints, 2 or 3), in any unit. NaN, zeros and masks mean not seen.
        times: each frame's time in seconds. By default those that `frames` carries, if any.
        model: labels each repetition with its exercise.

    >>> arm = np.tile([[1.0, 1], [1, 2], [1, 3]], (120, 1, 1))
    >>> arm[:, 2, 0] += np.sin(np.arange(120) * np.pi / 30) ** 2
    >>> [(one.start, one.end) for one in find_repetitions(arm)]
    [(0, 29), (30, 59), (60, 89), (90, 119)]
    """
    values, layout = as_clip(frames, _NAME), layout_of(frames)
    times = times_of(frames) if times is None else times
    times = None if times is None else checked_times(times, len(values), _NAME)
    skeleton = layout or Layout.numbered(values.shape[1])
    seen = _taken_in(values, skeleton)
    found = []
    for number, spans in enumerate(_spans_by_series(seen, skeleton, times)):
        ranges = np.array([ranges_of(seen[start : end + 1]) for start, end in spans])
        joint = int(np.median(ranges, axis=0).argmax())
        own = [
            Repetition(start, end, *_timing(start, end, times), size, joint, number)
            for (start, end), size in zip(spans, ranges[:, joint].tolist(), strict=True)
        ]
        found += own if model is None else _labelled(own, model, values, layout, times)
    return sorted(found, key=lambda one: one.start)


def _taken_in(values: np.ndarray, layout: Layout) -> np.ndarray:
    """With NaN for the unseen, and everybody in a slot of their own."""
    if sees_a_joint(values):
        check_values([values], lambda _: _NAME)
    if may_hide_unseen([values], layout) or np.isnan(values).any():
        values = mark_unseen(np, values, layout)
    return keep_identities(values, layout.people)


def _spans_by_series(
    frames: np.ndarray, layout: Layout, times: np.ndarray | None
) -> list[list[tuple[int, int]]]:
    steps = steps_of(times, len(frames))
    if steps[-1] < 2 * SHORTEST - 1:
        return []
    people = np.split(np.array(layout.key_joints or range(len(layout.joints))), layout.people)
    candidates = [
        series
        for joints in people
        for view in views_of(frames[:, joints[:: -(-len(joints) // _MOST_JOINTS)]], steps)
        for series in series_in(view)
    ]
    spans, free = defaultdict(list), 0
    for first, last, number in edges_of(choose(candidates, int(steps[-1]) + 1)):
        start = max(int(np.searchsorted(steps, first - 0.5)), free)
        end = int(np.searchsorted(steps, last - 0.5 if last < steps[-1] - 1 else np.inf)) - 1
        if start < end and sees_a_joint(frames[start : end + 1]):
            spans[number].append((start, end))
            free = end + 1
    return list(spans.values())


def _timing(
    start: int, end: int, times: np.ndarray | None
) -> tuple[float | None, float | None, float]:
    if times is None:
        return None, None, end - start + 1
    first, last = times[[start, end]].tolist()
    return first, last, (last - first) * (end - start + 1) / (end - start)  # the last frame lasts


def _labelled(
    series: list[Repetition],
    model: Labeller,
    values: np.ndarray,
    layout: Layout | None,
    times: np.ndarray | None,
) -> list[Repetition]:
    rows = [slice(one.start, one.end + 1) for one in series]
    clips = [Clip(values[own], layout, None if times is None else times[own]) for own in rows]
    probabilities, classes = model.predict_proba(clips), model.classes_.tolist()
    chosen = steady_classes(probabilities)
    return [
        replace(one, label=classes[index], confidence=float(row[index]))
        for one, row, index in zip(series, probabilities, chosen, strict=True)
    ]
