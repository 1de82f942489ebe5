"""The largest entries of a sparse product, without the rest, which could be quadratic in size."""

from functools import partial

import numpy as np
from scipy import sparse

from crispgraph.completion.data.rows import Rows, csr_rows, some_rows
from crispgraph.core.compiling import kernel
from crispgraph.core.threads import team_for

FEWEST_FOR_THREADS = 30_000


def strongest(
    left: sparse.csr_array, right: sparse.csr_array, lengths: np.ndarray, barred: sparse.csr_array
) -> sparse.csr_array:
    """At most `lengths[i]` entries of row i of left @ right, and none where `barred` has one.

    No entry of the two factors is negative.
    """
    starts, width = np.append(0, lengths.cumsum()), right.shape[1]
    found = starts, np.zeros(starts[-1], np.int32), np.zeros(starts[-1], np.float32)
    given, others = (csr_rows(left), csr_rows(barred), found), csr_rows(right)

    def fill(rows: slice) -> None:
        own, barred, heaps = (some_rows(matrix, rows) for matrix in given)
        room = np.zeros(width, np.float32), np.zeros(width + 1, np.uint32)
        _fill_heaps(own, others, barred, heaps, *room)

    with team_for(left.nnz >= FEWEST_FOR_THREADS) as team:
        team.run([partial(fill, rows) for rows in team.shares(left.indptr)])
    product = sparse.csr_array(found[::-1], (left.shape[0], width))
    product.eliminate_zeros()
    return product


@kernel
def _fill_heaps(
    left: Rows, right: Rows, barred: Rows, found: Rows, sums: np.ndarray, touched: np.ndarray
) -> None:
    """Each row of `found` is a heap with its least value first. It starts as zeros."""
    starts, columns, values = found
    for row in range(len(starts) - 1):
        count = 0
        for entry in range(left[0][row], left[0][row + 1]):
            middle, weight = left[1][entry], left[2][entry]
            # Unsigned indices spare the test for negative ones.
            for link in range(np.uint64(right[0][middle]), np.uint64(right[0][middle + 1])):
                column = right[1][link]
                touched[count] = column
                old = sums[column]
                sums[column] = old + weight * right[2][link]
                count += (old == 0) & (sums[column] != 0)
        for entry in range(barred[0][row], barred[0][row + 1]):
            sums[barred[1][entry]] = 0
        first, end = starts[row], starts[row + 1]
        for place in range(count):
            value, sums[touched[place]] = sums[touched[place]], 0
            if first == end or value <= values[first]:
                continue
            at, child = first, first + 1
            while child < end:
                if child + 1 < end and values[child + 1] < values[child]:
                    child += 1
                if values[child] >= value:
                    break
                columns[at], values[at] = columns[child], values[child]
                at, child = child, 2 * child - first + 1
            columns[at], values[at] = touched[place], value
