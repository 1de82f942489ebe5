"""Choosing the reader for each file, and joining files that are the frames of one clip."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache
from importlib import import_module

import numpy as np

from crispgraph.core.errors import InputError
from crispgraph.core.progress import Progress
from crispgraph.formats.files import TABLE_SUFFIXES, check_file, split_name
from crispgraph.formats.skeletons.arrays import MAX_CHANNELS
from crispgraph.formats.skeletons.folders import series_name, series_number
from crispgraph.formats.skeletons.name_words import SUFFIXES
from crispgraph.formats.skeletons.options import ReadOptions
from crispgraph.formats.skeletons.take import Entry, Log, Take
from crispgraph.skeleton.body.layout import Layout

# More rows than a body with hands has joints are frames, unless they are a face mesh.
_JOINTS_A_FRAME = {*range(2, 140), 468, 478, 543}
# Each reader is imported when a file needs it, which keeps a single prediction quick.
_READERS = {
    ".npy": ("arrays", "read_npy"),
    ".npz": ("arrays", "read_npz"),
    ".json": ("openpose", "read_openpose"),
    ".skeleton": ("ntu", "read_ntu"),
    ".bvh": ("bvh", "read_bvh"),
    ".c3d": ("markers", "read_c3d"),
}
_NOTING_READERS = {
    ".pkl": ("pyskl", "read_annotations"),
    ".pickle": ("pyskl", "read_annotations"),
    ".trc": ("markers", "read_trc"),
}


@cache
def _reader(module: str, name: str) -> Callable[..., list[Take]]:
    return getattr(import_module(f"crispgraph.formats.skeletons.{module}"), name)


def read_file(
    path: str, options: ReadOptions, log: Log, whole: bool, for_model: bool
) -> list[Take]:
    suffix = split_name(path)[1]
    if suffix == ".txt" and (takes := _reader("official", "read_official")(path)):
        return takes
    if suffix in TABLE_SUFFIXES:
        return _reader("table_takes", "read_table_takes")(path, options, log, whole, for_model)
    if suffix in _NOTING_READERS:
        return _reader(*_NOTING_READERS[suffix])(path, log)
    if suffix not in _READERS:
        check_file(path)
        raise InputError(f"{path} is of no known kind. Save it as one of {', '.join(SUFFIXES)}.")
    return _reader(*_READERS[suffix])(path)


def read_entries(
    entries: list[Entry],
    options: ReadOptions,
    log: Log,
    progress: Progress | None,
    whole: bool = False,
    for_model: bool = False,
) -> list[Take]:
    """The takes of all entries. With `whole`, a table is not cut where its label changes."""
    total, done = sum(len(entry.paths) for entry in entries), 0

    def read(path: str) -> list[Take]:
        nonlocal done
        try:
            return read_file(path, options, log, whole or entry.marks is not None, for_model)
        finally:
            done += 1
            if progress:
                progress(done, total)

    takes: list[Take] = []
    for entry in entries:
        files = log.each(read, entry.paths)
        if (
            len(entry.paths) > 1
            and files
            and all(len(file) == 1 and _is_frame(file[0], options) for file in files)
        ):
            files = [log.each(_join, [[file[0] for file in files]])]
        for file in files:
            takes += _described(file, entry, log)
    return takes


def _described(file: list[Take], entry: Entry, log: Log) -> list[Take]:
    """A listing outranks the file, except that a file of several classes knows its own labels."""
    if entry.marks is not None and len(file) > 1:
        log.problems.append(
            f"{entry.paths[0]} holds {len(file)} clips, so a start and an end are ambiguous. "
            "Save each recording as a file of its own."
        )
        return []
    has_classes = len(file) > 1 and len({take.label for take in file}) > 1
    for take in file:
        take.label = (take.label or "") if has_classes else entry.label or take.label
        take.subject, take.split = entry.subject or take.subject, entry.split or take.split
        take.marks = entry.marks
        if not take.values.size:
            log.problems.append(str(take.nothing_seen()))
    return [take for take in file if take.values.size]


def _is_frame(take: Take, options: ReadOptions) -> bool:
    values, layout = take.values, options.layout
    joints = (
        {len(layout.joints) * (options.people or 1)}
        if isinstance(layout, Layout)
        else _JOINTS_A_FRAME
    )
    if take.is_frame or (
        values.ndim == 2 and values.shape[1] <= MAX_CHANNELS and len(values) in joints
    ):
        return True
    return len(values) == 1 and take.source.lower().endswith(TABLE_SUFFIXES)


def _join(frames: list[Take]) -> Take:
    """One clip from its frames, in which the number of people may change."""
    source = series_name(frames[0].source)
    for frame in frames:
        if frame.values.ndim == 2 and frame.values.shape[1] <= MAX_CHANNELS:
            frame.values = frame.values[None]
    filled = [(index, frame) for index, frame in enumerate(frames) if frame.values.size]
    if not filled:
        return Take.empty_frame(source)
    first = max((frame for _, frame in filled), key=lambda frame: frame.values.size)
    shape = first.values.shape[1:]
    values = np.full((len(frames), *shape), np.nan, first.values.dtype)
    confidence = None if first.confidence is None else np.full(values.shape[:-1], np.nan)
    for index, frame in filled:
        own = frame.values.shape[1:]
        if frame.layout != first.layout or (
            own != shape and (len(own) < 3 or own[1:] != shape[1:])
        ):
            raise InputError(
                f"{frame.source} holds other joints or another shape, {own}, than {first.source}, "
                f"{shape}. Save every frame alike, with zeros for what is not seen."
            )
        values[index, : own[0]] = frame.values[0]
        if confidence is not None and frame.confidence is not None:
            confidence[index, : own[0]] = frame.confidence[0]
    times = [frame.times for frame in frames if frame.times is not None]
    return replace(
        first,
        source=source,
        values=values,
        confidence=confidence,
        frame_numbers=None,
        file_numbers=np.array([series_number(frame.source) for frame in frames]),
        times=np.concatenate(times) if len(times) == len(frames) else None,
    )
