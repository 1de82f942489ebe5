"""Memory at NTU RGB+D 120's size, and folds on a local Dask cluster. Linux only.

.venv/bin/python -m benchmarks.scale memory [--clips 100000] [--folder DIR]   # 13 GB of disk
.venv/bin/python -m benchmarks.scale cluster                                  # needs `distributed`
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import psutil

from benchmarks.harness import print_table

CLASSES, PAIRED_CLASSES, SUBJECTS, JOINTS = 120, 26, 106, 25
FIT = """
import sys, crispgraph as cg
data = cg.read_dataset(sys.argv[1])
cg.SkeletonClassifier(layout=data.layout).fit(data.clips, data.labels, data.subjects)
"""


def write_clips(folder, count):
    """Swaying chains of joints, 50 to 150 frames long. As in NTU, most classes have one person."""
    random = np.random.default_rng(0)
    pose = random.normal(0, 0.1, (2, JOINTS, 3)).cumsum(axis=1) + np.array(
        [[[0, 0, 3]], [[1, 0, 3]]]
    )
    sways = random.normal(0, 0.01, (CLASSES, 3, 2, JOINTS, 3)).cumsum(axis=3)
    for number in range(count):
        label, subject = number % CLASSES, number // CLASSES % SUBJECTS
        moments = np.linspace(0, 1, random.integers(50, 151)) ** random.uniform(0.8, 1.25)
        own = sways[label] + random.normal(0, 0.01, sways[label].shape).cumsum(axis=2)
        clip = pose + np.tensordot(np.sin(np.pi * moments[:, None] * [1, 2, 3]), own, 1)
        if label >= PAIRED_CLASSES:
            clip[:, 1] = np.nan
        path = folder / f"class{label}" / f"subject{subject}_{number}.npy"
        path.parent.mkdir(parents=True, exist_ok=True)
        np.save(path, clip.astype(np.float32))


def measured(*words):
    """Seconds of CPU, the kernel's peak of resident memory, and the sampled anonymous peak."""
    with tempfile.TemporaryFile() as out:
        child, anonymous = psutil.Popen([sys.executable, *map(str, words)], stdout=out), 0
        while not (ended := os.wait4(child.pid, os.WNOHANG))[0]:
            now = child.memory_info()
            anonymous = max(anonymous, now.rss - now.shared)
            time.sleep(0.02)
        if ended[1]:
            raise subprocess.CalledProcessError(ended[1], words)
        out.seek(0)
        accuracy = json.loads(out.read() or "{}").get("accuracy")
    usage = ended[2]
    return (
        f"{usage.ru_utime + usage.ru_stime:.0f}",
        f"{usage.ru_maxrss * 1024 / 1e9:.2f}",
        f"{anonymous / 1e9:.2f}",
        "" if accuracy is None else f"{accuracy:.1%}",
    )


def memory(options):
    yield f"{options.clips:,} clips", "CPU seconds", "peak RSS, GB", "anonymous, GB", "accuracy"
    with tempfile.TemporaryDirectory(dir=options.folder) as name:
        data, store, model = (Path(name, file) for file in ("data", "all.clips", "model"))
        write_clips(data, options.clips)
        for words in [
            ("store", data, "-o", store),
            ("train", store, "-o", model),
            ("evaluate", model, store),
        ]:
            found = measured("-m", "crispgraph", *words, "--json")
            yield f"`{words[0]}`, {store.stat().st_size / 1e9:.1f} GB", *found
        yield "`fit` in Python", *measured("-c", FIT, store)


def cluster(options):
    from distributed import Client, LocalCluster, get_task_stream
    from joblib import parallel_config
    from sklearn.model_selection import GroupKFold, cross_validate

    import crispgraph as cg
    from crispgraph.skeleton.data.synthetic import synthetic_gestures

    clips, labels, performers = synthetic_gestures(8, 1, 0)

    def folds(jobs):
        start, model = time.perf_counter(), cg.SkeletonClassifier()
        found = cross_validate(
            model,
            clips,
            labels,
            groups=performers,
            cv=GroupKFold(4),
            n_jobs=jobs,
            scoring="neg_log_loss",
        )
        return ", ".join(
            f"{-s:.5f}" for s in found["test_score"]
        ), f"{time.perf_counter() - start:.0f}"

    yield "four folds", "workers used", "log loss of each", "seconds"
    yield "one process", 1, *folds(1)
    local = {
        "host": "127.0.0.1",
        "dashboard_address": None,
        "scheduler_kwargs": {"dashboard": False, "dashboard_address": "127.0.0.1:0"},
    }
    with LocalCluster(n_workers=2, threads_per_worker=1, **local) as workers, Client(workers):
        with parallel_config(backend="dask"), get_task_stream() as tasks:
            found = folds(-1)
        yield "Dask", len({task["worker"] for task in tasks.data}), *found


def main():
    parts = {"memory": memory, "cluster": cluster}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parser.add_argument("--clips", type=int, default=100_000)
    parser.add_argument("--folder", help="where the clips and the store are kept meanwhile")
    options = parser.parse_args()
    rows = parts[options.part](options)
    print_table(next(rows), rows)


if __name__ == "__main__":
    main()
