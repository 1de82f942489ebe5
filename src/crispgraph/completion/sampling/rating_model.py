"""The model behind `predict`: the sampler's run, with graph strengths that validation chooses."""

from collections.abc import Iterable, Sequence
from itertools import count
from typing import Any

import numpy as np

from crispgraph.completion.data.entries import Entries
from crispgraph.completion.data.indexing import SideGraphs
from crispgraph.completion.data.side_graphs import spread_to_unrated
from crispgraph.completion.factors import Factors
from crispgraph.completion.sampling.chain import Prior, posterior_mean
from crispgraph.completion.sampling.strengths import STRENGTHS, Validation, climb, root_mean
from crispgraph.core.memory import check_memory
from crispgraph.core.progress import Progress
from crispgraph.training.protocol import HeldOut

UNVALIDATED_STRENGTH = 1.0
QUICK_RANK, QUICK_SWEEPS, QUICK_RATINGS_TIMES_SWEEPS = 7, (12, 60), 5e5
FEWEST_SWEEPS, MOST_SWEEPS, RATINGS_TIMES_SWEEPS = 80, 300, 6e7


def limits_of(values: np.ndarray) -> tuple[float, float]:
    """The ends of the rating scale. Measurements, whose values hardly repeat, have none."""
    if (values * 2 % 1).any() and 2 * len(np.unique(values)) > len(values):
        return -np.inf, np.inf
    return float(values.min()), float(values.max())


def is_constant(entries: Entries) -> bool:
    """As clicks are. There is then nothing to predict."""
    return not np.ptp(entries.values)


def quick_ratings(entries: Entries, priors: Sequence[Prior], seed: int) -> Factors:
    """From a run that is short unless the ratings are few."""
    if is_constant(entries):
        rows, columns = (np.zeros((nodes, 1), np.float32) for nodes in entries.shape)
        return Factors((rows, columns), float(entries.values[0]))
    sweeps = int(np.clip(QUICK_RATINGS_TIMES_SWEEPS / len(entries), *QUICK_SWEEPS))
    return posterior_mean(entries, priors, QUICK_RANK, sweeps, seed)


def priors_of(graphs: SideGraphs, strengths: Iterable[float]) -> list[Prior]:
    return [(*pair, strength) for pair, strength in zip(graphs.values(), strengths, strict=True)]


def fit_ratings(
    entries: Entries,
    graphs: SideGraphs,
    progress: Progress,
    seed: int,
    *,
    rank: int,
    sweeps: int | None,
    strength: float | None,
    held_out: HeldOut,
) -> tuple[Factors, dict[str, float], dict[str, Any]]:
    """The factors, each graph's strength, and the errors on what is held out, if any."""
    if is_constant(entries):
        return quick_ratings(entries, [], seed), dict.fromkeys(graphs, 0.0), {}
    rank, limits, (rows, columns) = int(rank), limits_of(entries.values), entries.shape
    check_memory(
        (64.0 * sum(entries.shape) + 4.0 * entries.counts(1).max()) * (rank + 1) + 200.0 * rank**2,
        f"Rank {rank:,} for {rows - 1:,} rows and {columns - 1:,} columns",
        "Choose a lower rank.",
    )
    by_size = int(np.clip(RATINGS_TIMES_SWEEPS / len(entries), FEWEST_SWEEPS, MOST_SWEEPS))
    sweeps = int(sweeps or by_size)
    trial_sweeps = max(sweeps // 4, min(sweeps, 10))
    validation = Validation(entries, held_out, limits, seed) if held_out.is_any else None
    trials = 1 + len(graphs) * len(STRENGTHS)
    most, done = sweeps + (validation.folds * trials * trial_sweeps if validation else 0), count(1)

    def sample(part: Entries, strengths: Sequence[float], length: int) -> Factors:
        priors = priors_of(graphs, strengths)
        return posterior_mean(part, priors, rank, length, seed, lambda: progress(next(done), most))

    fixed = UNVALIDATED_STRENGTH if strength is None else float(strength)
    strengths, scores = [fixed] * len(graphs), {}
    if validation:

        def errors_of(strengths: Sequence[float]) -> np.ndarray:
            return validation.squared_errors(lambda part: sample(part, strengths, trial_sweeps))

        unaided = errors_of([0.0] * len(graphs))
        if strength is None:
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
    if strength is None:
        # A graph that adds nothing to a node's own ratings may still be all there is for another.
        helped = {side for (side, _), s in zip(graphs.values(), strengths, strict=True) if s}
        for side, graph in graphs.values():
            if side not in helped:
                tables = factors.tables
                spread_to_unrated(tables[side], tables[1 - side], graph, entries.counts(side) > 0)
    return factors, dict(zip(graphs, strengths, strict=True)), scores
