"""Finding the nested loops that visit given positions in given order."""

import math

import numpy as np


def nest(positions: np.ndarray) -> list[np.ndarray]:
    """For positions (arrays, turns), the offsets (arrays, length) of each loop, outermost first.

    A position is the array's first, plus an offset from each loop. Offsets are evenly spaced
    wherever that can be, and otherwise become a table.

    >>> [loop.tolist() for loop in nest(np.array([[7, 8, 9, 17, 18, 19]]))]
    [[[0, 10]], [[0, 1, 2]]]
    """
    loops: list[np.ndarray] = []
    while (turns := positions.shape[1]) > 1:
        offsets, lengths = positions - positions[:, :1], _divisors(turns)
        is_even = (offsets == offsets[:, 1:2] * np.arange(turns)).all(axis=0)
        run = turns if is_even.all() else is_even.argmin()
        tried = [n for n in reversed(lengths) if n <= run] + [n for n in lengths if n > run]
        length = next(length for length in tried if _repeats(offsets, length))
        loops.insert(0, offsets[:, :length])
        positions = positions[:, ::length]
    return loops


def stride_of(offsets: np.ndarray) -> int | None:
    return int(offsets[1]) if (np.diff(offsets) == offsets[1]).all() else None


def _divisors(number: int) -> list[int]:
    small = [n for n in range(1, math.isqrt(number) + 1) if number % n == 0]
    return sorted({*small, *(number // n for n in small)} - {1})


def _repeats(offsets: np.ndarray, length: int) -> bool:
    rows = offsets.reshape(len(offsets), -1, length)
    return bool((rows - rows[:, :, :1] == rows[:, :1]).all())
