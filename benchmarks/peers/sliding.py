"""The plain way to find gestures: a classifier on one sliding window."""

import itertools

import numpy as np

from crispgraph.skeleton.live.stream import Event
from crispgraph.skeleton.scoring.detection import seconds_of

LOOKS_A_WINDOW = 10


def window_scores(classifier, recording, window):
    frames, hop = np.asarray(recording.frames), max(window // LOOKS_A_WINDOW, 1)
    whole = ~np.isnan(frames).any(axis=(1, 2))  # another frame gives way to the last of these
    frames = frames[np.maximum.accumulate(np.where(whole, np.arange(len(whole)), whole.argmax()))]
    firsts = range(0, len(frames) - window + 1, hop)
    return firsts, classifier.predict_proba([frames[row : row + window] for row in firsts])


def sliding_events(classes, recording, period, scored, window, threshold):
    """A run of windows of one class above the threshold is an event, from middle to middle,
    widened by a quarter of a window at each end."""
    (firsts, scores), times = scored, seconds_of(recording, period)
    labels = np.where(scores.max(axis=1) >= threshold, scores.argmax(axis=1), -1)
    events = []
    for label, run in itertools.groupby(zip(firsts, labels, strict=True), lambda pair: pair[1]):
        rows = [row for row, _ in run]
        if label >= 0 and rows[-1] - rows[0] >= window // 5:
            ends = times[rows[0] + window // 4], times[rows[-1] + 3 * window // 4]
            at = times[min(rows[-1] + firsts.step + window - 1, len(times) - 1)]
            events.append((Event(classes[label], *ends, 1), at))
    return events
