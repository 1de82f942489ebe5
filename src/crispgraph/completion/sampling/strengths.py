"""Choosing each graph's strength on ratings that are held out."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import product

import numpy as np

from crispgraph.completion.data.entries import Entries
from crispgraph.completion.factors import Factors
from crispgraph.completion.sampling.biases import fit_biases

STRENGTHS = (0.3, 1.0, 3.0)
BIAS_PENALTIES = (1.0, 4.0, 16.0)
ENOUGH_HELD_OUT = 4000
MOST_FOLDS = 4


class Validation:
    """Disjoint folds, each a `share` of the ratings; more than one only where they are small."""

    def __init__(
        self, entries: Entries, share: float, limits: tuple[float, float], seed: int
    ) -> None:
        self.entries, self.limits = entries, limits
        size = max(1, round(share * len(entries)))
        self.folds = min(MOST_FOLDS, -(-ENOUGH_HELD_OUT // size), len(entries) // size)
        order = np.random.default_rng(seed).permutation(len(entries))
        self._held_out = [order // size == fold for fold in range(self.folds)]

    def squared_errors(self, fit: Callable[[Entries], Factors]) -> np.ndarray:
        errors = []
        for held_out in self._held_out:
            model, test = fit(self.entries.part(~held_out)), self.entries.part(held_out)
            errors.append(model.at(test.rows, test.columns).clip(*self.limits) - test.values)
        return np.concatenate(errors) ** 2

    def best_biases(self) -> tuple[float, tuple[float, float]]:
        """The RMSE of biases alone, and the penalties that give it."""
        return min(
            (root_mean(self.squared_errors(partial(fit_biases, penalties=pair))), pair)
            for pair in product(BIAS_PENALTIES, BIAS_PENALTIES)
        )


def root_mean(squares: np.ndarray) -> float:
    return float(np.sqrt(squares.mean()))


def climb(
    squared_errors: Callable[[Sequence[float]], np.ndarray], graphs: int, unaided: np.ndarray
) -> tuple[list[float], np.ndarray]:
    """Raise each graph's strength in turn from 0, for as long as the errors fall.

    A strength is taken only if it gains more than one standard error of the paired differences.
    """
    chosen, best = [0.0] * graphs, unaided
    for graph in range(graphs):
        previous = best
        for strength in STRENGTHS:
            trial = [*chosen[:graph], strength, *chosen[graph + 1 :]]
            errors = squared_errors(trial)
            if not errors.mean() < previous.mean():
                break
            gains, previous = best - errors, errors
            if gains.mean() > gains.std() / np.sqrt(len(gains)):
                chosen, best = trial, errors
    return chosen, best
