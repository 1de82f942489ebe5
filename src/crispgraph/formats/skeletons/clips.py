"""Reading one clip."""

import os
from typing import Any, cast

from crispgraph.core.errors import InputError
from crispgraph.core.writing import PathLike
from crispgraph.formats.skeletons.folders import files_of_clip
from crispgraph.formats.skeletons.loading import Loading
from crispgraph.formats.skeletons.options import Expectation, ReadOptions
from crispgraph.formats.skeletons.take import Entry
from crispgraph.skeleton.data.clip import Clip
from crispgraph.skeleton.data.dataset import Recording


def read_clip(path: PathLike, *, expect: Expectation | None = None, **options: Any) -> Clip:
    """A file, or a folder with one file a frame, as float32 (frames, joints, 2 or 3).

    NaN means not seen. The array carries its `layout` and `times`, so a model matches its joints by
    name. `options` are the fields of `ReadOptions`.
    """
    return cast(Clip, read_recording(path, expect=expect, **options).frames)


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
    frames = Clip(take.values, loading.layout, take.times)
    return Recording(frames, take.times, [], take.source, take.subject, take.split)
