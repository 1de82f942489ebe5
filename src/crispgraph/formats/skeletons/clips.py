"""Reading one clip."""

import os
from typing import Any

import numpy as np

from crispgraph.core.errors import InputError
from crispgraph.core.writing import PathLike
from crispgraph.formats.skeletons.folders import files_of_clip
from crispgraph.formats.skeletons.loading import Loading
from crispgraph.formats.skeletons.options import Expectation, ReadOptions
from crispgraph.formats.skeletons.take import Entry
from crispgraph.skeleton.data.dataset import Recording


def read_clip(path: PathLike, *, expect: Expectation | None = None, **options: Any) -> np.ndarray:
    """A file, or a folder with one file a frame, as float32 (frames, joints, 2 or 3).

    NaN means not seen. `options` are the fields of `ReadOptions`.
    """
    return read_recording(path, expect=expect, **options).frames


def read_recording(
    path: PathLike, *, expect: Expectation | None = None, **options: Any
) -> Recording:
    """Like `read_clip`, with the time of each frame where it is known. It has no spans."""
    loading = Loading(ReadOptions.from_dict(options), expect)
    takes = loading.load([Entry(files_of_clip(os.fspath(path)))], whole=True)
    loading.finish(takes)
    if len(takes) > 1:
        raise InputError(
            f"{path} holds {len(takes)} clips. Read it as a data set, or give a single clip."
        )
    [take] = takes
    return Recording(take.values, take.times, [], take.source, take.subject, take.split)
