"""Event F1 in continuous movement, beside a sliding window and, for two takes, DTW.

python -m benchmarks.live --protocols shrec21 utkinect --seeds 3
"""

import argparse
import statistics
from dataclasses import replace
from functools import partial

import numpy as np

import crispgraph as cg
from benchmarks.harness import one_thread, print_table, stored
from benchmarks.live_protocols import PROTOCOLS, VALIDATION
from benchmarks.peers.sliding import sliding_events, window_scores
from benchmarks.protocols import CLIPS_ONLY
from crispgraph.skeleton.live.stream import Event
from crispgraph.skeleton.scoring.detection import seconds_of

SCORES = ["f1", "precision", "recall", "median_delay", "false_alarms_per_minute", "segment_f1"]
WINDOWS = (15, 22, 32, 45, 64, 90)
THRESHOLDS = {"sliding window": (0.5, 0.7, 0.8, 0.9, 0.95, 0.98), "DTW": (0.1, 0.2, 0.3, 0.4, 0.5)}


def classifier(way, train, seed):
    if way == "DTW":
        from benchmarks.peers.dtw import NearestDtw

        return NearestDtw().fit(train.clips, train.labels)
    return cg.SkeletonClassifier(CLIPS_ONLY, random_state=seed).fit(train.clips, train.labels)


def slid(way, protocol, seed, windows, thresholds):
    """The scores of each length of window at each threshold."""
    pairs = [
        (model, recording)
        for train, recordings in protocol.tasks(seed)
        for model in [classifier(way, train, seed)]
        for recording in recordings
    ]
    for window in windows:
        scored = [window_scores(*pair, window) for pair in pairs]
        for threshold in thresholds:
            events = [
                sliding_events(model.classes_, recording, protocol.period, own, window, threshold)
                for (model, recording), own in zip(pairs, scored, strict=True)
            ]
            yield protocol.scores([pair[1] for pair in pairs], events), window, threshold


def baseline(way, name, seed):
    """With the window and threshold that do best on the validation folds."""

    def tune():
        trials = slid(way, VALIDATION[name], 0, WINDOWS, THRESHOLDS[way])
        return max(trials, key=lambda trial: trial[0]["f1"])[1:]

    window, threshold = stored("live", (way.split()[0], name, "tuned"), tune)
    return next(slid(way, PROTOCOLS[name], seed, [window], [threshold]))[0]


def streamed(recipe, protocol, seed):
    """With default settings. `windows` is the default recipe without its spotter."""
    if recipe == "windows":
        recipe = CLIPS_ONLY
    recordings, announced, offline = [], [], []
    for train, own in protocol.tasks(seed):
        model = cg.SkeletonClassifier(recipe, random_state=seed).fit(train)
        trial = model.replay(own)
        # A model without a rate counts frames, whatever their rate is.
        scale = 1 if own[0].times is not None else protocol.period / trial.period
        recordings += own
        announced += [
            [(replace(e, start=e.start * scale, end=e.end * scale), at * scale) for e, at in events]
            for events in trial.events()
        ]
        offline += [segmented(model, one, protocol.period) for one in own]
    found = protocol.scores(recordings, announced)
    return found | {"segment_f1": protocol.scores(recordings, offline)["f1"]}


def segmented(model, recording, period):
    clock, found = seconds_of(recording, period), model.segment(recording.frames, recording.times)
    return [(Event(label, clock[a], clock[b], 1), clock[b]) for label, a, b in found.spans]


def row(name, way, seeds, protocols):
    measure = partial(streamed, way, protocols[name])
    if way in THRESHOLDS:
        measure = partial(baseline, way, name)
    key = way.split()[0], name, "test" if protocols is PROTOCOLS else "validation"
    runs = [
        stored("live", (*key, seed), partial(measure, seed))
        for seed in range(1 if way == "DTW" else seeds)
    ]
    return name, way, *(spread([run.get(score) or 0 for run in runs]) for score in SCORES)


def spread(values):
    return f"{np.mean(values):.3f}" + (f" ± {statistics.stdev(values):.3f}" if values[1:] else "")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--protocols", nargs="+", default=list(PROTOCOLS))
    parser.add_argument("--ways", nargs="+", default=["default", *THRESHOLDS])
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--validation", action="store_true", help="score the validation folds")
    given = parser.parse_args()
    one_thread()
    protocols = VALIDATION if given.validation else PROTOCOLS
    plan = [
        (name, way)
        for name in given.protocols
        for way in given.ways
        if (way != "DTW" or name == "jackknife") and not (given.validation and way in THRESHOLDS)
    ]
    print_table(["protocol", "way", *SCORES], (row(*one, given.seeds, protocols) for one in plan))


if __name__ == "__main__":
    main()
