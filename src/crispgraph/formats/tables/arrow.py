"""Cells in bulk, read in place by Arrow. None means that the caller must go cell by cell."""

from collections.abc import Callable
from functools import cache
from importlib.util import find_spec
from typing import Any

import numpy as np

from crispgraph.formats.tables.coded_words import Coded

# Importing Arrow takes as long as parsing this many cells without it.
_cells_before_arrow = 80_000


def parse_with_arrow(data: bytes, bounds: np.ndarray, has_blanks: bool) -> np.ndarray | None:
    """The numbers between these (cells, 2) ascending offsets, if Arrow can read them all."""
    if not _is_worthwhile(len(bounds)):
        return None
    pyarrow, to_float = _arrow()
    blank = bounds[:, 0] == bounds[:, 1] if has_blanks else None
    try:
        parsed = to_float(_strings(data, bounds, blank))
    except pyarrow.ArrowInvalid:
        return None
    values = np.frombuffer(parsed.buffers()[1], np.float64, len(parsed))[::2]
    return values if blank is None else np.where(blank, np.nan, values)


def encode_with_arrow(data: bytes, bounds: np.ndarray) -> Coded | None:
    if not len(bounds) or not _is_worthwhile(len(bounds)):
        return None
    encoded = _strings(data, np.ascontiguousarray(bounds)).dictionary_encode()
    codes = np.frombuffer(encoded.indices.buffers()[1], np.int32, len(encoded))[::2]
    return Coded(encoded.dictionary.to_pylist(), codes.astype(np.int64))


def _strings(data: bytes, bounds: np.ndarray, blank: np.ndarray | None = None) -> Any:
    """The cells and the gaps between them as one array of strings, in which every gap is null."""
    pyarrow, length = _arrow()[0], 2 * len(bounds) - 1
    valid: bytes | np.ndarray = b"\x55" * (length // 8 + 1)
    if blank is not None:
        valid = np.packbits((~blank).astype("<u2").view(np.uint8), bitorder="little")
    buffers = [pyarrow.py_buffer(buffer) for buffer in (valid, bounds, data)]
    return pyarrow.Array.from_buffers(pyarrow.string(), length, buffers)


def _is_worthwhile(cells: int) -> bool:
    global _cells_before_arrow
    _cells_before_arrow -= cells
    return _cells_before_arrow <= 0 and has_arrow()


@cache
def has_arrow() -> bool:
    return find_spec("pyarrow") is not None


@cache
def _arrow() -> tuple[Any, Callable[[Any], Any]]:
    import pyarrow.compute

    options = pyarrow.compute.CastOptions.safe(pyarrow.float64())
    cast = pyarrow.compute.get_function("cast")
    return pyarrow, lambda strings: cast.call([strings], options)
