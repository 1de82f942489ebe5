"""Live events on UTKinect, beside a plain sliding window; unknown classes; calibration.

python -m benchmarks.detection
"""

import argparse
import itertools
import re
import statistics
from functools import partial

import numpy as np
from sklearn.metrics import roc_auc_score

import crispgraph as cg
from benchmarks.harness import one_thread, print_table, stored
from benchmarks.protocols import DATA, PROTOCOLS, by_subject
from crispgraph.skeleton.data.dataset import Recording
from crispgraph.skeleton.live.stream import Event
from crispgraph.skeleton.scoring.detection import detect, event_scores
from crispgraph.skeleton.scoring.evaluation import Evaluation

SCORES = ["f1", "precision", "recall", "median_delay", "false_alarms_per_minute"]
WINDOWS, THRESHOLDS = (15, 20, 30, 45), (0.5, 0.7, 0.8, 0.9, 0.95)


def fitted(data, seed):
    model = cg.SkeletonClassifier(random_state=seed)
    return model.fit(data.clips, data.labels, data.subjects, times=data.times)


def recordings(split):
    return [r for r in cg.read_untrimmed(DATA / "skeletons" / "utkinect") if r.split == split]


def window_probabilities(model, recording, window):
    frames = recording.frames
    return model.predict_proba(
        [frames[row : row + window] for row in range(len(frames) - window + 1)]
    )


def sliding_events(classes, recording, probabilities, window, threshold):
    """A run of windows of one class above the threshold is an event, from middle to middle,
    widened by a quarter of a window at each end."""
    labels = np.where(probabilities.max(axis=1) >= threshold, probabilities.argmax(axis=1), -1)
    times, first, events = recording.times, 0, []
    for label, run in itertools.groupby(labels):
        last = first + len(list(run)) - 1
        if label >= 0 and last - first >= window // 4:
            event = Event(
                classes[label], times[first + window // 4], times[last + 3 * window // 4], 1
            )
            events.append((event, times[min(last + window, len(times) - 1)]))
        first = last + 1
    return events


def sliding_scores(models, chosen, window, thresholds):
    probabilities = [
        window_probabilities(m, r, window) for m, r in zip(models, chosen, strict=True)
    ]
    for threshold in thresholds:
        events = [
            sliding_events(models[0].classes_, recording, found, window, threshold)
            for recording, found in zip(chosen, probabilities, strict=True)
        ]
        yield event_scores(chosen, events), window, threshold


def tune_sliding_window():
    """Its best length and threshold, with each training subject left out in turn."""
    [(train, _)] = PROTOCOLS["utkinect"]()
    without = {left.subjects[0]: fitted(rest, 0) for rest, left in by_subject(train)}
    chosen = recordings("train")
    models = [without[recording.subject] for recording in chosen]
    trials = [t for window in WINDOWS for t in sliding_scores(models, chosen, window, THRESHOLDS)]
    return max(trials, key=lambda trial: trial[0]["f1"])[1:]


def events(seed, window, threshold):
    model, chosen = fitted(PROTOCOLS["utkinect"]()[0][0], seed), recordings("test")
    [(sliding, _, _)] = sliding_scores([model] * len(chosen), chosen, window, [threshold])
    ways = {
        "stream": event_scores(chosen, [detect(model.stream, recording) for recording in chosen]),
        f"window of {window} rows, threshold {threshold}": sliding,
    }
    return {f"{way}: {score}": found[score] for way, found in ways.items() for score in SCORES}


def unknown_classes(draw):
    [(train, test)] = PROTOCOLS["fpha"]()
    withheld = np.random.default_rng(draw).choice(np.unique(train.labels), 10, replace=False)
    train = train.select(np.flatnonzero(~np.isin(train.labels, withheld)))
    model = cg.SkeletonClassifier(random_state=draw).fit(train.clips, train.labels)
    known = ~np.isin(test.labels, withheld)
    return {
        "familiarity": roc_auc_score(known, model.familiarity(test.clips)),
        "highest probability": roc_auc_score(known, model.predict_proba(test.clips).max(axis=1)),
    }


def stillness(seed):
    """Events from 20 test poses, each held for 150 frames at three strengths of jitter."""
    counts, generator = {}, np.random.default_rng(seed)
    for protocol, jitters in {"utkinect": (0.002, 0.01, 0.03), "fpha": (0.3, 1.5, 4.5)}.items():
        [(train, test)] = PROTOCOLS[protocol]()
        model = fitted(train, seed)
        poses = [generator.choice(test.clips[i]) for i in generator.choice(len(test.clips), 20)]
        stills = [generator.normal(p, jitter, (150, *p.shape)) for p in poses for jitter in jitters]
        found = [detect(model.stream, Recording(frames, None, [], "")) for frames in stills]
        counts[protocol] = sum(map(len, found))
    return counts


def calibration(protocol, seed):
    [(train, test)] = PROTOCOLS[protocol]()
    errors = {}
    for name, groups in {"without subjects": None, "with subjects": train.subjects}.items():
        model = cg.SkeletonClassifier(random_state=seed).fit(train.clips, train.labels, groups)
        errors[name] = Evaluation.of(model.recognizer_, test).summary()["calibration_error"]
    return errors


def spread(values):
    return f"{statistics.mean(values):.3f} ± {statistics.stdev(values):.3f}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=5)
    seeds = range(parser.parse_args().seeds)
    one_thread()
    tuned = stored("detection", ["sliding"], tune_sliding_window)
    tables = {
        "UTKinect": lambda seed: events(seed, *tuned),
        "events from still skeletons": stillness,
        "AUROC, FPHA": unknown_classes,
        "calibration error, FPHA": partial(calibration, "fpha"),
        "calibration error, MSR": partial(calibration, "msr"),
    }
    for title, measure in tables.items():
        key = re.findall(r"\w+", title.lower())
        runs = [stored("detection", (*key, seed), partial(measure, seed)) for seed in seeds]
        print_table([title, "mean ± sd"], ([n, spread([run[n] for run in runs])] for n in runs[0]))


if __name__ == "__main__":
    main()
