"""Cross-validating on a `Dataset`, with subjects, copies and windows kept apart."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from joblib import Parallel, delayed, effective_n_jobs
from sklearn.base import clone
from sklearn.model_selection import GroupKFold

from crispgraph.core.errors import InputError
from crispgraph.core.progress import Progress
from crispgraph.skeleton.classifier import SkeletonClassifier
from crispgraph.skeleton.data.copies import frames_of, originals
from crispgraph.skeleton.data.dataset import Dataset
from crispgraph.skeleton.learning.recipes import resolve_recipe
from crispgraph.skeleton.scoring.evaluation import Evaluation

Fold = tuple[np.ndarray, np.ndarray]


def rehearsal_of(estimator: SkeletonClassifier, data: Dataset) -> Evaluation | None:
    """How the clips that were held out of `estimator.fit(data)` fared, if any could be."""
    if estimator.held_out_ is None:
        return None
    rows, probabilities = estimator.held_out_
    return Evaluation(
        data.part("train", "validation").select(rows), estimator.classes_.tolist(), probabilities
    )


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
    estimator = clone(estimator).set_params(  # only clips are scored, so no fold needs a spotter
        recipe=replace(resolve_recipe(estimator.recipe), spotter_width=0)
    )
    bare = Dataset(data.clips, data.labels, data.sources, data.subjects, data.layout)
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
    model.fit(training, progress=progress)
    return model.classes_, model.predict_proba(testing.clips)


def make_folds(data: Dataset, folds: int, generator: np.random.Generator) -> Iterator[Fold]:
    """By subject where there are several, else by blocks of time for windows, else by class.

    A copy is in the fold of its original.
    """
    kept, places = np.unique(originals(data.clips), return_inverse=True)
    labels, fold_of = np.array(data.labels)[kept], np.empty(len(kept), dtype=int)
    subjects = [data.subjects[row] for row in kept] if data.subjects else []
    by_time = bool(data.reading.get("window")) and len(set(subjects)) < 2
    if len(set(subjects)) > 1:
        splitter = GroupKFold(min(folds, len(set(subjects))))
        for fold, (_, testing) in enumerate(splitter.split(labels, groups=subjects)):
            fold_of[testing] = fold
    else:
        for label in np.unique(labels):
            members = np.flatnonzero(labels == label)
            order = members if by_time else generator.permutation(members)
            fold_of[order] = np.arange(len(members)) * folds // len(members)
    fold_of = fold_of[places]
    for fold in np.unique(fold_of):
        training, testing = np.flatnonzero(fold_of != fold), np.flatnonzero(fold_of == fold)
        if by_time:
            # Repeats of a frame, as when a tracker stalls, only make this stricter.
            tested = {frame for row in testing for frame in frames_of(data.clips[row])}
            training = training[[tested.isdisjoint(frames_of(data.clips[row])) for row in training]]
        yield training, testing
