"""Matrix completion on graphs. Its names are imported when first used."""

from crispgraph.core.lazy import lazy_attributes

_HOMES = {
    "MatrixCompleter": "completer",
    "Objective": "objectives.objective",
    "solve_convex": "objectives.convex",
    "solve_factored": "objectives.factored",
}
__all__ = list(_HOMES)
__getattr__ = lazy_attributes(__name__, _HOMES)
