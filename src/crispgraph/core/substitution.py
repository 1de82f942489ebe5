"""Sparse triangular solves for eight right-hand sides, which cost hardly more than one does."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy import ndarray

from crispgraph.core.compiling import compiled


@compiled(nogil=True, fastmath={"contract"})
def _substitute(
    starts: ndarray, rows: ndarray, values: ndarray, diagonal: ndarray, order: ndarray, x: ndarray
) -> None:
    """Overwrite x (nodes, 8) with T⁻ᵀ x. T is `diagonal`, and the rest in compressed columns."""
    for column in order:
        # Named sums stay in registers.
        a, b, c, d, e, f, g, h = x[column]
        for entry in range(starts[column], starts[column + 1]):
            row, value = rows[np.uint64(entry)], values[np.uint64(entry)]
            a, b = a - value * x[row, 0], b - value * x[row, 1]
            c, d = c - value * x[row, 2], d - value * x[row, 3]
            e, f = e - value * x[row, 4], f - value * x[row, 5]
            g, h = g - value * x[row, 6], h - value * x[row, 7]
        for side, total in enumerate((a, b, c, d, e, f, g, h)):
            x[column, side] = total / diagonal[column]


def block_solver(factors: Any) -> Callable[[ndarray], ndarray]:
    """`factors.solve` for (nodes, 8), given SuperLU's factors of a symmetric matrix."""
    forward, into = np.arange(factors.shape[0]), np.argsort(factors.perm_c)
    passes = []
    for triangle, order in (factors.U, forward), (factors.L, forward[::-1].copy()):
        diagonal, rows = triangle.diagonal(), triangle.indices.view(np.uint32)
        triangle.setdiag(0)
        passes.append((triangle.indptr, rows, triangle.data, diagonal, order))

    def solve(sides: ndarray) -> ndarray:
        x = np.ascontiguousarray(sides).take(into, axis=0)
        for triangle in passes:
            _substitute(*triangle, x)
        return x.take(factors.perm_r, axis=0)

    return solve
