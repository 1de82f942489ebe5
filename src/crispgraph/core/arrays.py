"""Helpers for code that is written once and run by NumPy, by torch and by the ONNX writer.

Such code takes an array API namespace, by convention `xp`, and imports neither torch nor ONNX.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

Array = Any
Namespace = Any
Arrays = dict[str, Array]


def relu(xp: Namespace, values: Array) -> Array:
    # The standard has no relu, and torch's own is far cheaper to differentiate than a maximum.
    return values.relu() if hasattr(values, "relu") else xp.maximum(values, 0.0)


def with_prefix(prefix: str, arrays: Arrays) -> Arrays:
    return {prefix + name: array for name, array in arrays.items()}


def under(prefix: str, arrays: Arrays) -> Arrays:
    """The inverse of `with_prefix`, which leaves out the other arrays."""
    return {name[len(prefix) :]: array for name, array in arrays.items() if name.startswith(prefix)}


def when(
    xp: Namespace, due: Array, work: Callable[[Arrays], Arrays], values: Arrays, most: int = 1024
) -> Arrays:
    """`values`, with the entries that `work` returns put in the rows where `due` (rows, 1) holds.

    The other rows cost nothing: NumPy leaves them out, and a graph, which has one row, branches.
    NumPy takes at `most` so many rows at once.

    >>> when(np, np.array([[False], [True]]), lambda v: {"a": v["a"] + 5}, {"a": np.arange(2)})
    {'a': array([0, 6])}
    """
    if xp is not np:
        return values | xp.when(due, work, values)
    rows = due.nonzero()[0]
    if len(rows) == len(due) <= most:
        return values | work(values)
    result = dict(values)
    for first in range(0, len(rows), most):
        block = rows[first : first + most]
        some = {name: array.take(block, axis=0) for name, array in values.items()}
        for name, array in work(some).items():
            if array is not some[name]:
                if result[name] is values[name]:
                    result[name] = values[name].copy()
                result[name][block] = array
    return result


def one_hot_of_largest(xp: Namespace, values: Array) -> Array:
    """Along the last axis; of equals, the first."""
    ranks = np.arange(values.shape[-1], 0, -1, dtype=np.float32)
    leading = xp.where(values >= xp.max(values, axis=-1, keepdims=True), ranks, 0.0)
    return xp.astype(leading >= xp.max(leading, axis=-1, keepdims=True), values.dtype)
