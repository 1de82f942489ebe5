"""From the arguments of `fit` to a fitted model: one of ratings, and one of the ranking."""

from typing import Any

from crispgraph.completion.data.indexing import Problem
from crispgraph.completion.fitted import Fitted
from crispgraph.completion.ranking.learning import fit_ranking
from crispgraph.completion.ranking.quality import lowest_liked
from crispgraph.completion.ranking.trials import Trials
from crispgraph.completion.sampling.rating_model import (
    fit_ratings,
    is_constant,
    limits_of,
    priors_of,
)
from crispgraph.core.progress import Progress

RATINGS_PERCENT = 80


def learn(problem: Problem, seed: int, progress: Progress, **settings: Any) -> Fitted:
    """The `settings` are the sampler's."""
    entries, ids, graphs, held_out = problem
    middle = 0 if is_constant(entries) else RATINGS_PERCENT

    def between(low: int, high: int) -> Progress:
        return lambda done, total: progress(low + (high - low) * done // total, 100)

    factors, strengths, errors = fit_ratings(
        entries, graphs, between(0, middle), seed, held_out=held_out, **settings
    )
    trusted = {} if settings["strength"] == 0 else graphs
    trials = Trials(entries, trusted, priors_of(graphs, strengths.values()), held_out, seed)
    ranking = fit_ranking(trials, factors, between(middle, 100))
    scores = errors | ranking.quality if held_out.is_any else None
    facts: dict[str, Any] = {
        "strengths": strengths,
        "validation": scores,
        "signals": ranking.shares,
    }
    facts["lowest_liked"] = lowest_liked(entries.values)
    rated = entries.counts(0), entries.columns
    return Fitted(
        ids, factors, limits_of(entries.values), *rated, facts, ranking.ranker, ranking.newcomers
    )
