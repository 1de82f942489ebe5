"""An objective minimised over X = U Vᵀ, in time and memory linear in the ratings and edges."""

import numpy as np
from scipy.optimize import minimize

from crispgraph.completion.factors import products
from crispgraph.completion.objectives.convex import check_stopping, warn_unfinished
from crispgraph.completion.objectives.objective import Objective
from crispgraph.core.errors import InputError, check_whole
from crispgraph.core.memory import check_memory

_HISTORY = 8


def solve_factored(
    objective: Objective,
    rank: int,
    tolerance: float = 1e-9,
    iterations: int = 5000,
    random_state: int | None = 0,
) -> tuple[np.ndarray, np.ndarray]:
    """U and V, by L-BFGS, until a step gains less than `tolerance` of the objective.

    ‖X‖∗ is the least ½ (‖U‖² + ‖V‖²), and tr(XᵀΔX) is ⟨UᵀΔU, VᵀV⟩. So with a rank above that of
    the convex minimiser, U Vᵀ is that minimiser.

    >>> ratings = np.array([[1, 2, 2], [2, 4, 4], [2, 4, np.nan]])
    >>> left, right = solve_factored(Objective(ratings, fidelity=100), rank=1)
    >>> float((left[2] @ right[2]).round(1))
    4.0
    """
    entries, nuclear, fidelity = objective.entries, objective.nuclear, objective.fidelity
    if fidelity == np.inf:
        raise InputError("Factors cannot keep exact constraints. Give a finite fidelity.")
    check_whole("rank", rank, 1)
    check_whole("random_state", 0 if random_state is None else random_state, 0)
    check_stopping(tolerance, iterations)
    rows, nodes = entries.shape[0], sum(entries.shape)
    check_memory(400.0 * nodes * rank, f"Rank {rank:,} for {nodes:,} nodes", "Choose a lower rank.")
    laplacians, misfit = objective.laplacians(), entries.matrix(np.zeros(len(entries)))

    # Variables and value are brought to order 1, where L-BFGS's first step and its tests assume.
    typical = np.sqrt(np.mean(entries.values**2)) or 1.0
    counts = np.concatenate([entries.counts(0), entries.counts(1)])
    degrees = np.concatenate([laplacian.diagonal() for laplacian in laplacians])
    across = np.repeat(entries.shape[::-1], entries.shape)
    curvature = nuclear + 2 * typical * (fidelity * counts + degrees * across) / rank
    unit = 1e-6 * fidelity * len(entries) * typical**2
    steps = np.sqrt(unit / np.where(curvature > 0, curvature, 1))[:, None]

    def value_and_gradient(flat: np.ndarray) -> tuple[float, np.ndarray]:
        both = flat.reshape(nodes, rank) * steps
        gradient = nuclear * both
        tables, slopes = np.split(both, [rows]), np.split(gradient, [rows])
        misfit.data[:] = products(tables[0], tables[1], entries.rows, entries.columns)
        misfit.data -= entries.values
        value = nuclear / 2 * np.vdot(both, both) + fidelity * misfit.data @ misfit.data
        for side, errors in enumerate((misfit, misfit.T)):
            own, other = tables[side], tables[1 - side]
            rough = laplacians[side] @ own
            energies, gram = own.T @ rough, other.T @ other
            value += np.vdot(energies, gram)
            slopes[side] += 2 * (fidelity * (errors @ other) + rough @ gram)
            slopes[1 - side] += 2 * other @ energies
        return value / unit, (gradient * steps / unit).ravel()

    start = np.random.default_rng(random_state).normal(0, 0.01 * typical**0.5, (nodes, rank))
    start[counts == 0] = 0
    options = {"maxiter": iterations, "maxfun": 20 * iterations, "maxcor": _HISTORY}
    options |= {"ftol": tolerance, "gtol": 0}  # type: ignore[dict-item]
    found = minimize(
        value_and_gradient, (start / steps).ravel(), jac=True, method="L-BFGS-B", options=options
    )
    if found.status == 1:
        warn_unfinished(iterations)
    both = found.x.reshape(nodes, rank) * steps
    return both[:rows], both[rows:]
