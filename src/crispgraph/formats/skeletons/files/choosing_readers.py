"""Choosing the reader for each file, and joining files that are the frames of one clip."""

from collections.abc import Callable
from functools import cache
from importlib import import_module

import numpy as np

from crispgraph.core.errors import InputError
from crispgraph.core.progress import Progress
from crispgraph.formats.files import check_file, split_name
from crispgraph.formats.skeletons.files.raw import (
    MAX_CHANNELS,
    File,
    Raw,
    empty_frame,
    nothing_seen,
    timed,
)
from crispgraph.formats.skeletons.files.tables.bulk import read_ahead
from crispgraph.formats.skeletons.finding.entry import Entry
from crispgraph.formats.skeletons.finding.frame_files import series_name, series_number
from crispgraph.formats.skeletons.known_formats import FORMATS, SUFFIXES, TABLES
from crispgraph.formats.skeletons.log import Log
from crispgraph.formats.skeletons.options import Reading, ReadOptions
from crispgraph.skeleton.body.layout import Layout

# More rows than a body with hands has joints are frames, unless they are a face mesh.
_JOINTS_A_FRAME = {*range(2, 140), 468, 478, 543}


def read_entries(
    entries: list[Entry], reading: Reading, progress: Progress | None = None, whole: bool = False
) -> list[Raw]:
    """The recordings of all entries. With `whole`, a table is not cut where its label changes."""
    total, done, log = sum(len(entry.paths) for entry in entries), 0, reading.log

    ahead = read_ahead([path for entry in entries for path in entry.paths], reading)

    def read(path: str) -> list[Raw]:
        nonlocal done
        if progress:
            progress(done := done + 1, total)
        if raw := next(ahead):
            return [raw]
        is_whole, own = whole or entry.marks is not None, progress if total == 1 else None
        return _read_file(File(path, reading, is_whole, bool(entry.label), own))

    raws: list[Raw] = []
    for entry in entries:
        files = log.each(read, entry.paths)
        are_frames = (len(file) == 1 and _is_frame(file[0], reading.options) for file in files)
        if len(entry.paths) > 1 and files and all(are_frames):
            files = [log.each(_join, [[file[0] for file in files]])]
        for file in files:
            raws += _described(file, entry, log)
    return raws


def _read_file(file: File) -> list[Raw]:
    for reader in _readers(split_name(file.path)[1]):
        if (raws := reader(file)) is not None:
            return raws
    check_file(file.path)
    raise InputError(f"{file.path} is of no known kind. Save it as one of {', '.join(SUFFIXES)}.")


@cache
def _readers(suffix: str) -> list[Callable[[File], list[Raw] | None]]:
    modules = (module for module, suffixes in FORMATS.items() if suffix in suffixes)
    return [import_module(f"{__package__}.{module}").read for module in modules]


def _described(file: list[Raw], entry: Entry, log: Log) -> list[Raw]:
    """A listing outranks the file, except that a file of several classes knows its own labels."""
    if entry.marks is not None and len(file) > 1:
        log.problems.append(
            f"{entry.paths[0]} holds {len(file)} clips, so a start and an end are ambiguous. "
            "Save each recording as a file of its own."
        )
        return []
    has_classes = len(file) > 1 and len({raw.label for raw in file}) > 1
    log.problems += [str(nothing_seen(raw.source)) for raw in file if not raw.values.size]
    if entry.fps:
        file = [timed(raw, entry.fps) for raw in file]
    return [
        raw._replace(
            label=(raw.label or "") if has_classes else entry.label or raw.label,
            subject=entry.subject or raw.subject,
            split=entry.split or raw.split,
            marks=entry.marks,
        )
        for raw in file
        if raw.values.size
    ]


def _is_frame(raw: Raw, options: ReadOptions) -> bool:
    values, layout = raw.values, options.layout
    joints = _JOINTS_A_FRAME
    if isinstance(layout, Layout):
        joints = {len(layout.joints) * (options.people or 1)}
    if raw.is_frame or (_is_joint_a_row(raw) and len(values) in joints):
        return True
    return len(values) == 1 and raw.source.lower().endswith(TABLES)


def _is_joint_a_row(raw: Raw) -> bool:
    return raw.values.ndim == 2 and raw.values.shape[1] <= MAX_CHANNELS


def _join(frames: list[Raw]) -> Raw:
    """One clip from its frames, in which the number of people may change."""
    source = series_name(frames[0].source)
    frames = [f._replace(values=f.values[None]) if _is_joint_a_row(f) else f for f in frames]
    filled = [(index, frame) for index, frame in enumerate(frames) if frame.values.size]
    if not filled:
        return empty_frame(source)
    # Where OpenPose fails to place anybody in 3D, it still writes what one camera saw.
    if {frame.values.shape[-1] for _, frame in filled if frame.confidence is not None} == {2, 3}:
        filled = [(index, frame) for index, frame in filled if frame.values.shape[-1] == 3]
    first = max((frame for _, frame in filled), key=lambda frame: frame.values.size)
    shape = first.values.shape[1:]
    values = np.full((len(frames), *shape), np.nan, first.values.dtype)
    confidence = None if first.confidence is None else np.full(values.shape[:-1], np.nan)
    for index, frame in filled:
        own = frame.values.shape[1:]
        fits = own == shape or (len(own) == 3 and own[1:] == shape[1:])
        if frame.layout != first.layout or not fits:
            raise InputError(
                f"{frame.source} holds other joints or another shape, {own}, than {first.source}, "
                f"{shape}. Save every frame alike, with zeros for what is not seen."
            )
        values[index, : own[0]] = frame.values[0]
        if confidence is not None and frame.confidence is not None:
            confidence[index, : own[0]] = frame.confidence[0]
    times = [frame.times for frame in frames if frame.times is not None]
    return first._replace(
        source=source,
        values=values,
        confidence=confidence,
        frame_numbers=None,
        is_still=None if first.has_channels else False,
        steps=np.array([series_number(frame.source) for frame in frames]),
        times=np.concatenate(times) if len(times) == len(frames) else None,
    )
