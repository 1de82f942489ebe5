"""Text to numbers: cell by cell, which is the definition, or in bulk, which is the fast way."""

from collections.abc import Callable
from functools import cache
from importlib.util import find_spec
from typing import Any

import numpy as np

MISSING = frozenset({"", "nan", "-nan", "na", "n/a", "#n/a", "<na>", "null", "none", "-", "?"})
NUMBER_CHARACTERS = b"0123456789.,;|+-eE \t\n"
# Importing Arrow takes as long as parsing this many cells without it.
_cells_before_arrow = 80_000


def to_number(cell: str) -> float | None:
    """The cell's value, NaN if it marks a missing one, or None if it is not a number."""
    try:
        return float(cell.replace(",", ".").replace("−", "-")) if "_" not in cell else None
    except ValueError:
        return np.nan if cell.strip().casefold() in MISSING else None


def parse_with_arrow(data: bytes, bounds: np.ndarray, has_blanks: bool) -> np.ndarray | None:
    """The cells' numbers, or None where Arrow is absent, not worth importing, or at a loss."""
    global _cells_before_arrow
    _cells_before_arrow -= len(bounds)
    if _cells_before_arrow > 0 or not (arrow := _arrow()):
        return None
    pyarrow, to_float = arrow

    # The cells and the gaps between them form one array of strings in which every gap is null.
    length = 2 * len(bounds) - 1
    valid: bytes | np.ndarray = b"\x55" * (length // 8 + 1)
    if has_blanks:
        blank = bounds[:, 0] == bounds[:, 1]
        valid = np.packbits((~blank).astype("<u2").view(np.uint8), bitorder="little")
    buffers = [pyarrow.py_buffer(buffer) for buffer in (valid, bounds, data)]
    try:
        parsed = to_float(pyarrow.Array.from_buffers(pyarrow.string(), length, buffers))
    except pyarrow.ArrowInvalid:
        return None
    values = np.frombuffer(parsed.buffers()[1], np.float64, length)[::2]
    return np.where(blank, np.nan, values) if has_blanks else values


@cache
def _arrow() -> tuple[Any, Callable[[Any], Any]] | None:
    if not find_spec("pyarrow"):
        return None
    import pyarrow.compute

    options = pyarrow.compute.CastOptions.safe(pyarrow.float64())
    cast = pyarrow.compute.get_function("cast")
    return pyarrow, lambda strings: cast.call([strings], options)
