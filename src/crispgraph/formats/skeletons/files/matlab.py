"""MATLAB's .mat files of named arrays. Those of version 7.3 are HDF5, with the axes reversed."""

from typing import Any

import numpy as np
from scipy.io import loadmat

from crispgraph.formats.files import read_bytes, reading_as
from crispgraph.formats.skeletons.files.arrays import clips_in
from crispgraph.formats.skeletons.files.hdf5 import arrays_in_hdf5
from crispgraph.formats.skeletons.files.nested import array_of
from crispgraph.formats.skeletons.files.raw import File, Raw


def read(file: File) -> list[Raw]:
    path = file.path
    if read_bytes(path, about=16).startswith(b"MATLAB 7.3"):
        return clips_in(file, {name: one.T.squeeze() for name, one in arrays_in_hdf5(path).items()})
    with reading_as(path, "a MATLAB file"):
        content = loadmat(path, simplify_cells=True)
        content = {name: value for name, value in content.items() if not name.startswith("__")}
        if len(content) == 1 and isinstance(struct := next(iter(content.values())), dict):
            content = struct
        return clips_in(file, {name: _from_cells(value) for name, value in content.items()})


def _from_cells(value: Any) -> np.ndarray:
    array = np.asarray(value)
    array = array_of(array.tolist()) if array.dtype == object and array.ndim else array
    # The rows of a matrix of characters are padded to one length.
    return np.char.strip(array) if array.dtype.kind == "U" else array
