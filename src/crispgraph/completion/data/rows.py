"""Sparse matrices as the kernels take them."""

import numpy as np
from scipy import sparse

Rows = tuple[np.ndarray, np.ndarray, np.ndarray]
"""A CSR matrix: where each row starts, the columns and the values."""


def csr_rows(matrix: sparse.csr_array) -> Rows:
    """Always of the same types, so that a kernel compiles once. Unsigned indices are quicker."""
    columns = matrix.indices.astype(np.int32, copy=False).view(np.uint32)
    return matrix.indptr.astype(np.int64), columns, matrix.data.astype(np.float32, copy=False)


def some_rows(rows: Rows, chosen: slice) -> Rows:
    return rows[0][chosen.start : chosen.stop + 1], *rows[1:]
