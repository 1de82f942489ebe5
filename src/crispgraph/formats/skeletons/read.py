"""Reading recordings: one line from a path to clips.

path ─ finding/ → Entry ─ files/ → Raw ─ normalising/ → Take → Dataset, Recording or Clip
"""

import os
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import Any

import numpy as np

from crispgraph.core.errors import InputError
from crispgraph.core.progress import Progress
from crispgraph.core.writing import PathLike
from crispgraph.formats.skeletons.files.choosing_readers import read_entries
from crispgraph.formats.skeletons.finding.entry import Entry
from crispgraph.formats.skeletons.finding.frame_files import files_of_clip
from crispgraph.formats.skeletons.finding.listing import Listing
from crispgraph.formats.skeletons.log import Log
from crispgraph.formats.skeletons.normalising.alike import make_alike
from crispgraph.formats.skeletons.normalising.cutting import numbers_of, spans_of
from crispgraph.formats.skeletons.normalising.dataset import (
    Loaded,
    as_dataset,
    labelled_dataset,
    settle,
    whole_recordings,
)
from crispgraph.formats.skeletons.normalising.gaps import fill_gaps
from crispgraph.formats.skeletons.normalising.joints import into_joints
from crispgraph.formats.skeletons.normalising.skeleton import with_known_bodies
from crispgraph.formats.skeletons.normalising.still_poses import (
    clips_in_rows,
    into_poses,
    with_poses_marked,
)
from crispgraph.formats.skeletons.normalising.trackers import with_tracking
from crispgraph.formats.skeletons.options import CLIPS, Expectation, Reading, ReadOptions
from crispgraph.formats.skeletons.stores.container import is_store, read_store
from crispgraph.skeleton.data.clip import Clip
from crispgraph.skeleton.data.dataset import Dataset, Recording


def read_clip(path: PathLike, *, expect: Expectation | None = None, **options: Any) -> Clip:
    """A file, a video, or a folder with one file a frame, as float32 (frames, joints, 2 or 3).

    NaN means not seen. The array carries its `layout` and `times`, so a model matches its joints by
    name. `options` are the fields of `ReadOptions`.
    """
    reading = Reading(ReadOptions.from_dict(options), expect, Log())
    loaded = load([Entry(files_of_clip(os.fspath(path)))], reading, whole=True)
    settle(loaded.takes, reading)
    if (count := len(loaded.takes)) > 1:
        raise InputError(
            f"{path} holds {count} clips. Read it as a data set, or give a single clip."
        )
    return Clip(loaded.takes[0].values, loaded.layout, loaded.takes[0].times)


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
    reading = Reading(ReadOptions.from_dict(options), expect, Log())
    if is_store(path):
        return read_store(os.fspath(path), expect, reading.options)
    entries = listing(reading).labelled_entries(os.fspath(path))
    return labelled_dataset(load(entries, reading, progress))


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
    reading = Reading(ReadOptions.from_dict(options), expect, Log())
    files = [os.fspath(p) for p in ([paths] if isinstance(paths, str | os.PathLike) else paths)]
    if len(files) == 1 and is_store(files[0]):
        data = read_store(files[0], expect, reading.options)
    else:
        found = reading.log.each(listing(reading).unlabelled_entries, files)
        loaded = load([entry for entries in found for entry in entries], reading, progress, whole)
        settle(loaded.takes, reading)
        numbers = list(map(numbers_of, loaded.takes)) if whole else None
        data = replace(as_dataset(loaded), frame_numbers=numbers)
    return replace(data, labels=[""] * len(data.clips), untrimmed=False, recordings=[])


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
    reading = Reading(ReadOptions.from_dict(options), expect, Log())
    if is_store(path):
        if recordings := read_store(os.fspath(path), expect, reading.options).recordings:
            return list(recordings)
        raise InputError(
            f"{path} holds no whole recordings. Make it again with `crispgraph store`, "
            "from a manifest with the columns path, label, start and end."
        )
    entries = listing(reading).labelled_entries(os.fspath(path))
    if all(entry.marks is None for entry in entries):
        reading.log.settle(skip_broken=False)
        raise InputError(
            f"{path} does not say where gestures start and end. "
            "Give a manifest with the columns path, label, start and end."
        )
    loaded = load(entries, reading, progress)
    spans = [spans_of(take, reading.log) for take in loaded.takes]
    settle(loaded.takes, reading)
    return whole_recordings(loaded, spans)


def listing(reading: Reading) -> Listing:
    def peek(entries: list[Entry]) -> list[tuple[str, str | None]]:
        return [
            (raw.source, raw.label) for raw in read_entries(entries, reading._replace(log=Log()))
        ]

    return Listing(reading.options.folders, reading.log, peek)


# A number that overflows becomes infinite, and is then refused by its file's name.
@np.errstate(over="ignore", invalid="ignore")
def load(
    entries: list[Entry], reading: Reading, progress: Progress | None = None, whole: bool = False
) -> Loaded:
    raws, log = read_entries(entries, reading, progress, whole), reading.log
    reading = with_tracking(raws, reading)
    if reading.options.rows == CLIPS:
        raws = list(chain(*log.each(partial(clips_in_rows, options=reading.options), raws)))
    raws, options = into_joints(raws, reading)
    if not whole:
        raws, options = with_poses_marked(raws, reading._replace(options=options))
    reading = reading._replace(options=options)
    if not (raws := log.each(fill_gaps, raws)):
        settle(raws, reading)
    takes, layout = make_alike(with_known_bodies(raws, reading), reading)
    return Loaded(into_poses(takes, log), layout, reading)
