"""The estimator. Opening a model and predicting need only NumPy."""

from dataclasses import dataclass, fields
from numbers import Real
from typing import Any, ClassVar, Literal, Self

import numpy as np
from numpy.typing import ArrayLike

from crispgraph.completion.data.ids import as_ids
from crispgraph.completion.data.values import as_values
from crispgraph.completion.fitted import Fitted, Listing
from crispgraph.completion.scoring import scores_of
from crispgraph.core.errors import InputError, check_whole
from crispgraph.core.model_file import ModelFile
from crispgraph.core.progress import Progress, silent
from crispgraph.core.writing import PathLike


@dataclass(eq=False)
class MatrixCompleter:
    """Recommends items and predicts ratings, helped by any graphs that help.

    `predict` is Bayesian matrix factorisation, which the first three settings steer. `recommend`
    is a blend of signals, weighed on held-out ratings.

    Args:
        rank: factors for each row and column. Those that the data do not need shrink away.
        sweeps: of the Gibbs sampler; by default 300, falling to 80 for large data.
        strength: of every graph, from 0.01 to 100, or 0; by default chosen for each by validation.
        validation: the share of the ratings held out for these choices and for `validation_`.
            The final model learns from them too. With 0, a graph's strength is 1.
        random_state: the same seed and ratings, in any order, give the same model.

    >>> users = ["ann", "ann", "bob", "bob", "bob", "cy", "cy", "cy"]
    >>> films = ["Alien", "Brazil", "Alien", "Casablanca", "Dune", "Alien", "Casablanca", "Dune"]
    >>> model = MatrixCompleter().fit((users, films, [4, 3, 4, 5, 1, 4, 5, 2]))
    >>> [film for film, rating in model.recommend("ann")]
    ['Casablanca', 'Dune']
    """

    KIND: ClassVar[str] = "matrix completer"

    rank: int = 15
    sweeps: int | None = None
    strength: float | None = None
    validation: float = 0.1
    random_state: int | None = 0

    def fit(
        self,
        ratings: Any,
        row_graph: Any = None,
        column_graph: Any = None,
        *,
        row_features: Any = None,
        column_features: Any = None,
        times: ArrayLike | None = None,
        progress: Progress | None = None,
    ) -> Self:
        """Learn from (rows, columns, values), a SciPy sparse matrix, or an array with NaN gaps.

        Clicks are (rows, columns), or any of those with one value throughout. `times` has a number
        or a date for each rating; those from `read_ratings` carry their own.

        A stored 0 is a rating, and a repeated pair counts once, with its mean. A graph is a
        `Graph` or an adjacency, and features are an array; their node i is row or column i.
        Those that carry ids, as from `read_graph`, are joined by them. For other ids, give a pair
        (ids, graph) or (ids, features). An id that occurs only there is predicted through its
        neighbours.
        """
        self._check_settings()
        from crispgraph.completion.whole_fit import build  # numba and SciPy are slow to import

        sources = {"row_graph": row_graph, "column_graph": column_graph}
        sources |= {"row_features": row_features, "column_features": column_features}
        given = {name: source for name, source in sources.items() if source is not None}
        self.fitted_ = build(ratings, given, times, progress or silent, **self.get_params())
        return self

    def predict(self, rows: ArrayLike, columns: ArrayLike) -> np.ndarray:
        """The rating of each pair; the two broadcast. An unknown id is taken for a newcomer."""
        row_ids, column_ids = self._fitted.ids
        found = row_ids.find(as_ids(rows)), column_ids.find(as_ids(columns))
        try:
            left, right = np.broadcast_arrays(*found)
        except ValueError as error:
            raise InputError(
                f"The rows have shape {found[0].shape} and the columns {found[1].shape}. "
                "Give one column for each row."
            ) from error
        return self._fitted.predict(left.ravel(), right.ravel()).reshape(left.shape)[()]

    def evaluate(self, ratings: Any) -> dict[str, Any]:
        """Scores on a number of `ratings`, given as to `fit`. One that cannot be measured is None.

        `rmse` and `mae` are of `predict`. `ndcg` and `recall` are of the first 10 that `recommend`
        lists, over the `users` with a liked item among these, and `popular_ndcg` and
        `popular_recall` of the most rated columns. Pairs that were `trained_on` are left out.
        """
        from crispgraph.completion.data.entries import (  # SciPy is slow to import
            has_values,
            unpacked,
        )

        rows, columns, values, _ = unpacked(ratings)
        return scores_of(self._fitted, rows, columns, values if has_values(ratings) else None)

    def recommend(
        self, rows: ArrayLike, n: int = 10, by: Literal["choice", "rating"] = "choice"
    ) -> list[Any]:
        """The n best (column, rating) that a row has not rated; for several rows, a list each.

        The best are those that it is most likely to choose and like, or `by="rating"` those with
        the highest predicted rating. A model of clicks gives a score in place of the rating.
        """
        check_whole("n", n, 1)
        if by not in ("choice", "rating"):
            raise InputError(f"Recommend by 'choice' or by 'rating', not by {by!r}.")
        if by == "rating" and self._fitted.is_of_clicks:
            raise InputError("This model learned from clicks, so it cannot rank by rating.")
        found = self._fitted.ids[0].find(as_ids(rows))
        listings = self._fitted.listings(found.ravel(), n, by == "rating")
        return listings if found.ndim else listings[0]

    def recommend_from(
        self, columns: ArrayLike, values: ArrayLike | None = None, n: int = 10
    ) -> Listing:
        """As `recommend`, for a new row that liked these columns, or gave them these ratings.

        Give the oldest first. Unknown columns are passed over, unless all are unknown.
        """
        check_whole("n", n, 1)
        ids = as_ids(columns).ravel()
        given = None if values is None else as_values(values).ravel()
        if given is not None and not (given.shape == ids.shape and np.isfinite(given).all()):
            raise InputError(f"Give one finite rating for each of the {len(ids):,} columns.")
        found = self._fitted.ids[1].find(ids)
        if not (known := found >= 0).any():
            raise InputError(
                "The model knows none of these items. Name them as the ratings did, "
                f"such as {self.columns_.item(0)!r}."
            )
        return self._fitted.listing_for(found[known], given if given is None else given[known], n)

    @property
    def rows_(self) -> np.ndarray:
        """The known row ids, sorted."""
        return self._fitted.ids[0].names.copy()

    @property
    def columns_(self) -> np.ndarray:
        return self._fitted.ids[1].names.copy()

    @property
    def strengths_(self) -> dict[str, float]:
        """For each graph or table of features, by the name of its argument."""
        return dict(self._fitted.facts["strengths"])

    @property
    def validation_(self) -> dict[str, Any] | None:
        """Scores on held-out ratings, if any: as from `evaluate`, and RMSEs of two baselines."""
        return self._fitted.facts["validation"]

    @property
    def signals_(self) -> dict[str, float]:
        """The share that each signal, or graph, has in the ranking's highest scores."""
        return dict(self._fitted.facts["signals"])

    @property
    def n_weights_(self) -> int:
        arrays = self._fitted.stored()[1].values()
        return sum(array.size for array in arrays if array.dtype.kind == "f")

    def save(self, path: PathLike) -> None:
        """Write a safetensors file, which `crispgraph.load` opens. It records who rated what."""
        settings, arrays = self._fitted.stored()
        parameters = {name: np.asarray(value).item() for name, value in self.get_params().items()}
        ModelFile(self.KIND, settings | {"parameters": parameters}, arrays).write(path)

    @classmethod
    def from_file(cls, file: ModelFile) -> Self:
        model = cls(**file.settings["parameters"])
        model.fitted_ = Fitted.from_stored(file.settings, file.arrays)
        return model

    # scikit-learn's protocol, without the second that importing its base class takes.
    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def set_params(self, **parameters: Any) -> Self:
        vars(self).update(type(self)(**self.get_params() | parameters).get_params())
        return self

    @property
    def _fitted(self) -> Fitted:
        if "fitted_" not in vars(self):
            raise InputError("This MatrixCompleter is not fitted. Call fit first.")
        return self.fitted_

    def _check_settings(self) -> None:
        check_whole("rank", self.rank, 0)
        for name, lowest in (("sweeps", 1), ("random_state", 0)):
            if (value := getattr(self, name)) is not None:
                check_whole(name, value, lowest)
        if not (
            self.strength is None
            or _is_within(self.strength, 0, 0)
            or _is_within(self.strength, 0.01, 100)
        ):
            raise InputError(f"strength must be None, 0, or 0.01 to 100, not {self.strength!r}.")
        if not _is_within(self.validation, 0, 0.5):
            raise InputError(f"validation must be a share from 0 to 0.5, not {self.validation!r}.")


def _is_within(value: Any, low: float, high: float) -> bool:
    return isinstance(value, Real) and low <= float(value) <= high
