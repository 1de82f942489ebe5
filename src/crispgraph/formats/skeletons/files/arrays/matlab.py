"""MATLAB's .mat files of named arrays. Those of version 7.3 are HDF5, with the axes reversed."""

import io
import struct
import zlib
from typing import Any

import numpy as np
from scipy.io import loadmat

from crispgraph.formats.files import MAX_FILE_BYTES, check_size, read_bytes, reading_as
from crispgraph.formats.skeletons.files.arrays.clips import array_of, clips_in
from crispgraph.formats.skeletons.files.arrays.hdf5 import arrays_in_hdf5
from crispgraph.formats.skeletons.files.raw import File, Raw

_HEADER = 128
_MATRIX, _COMPRESSED = 14, 15
_PLAIN = {1, 2, 3, 4, 5, 6, 7, 9, 12, 13, 16, 17, 18}


def read(file: File) -> list[Raw]:
    path = file.path
    if read_bytes(path, about=16).startswith(b"MATLAB 7.3"):
        return clips_in(file, {name: one.T.squeeze() for name, one in arrays_in_hdf5(path).items()})
    with reading_as(path, "a MATLAB file"):
        stored = read_bytes(path)
        if order := {b"IM": "<", b"MI": ">"}.get(stored[_HEADER - 2 : _HEADER]):
            _check_elements(path, memoryview(stored)[_HEADER:], order)
        content = loadmat(io.BytesIO(stored), simplify_cells=True)
        content = {name: value for name, value in content.items() if not name.startswith("__")}
        if len(content) == 1 and isinstance(fields := next(iter(content.values())), dict):
            content = fields
        return clips_in(file, {name: _from_cells(value) for name, value in content.items()})


def _check_elements(path: str, elements: memoryview, order: str) -> None:
    """SciPy trusts each element's type and size, and crashes on a damaged one."""
    while len(elements) >= 8:
        kind, size = struct.unpack_from(order + "II", elements)
        if kind >> 16:  # a small element, whose size and data lie within its tag
            kind, size = kind & 0xFFFF, 0
        if size > len(elements) - 8 or kind not in {*_PLAIN, _MATRIX, _COMPRESSED}:
            raise ValueError("an element is damaged or cut short")
        inner = elements[8 : 8 + size]
        if kind == _COMPRESSED:
            inner = memoryview(zlib.decompressobj().decompress(inner, MAX_FILE_BYTES + 1))
            check_size(path, len(inner))
        if kind not in _PLAIN:
            _check_elements(path, inner, order)
        elements = elements[8 + size + (kind != _COMPRESSED) * (-size % 8) :]


def _from_cells(value: Any) -> np.ndarray:
    array = np.asarray(value)
    array = array_of(array.tolist()) if array.dtype == object and array.ndim else array
    # The rows of a matrix of characters are padded to one length.
    return np.char.strip(array) if array.dtype.kind == "U" else array
