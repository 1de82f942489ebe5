"""Making a store from any data set, a part at a time."""

import os
import random
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np

from crispgraph.core.errors import InputError
from crispgraph.core.file_kinds import STORE
from crispgraph.core.progress import Progress
from crispgraph.core.writing import PathLike, replacing
from crispgraph.formats.skeletons.datasets import dataset_of, read_dataset
from crispgraph.formats.skeletons.loading import Loading
from crispgraph.formats.skeletons.options import Expectation, ReadOptions
from crispgraph.formats.skeletons.store import MAGIC, ending_of, is_store
from crispgraph.formats.skeletons.store_recordings import Place
from crispgraph.formats.skeletons.take import Entry, Take
from crispgraph.skeleton.data.dataset import Dataset
from crispgraph.skeleton.data.stored_clips import MappedFrames

PART_BYTES = 1 << 28


def write_store(
    data: PathLike, path: PathLike, *, progress: Progress | None = None, **options: Any
) -> Dataset:
    """Read `data` as `read_dataset` does, save it as a store at `path`, and open that.

    Only `PART_BYTES` of files, or one file if that is larger, are in memory at once.
    """
    if is_store(data):
        raise InputError(f"{data} is a store already. Use it as it is.")
    loading = Loading(ReadOptions.from_dict(options), None)
    with replacing(path, STORE) as draft, draft.open("wb") as file:
        file.write(MAGIC)
        takes, stops = [], [0]
        for take in _takes(loading, os.fspath(data), progress):
            file.write(np.ascontiguousarray(take.values, "<f4").data)
            stops.append(stops[-1] + len(take.values))
            take.values = np.empty((0, *take.values.shape[1:]))
            takes.append(take)
        if not takes:
            loading.finish(takes)
        file.flush()
        file.write(_ending(str(draft), takes, stops, loading))
    return read_dataset(path)


def _takes(loading: Loading, data: str, progress: Progress | None) -> Iterator[Take]:
    entries = loading.labelled_entries(data)
    parts = _parts(entries)
    if len(parts) < 2:
        yield from loading.load(entries, progress)
        return
    # A sample settles the skeleton, and every part is then made to fit it.
    trial = Loading(loading.options, None)
    sample = _parts(random.Random(0).sample(entries, len(entries)))[0]
    dimensions = trial.load(sample)[0].values.shape[2]
    expect = Expectation(trial.layout, dimensions)
    loading.options, loading.layout = trial.options, trial.layout
    loading.log.notes += trial.log.notes
    for number, part in enumerate(parts, 1):
        reading = Loading(trial.options, expect)
        try:
            yield from reading.load(part)
        except InputError:  # no clip of this part is sound, and its log says why
            if not reading.log.problems:
                raise
        loading.log.problems += reading.log.problems
        loading.log.notes += reading.log.notes
        if progress:
            progress(number, len(parts))


def _parts(entries: list[Entry]) -> list[list[Entry]]:
    parts: list[list[Entry]] = []
    room = 0
    for entry in entries:
        size = 0
        with suppress(OSError):  # reading will name the missing file
            size = sum(map(os.path.getsize, entry.paths))
        if not parts or size > room:
            parts.append([])
            room = PART_BYTES
        parts[-1].append(entry)
        room -= size
    return parts


def _ending(draft: str, takes: list[Take], stops: list[int], loading: Loading) -> bytes:
    """Label and cut the takes where they lie in the file, so that each clip is a view of it."""
    shape = (stops[-1], *takes[0].values.shape[1:])
    mapped = MappedFrames(draft, len(MAGIC), shape)
    frames = mapped.array
    for take, start, stop in zip(takes, stops, stops[1:], strict=False):
        take.values = frames[start:stop]
    data = dataset_of(takes, loading)
    spans = [_place(clip, mapped) for clip in data.clips]
    wholes = [_place(recording.frames, mapped) for recording in data.recordings]
    takes.clear()  # Windows cannot rename a file that is mapped
    return ending_of(data, shape, spans, wholes)


def _place(view: np.ndarray, mapped: MappedFrames) -> Place:
    start = (view.ctypes.data - mapped.array.ctypes.data) // mapped.array.strides[0]
    return start, start + len(view), mapped.checksum(start, start + len(view))
