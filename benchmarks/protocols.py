"""The data sets, and the ways of splitting them into training and test clips."""

import os
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np

import crispgraph as cg
from crispgraph.skeleton.data.dataset import Dataset

DATA = Path(os.environ.get("CRISPGRAPH_DATA", Path(__file__).parents[2] / "shared" / "data"))
# The spotter is trained afterwards, and changes no clip's label.
CLIPS_ONLY = replace(cg.RECIPES["default"], spotter_width=0)
SBU_FOLDS = [
    "s01s02 s03s04 s05s02 s06s04",
    "s02s03 s02s07 s03s05 s05s03",
    "s01s03 s01s07 s07s01 s07s03",
    "s02s01 s02s06 s03s02 s03s06",
    "s04s02 s04s03 s04s06 s06s02 s06s03",
]


def fpha_folder():
    if "CRISPGRAPH_FPHA" not in os.environ:
        raise SystemExit("Set CRISPGRAPH_FPHA to the folder with Hand_pose_annotation_v1.")
    return Path(os.environ["CRISPGRAPH_FPHA"])


@cache
def fpha():
    """Without any joint that the copy at hand lacks."""
    data = cg.read_dataset(fpha_folder()).part("train", "test")
    present = ~np.all([np.isnan(clip).all(axis=(0, 2)) for clip in data.clips], axis=0)
    return changed(data, lambda clip: np.ascontiguousarray(clip[:, present]))


@cache
def skeletons(name):
    return cg.read_dataset(DATA / "skeletons" / name)


def ui_prmd():
    with np.load(DATA / "skeletons" / "ui-prmd.npz") as file:
        clips = np.split(file["frames"].astype(np.float32), np.cumsum(file["lengths"])[:-1])
        labels, subjects = file["labels"].astype(str).tolist(), file["subjects"].tolist()
    splits = ["train" if subject % 2 else "test" for subject in subjects]
    return Dataset(clips, labels, labels, list(map(str, subjects)), splits=splits)


def changed(data, change):
    return replace(data, clips=[change(clip) for clip in data.clips], layout=None)


def stated(data):
    return [(data.part("train"), data.part("test"))]


def divided(data, is_test):
    return data.select(np.flatnonzero(~is_test)), data.select(np.flatnonzero(is_test))


def by_subject(data, folds=None):
    folds = folds or sorted(set(data.subjects))
    return [divided(data, np.isin(data.subjects, fold.split())) for fold in folds]


def by_clip(data, folds=3):
    """Folds that share out each class's clips, and each subject's, evenly."""
    fold = np.empty(len(data.clips), dtype=int)
    fold[np.lexsort((data.subjects, data.labels))] = np.arange(len(fold)) % folds
    return [divided(data, fold == number) for number in range(folds)]


def thinned(count_of_class):
    """FPHA with only a few training clips of each class, the same for every model and seed."""
    [(train, test)] = stated(fpha())
    generator, labels = np.random.default_rng(0), np.array(train.labels)
    kept = [
        generator.permutation(np.flatnonzero(labels == label))[: count_of_class(number)]
        for number, label in enumerate(np.unique(labels))
    ]
    return [(train.select(np.concatenate(kept)), test)]


PROTOCOLS = {
    "fpha": lambda: stated(fpha()),
    "msr": lambda: stated(skeletons("msr-action3d")),
    "sbu": lambda: by_subject(skeletons("sbu"), SBU_FOLDS),
    "ui-prmd": lambda: stated(ui_prmd()),
    "utkinect": lambda: stated(skeletons("utkinect")),
    "fpha-new-subject": lambda: by_subject(fpha()),
    "fpha-5-clips": lambda: thinned(lambda number: 5),
    "fpha-unbalanced": lambda: thinned(lambda number: (2, 5, 100)[number % 3]),
    "fpha-2d": lambda: stated(changed(fpha(), lambda clip: clip[..., :2].copy())),
}
"""Each gives a list of (training, test) pairs."""

VALIDATION = {
    "fpha-validation": lambda: by_clip(fpha().part("train")),
    "msr-validation": lambda: by_subject(skeletons("msr-action3d").part("train")),
}
"""Folds within the training splits: the only ones that may choose a setting."""
