"""From the arguments of `fit` to a fitted model."""

from collections.abc import Sequence
from itertools import count
from typing import TYPE_CHECKING, Any

import numpy as np

from crispgraph.completion.entries import Entries, unpacked
from crispgraph.completion.factors import Factors
from crispgraph.completion.fitted import Fitted
from crispgraph.completion.ids import Ids
from crispgraph.completion.sampler import posterior_mean
from crispgraph.completion.selection import STRENGTHS, Validation, climb, root_mean
from crispgraph.completion.side_graphs import named_graph, spread_to_unrated
from crispgraph.core.memory import check_memory
from crispgraph.core.progress import Progress
from crispgraph.graph.graph import Graph

if TYPE_CHECKING:
    from crispgraph.completion.completer import MatrixCompleter

FEWEST_TO_VALIDATE = 100
UNVALIDATED_STRENGTH = 1.0
FEWEST_SWEEPS, MOST_SWEEPS, RATINGS_TIMES_SWEEPS = 80, 300, 6e7

SideGraphs = dict[str, tuple[int, Graph]]
"""The side and the graph, by the name of the argument that gave it."""


def indexed(ratings: Any, given: dict[str, Any]) -> tuple[Entries, tuple[Ids, Ids], SideGraphs]:
    """Number every id. Each side gets one node more, which stands for any id that is unknown."""
    rows, columns, values, shape = unpacked(ratings)
    found, graphs = [], SideGraphs()
    for side, (word, rated) in enumerate([("row", rows), ("column", columns)]):
        named = [named_graph(name, g, rated) for name, g in given.items() if name.startswith(word)]
        for graph in named:
            graph.check_fits(rated, shape and shape[side])
        if shape:
            check_memory(1000.0 * shape[side], f"{shape[side]:,} {word}s", "Drop the empty ones.")
        own = np.arange(shape[side]) if shape else rated
        ids = Ids.union([own, *(graph.node_ids() for graph in named)])
        graphs |= {graph.name: (side, graph.over(ids, len(ids) + 1)) for graph in named}
        found.append(ids)
    row_ids, column_ids = found
    size = len(row_ids) + 1, len(column_ids) + 1
    entries = Entries.merged(row_ids.find(rows), column_ids.find(columns), values, size)
    return entries, (row_ids, column_ids), graphs


def limits_of(values: np.ndarray) -> tuple[float, float]:
    """The ends of the rating scale. Measurements, whose values hardly repeat, have none."""
    if (values * 2 % 1).any() and 2 * len(np.unique(values)) > len(values):
        return -np.inf, np.inf
    return float(values.min()), float(values.max())


def fit(
    options: "MatrixCompleter",
    ratings: Any,
    given: dict[str, Any],
    progress: Progress,
) -> Fitted:
    entries, ids, graphs = indexed(ratings, given)
    rank, limits = int(options.rank), limits_of(entries.values)
    check_memory(
        (64.0 * sum(entries.shape) + 4.0 * entries.counts(1).max()) * (rank + 1) + 200.0 * rank**2,
        f"Rank {rank:,} for {len(ids[0]):,} rows and {len(ids[1]):,} columns",
        "Choose a lower rank.",
    )
    by_size = int(np.clip(RATINGS_TIMES_SWEEPS / len(entries), FEWEST_SWEEPS, MOST_SWEEPS))
    sweeps = int(options.sweeps or by_size)
    trial_sweeps = max(sweeps // 4, min(sweeps, 10))
    seed = int(np.random.default_rng(options.random_state).integers(2**63))
    validation = None
    if options.validation and len(entries) >= FEWEST_TO_VALIDATE:
        validation = Validation(entries, options.validation, limits, seed)
    trials = 1 + len(graphs) * len(STRENGTHS)
    most, done = sweeps + (validation.folds * trials * trial_sweeps if validation else 0), count(1)

    def sample(part: Entries, strengths: Sequence[float], length: int) -> Factors:
        priors = [(*pair, s) for pair, s in zip(graphs.values(), strengths, strict=True)]
        return posterior_mean(part, priors, rank, length, seed, lambda: progress(next(done), most))

    fixed = UNVALIDATED_STRENGTH if options.strength is None else float(options.strength)
    strengths, scores = [fixed] * len(graphs), None
    if validation:

        def errors_of(strengths: Sequence[float]) -> np.ndarray:
            return validation.squared_errors(lambda part: sample(part, strengths, trial_sweeps))

        unaided = errors_of([0.0] * len(graphs))
        if options.strength is None:
            strengths, errors = climb(errors_of, len(graphs), unaided)
        else:
            errors = errors_of(strengths) if any(strengths) else unaided
        scores = {
            "ratings": len(errors),
            "rmse": root_mean(errors),
            "without_graphs": root_mean(unaided),
            "biases_only": validation.best_biases()[0],
        }

    done = count(most - sweeps + 1)
    factors = sample(entries, strengths, sweeps)
    if options.strength is None:
        # A graph that adds nothing to a node's own ratings may still be all there is for another.
        helped = {side for (side, _), s in zip(graphs.values(), strengths, strict=True) if s}
        for side, graph in graphs.values():
            if side not in helped:
                tables = factors.tables
                spread_to_unrated(tables[side], tables[1 - side], graph, entries.counts(side) > 0)
    facts = {"strengths": dict(zip(graphs, strengths, strict=True)), "validation": scores}
    return Fitted(ids, factors, limits, entries.counts(0), entries.columns, facts)
