"""Rejection: still skeletons, unknown classes and calibration.

python -m benchmarks.rejection
"""

import argparse
import re
import statistics
from functools import partial

import numpy as np
from sklearn.metrics import roc_auc_score

import crispgraph as cg
from benchmarks.harness import one_thread, print_table, stored
from benchmarks.protocols import CLIPS_ONLY, PROTOCOLS
from crispgraph.skeleton.data.dataset import Recording
from crispgraph.skeleton.scoring.evaluation import Evaluation


def fitted(data, seed):
    model = cg.SkeletonClassifier(random_state=seed)
    return model.fit(data.clips, data.labels, data.subjects, times=data.times)


def unknown_classes(draw):
    [(train, test)] = PROTOCOLS["fpha"]()
    withheld = np.random.default_rng(draw).choice(np.unique(train.labels), 10, replace=False)
    train = train.select(np.flatnonzero(~np.isin(train.labels, withheld)))
    model = cg.SkeletonClassifier(CLIPS_ONLY, random_state=draw).fit(train.clips, train.labels)
    known, flagged = ~np.isin(test.labels, withheld), model.is_unfamiliar(test.clips)
    return {
        "AUROC of familiarity": roc_auc_score(known, model.familiarity(test.clips)),
        "AUROC of the highest probability": roc_auc_score(
            known, model.predict_proba(test.clips).max(axis=1)
        ),
        "untaught clips called unfamiliar": flagged[~known].mean(),
        "right answers called unfamiliar": flagged[model.predict(test.clips) == test.labels].mean(),
    }


def stillness(seed):
    """Events from 20 test poses, each held for 150 frames at three strengths of jitter."""
    counts, generator = {}, np.random.default_rng(seed)
    for protocol, jitters in {"utkinect": (0.002, 0.01, 0.03), "fpha": (0.3, 1.5, 4.5)}.items():
        [(train, test)] = PROTOCOLS[protocol]()
        model = fitted(train, seed)
        poses = [generator.choice(test.clips[i]) for i in generator.choice(len(test.clips), 20)]
        stills = [generator.normal(p, jitter, (150, *p.shape)) for p in poses for jitter in jitters]
        found = model.replay([Recording(frames, None, [], "") for frames in stills]).events()
        counts[protocol] = sum(map(len, found))
    return counts


def calibration(protocol, seed):
    [(train, test)] = PROTOCOLS[protocol]()
    errors = {}
    for name, groups in {"without subjects": None, "with subjects": train.subjects}.items():
        model = cg.SkeletonClassifier(CLIPS_ONLY, random_state=seed).fit(
            train.clips, train.labels, groups
        )
        errors[name] = Evaluation.of(model.recognizer_, test).summary()["calibration_error"]
    return errors


def spread(values):
    return f"{statistics.mean(values):.3f} ± {statistics.stdev(values):.3f}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=5)
    seeds = range(parser.parse_args().seeds)
    one_thread()
    tables = {
        "events from still skeletons": stillness,
        "unknown classes, FPHA": unknown_classes,
        "calibration error, FPHA": partial(calibration, "fpha"),
        "calibration error, MSR": partial(calibration, "msr"),
    }
    for title, measure in tables.items():
        key = re.findall(r"\w+", title.lower())
        runs = [stored("rejection", (*key, seed), partial(measure, seed)) for seed in seeds]
        print_table([title, "mean ± sd"], ([n, spread([run[n] for run in runs])] for n in runs[0]))


if __name__ == "__main__":
    main()
