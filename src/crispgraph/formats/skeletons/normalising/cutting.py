"""Cutting long recordings into clips: at their marked gestures, or into windows."""

from collections import Counter, defaultdict

import numpy as np

from crispgraph.core.errors import InputError
from crispgraph.formats.skeletons.finding.entry import Mark
from crispgraph.formats.skeletons.log import Log
from crispgraph.formats.skeletons.normalising.alike import Take
from crispgraph.skeleton.data.dataset import Span

DEFAULT_WINDOW = 30
VALIDATION_SHARE = 0.25
# Unasked, only a recording of this many windows is taken for repetitions, not for one gesture.
LONG_IN_WINDOWS = 3


def spans_of(take: Take, log: Log) -> list[Span]:
    """The take's marks as rows, in order. A take without marks is one gesture from end to end."""
    if take.marks is None:
        return [Span(take.label or "", 0, len(take.values) - 1)]
    spans = log.each(lambda mark: _span(take, mark), take.marks)
    return sorted(spans, key=lambda span: span.start)


def numbers_of(take: Take) -> np.ndarray:
    """What a mark calls each row."""
    return np.arange(len(take.values)) if take.frame_numbers is None else take.frame_numbers


def _span(take: Take, mark: Mark) -> Span:
    clock = numbers_of(take)
    slack = 1.0
    if mark.in_seconds:
        if take.times is None:
            raise InputError(f"{mark.place}: {take.source} holds no times. Pass --fps.")
        clock = take.times - take.times[0]
        slack = 2 * clock[-1] / len(clock)
    elif mark.start % 1 > 0 or mark.end % 1 > 0:
        raise InputError(
            f"{mark.place}: start and end are frames, so they must be whole. "
            "For seconds, call the columns start_time and end_time."
        )
    start = int(np.searchsorted(clock, mark.start - 1e-6))
    end = int(np.searchsorted(clock, mark.end + 1e-6, side="right")) - 1
    if not (clock[0] - slack <= mark.start <= mark.end <= clock[-1] + slack and start <= end):
        raise InputError(
            f"{mark.place}: {mark.start:g} to {mark.end:g} is not a stretch of {take.source}, "
            f"which runs from {clock[0]:g} to {clock[-1]:g}. Correct the start or the end."
        )
    if np.isnan(take.values[start : end + 1]).all():
        raise InputError(f"{mark.place}: no joint is seen in this stretch. Remove the line.")
    return Span(mark.label, start, end)


def cut(take: Take, span: Span) -> Take:
    rows = slice(span.start, span.end + 1)
    return take._replace(
        source=f"{take.source}[{span.start}-{span.end}]",
        values=take.values[rows],
        times=None if take.times is None else take.times[rows],
        label=span.label,
        is_trimmed=True,
    )


def usual_window(takes: list[Take]) -> int:
    """A second's worth of frames where each class is one long recording, or a few; else 0."""
    counts = Counter(take.label for take in takes if take.split != "test")
    most = max(counts.values(), default=0)
    if len(counts) < 2 or most > 3 or any(take.is_trimmed for take in takes):
        return 0
    window, times = DEFAULT_WINDOW, takes[0].times
    if times is not None and times[-1] > times[0]:
        window = int(np.clip(round((len(times) - 1) / (times[-1] - times[0])), 10, 240))
    typical = sorted(len(take.values) for take in takes)[len(takes) // 2]
    return window if typical >= window * (LONG_IN_WINDOWS + 1 if most == 1 else 10) else 0


def into_windows(takes: list[Take], window: int, for_training: bool, log: Log) -> list[Take]:
    """Overlapping windows. For training, those in the last quarter of a recording validate."""
    subjects = defaultdict(set)
    for take in takes:
        subjects[take.label].add(take.subject)
    by_subject = all(len(group) > 1 for group in subjects.values())
    by_time = for_training and not by_subject and all(t.split != "validation" for t in takes)
    windows = []
    for take in takes:
        frames = len(take.values)
        blocks = [(0, frames, take.split)]
        if by_time and take.split != "test":
            boundary = frames - max(int(frames * VALIDATION_SHARE), window)
            blocks = [(0, boundary, "train"), (boundary, frames, "validation")]
            if boundary < window:
                blocks = [(0, frames, "train")]
        for first, stop, split in blocks:
            length = min(window, stop - first)
            count = 1 + -(-(stop - first - length) // max(window // 3, 1))
            for start in np.linspace(first, stop - length, count).round().astype(int).tolist():
                span = Span(take.label or "", start, start + length - 1)
                windows.append(cut(take, span)._replace(split=split))
    seen = [take for take in windows if not np.isnan(take.values).all()]
    log.notes.append(
        f"Cut {len(takes)} recordings into {len(seen)} windows of {window} frames (--window sets "
        "the length; 0 keeps them whole)."
        + " The last quarter of each recording validates." * by_time
        + f" Left out {len(windows) - len(seen)} in which nothing is seen."
        * (len(seen) < len(windows))
    )
    return seen
