"""Many classes, other cameras, and classes that differ only in speed.

python -m benchmarks.cues --protocols signs speed mirror --seeds 3
"""

import argparse
from dataclasses import replace
from functools import partial

import numpy as np

import crispgraph as cg
from benchmarks.harness import one_thread, percent, print_table, stored
from benchmarks.live_protocols import whole
from benchmarks.peers.convolutional import Convolutional
from benchmarks.protocols import CLIPS_ONLY, skeletons

# The same scene in another picture, if the set's own is 4:3. MediaPipe's z is scaled as x is.
PICTURES = {"as recorded": 1, "16:9": 3 / 4, "9:16": 64 / 27}


def accuracy(model, clips, labels):
    return float(np.mean(model.predict(clips) == labels))


def signs(seed):
    data = whole("wlasl300")
    train, test = data.part("train", "validation"), data.part("test")
    models = {"crispgraph": cg.SkeletonClassifier(CLIPS_ONLY, random_state=seed).fit(train)}
    models["convolutional network"] = Convolutional(seed).fit(train.clips, train.labels)
    return {
        f"{name}, {picture}": accuracy(
            model, [clip * np.float32([wide, 1, wide]) for clip in test.clips], test.labels
        )
        for name, model in models.items()
        for picture, wide in PICTURES.items()
    }


def speed(seed):
    """UTKinect, where every other sitting down is played three times as fast, and called a fall."""
    data = skeletons("utkinect")
    clips, labels = list(map(np.asarray, data.clips)), list(data.labels)
    for row in np.flatnonzero(np.array(labels) == "sitDown")[::2]:
        clips[row], labels[row] = clips[row][::3], "fall"
    data = replace(data, clips=clips, labels=labels, times=None, recordings=[])
    test = data.part("test")
    test = test.select(np.flatnonzero(np.isin(test.labels, ["fall", "sitDown"])))
    return {
        name: accuracy(
            cg.SkeletonClassifier(CLIPS_ONLY, random_state=seed, cues=cues).fit(data),
            test.clips,
            test.labels,
        )
        for name, cues in {"the default": None, "without the cue": {"speed": False}}.items()
    }


def mirror(seed):
    """On MSR Action3D, with left and right exchanged as a tracker would name them."""
    data = skeletons("msr-action3d")
    model, test = cg.SkeletonClassifier(CLIPS_ONLY, random_state=seed).fit(data), data.part("test")
    order = list(data.layout.mirrored_order())
    images = [np.asarray(clip)[:, order] * np.float32([-1, 1, 1]) for clip in test.clips]
    is_wrong = model.predict(images) != test.labels
    return {
        "mirrored clips that get a wrong label": is_wrong.mean(),
        "of those, unfamiliar": model.is_unfamiliar(images)[is_wrong].mean(),
        "of those, said to fit if mirrored": model.looks_mirrored(images)[is_wrong].mean(),
        "unchanged clips said to fit if mirrored": model.looks_mirrored(test.clips).mean(),
    }


def main():
    protocols = {one.__name__: one for one in (signs, speed, mirror)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--protocols", nargs="+", default=list(protocols))
    parser.add_argument("--seeds", type=int, default=3)
    given = parser.parse_args()
    one_thread()
    for name in given.protocols:
        runs = [stored("cues", (name, s), partial(protocols[name], s)) for s in range(given.seeds)]
        print_table([name, "%"], ([way, percent([run[way] for run in runs])] for way in runs[0]))


if __name__ == "__main__":
    main()
