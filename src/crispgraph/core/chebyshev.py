"""Chebyshev series of a sparse matrix, applied without forming them."""

from collections.abc import Callable

import numpy as np
from scipy import fft, sparse

from crispgraph.core.errors import InputError

MOST_TERMS = 4096
ACCURACY = 1e-10


def chebyshev_series(
    function: Callable[[np.ndarray], np.ndarray], top: float, terms: int | None = None
) -> np.ndarray:
    """The first coefficients of a function on [0, top]; by default, as many as it needs."""
    if terms is not None and not 1 <= terms <= MOST_TERMS:
        raise InputError(f"A Chebyshev filter has 1 to {MOST_TERMS:,} terms, not {terms}.")
    points = 4 * MOST_TERMS
    # These points include both ends, so a narrow peak at λ = 0 is never overlooked.
    values = function(top / 2 * (1 + np.cos(np.linspace(0, np.pi, points + 1))))
    series = fft.dct(1.0 * values, type=1)[: 2 * MOST_TERMS] / points
    series[0] /= 2
    if terms is None:
        errors = np.cumsum(abs(series)[::-1])[::-1]
        terms = max(int((errors > ACCURACY * abs(values).max()).sum()), 1)
        if terms > MOST_TERMS:
            raise InputError(
                f"The filter is too sharp for {MOST_TERMS:,} Chebyshev terms to match it. Pass "
                "`terms` to accept an approximation, or filter exactly with spectrum().filter."
            )
    return series[:terms]


def rescaled(matrix: sparse.sparray, low: float, high: float) -> sparse.csr_array:
    """The matrix whose eigenvalues in [low, high] are moved to [−1, 1]."""
    identity = sparse.eye_array(matrix.shape[0])
    return sparse.csr_array((2 * matrix - (high + low) * identity) / (high - low))


def chebyshev_sum(
    matrix: sparse.csr_array, coefficients: np.ndarray, signal: np.ndarray
) -> np.ndarray:
    """Σₖ cₖ Tₖ(A) x, by the recurrence Tₖ = 2 A Tₖ₋₁ − Tₖ₋₂."""
    total = coefficients[0] * signal
    previous = current = signal
    for order, coefficient in enumerate(coefficients[1:], start=1):
        following = matrix @ current
        if order > 1:
            following *= 2
            following -= previous
        previous, current = current, following
        if coefficient:
            total += coefficient * current
    return total
