"""Matrix completion on graphs. The solvers are imported when first used."""

from crispgraph.core.lazy import lazy_attributes

_HOMES = {
    "MatrixCompleter": "completer",
    "Objective": "objective",
    "solve_convex": "convex",
    "solve_factored": "factored",
}
__all__ = list(_HOMES)
__getattr__ = lazy_attributes(__name__, _HOMES)
