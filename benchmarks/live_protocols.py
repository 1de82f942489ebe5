"""Whole recordings to find gestures in: what to train on, and how events are scored."""

import os
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

import crispgraph as cg
from benchmarks.protocols import divided, skeletons, ui_prmd
from crispgraph.skeleton.data.dataset import Recording, Span
from crispgraph.skeleton.scoring.detection import event_scores, seconds_of

ANY_OVERLAP = 1e-9
REPEATED = 0.25


class Protocol(NamedTuple):
    """`tasks(seed)` gives pairs of a training set and the recordings to stream."""

    tasks: object
    least_overlap: float
    period: float = 1 / 30
    by_prompt: bool = False

    def scores(self, recordings, announced):
        if self.by_prompt:
            announced = list(map(partial(_in_prompts, self.period), recordings, announced))
        return event_scores(recordings, announced, self.period, self.least_overlap)


def _in_prompts(period, recording, events):
    """An event belongs to the prompt that holds its middle. One outside them all is not scored."""
    seconds, kept = seconds_of(recording, period), []
    for event, at in events:
        middle = (event.start + event.end) / 2
        for span in recording.spans:
            if seconds[span.start] <= middle < seconds[span.end] + period:
                kept.append((replace(event, start=seconds[span.start], end=seconds[span.end]), at))
    return kept


@cache
def whole(name):
    if "CRISPGRAPH_RECORDINGS" not in os.environ:
        raise SystemExit("Set CRISPGRAPH_RECORDINGS to the folder with shrec21/, rats/ and so on.")
    return cg.read_dataset(Path(os.environ["CRISPGRAPH_RECORDINGS"]) / name / "manifest.csv")


def trimmed(data):
    return replace(data, recordings=[], untrimmed=False)


def streamed(data, is_streamed):
    """The training clips of the other recordings, and the recordings that this picks."""
    chosen = [one for one in data.recordings if is_streamed(one)]
    files = {one.source for one in chosen}
    rows = [row for row, source in enumerate(data.sources) if source.split("[")[0] not in files]
    return data.select(rows).part("train"), chosen


def stated(data):
    return [streamed(data, lambda one: one.split == "test")]


def shrec_folds(*ranges):
    """Training recordings with neighbouring numbers are by the same person."""
    data = whole("shrec21")
    return [streamed(data, lambda one, n=n: int(Path(one.source).stem) in n) for n in ranges]


def few(tasks, seed, clips=3):
    generator = np.random.default_rng(seed)
    for train, recordings in tasks:
        labels = np.array(train.labels)
        rows = [generator.permutation(np.flatnonzero(labels == one)) for one in np.unique(labels)]
        yield trimmed(train.select(np.concatenate([own[:clips] for own in rows]))), recordings


def jackknife(parity):
    data = whole("jackknife")
    return [
        (trimmed(divided(data, np.array(data.subjects) == one.subject)[1].part("train")), [one])
        for one in data.recordings
        if one.split == "test" and int(one.subject[1:]) % 2 in parity
    ]


def utkinect_folds():
    data = skeletons("utkinect")
    folds = ["01", "07"], ["03", "09"], ["05"]
    return [streamed(data, lambda one, who=who: one.subject in who) for who in folds]


def joined(train, test):
    """Each person's test clips in a row, as they are. A quarter are followed by their own class."""
    generator, recordings = np.random.default_rng(0), []
    for subject in sorted(set(test.subjects)):
        left = generator.permutation(np.flatnonzero(np.array(test.subjects) == subject)).tolist()
        order = [left.pop()]
        while left:
            same = [row for row in left if test.labels[row] == test.labels[order[-1]]]
            order.append(same[0] if same and generator.random() < REPEATED else left[-1])
            left.remove(order[-1])
        stops = np.cumsum([len(test.clips[row]) for row in order]).tolist()
        spans = [
            Span(test.labels[row], start, stop - 1)
            for row, start, stop in zip(order, [0, *stops], stops, strict=False)
        ]
        frames = np.concatenate([test.clips[row] for row in order])
        recordings.append(Recording(frames, None, spans, f"subject {subject}"))
    return train, recordings


def joined_test(data):
    return [joined(data.part("train"), data.part("test"))]


def joined_folds(data):
    train = data.part("train")
    people = np.array(sorted(set(train.subjects)))
    return [joined(*divided(train, np.isin(train.subjects, people[at::3]))) for at in (0, 1)]


SHREC = 1 / 50
PROTOCOLS = {
    "jackknife": Protocol(lambda _: jackknife([0]), 0.5, by_prompt=True),
    "shrec21": Protocol(lambda _: stated(whole("shrec21")), 0.5, SHREC),
    "shrec21-3-clips": Protocol(lambda s: few(stated(whole("shrec21")), s), ANY_OVERLAP, SHREC),
    "utkinect": Protocol(lambda _: stated(skeletons("utkinect")), 0.5),
    "utkinect-trimmed": Protocol(
        lambda _: [(trimmed(train), own) for train, own in stated(skeletons("utkinect"))], 0.5
    ),
    "msr-joined": Protocol(lambda _: joined_test(skeletons("msr-action3d")), ANY_OVERLAP),
    "ui-prmd-joined": Protocol(lambda _: joined_test(ui_prmd()), ANY_OVERLAP),
}

VALIDATION = {
    "jackknife": Protocol(lambda _: jackknife([1]), 0.5, by_prompt=True),
    "shrec21": Protocol(lambda _: shrec_folds(range(1, 37), range(73, 109)), 0.5, SHREC),
    "shrec21-3-clips": Protocol(
        lambda seed: few(shrec_folds(range(1, 55), range(55, 109)), seed), ANY_OVERLAP, SHREC
    ),
    "utkinect": Protocol(lambda _: utkinect_folds(), 0.5),
    "utkinect-trimmed": Protocol(lambda _: [(trimmed(a), b) for a, b in utkinect_folds()], 0.5),
    "msr-joined": Protocol(lambda _: joined_folds(skeletons("msr-action3d")), ANY_OVERLAP),
    "ui-prmd-joined": Protocol(lambda _: joined_folds(ui_prmd()), ANY_OVERLAP),
}
"""Within the training splits, or Jackknife's odd people: only these may choose a setting."""
