"""Making a store from any data set, a part at a time."""

import os
import random
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise
from typing import Any

import numpy as np

from crispgraph.core.errors import InputError
from crispgraph.core.file_kinds import STORE
from crispgraph.core.progress import Progress
from crispgraph.core.writing import PathLike, replacing
from crispgraph.formats.skeletons.finding.entry import Entry
from crispgraph.formats.skeletons.finding.listing import Listing
from crispgraph.formats.skeletons.log import Log
from crispgraph.formats.skeletons.normalising.dataset import Loaded, labelled_dataset, settle
from crispgraph.formats.skeletons.options import Expectation, Reading, ReadOptions
from crispgraph.formats.skeletons.read import listing, load, read_dataset
from crispgraph.formats.skeletons.stores.container import MAGIC, ending_of, is_store
from crispgraph.formats.skeletons.stores.recordings import Place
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
    reading = Reading(ReadOptions.from_dict(options), None, Log())
    with replacing(path, STORE) as draft, draft.open("wb") as file:
        file.write(MAGIC)
        takes, stops = [], [0]
        for part in _loaded_parts(os.fspath(data), reading, progress):
            for take in part.takes:
                file.write(np.ascontiguousarray(take.values, "<f4").data)
                stops.append(stops[-1] + len(take.values))
                takes.append(take._replace(values=np.empty((0, *take.values.shape[1:]))))
            part.takes.clear()  # before the next part is read
        if not takes:
            settle(takes, reading)
        file.flush()
        loaded = Loaded(takes, part.layout, reading._replace(options=part.reading.options))
        file.write(_ending(str(draft), loaded, stops))
    return read_dataset(path)


def _loaded_parts(data: str, reading: Reading, progress: Progress | None) -> Iterator[Loaded]:
    found = listing(reading)
    entries = [one for entry in found.labelled_entries(data) for one in _divided(entry, found)]
    if len(parts := _parts(entries)) < 2:
        yield load(entries, reading, progress)
        return
    # A sample settles the skeleton, and every part is then made to fit it.
    sample = _parts(random.Random(0).sample(entries, len(entries)))[0]
    takes, layout, (options, _, log) = load(sample, reading._replace(log=Log()))
    expect = Expectation(layout, takes[0].values.shape[2])
    takes.clear()
    reading.log.notes.extend(log.notes)
    for number, part in enumerate(parts, 1):
        try:
            yield load(part, Reading(options, expect, log := Log()))
        except InputError:  # no clip of this part is sound, and its log says why
            if not log.problems:
                raise
        reading.log.problems.extend(log.problems)
        reading.log.notes.extend(log.notes)
        if progress:
            progress(number, len(parts))


def _divided(entry: Entry, found: Listing) -> list[Entry]:
    """Numbered files are listed together, and must stay so only if they are one clip's frames."""
    if len(entry.paths) > 1 and _bytes_of(entry) > PART_BYTES:
        are_clips = len(found.peek([entry._replace(paths=entry.paths[:2])])) > 1
        if are_clips:
            return [entry._replace(paths=[path]) for path in entry.paths]
    return [entry]


def _bytes_of(entry: Entry) -> int:
    with suppress(OSError):  # reading will name the missing file
        return sum(map(os.path.getsize, entry.paths))
    return 0


def _parts(entries: list[Entry]) -> list[list[Entry]]:
    parts: list[list[Entry]] = []
    room = 0
    for entry in entries:
        size = _bytes_of(entry)
        if not parts or size > room:
            parts.append([])
            room = PART_BYTES
        parts[-1].append(entry)
        room -= size
    return parts


def _ending(draft: str, loaded: Loaded, stops: list[int]) -> bytes:
    """Label and cut the takes where they lie in the file, so that each clip is a view of it."""
    shape = (stops[-1], *loaded.takes[0].values.shape[1:])
    mapped = MappedFrames(draft, len(MAGIC), shape)
    views = (mapped.array[start:stop] for start, stop in pairwise(stops))
    takes = [take._replace(values=view) for take, view in zip(loaded.takes, views, strict=True)]
    data = labelled_dataset(loaded._replace(takes=takes))
    spans = [_place(clip, mapped) for clip in data.clips]
    wholes = [_place(recording.frames, mapped) for recording in data.recordings]
    return ending_of(data, shape, spans, wholes)


def _place(view: np.ndarray, mapped: MappedFrames) -> Place:
    start = (view.ctypes.data - mapped.array.ctypes.data) // mapped.array.strides[0]
    return start, start + len(view), mapped.checksum(start, start + len(view))
