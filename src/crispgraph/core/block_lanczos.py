"""Lanczos iteration on eight vectors at once, so that each pass over memory serves them all."""

from collections.abc import Callable

import numpy as np
from scipy import linalg

WIDTH = 8
WEAKEST = 1e-7
"""A direction that shrinks below this share of its block has run out: the space is invariant."""


def most_vectors(k: int) -> int:
    return 4 * k + 160


def dominant_vectors(
    operator: Callable[[np.ndarray], np.ndarray],
    nodes: int,
    k: int,
    tolerance: float,
    random: np.random.Generator,
) -> np.ndarray | None:
    """The eigenvectors (nodes, k) of a positive definite operator's k largest eigenvalues.

    There are no restarts. None means that `most_vectors` were too few, or that an eigenvalue may
    have more copies than a block can find.
    """
    room = most_vectors(k)
    basis, projected = np.empty((room + WIDTH, nodes)), np.zeros((room, room))
    basis[:WIDTH] = linalg.qr(random.standard_normal((nodes, WIDTH)), mode="economic")[0].T
    for end in range(WIDTH, room + 1, WIDTH):
        latest, recent = slice(end - WIDTH, end), slice(max(end - 2 * WIDTH, 0), end)
        image = operator(basis[latest].T).T
        # Only the last two blocks matter in exact arithmetic. The second step removes rounding.
        try:
            near, first, block = _orthonormalised(image, basis[recent])
            far, second, basis[end : end + WIDTH] = _orthonormalised(block, basis[:end])
        except linalg.LinAlgError:
            return None
        projected[latest, :end] = first @ far
        projected[latest, recent] += near
        if end < 2 * k + 8 * WIDTH:
            continue
        values, vectors = linalg.eigh(projected[:end, :end], driver="evd", check_finite=False)
        values, vectors = values[-k:], vectors[:, -k:]
        residuals = np.linalg.norm((first @ second).T @ vectors[latest], axis=0)
        if (residuals <= tolerance * values).all():
            is_crowded = values[WIDTH - 1 :] < values[: 1 - WIDTH] * (1 + 1e-6)
            return None if is_crowded.any() else (vectors.T @ basis[:end]).T
    return None


def _orthonormalised(block: np.ndarray, basis: np.ndarray) -> tuple[np.ndarray, ...]:
    """C, a triangle T and orthonormal rows Q, for which block = C basis + T Q."""
    shares = block @ basis.T
    rest = block - shares @ basis
    triangle = np.linalg.cholesky(rest @ rest.T)
    if not triangle.diagonal().min() > WEAKEST * max(abs(shares).max(), triangle.max()):
        raise linalg.LinAlgError
    return shares, triangle, np.linalg.inv(triangle) @ rest
