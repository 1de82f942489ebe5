"""Reading recordings for a model, or as the two sides of a training run."""

from collections.abc import Callable
from typing import Any, NamedTuple
from warnings import warn

from crispgraph.core.errors import InputError
from crispgraph.core.progress import Progress
from crispgraph.core.writing import PathLike
from crispgraph.formats.skeletons.options import Expectation
from crispgraph.formats.skeletons.read import read_dataset
from crispgraph.skeleton.body.layout import Layout
from crispgraph.skeleton.data.copies import without_copies
from crispgraph.skeleton.data.dataset import Dataset
from crispgraph.skeleton.recognizer import Recognizer
from crispgraph.workflows.notes import Note

ASSUMED_RATE = "The recordings hold no times, so 30 frames a second is assumed. Set it with --fps."


class TrainingData(NamedTuple):
    """`copies` counts the test clips that were left out, because they are training clips."""

    training: Dataset
    testing: Dataset | None = None
    copies: int = 0


def layout_of(data: Dataset) -> Layout:
    return data.layout or Layout.numbered(data.clips[0].shape[1])


def read_for(
    model: Recognizer, reader: Callable[..., Dataset], paths: Any, **options: Any
) -> Dataset:
    """Call `read_dataset` or `read_unlabelled` with the options that the model was trained with."""
    expect = Expectation(model.layout, model.dimensions)
    return reader(paths, expect=expect, **model.reading | options)


def read_test(path: PathLike, training: Dataset, **options: Any) -> Dataset:
    """Clips to score, read like the training clips; only their test split if they have one."""
    expect = Expectation(layout_of(training), training.clips[0].shape[2])
    test = read_dataset(path, expect=expect, **options | training.reading)
    return test.part("test") if "test" in (test.splits or ()) else test


def read_for_training(
    path: PathLike,
    test: PathLike | None = None,
    progress: Progress | None = None,
    note: Note = warn,
    **options: Any,
) -> TrainingData:
    """The clips to train on, and those to score: of `test`, or else the data's own test split."""
    whole = read_dataset(path, progress=progress, **options)
    training, testing = whole.part("train", "validation"), whole.part("test")
    if len(set(training.labels)) < 2:
        raise InputError(
            f"{path} has {'only one class' if training.labels else 'no clips'} to train on. "
            "A recogniser needs at least two classes, each in a folder of its own."
        )
    notes = list(whole.notes)
    if testing.clips:
        notes.append(f"{path} marks {len(testing.clips)} clips as test: they are not trained on.")
    if test:
        testing = read_test(test, whole, progress=progress, **options)
        notes += testing.notes
    for text in dict.fromkeys(notes):
        note(text)
    if not testing.clips:
        return TrainingData(training)
    testing, copies = without_copies(testing, training)
    if test and not testing.clips:
        raise InputError(
            f"All {copies} clips of {test} are copies of training clips, so a score would say "
            "nothing. Give other recordings, or leave out --test."
        )
    return TrainingData(training, testing if testing.clips else None, copies)
