"""From the videos of GMDCSA24 to "fall" or "daily activity", for people who were not trained on.

    python -m benchmarks.video VIDEOS TRACKED [--seeds 3] [--speed]

VIDEOS holds `Subject 1` to `Subject 4`. TRACKED keeps the joints from one run to the next.
"""

import argparse
import time
from pathlib import Path

import numpy as np
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import accuracy_score, balanced_accuracy_score
from sklearn.model_selection import LeaveOneGroupOut, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import crispgraph as cg
from benchmarks.harness import one_thread, percent, print_table
from crispgraph.skeleton.validation import cross_validate
from crispgraph.tracking.pictures import video_shots
from crispgraph.tracking.settings import TRACKERS, Tracking
from crispgraph.tracking.tracker import follow

MOMENTS = 16


def plain_features(clip):
    """Each joint's x and y at evenly spaced moments, about the clip's mean and over its spread."""
    points = np.asarray(clip, np.float64)[..., :2]
    points = points - np.nanmean(points, axis=(0, 1))
    moments, features = np.linspace(0, clip.times[-1], MOMENTS), []
    for column in (points / np.nanstd(points)).reshape(len(clip), -1).T:
        seen = ~np.isnan(column)
        features.append(
            np.interp(moments, clip.times[seen], column[seen]) if seen.any() else 0 * moments
        )
    return np.concatenate(features)


def accuracy(data, seeds):
    model = cg.SkeletonClassifier()
    runs = cross_validate(model, data, len(set(data.subjects)), range(seeds), jobs=1)
    guesses = {
        "crispgraph": [np.array(run.classes)[run.probabilities.argmax(axis=1)] for run in runs]
    }
    features = np.array([plain_features(clip) for clip in data.clips])
    for name, baseline in {
        "logistic regression": make_pipeline(StandardScaler(), LogisticRegression(max_iter=1000)),
        "commonest class": DummyClassifier(),
    }.items():
        folds = LeaveOneGroupOut().split(features, groups=data.subjects)
        guesses[name] = [cross_val_predict(baseline, features, data.labels, cv=folds)]
    scores = (accuracy_score, balanced_accuracy_score)
    rows = [
        [name, *(percent([score(data.labels, one) for one in own]) for score in scores)]
        for name, own in guesses.items()
    ]
    print_table([f"{len(data.clips)} videos", "right, %", "per class, %"], rows)


def speed(videos):
    """Decoding and loading the networks are included."""
    rows = []
    for tracker in TRACKERS:
        started = time.perf_counter()
        count = sum(1 for one in videos for _ in follow(video_shots(str(one)), Tracking(tracker)))
        rows.append([tracker, f"{count / (time.perf_counter() - started):.0f}"])
    print_table(["--tracker", "frames a second"], rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("videos", type=Path)
    parser.add_argument("tracked", type=Path)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--speed", action="store_true")
    arguments = parser.parse_args()
    one_thread()
    if arguments.speed:
        speed(sorted(arguments.videos.glob("Subject 1/Fall/*.mp4"))[-3:])
    else:
        cg.track(arguments.videos, arguments.tracked)
        accuracy(cg.read_dataset(arguments.tracked), arguments.seeds)
