"""The bouts of a whole recording: the spotter proposes with hindsight, the clip network checks."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from crispgraph.skeleton.data.clip import Clip
from crispgraph.skeleton.data.dataset import Recording
from crispgraph.skeleton.live.clock import BREAK_FRAMES, BREAK_SECONDS
from crispgraph.skeleton.live.detector import Detector
from crispgraph.skeleton.live.verdict import LEAST_MOVEMENT, agreed
from crispgraph.skeleton.model.spotter import Spotter
from crispgraph.skeleton.scoring.detection import detect
from crispgraph.skeleton.segmenting.decoding import Stint, decode
from crispgraph.skeleton.segmenting.sightings import sightings

_FRAMES_AT_ONCE = 4096
# A bout of an ethogram outlasts a tracker's lapse of so many seconds.
_LAPSE_IF_ALWAYS_ON = 5.0
# In log probability. Behaviours pass into each other gradually, and would else flicker.
_EDGE_COST, _EDGE_COST_IF_ALWAYS_ON = 0.25, 3.0


class Bout(NamedTuple):
    """From row `start` to row `end`, both included."""

    target: int
    start: int
    end: int
    confidence: float


def find_bouts(
    detector: Detector, frames: np.ndarray, seconds: np.ndarray, name: str
) -> list[Bout]:
    """In order, and without overlap. The frames are arranged for the model."""
    spotter = detector.spotter
    if not (spotter and spotter.hindsight):
        return _streamed(detector, Recording(frames, seconds, [], name), seconds)
    proposals: list[Stint] = []
    for rows in _unbroken(detector, spotter, frames, seconds):
        own = _proposed(detector, spotter, frames[rows], seconds[rows], name)
        proposals += [s._replace(start=s.start + rows.start, stop=s.stop + rows.start) for s in own]
    shows_somebody = detector.model.shows_somebody
    proposals = [one for one in proposals if shows_somebody(frames[one.start : one.stop]).any()]
    if spotter.is_always_on:
        bouts = [Bout(t, start, stop - 1, float(votes[t])) for t, start, stop, votes in proposals]
    else:
        bouts = _checked(detector, frames, seconds, proposals)
    return _joined([bout for bout in bouts if detector.audible[bout.target]], detector.lasting)


def _unbroken(
    detector: Detector, spotter: Spotter, frames: np.ndarray, seconds: np.ndarray
) -> Iterator[slice]:
    """The stretches between breaks, in which a stream would not start afresh."""
    blocks = (frames[at : at + _FRAMES_AT_ONCE] for at in range(0, len(frames), _FRAMES_AT_ONCE))
    seen = np.flatnonzero(np.concatenate([detector.model.shows_somebody(one) for one in blocks]))
    pace = np.median(np.diff(seconds)) if len(seconds) > 1 else 0
    patience = _LAPSE_IF_ALWAYS_ON if spotter.is_always_on else BREAK_SECONDS
    breaks = np.diff(seconds[seen]) > max(patience, BREAK_FRAMES * pace)
    for rows in np.split(seen, np.flatnonzero(breaks) + 1) if len(seen) else ():
        yield slice(int(rows[0]), int(rows[-1]) + 1)


def _proposed(
    detector: Detector, spotter: Spotter, frames: np.ndarray, seconds: np.ndarray, name: str
) -> Iterator[Stint]:
    """With rows in place of ticks."""
    places = np.arange(len(frames), dtype=float)
    if detector.model.profile.frame_rate and seconds[-1] > seconds[0]:
        places = (seconds - seconds[0]) / detector.period
    last = places[-1] / (len(places) - 1) if len(places) > 1 else 1
    bounds = np.append(places, places[-1] + last) / spotter.tick
    pieces = sightings(detector.model, spotter, frames, bounds, name)
    cost = _EDGE_COST_IF_ALWAYS_ON if spotter.is_always_on else _EDGE_COST
    stints = decode(pieces, np.append(detector.lasting == 0, False), cost)
    rows = np.searchsorted(bounds[:-1], [one.start - 1e-6 for one in stints]).tolist()
    for stint, start, stop in zip(stints, rows, [*rows[1:], len(frames)], strict=True):
        if start < stop and stint.target < len(detector.labels):
            yield stint._replace(start=start, stop=stop)


def _checked(
    detector: Detector, frames: np.ndarray, seconds: np.ndarray, proposals: list[Stint]
) -> list[Bout]:
    """Each is judged as a stream judges a run."""
    model, clips, kept = detector.model, [], []
    for one in proposals:
        usual = int(detector.longest[one.target] * detector.tick)
        first = one.stop - usual if detector.lasting[one.target] else 0
        rows = slice(max(one.start, first), one.stop)
        if model.shows_somebody(frames[rows]).any():
            clips.append(Clip(frames[rows], None, seconds[rows]))
            kept.append(one)
    if not kept:
        return []
    looks, votes = model.looks(clips), np.array([one.votes[:-1] for one in kept])
    label, score = agreed(np, detector, votes, looks)
    confidence = np.minimum(score * votes.sum(axis=1, keepdims=True), 1) ** detector.power
    is_lively = looks.movement >= LEAST_MOVEMENT * label @ detector.least_movement[:, None]
    return [
        Bout(int(label[at].argmax()), kept[at].start, kept[at].stop - 1, float(confidence[at, 0]))
        for at in np.flatnonzero((confidence >= detector.threshold) & is_lively)
    ]


def _joined(bouts: list[Bout], lasting: np.ndarray) -> list[Bout]:
    """The clip network may have given neighbours the same lasting class."""
    joined: list[Bout] = []
    for bout in bouts:
        last = joined[-1] if joined else None
        if last and lasting[bout.target] and (last.target, last.end + 1) == bout[:2]:
            joined[-1] = last._replace(end=bout.end, confidence=max(last[3], bout[3]))
        else:
            joined.append(bout)
    return joined


def _streamed(detector: Detector, recording: Recording, seconds: np.ndarray) -> list[Bout]:
    bouts: list[Bout] = []
    for event, _ in detect(detector, [recording])[0]:
        ends = np.interp([event.start, event.end], seconds, np.arange(len(seconds)))
        start, end = ends.round().astype(int).tolist()
        if (start := max(start, bouts[-1].end + 1 if bouts else 0)) <= end:
            bouts.append(Bout(detector.labels.index(event.label), start, end, event.confidence))
    return bouts
