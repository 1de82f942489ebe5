"""Fitting to a `Dataset`, and cross-validating on one, with subjects and windows kept apart."""

from collections.abc import Iterator

import numpy as np
from sklearn.base import clone
from sklearn.model_selection import GroupKFold

from crispgraph.core.errors import InputError
from crispgraph.skeleton.classifier import SkeletonClassifier
from crispgraph.skeleton.dataset import Dataset
from crispgraph.skeleton.evaluation import Evaluation
from crispgraph.training.loop import Progress

Fold = tuple[np.ndarray, np.ndarray]


def fit_dataset(
    estimator: SkeletonClassifier, data: Dataset, progress: Progress | None = None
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
    )
    if estimator.held_out_ is None:
        return None
    rows, probabilities = estimator.held_out_
    return Evaluation(data.select(rows), estimator.classes_.tolist(), probabilities)


def cross_validate(
    estimator: SkeletonClassifier, data: Dataset, folds: int, progress: Progress | None = None
) -> Evaluation:
    """Each clip, predicted by a model that saw neither it, nor its subject, nor its frames."""
    classes = sorted(set(data.labels))
    probabilities = np.zeros((len(data.clips), len(classes)))
    splits = list(make_folds(data, folds, np.random.default_rng(estimator.random_state)))
    for number, (training, testing) in enumerate(splits):
        part = data.select(training)
        if len(set(part.labels)) < 2:
            raise InputError("A fold has under two classes to train on. Record more, or omit --cv.")

        def report(done: int, total: int, number: int = number) -> None:
            if progress:
                progress(number * total + done, len(splits) * total)

        model = clone(estimator).fit(part.clips, part.labels, part.subjects, progress=report)
        columns = np.searchsorted(classes, model.classes_)
        probabilities[np.ix_(testing, columns)] = model.predict_proba(data.select(testing).clips)
    return Evaluation(data, classes, probabilities)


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
