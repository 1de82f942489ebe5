"""A trained completer. Opening one and serving from it need only NumPy."""

from typing import Any, ClassVar, Literal, Self

import numpy as np
from numpy.typing import ArrayLike

from crispgraph.completion.data.ids import as_ids
from crispgraph.completion.data.values import as_values
from crispgraph.completion.fitted import Fitted, Listing
from crispgraph.completion.scoring import headline, scores_of
from crispgraph.core.errors import InputError, check_whole
from crispgraph.core.model_file import ModelFile
from crispgraph.core.writing import PathLike


class Recommender:
    """A trained `MatrixCompleter`, as `crispgraph.load` gives it.

    Attributes:
        parameters_: those with which it was trained.
    """

    KIND: ClassVar[str] = "matrix completer"
    fitted_: Fitted
    parameters_: dict[str, Any]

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
        # SciPy is slow to import.
        from crispgraph.completion.data.entries import has_values, unpacked

        rows, columns, values, _ = unpacked(ratings)
        return scores_of(self._fitted, rows, columns, values if has_values(ratings) else None)

    def score(self, ratings: Any) -> float:
        """Minus the RMSE of `evaluate`, so that higher is better; for clicks, the nDCG."""
        if (score := headline(self.evaluate(ratings))) is None:
            raise InputError("There is nothing to score. Give ratings that were not trained on.")
        return score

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
    def validation_score_(self) -> float | None:
        """`score` on the held-out ratings, from a short run; None if there were none."""
        return headline(self.validation_ or {})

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
        ModelFile(self.KIND, settings | {"parameters": self.parameters_}, arrays).write(path)

    @classmethod
    def from_file(cls, file: ModelFile) -> Self:
        model = cls()
        model.parameters_ = dict(file.settings["parameters"])
        model.fitted_ = Fitted.from_stored(file.settings, file.arrays)
        return model

    @property
    def _fitted(self) -> Fitted:
        return self.fitted_
