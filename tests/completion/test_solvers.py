import tracemalloc

import cvxpy
import numpy as np
import pytest
from scipy import sparse

import crispgraph as cg
from crispgraph.completion import Objective, solve_convex, solve_factored

CASES = {
    "exact": {"graphs": ""},
    "penalty": {"graphs": "", "fidelity": 0.8},
    "column graph": {"graphs": "c", "nuclear": 0, "fidelity": 2},
    "both graphs": {"graphs": "rc", "nuclear": 0, "fidelity": 2},
    "low rank and graphs": {"graphs": "rc", "nuclear": 0.7, "fidelity": 2},
    "exact with graphs": {"graphs": "rc"},
    "harmonic": {"graphs": "rc", "nuclear": 0},
}
ROW_STRENGTH, COLUMN_STRENGTH = 0.3, 0.1


def problem(graphs, seed=0, **weights):
    random = np.random.default_rng(seed)
    matrix = random.normal(size=(9, 2)) @ random.normal(size=(2, 7)) + random.normal(0, 0.1, (9, 7))
    matrix[random.random(matrix.shape) < 0.4] = np.nan
    matrix[0, 0] = 0
    sides = [
        cg.Graph.from_points(random.normal(size=(size, 2)), 3) if side in graphs else None
        for side, size in zip("rc", matrix.shape, strict=True)
    ]
    strengths = {"row_strength": ROW_STRENGTH, "column_strength": COLUMN_STRENGTH}
    return matrix, sides, Objective(matrix, *sides, **strengths, **weights)


def by_cvxpy(matrix, sides, nuclear=1, fidelity=None):
    x, known = cvxpy.Variable(matrix.shape), ~np.isnan(matrix)
    misfit = x[known] - matrix[known]
    value = nuclear * cvxpy.normNuc(x) + (fidelity or 0) * cvxpy.sum_squares(misfit)
    for graph, strength, signal in zip(
        sides, (ROW_STRENGTH, COLUMN_STRENGTH), (x, x.T), strict=True
    ):
        if graph:
            edges = sparse.triu(graph.adjacency).tocoo()
            steps = np.diag(np.sqrt(edges.data)) @ (signal[edges.row] - signal[edges.col])
            value += strength * cvxpy.sum_squares(steps)
    task = cvxpy.Problem(cvxpy.Minimize(value), [] if fidelity else [misfit == 0])
    return task.solve(solver="CLARABEL"), x.value


@pytest.mark.parametrize("seed", [0, 1])
@pytest.mark.parametrize("case", CASES)
def test_solvers_agree_with_cvxpy(case, seed):
    weights = {name: value for name, value in CASES[case].items() if name != "graphs"}
    matrix, sides, objective = problem(**CASES[case], seed=seed)
    lowest, expected = by_cvxpy(matrix, sides, **weights)
    found = solve_convex(objective)
    assert objective(found) == pytest.approx(lowest, rel=1e-6)
    np.testing.assert_allclose(found, expected, atol=2e-3)
    if "fidelity" in weights:
        left, right = solve_factored(objective, rank=7)
        assert objective(left @ right.T) == pytest.approx(lowest, rel=1e-5)


@pytest.mark.parametrize("scale", [1e-6, 1, 1e6])
def test_a_low_rank_matrix_is_recovered_exactly(scale):
    random = np.random.default_rng(0)
    truth = scale * random.normal(size=(60, 3)) @ random.normal(size=(3, 50))
    ratings = np.where(random.random(truth.shape) < 0.5, truth, np.nan)
    np.testing.assert_allclose(solve_convex(Objective(ratings)), truth, atol=1e-5 * scale)
    left, right = solve_factored(Objective(ratings, nuclear=0, fidelity=1), rank=3)
    np.testing.assert_allclose(left @ right.T, truth, atol=1e-5 * scale)


def test_the_factored_solver_never_forms_the_matrix():
    size, random = 20_000, np.random.default_rng(0)
    ratings = (*random.integers(size, size=(2, 40_000)), random.normal(size=40_000))
    ring = cg.Graph.from_edges(np.column_stack([np.arange(size), np.roll(np.arange(size), 1)]))
    objective = Objective(ratings, ring, ring, fidelity=1)
    tracemalloc.start()
    with pytest.warns(RuntimeWarning, match="Not converged"):
        solve_factored(objective, rank=2, iterations=3)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * size**2 / 50
    with pytest.raises(cg.InputError, match="solve_factored"):
        solve_convex(objective)


def test_a_stored_zero_is_a_constraint():
    ratings = sparse.coo_array(([4.0, 0.0], ([0, 0], [0, 2])), shape=(2, 3))
    path = cg.Graph.from_edges([(0, 1), (1, 2)])
    found = solve_convex(Objective(ratings, column_graph=path, nuclear=0))
    np.testing.assert_allclose(found, [[4, 2, 0], [0, 0, 0]], atol=1e-9)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"nuclear": -1}, "at least 0"),
        ({"fidelity": 0}, "positive"),
        ({"shape": (1, 5)}, "rows up to 1"),
        ({"shape": (2, 2), "row_graph": np.ones((3, 3))}, "3 nodes"),
        ({"row_graph": -np.ones((2, 2))}, "weight -1"),
    ],
)
def test_mistakes(arguments, message):
    with pytest.raises(cg.InputError, match=message):
        Objective(([0, 1], [0, 1], [1, 2]), **arguments)
