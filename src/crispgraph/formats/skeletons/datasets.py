"""Reading many clips: a labelled data set, clips to predict, or whole recordings."""

import os
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from crispgraph.core.errors import InputError
from crispgraph.core.progress import Progress
from crispgraph.core.writing import PathLike
from crispgraph.formats.skeletons.cutting import (
    LONG_IN_WINDOWS,
    cut,
    into_windows,
    spans_of,
    usual_window,
)
from crispgraph.formats.skeletons.folders import label_from_name
from crispgraph.formats.skeletons.gaps import numbers_in_marks
from crispgraph.formats.skeletons.loading import Loading
from crispgraph.formats.skeletons.options import Expectation, ReadOptions, listed
from crispgraph.formats.skeletons.store import is_store, read_store
from crispgraph.formats.skeletons.take import Log, Take
from crispgraph.formats.words import word_key
from crispgraph.skeleton.data.clip import Clip
from crispgraph.skeleton.data.dataset import Dataset, Recording, Span


def read_dataset(
    path: PathLike,
    *,
    expect: Expectation | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> Dataset:
    """Labelled clips from class folders, a manifest, a file of many clips, a benchmark or a store.

    Args:
        expect: what a trained model takes; every clip is made to fit it.
        progress: called with the number of files read and their total.
        options: the fields of `ReadOptions`.

    Raises:
        InputError: listing every broken clip.
    """
    loading = Loading(ReadOptions.from_dict(options), expect)
    if is_store(path):
        return read_store(os.fspath(path), expect, loading.options)
    return dataset_of(loading.load(loading.labelled_entries(os.fspath(path)), progress), loading)


def dataset_of(takes: list[Take], loading: Loading) -> Dataset:
    """Label the takes and cut them into clips, which are views of their values."""
    log, expect, recordings = loading.log, loading.expect, []
    if untrimmed := any(take.marks is not None for take in takes):
        spans = [spans_of(take, log) for take in takes]
        recordings = _recordings(takes, spans, loading)
        takes = [cut(take, span) for take, own in zip(takes, spans, strict=True) for span in own]
    takes = _labelled(takes, log)
    loading.finish(takes)
    window = loading.options.window
    if expect is None:
        window = usual_window(takes) if window is None else window
        if window:
            takes = into_windows(takes, window, True, log)
            loading.options = replace(loading.options, window=window)
    elif window:
        long = [take for take in takes if len(take.values) >= window * LONG_IN_WINDOWS]
        short = [take for take in takes if len(take.values) < window * LONG_IN_WINDOWS]
        takes = short + into_windows(long, window, False, log) if long else short
    return replace(_dataset(takes, loading), untrimmed=untrimmed, recordings=recordings)


def read_unlabelled(
    paths: Iterable[PathLike] | PathLike,
    *,
    whole: bool = False,
    expect: Expectation | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> Dataset:
    """Every clip in these files and folders, with "" for a label and never cut into windows.

    With `whole`, a table is not cut where its label column changes, as a replay needs.
    """
    loading = Loading(ReadOptions.from_dict(options), expect)

    given = [paths] if isinstance(paths, str | os.PathLike) else paths
    files = [os.fspath(path) for path in given]
    if len(files) == 1 and is_store(files[0]):
        data = read_store(files[0], expect, loading.options)
        return replace(data, labels=[""] * len(data.clips), untrimmed=False, recordings=[])
    found = loading.log.each(loading.unlabelled_entries, files)
    takes = loading.load([entry for entries in found for entry in entries], progress, whole)
    loading.finish(takes)
    numbers = list(map(numbers_in_marks, takes)) if whole else None
    return replace(_dataset(takes, loading), labels=[""] * len(takes), frame_numbers=numbers)


def read_untrimmed(
    path: PathLike,
    *,
    expect: Expectation | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> list[Recording]:
    """Whole recordings with their gestures, from a manifest with start and end, or UTKinect.

    A store of either gives the same, with frames that stay on disk.
    """
    loading = Loading(ReadOptions.from_dict(options), expect)
    if is_store(path):
        if recordings := read_store(os.fspath(path), expect, loading.options).recordings:
            return list(recordings)
        raise InputError(
            f"{path} holds no whole recordings. Make it again with `crispgraph store`, "
            "from a manifest with the columns path, label, start and end."
        )
    entries = loading.labelled_entries(os.fspath(path))
    if all(entry.marks is None for entry in entries):
        loading.log.settle(skip_broken=False)
        raise InputError(
            f"{path} does not say where gestures start and end. "
            "Give a manifest with the columns path, label, start and end."
        )
    takes = loading.load(entries, progress)
    spans = [spans_of(take, loading.log) for take in takes]
    loading.finish(takes)
    return _recordings(takes, spans, loading)


def _recordings(takes: list[Take], spans: list[list[Span]], loading: Loading) -> list[Recording]:
    spelling = _spellings([span.label for own in spans for span in own], loading.log)
    spelled = [[span._replace(label=spelling[span.label]) for span in own] for own in spans]
    return [
        Recording(_clip(take, loading), take.times, own, take.source, take.subject, take.split)
        for take, own in zip(takes, spelled, strict=True)
    ]


def _clip(take: Take, loading: Loading) -> Clip:
    return Clip(take.values, loading.layout, take.times)


def _labelled(takes: list[Take], log: Log) -> list[Take]:
    if blank := [take.source for take in takes if take.label == ""]:
        log.notes.append(f"Left out {len(blank)} stretches that have no label: {listed(blank)}.")
    takes = [take for take in takes if take.label != ""]
    if unnamed := [take for take in takes if take.label is None]:
        for take in unnamed:
            take.label = label_from_name(take.source)
        log.notes.append(
            f"Without class folders, labels come from names: {unnamed[0].source} is "
            f"{unnamed[0].label!r}."
        )
    spelling = _spellings([take.label or "" for take in takes], log)
    for take in takes:
        take.label = spelling[take.label or ""]
    return takes


def _spellings(words: list[str], log: Log) -> dict[str, str]:
    """`Wave` and `wave` are one word, spelled the commoner way."""
    usual: dict[str, str] = {}
    spelling = {
        word: usual.setdefault(word_key(word), word) for word, _ in Counter(words).most_common()
    }
    log.notes += [
        f"{word!r} is read as {same!r}." for word, same in spelling.items() if word != same
    ]
    return spelling


def _dataset(takes: list[Take], loading: Loading) -> Dataset:
    subjects = [take.subject for take in takes if take.subject]
    if 0 < len(subjects) < len(takes):
        loading.log.notes.append("Only some clips have a subject, so subjects are not used.")
    spelling = _spellings(subjects, loading.log)
    times = [take.times for take in takes if take.times is not None]
    return Dataset(
        clips=[_clip(take, loading) for take in takes],
        labels=[take.label or "" for take in takes],
        sources=[take.source for take in takes],
        subjects=[spelling[name] for name in subjects] if len(subjects) == len(takes) else None,
        layout=loading.layout,
        times=times if len(times) == len(takes) else None,
        splits=[take.split or "train" for take in takes] if any(t.split for t in takes) else None,
        notes=list(dict.fromkeys(loading.log.notes)),
        reading=loading.options.to_dict(),
    )
