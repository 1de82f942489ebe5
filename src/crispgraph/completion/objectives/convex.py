"""The exact minimiser of an objective, as a dense matrix."""

import warnings
from numbers import Real

import numpy as np
from scipy.sparse.linalg import LinearOperator, cg

from crispgraph.completion.objectives.objective import Objective
from crispgraph.core.errors import InputError, check_whole
from crispgraph.core.memory import check_memory

MOST_CELLS = 25_000_000


def solve_convex(
    objective: Objective, tolerance: float = 1e-7, iterations: int = 5000
) -> np.ndarray:
    """By ADMM, which alternates a linear solve for the quadratic terms with shrinking an SVD.

    Without the nuclear norm, one linear solve is enough. An entry that nothing determines is 0.

    >>> ratings = np.array([[1, 2, 2], [2, 4, 4], [2, 4, np.nan]])
    >>> float(solve_convex(Objective(ratings))[2, 2].round(4))
    4.0
    """
    check_stopping(tolerance, iterations)
    rows, columns = objective.entries.shape
    remedy = "Use solve_factored or MatrixCompleter, which never form it."
    if rows * columns > MOST_CELLS:
        raise InputError(
            f"A {rows:,} × {columns:,} matrix is above the limit of {MOST_CELLS:,} cells. {remedy}"
        )
    check_memory(160.0 * rows * columns, f"A dense {rows:,} × {columns:,} matrix", remedy)
    quadratic = _Quadratic(objective)
    smooth = quadratic.known.copy()
    if not objective.nuclear or not smooth.any():
        return quadratic.minimiser(0.0, smooth, smooth, tolerance / 100)

    size = _norm(smooth)
    coupling = 4 * objective.nuclear / size
    low_rank, dual = np.zeros_like(smooth), np.zeros_like(smooth)
    for step in range(iterations):
        smooth = quadratic.minimiser(coupling, low_rank - dual, smooth, tolerance / 100)
        previous, low_rank = low_rank, shrink(smooth + dual, objective.nuclear / coupling)
        dual += smooth - low_rank
        apart = _norm(smooth - low_rank) / size
        moved = _norm(low_rank - previous) / max(_norm(dual), 1e-300)
        if max(apart, moved) < tolerance:
            break
        # Balancing the two residuals speeds things up; convergence needs it to stop.
        if step < 1000 and step % 5 == 0 and max(apart, moved) > 5 * min(apart, moved):
            change = 2.0 if apart > moved else 0.5
            coupling, dual = coupling * change, dual / change
    else:
        warn_unfinished(iterations)
    return smooth if objective.fidelity == np.inf else low_rank


def _norm(matrix: np.ndarray) -> float:
    return float(np.linalg.norm(matrix))


def shrink(matrix: np.ndarray, amount: float) -> np.ndarray:
    """The proximal map of the nuclear norm: every singular value is lowered, down to 0."""
    left, sizes, right = np.linalg.svd(matrix, full_matrices=False)
    kept = sizes > amount
    return (left[:, kept] * (sizes[kept] - amount)) @ right[kept]


def check_stopping(tolerance: float, iterations: int) -> None:
    if not (isinstance(tolerance, Real) and 0 <= tolerance < 1):
        raise InputError(f"tolerance must be at least 0 and below 1, not {tolerance!r}.")
    check_whole("iterations", iterations, 1)


def warn_unfinished(iterations: int) -> None:
    message = f"Not converged after {iterations:,} iterations. Allow more, or raise the tolerance."
    warnings.warn(message, RuntimeWarning, stacklevel=3)


class _Quadratic:
    """All terms but the nuclear norm."""

    def __init__(self, objective: Objective) -> None:
        entries, is_exact = objective.entries, objective.fidelity == np.inf
        self.known, is_known = np.zeros(entries.shape), np.zeros(entries.shape, bool)
        self.known[entries.rows, entries.columns] = entries.values
        is_known[entries.rows, entries.columns] = True
        self.is_free = ~(is_known & is_exact)
        self.weights = is_known * (0.0 if is_exact else objective.fidelity)
        self.left, self.right = objective.laplacians()
        self.diagonal = self.weights + self.left.diagonal()[:, None] + self.right.diagonal()

    def minimiser(
        self, coupling: float, anchor: np.ndarray, start: np.ndarray, tolerance: float
    ) -> np.ndarray:
        """Of these terms plus coupling / 2 · ‖X − anchor‖², by conjugate gradients."""

        def half_hessian(flat: np.ndarray) -> np.ndarray:
            matrix = flat.reshape(start.shape)
            product = (self.weights + coupling / 2) * matrix + self.left @ matrix
            return (self.is_free * (product + matrix @ self.right)).ravel()

        # Solving for the step makes the error shrink along with the steps.
        target = self.is_free * (self.weights * self.known + coupling / 2 * anchor)
        residual = target.ravel() - half_hessian(start.ravel())
        diagonal = (self.diagonal + coupling / 2).ravel()
        diagonal[diagonal == 0] = 1
        shape = (start.size, start.size)
        step, _ = cg(
            LinearOperator(shape, half_hessian, dtype=float),
            residual,
            rtol=1e-3 if coupling else tolerance,
            M=LinearOperator(shape, lambda flat: flat / diagonal, dtype=float),
        )
        return start + step.reshape(start.shape)
