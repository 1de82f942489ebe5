"""What a fitted completer knows, and its arrays in the model file. It needs only NumPy."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from crispgraph.completion.data.ids import Ids
from crispgraph.completion.factors import Factors
from crispgraph.completion.ranking import storage
from crispgraph.completion.ranking.newcomers import Newcomers
from crispgraph.completion.ranking.ragged import Ragged, narrowed
from crispgraph.completion.ranking.ranker import Ranker
from crispgraph.core.errors import InputError

_SIDES = ("row", "column")

Listing = list[tuple[int | str, float]]


@dataclass(frozen=True)
class Fitted:
    """The last row of each table, position −1, is for unknown ids.

    `rated` lists the columns of each row in turn, and `counts` says how many each has. A model of
    format 1 ranks by rating, and has no `newcomers`.
    """

    ids: tuple[Ids, Ids]
    factors: Factors
    limits: tuple[float, float]
    counts: np.ndarray
    rated: np.ndarray
    facts: dict[str, Any]
    ranker: Ranker
    newcomers: Newcomers | None

    @property
    def is_of_clicks(self) -> bool:
        return self.limits[0] == self.limits[1]

    def predict(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        return self.factors.at(rows, columns).clip(*self.limits)

    def listings(self, rows: np.ndarray, length: int, by_rating: bool) -> list[Listing]:
        """The best columns that each row has not rated."""
        ranker = self._by_rating if by_rating else self.ranker
        return self._listings(ranker, rows, self.histories, length)

    def listing_for(self, columns: np.ndarray, values: np.ndarray | None, length: int) -> Listing:
        """For a new row. Without values, it liked these columns as much as any are liked."""
        if self.newcomers is None:
            raise InputError("This model is from before new users could be served. Train it again.")
        if values is None or self.is_of_clicks:
            values = np.full(len(columns), self.newcomers.levels[-1])
        ranker = self.newcomers.ranker(self.ranker, columns, values)
        history = Ragged(np.array([0, len(columns)]), columns, values)
        return self._listings(ranker, np.array([0]), history, length)[0]

    def _listings(
        self, ranker: Ranker, rows: np.ndarray, rated: Ragged, length: int
    ) -> list[Listing]:
        """Beside each column is its predicted rating or, among clicks, its score."""
        best, scores = ranker.best(rows, rated, length)
        lengths = np.isfinite(scores).sum(axis=1).tolist()
        if not self.is_of_clicks:
            ratings = ranker.ratings.at(rows.repeat(best.shape[1]), best.ravel())
            scores = ratings.clip(*self.limits).reshape(best.shape)
        lists = self.ids[1].names[best].tolist(), scores.tolist(), lengths
        return [list(zip(c[:n], v[:n], strict=True)) for c, v, n in zip(*lists, strict=True)]

    def has_rated(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        width = len(self.factors.tables[1])
        keys = np.arange(len(self.counts)).repeat(self.counts) * width + self.rated
        asked = rows * width + columns
        return keys[keys.searchsorted(asked).clip(max=len(keys) - 1)] == asked

    @cached_property
    def _by_rating(self) -> Ranker:
        return Ranker.by_rating(self.factors)

    @cached_property
    def histories(self) -> Ragged:
        return Ragged.from_counts(self.counts, self.rated, self.rated)

    def stored(self) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
        arrays = {"counts": narrowed(self.counts), "rated": narrowed(self.rated)}
        for side, ids, table in zip(_SIDES, self.ids, self.factors.tables, strict=True):
            arrays |= {f"{side}.ids": ids.stored(), f"{side}.table": table}
        if self.newcomers:
            arrays |= storage.stored(self.ranker, self.newcomers)
        limits = self.limits if np.isfinite(self.limits).all() else None
        numbers = {"offset": self.factors.offset, "scale": self.factors.scale, "limits": limits}
        return numbers | self.facts, arrays

    @classmethod
    def from_stored(cls, settings: dict[str, Any], arrays: dict[str, np.ndarray]) -> "Fitted":
        rows, columns = (Ids.from_stored(arrays[f"{side}.ids"]) for side in _SIDES)
        left, right = (arrays[f"{side}.table"].astype(np.float32, copy=False) for side in _SIDES)
        factors = Factors((left, right), float(settings["offset"]), float(settings["scale"]))
        low, high = map(float, settings["limits"] or (-np.inf, np.inf))
        counts, rated, width = arrays["counts"].astype(np.int64), arrays["rated"], left.shape[1]
        shapes = left.shape, right.shape, counts.shape, rated.shape
        wanted = (len(rows) + 1, width), (len(columns) + 1, width), (len(left),), (counts.sum(),)
        if shapes != wanted or not width or rated.dtype.kind != "u" or rated.max() >= len(columns):
            raise ValueError("its arrays do not fit each other")
        numbers = left, right, np.array([factors.offset, factors.scale]), *arrays.values()
        is_finite = all(np.isfinite(values).all() for values in numbers)
        if not (low <= high and factors.scale > 0 and is_finite):
            raise ValueError("its weights are not finite")
        facts = {name: settings[name] for name in ("strengths", "validation")}
        facts["signals"] = dict(settings.get("signals", {"rating": 1.0}))
        facts["lowest_liked"] = float(settings.get("lowest_liked", factors.offset))
        ranking = storage.from_stored(arrays, factors)
        return cls((rows, columns), factors, (low, high), counts, rated, facts, *ranking)
