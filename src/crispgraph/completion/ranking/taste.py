"""The main directions in which users' choices differ: a low-pass filter on the graph of ratings.

With X the ratings' weights and d the numbers of ratings, V and σ are the leading right singular
vectors and values of dᵤ^−¼ X dᵢ^−¼. A history h scores h dᵢ^−¼ V g Vᵀ dᵢ^¼, where the gain
g = σ² / (σ² + λ) is that of a ridge regression of each item on all items.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from crispgraph.completion.data.entries import Entries

MOST_AXES = 128
# The tables hold at most this many numbers for each rating.
NUMBERS_A_RATING = 16
ITERATIONS = 3
HALVED_AXIS = 15
# The tail has at most this share of the ratings, and its axes this share of the greatest norm.
TAIL_SHARE, TAIL_SIZE = 0.2, 0.08


class Taste(NamedTuple):
    """A history h has the profile (h · damping) @ axes · gains, and scores profile @ axesᵀ.

    Only the items of the `head` could get a high score.
    """

    axes: np.ndarray
    damping: np.ndarray
    gains: np.ndarray
    head: np.ndarray


def taste_of(entries: Entries, weights: np.ndarray, rank: int, seed: np.random.Generator) -> Taste:
    rows, columns = ((entries.counts(side).clip(1) ** -0.25).astype("f4") for side in (0, 1))
    matrix = entries.matrix(weights * rows[entries.rows] * columns[entries.columns])
    squares, vectors = right_singular(matrix, rank, seed)
    gains = squares / (squares + squares[min(HALVED_AXIS, len(squares) // 2)])
    vectors /= columns[:, None]
    return Taste(vectors, columns**2, gains.astype(np.float32), _head(vectors, entries.counts(1)))


def _head(axes: np.ndarray, counts: np.ndarray) -> np.ndarray:
    sizes = np.linalg.norm(axes, axis=1)
    order = sizes.argsort()
    is_tail = np.empty(len(sizes), bool)
    is_tail[order] = counts[order].cumsum() < TAIL_SHARE * counts.sum()
    return np.flatnonzero(~(is_tail & (sizes < TAIL_SIZE * sizes.max()))[:-1])


def rank_for(entries: Entries) -> int:
    affordable = NUMBERS_A_RATING * len(entries) // sum(entries.shape)
    return max(1, min(MOST_AXES, max(affordable, HALVED_AXIS), *entries.shape))


def right_singular(
    matrix: sparse.csr_array, rank: int, seed: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Squared singular values, falling, and their vectors, by subspace iteration.

    Only the matrix's shorter side is made orthonormal, and it is the one that is read at random.
    """
    is_wide = matrix.shape[0] < matrix.shape[1]
    tall = matrix.T.tocsr() if is_wide else matrix
    basis = seed.random((tall.shape[1], rank), np.float32) - 0.5
    for _ in range(ITERATIONS):
        basis = tall.T @ (tall @ basis)
        squares, turn = _principal(basis.astype(float))
        basis = basis @ (turn / np.sqrt(squares)).astype(np.float32)
    image = tall @ basis
    squares, turn = _principal(image)
    return squares, image @ (turn / np.sqrt(squares)) if is_wide else basis @ turn


def _principal(table: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The eigenpairs of its Gram matrix, falling, without those that are only rounding."""
    squares, turn = np.linalg.eigh(table.T @ table)
    kept = np.flatnonzero(squares > 1e-10 * squares[-1])[::-1]
    return squares[kept], turn[:, kept]
