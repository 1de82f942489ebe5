"""NumPy's .npy and .npz files."""

import numpy as np

from crispgraph.formats.files import check_size, load_npy, reading_as, split_name
from crispgraph.formats.pickles import load_plain, with_arrays
from crispgraph.formats.skeletons.files.arrays.clips import array_raw, clips_in
from crispgraph.formats.skeletons.files.raw import File, Raw
from crispgraph.formats.skeletons.files.tables.unnamed_columns import (
    may_be_numbered,
    numbered_columns,
)
from crispgraph.formats.skeletons.finding.companions import labels_beside
from crispgraph.formats.skeletons.options import FRAMES


def read(file: File) -> list[Raw]:
    path = file.path
    if split_name(path)[1] == ".npz":
        with reading_as(path, "NumPy arrays"), np.load(path, allow_pickle=False) as archive:
            check_size(path, sum(member.file_size for member in archive.zip.infolist()))
            return clips_in(file, archive)
    array = load_npy(path)
    if beside := labels_beside(path):
        file.reading.log.notes.append(f"The labels of {path} are those of {beside}.")
        return clips_in(file, {"data": array, "labels": _labels(beside)})
    are_rows = array.ndim == 2 and array.dtype.kind in "fiu" and file.reading.options.rows != FRAMES
    if are_rows and may_be_numbered(file) and len(label := numbered_columns(array, file)) == 1:
        return clips_in(
            file, {"data": np.delete(array, label, axis=1), "labels": array[:, label[0]]}
        )
    if array.ndim == 5 or file.reading.options.axes:
        return clips_in(file, {"data": array})
    return [array_raw(path, array, file.reading)]


def _labels(path: str) -> np.ndarray:
    if split_name(path)[1] == ".npy":
        return load_npy(path)
    with reading_as(path, "labels"):
        content = with_arrays(path, load_plain(path))
        # ST-GCN keeps the clips' names, and then their labels.
        return np.asarray(content[1] if len(content) == 2 and np.ndim(content[1]) else content)
