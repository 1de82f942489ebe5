"""Signals on a domain: (nodes,), (nodes, channels) or (..., nodes, channels)."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from crispgraph.core.errors import InputError


def along_rows(
    operator: Callable[[np.ndarray], np.ndarray], signal: ArrayLike, rows: int, row: str = "node"
) -> np.ndarray:
    """Apply a map between matrices of columns to a signal of any of those shapes."""
    values = np.asarray(signal)
    axis = max(values.ndim - 2, 0)
    if not values.ndim or values.shape[axis] != rows:
        raise InputError(
            f"The signal has shape {values.shape}, and needs one row for each {row}: "
            f"({rows},), ({rows}, channels) or (..., {rows}, channels)."
        )
    moved = np.moveaxis(values.astype(np.result_type(values, np.float64), copy=False), axis, 0)
    result = operator(moved.reshape(rows, int(np.prod(moved.shape[1:]))))
    return np.moveaxis(result.reshape(len(result), *moved.shape[1:]), 0, axis)
