"""Choosing each graph's strength on ratings that are held out."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import product

import numpy as np

from crispgraph.completion.data.entries import Entries
from crispgraph.completion.factors import Factors
from crispgraph.completion.sampling.biases import fit_biases
from crispgraph.training.protocol import HeldOut

STRENGTHS = (0.3, 1.0, 3.0)
BIAS_PENALTIES = (1.0, 4.0, 16.0)
ENOUGH_HELD_OUT = 4000
MOST_FOLDS = 4


class Validation:
    """The named ratings, or disjoint folds of a share: more than one only where they are small."""

    def __init__(
        self, entries: Entries, held_out: HeldOut, limits: tuple[float, float], seed: int
    ) -> None:
        self.entries, self.limits = entries, limits
        share, named = held_out
        self._held_out = _folds(len(entries), share, seed) if named is None else [named]
        self.folds = len(self._held_out)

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


def _folds(count: int, share: float, seed: int) -> list[np.ndarray]:
    size, order = max(1, round(share * count)), np.random.default_rng(seed).permutation(count)
    folds = min(MOST_FOLDS, -(-ENOUGH_HELD_OUT // size), count // size)
    return [order // size == fold for fold in range(folds)]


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
