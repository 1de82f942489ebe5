"""Fitting to a `Dataset`, and cross-validating on one, with subjects and windows kept apart."""

from collections.abc import Iterator, Sequence

import numpy as np
from joblib import Parallel, delayed, effective_n_jobs
from sklearn.base import clone
from sklearn.model_selection import GroupKFold

from crispgraph.core.errors import InputError
from crispgraph.core.progress import Progress
from crispgraph.core.writing import PathLike
from crispgraph.skeleton.classifier import SkeletonClassifier
from crispgraph.skeleton.data.dataset import Dataset
from crispgraph.skeleton.scoring.evaluation import Evaluation

Fold = tuple[np.ndarray, np.ndarray]


def fit_dataset(
    estimator: SkeletonClassifier,
    data: Dataset,
    progress: Progress | None = None,
    checkpoint: PathLike | None = None,
) -> Evaluation | None:
    """Fit on every clip. Returns the rehearsal's evaluation, if clips could be held out."""
    marked = [index for index, split in enumerate(data.splits or ()) if split == "validation"]
    estimator.fit(
        data.clips,
        data.labels,
        data.subjects,
        times=data.times,
        validation=marked or None,
        sources=data.sources,
        progress=progress,
        checkpoint=checkpoint,
    )
    if estimator.held_out_ is None:
        return None
    rows, probabilities = estimator.held_out_
    return Evaluation(data.select(rows), estimator.classes_.tolist(), probabilities)


def cross_validate(
    estimator: SkeletonClassifier,
    data: Dataset,
    folds: int,
    seeds: Sequence[int],
    jobs: int | None = None,
    progress: Progress | None = None,
) -> list[Evaluation]:
    """For each seed, every clip as predicted by a model that saw neither it, nor its subject, nor
    its frames. Each fit is a job for joblib, whose backend may be a cluster."""
    plan = [(s, *fold) for s in seeds for fold in make_folds(data, folds, np.random.default_rng(s))]
    labels = np.array(data.labels)
    if any(len(np.unique(labels[training])) < 2 for _, training, _ in plan):
        raise InputError("A fold has under two classes to train on. Record more, or omit --cv.")

    def report_of(number: int) -> Progress | None:
        if progress is None or effective_n_jobs(jobs) > 1:
            return None
        return lambda done, total: progress(number * total + done, len(plan) * total)

    # Sending whole recordings, or the times, to every job would be wasted.
    bare = Dataset(data.clips, data.labels, data.sources, data.subjects)
    results = Parallel(jobs)(
        delayed(_predict_fold)(
            clone(estimator).set_params(random_state=seed),
            bare.select(training),
            bare.select(testing),
            report_of(number),
        )
        for number, (seed, training, testing) in enumerate(plan)
    )
    classes = sorted(set(data.labels))
    probabilities = {seed: np.zeros((len(labels), len(classes))) for seed in seeds}
    for (seed, _, testing), (known, found) in zip(plan, results, strict=True):
        probabilities[seed][np.ix_(testing, np.searchsorted(classes, known))] = found
    return [Evaluation(data, classes, probabilities[seed]) for seed in seeds]


def _predict_fold(
    model: SkeletonClassifier, training: Dataset, testing: Dataset, progress: Progress | None
) -> tuple[np.ndarray, np.ndarray]:
    fit_dataset(model, training, progress)
    return model.classes_, model.predict_proba(testing.clips)


def make_folds(data: Dataset, folds: int, generator: np.random.Generator) -> Iterator[Fold]:
    """By subject where there are several, else by blocks of time for windows, else by class."""
    labels = np.array(data.labels)
    if (subjects := len(set(data.subjects or ()))) > 1:
        yield from GroupKFold(min(folds, subjects)).split(labels, groups=data.subjects)
        return
    is_windowed = bool(data.reading.get("window"))
    fold_of = np.empty(len(labels), dtype=int)
    for label in np.unique(labels):
        members = np.flatnonzero(labels == label)
        order = members if is_windowed else generator.permutation(members)
        fold_of[order] = np.arange(len(members)) * folds // len(members)
    for fold in np.unique(fold_of):
        training, testing = np.flatnonzero(fold_of != fold), np.flatnonzero(fold_of == fold)
        if is_windowed:
            # Repeats of a frame, as when a tracker stalls, only make this stricter.
            tested = {frame for row in testing for frame in _frames_of(data.clips[row])}
            training = training[
                [tested.isdisjoint(_frames_of(data.clips[row])) for row in training]
            ]
        yield training, testing


def _frames_of(clip: np.ndarray) -> list[int]:
    return [hash(frame.tobytes()) for frame in clip if not np.isnan(frame).all()]
