"""`segment` on rats beside a random forest, counting with a model, and an hour's cost.

python -m benchmarks.segmenting --protocols rats repcount hour --seeds 3
"""

import argparse
import csv
import os
import time
import tracemalloc
from functools import partial
from pathlib import Path

import numpy as np

import crispgraph as cg
from benchmarks.harness import one_thread, percent, print_table, stored
from benchmarks.live_protocols import stated, whole
from benchmarks.peers.forest import forest_labels
from crispgraph.skeleton.data.synthetic import GESTURES, synthetic_gestures, synthetic_session


def per_class(recordings, labels):
    """The mean over the classes of the share of marked frames that are right."""
    right = {}
    for one, own in zip(recordings, labels, strict=True):
        for label, start, end in one.spans:
            right.setdefault(label, []).extend(said == label for said in own[start : end + 1])
    return float(np.mean([np.mean(own) for own in right.values()]))


def rats(seed):
    data = whole("rats")
    [(train, test)] = stated(data)
    model = cg.SkeletonClassifier(random_state=seed).fit(train)
    forest = forest_labels(data.recordings_of("train"), test, seed)
    return {
        "`segment`": per_class(test, [model.segment(one.frames).labels for one in test]),
        "random forest": per_class(test, forest),
    }


def repcount(seed):
    """The share of videos that a model of marked repetitions counts to within one."""
    [(train, test)] = stated(whole("repcount"))
    model = cg.SkeletonClassifier(random_state=seed).fit(train)
    with (Path(os.environ["CRISPGRAPH_RECORDINGS"]) / "repcount" / "counts.txt").open() as file:
        counts = {row["video"]: int(row["count"]) for row in csv.DictReader(file)}
    truth = np.array([counts[Path(one.source).name] for one in test])
    found = {
        "`stream`": model.replay(test).events(),
        "`segment`": [model.segment(one.frames).events for one in test],
    }
    return {way: np.mean(abs(list(map(len, own)) - truth) <= 1) for way, own in found.items()}


def hour():
    model = cg.SkeletonClassifier().fit(*synthetic_gestures(5, 1, 0)).recognizer_
    session = synthetic_session(list(GESTURES) * 4, 1)[0]
    for minutes in (6, 60):
        frames, start = np.resize(session, (1800 * minutes, 21, 3)), time.perf_counter()
        bouts, seconds = len(model.segment(frames).events), time.perf_counter() - start
        tracemalloc.start()
        model.segment(frames)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        yield minutes, bouts, f"{seconds:.2f}", f"{frames.nbytes / 1e6:.0f}", f"{peak / 1e6:.0f}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--protocols", nargs="+", default=["rats", "repcount", "hour"])
    parser.add_argument("--seeds", type=int, default=3)
    given = parser.parse_args()
    one_thread()
    for measure in [one for one in (rats, repcount) if one.__name__ in given.protocols]:
        name = measure.__name__
        runs = [stored("segmenting", (name, s), partial(measure, s)) for s in range(given.seeds)]
        print_table([name, "%"], ([way, percent([run[way] for run in runs])] for way in runs[0]))
    if "hour" in given.protocols:
        print_table(["minutes", "bouts", "seconds", "frames, MB", "peak beyond them, MB"], hour())


if __name__ == "__main__":
    main()
