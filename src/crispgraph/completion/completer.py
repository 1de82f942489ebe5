"""The scikit-learn estimator for ratings and clicks."""

from numbers import Real
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from crispgraph.completion.data.indexing import indexed
from crispgraph.completion.fitted import Fitted
from crispgraph.completion.recommender import Recommender
from crispgraph.completion.whole_fit import learn
from crispgraph.core.errors import InputError, check_whole
from crispgraph.core.progress import Progress, silent
from crispgraph.training.protocol import LARGEST_SHARE, check_counts, seed_of, stored_parameters


class MatrixCompleter(Recommender, BaseEstimator):
    """Recommends items and predicts ratings, helped by any graphs that help.

    `predict` is Bayesian matrix factorisation, which the first three settings steer. `recommend`
    is a blend of signals, weighed on held-out ratings.

    Args:
        rank: factors for each row and column. Those that the data do not need shrink away.
        sweeps: of the Gibbs sampler; by default 300, falling to 80 for large data.
        strength: of every graph, from 0.01 to 100, or 0; by default chosen for each by validation.
        validation: the share of the ratings held out for these choices, unless `fit` is told
            otherwise. The final model learns from them too. With 0, a graph's strength is 1.
        random_state: the same seed and ratings, in any order, give the same model.

    >>> users = ["ann", "ann", "bob", "bob", "bob", "cy", "cy", "cy"]
    >>> films = ["Alien", "Brazil", "Alien", "Casablanca", "Dune", "Alien", "Casablanca", "Dune"]
    >>> model = MatrixCompleter().fit((users, films, [4, 3, 4, 5, 1, 4, 5, 2]))
    >>> [film for film, rating in model.recommend("ann")]
    ['Casablanca', 'Dune']
    """

    def __init__(
        self,
        rank: int = 15,
        sweeps: int | None = None,
        strength: float | None = None,
        validation: float = 0.1,
        random_state: int | np.random.RandomState | None = 0,
    ) -> None:
        self.rank = rank
        self.sweeps = sweeps
        self.strength = strength
        self.validation = validation
        self.random_state = random_state

    def fit(
        self,
        ratings: Any,
        row_graph: Any = None,
        column_graph: Any = None,
        *,
        row_features: Any = None,
        column_features: Any = None,
        times: ArrayLike | None = None,
        validation: Any = None,
        progress: Progress | None = None,
    ) -> Self:
        """Learn from (rows, columns, values), a SciPy sparse matrix, or an array with NaN gaps.

        Clicks are (rows, columns), or any of those with one value throughout. `times` has a number
        or a date for each rating; those from `read_ratings` carry their own. `validation` is
        the share of the ratings to hold out, or their positions or a mask, in the order given.

        A stored 0 is a rating, and a repeated pair counts once, with its mean. A graph is a
        `Graph` or an adjacency, and features are an array; their node i is row or column i.
        Those that carry ids, as from `read_graph`, are joined by them. For other ids, give a pair
        (ids, graph) or (ids, features). An id that occurs only there is predicted through its
        neighbours.
        """
        self._check_settings()
        seed = seed_of(self.random_state)
        sources = {"row_graph": row_graph, "column_graph": column_graph}
        sources |= {"row_features": row_features, "column_features": column_features}
        given = {name: source for name, source in sources.items() if source is not None}
        problem = indexed(ratings, given, times, validation, float(self.validation))
        settings = {"rank": self.rank, "sweeps": self.sweeps, "strength": self.strength}
        self.fitted_ = learn(problem, seed, progress or silent, **settings)
        self.parameters_ = stored_parameters(self)
        return self

    @property
    def _fitted(self) -> Fitted:
        if not hasattr(self, "fitted_"):  # scikit-learn's check is slow beside a prediction
            check_is_fitted(self)
        return self.fitted_

    def _check_settings(self) -> None:
        check_whole("rank", self.rank, 0)
        check_counts(self, "sweeps")
        if not (
            self.strength is None
            or _is_within(self.strength, 0, 0)
            or _is_within(self.strength, 0.01, 100)
        ):
            raise InputError(f"strength must be None, 0, or 0.01 to 100, not {self.strength!r}.")
        if not _is_within(self.validation, 0, LARGEST_SHARE):
            raise InputError(
                f"validation must be a share from 0 to {LARGEST_SHARE}, not {self.validation!r}. "
                "To name the ratings that are held out, give them to fit."
            )


def _is_within(value: Any, low: float, high: float) -> bool:
    return isinstance(value, Real) and low <= float(value) <= high
