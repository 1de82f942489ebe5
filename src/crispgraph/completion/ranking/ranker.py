"""What the ranking has learned, and the lists that it gives. Only NumPy is needed."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from crispgraph.completion.factors import Factors
from crispgraph.completion.ranking.highest import GROUP, highest
from crispgraph.completion.ranking.ragged import Ragged

_BLOCK_SCORES, _FEWEST_BLOCK_ROWS = 1 << 19, 64


@dataclass(frozen=True)
class Ranker:
    """A score is boosts[u, i] + profiles[u] · axes[i] + trust[u] · the predicted rating.

    Items outside the `head` have their boosts alone. The last row and column are for unknown ids,
    and that column is never listed.
    """

    ratings: Factors
    profiles: np.ndarray
    axes: np.ndarray
    head: np.ndarray
    boosts: Ragged
    trust: np.ndarray

    @classmethod
    def by_rating(cls, ratings: Factors) -> "Ranker":
        left, right = (table[:, :0] for table in ratings.tables)
        ones, head = np.ones(len(left), np.float32), np.arange(len(right) - 1)
        return cls(ratings, left, right, head, Ragged.empty(len(left)), ones)

    def by_popularity(self, counts: np.ndarray) -> "Ranker":
        ones, head = np.ones(len(self.profiles), np.float32), np.flatnonzero(counts)
        no_boosts = Ragged.empty(len(ones))
        return Ranker(self.ratings, ones[:, None], counts[:, None], head, no_boosts, 0 * ones)

    def best(self, rows: np.ndarray, rated: Ragged, length: int) -> tuple[np.ndarray, np.ndarray]:
        """Each row's best unrated columns, and their scores: −∞ where there are no more."""
        (columns, slots), listed = self._layout, len(self.axes) - 1
        best = np.empty((len(rows), min(length, listed)), np.int64)
        scores = np.empty(best.shape, np.float32)
        step, width = max(_FEWEST_BLOCK_ROWS, _BLOCK_SCORES // len(columns)), len(columns)
        kept = np.empty((min(step, len(rows)), width), np.float32)
        for start in range(0, len(rows), step):
            block = rows[start : start + step]
            found, flat = kept[: len(block)], kept.reshape(-1)
            np.matmul(self._left(block), self._right.T, out=found[:, : len(self.head)])
            found[:, len(self.head) :], found[:, listed:] = 0, -np.inf
            owners, boosted, boosts = self.boosts.taken(block)
            flat[owners * width + slots[boosted]] += boosts
            owners, known, _ = rated.taken(block)
            flat[owners * width + slots[known]] = -np.inf
            places = highest(found, best.shape[1])
            best[start : start + step] = columns[places]
            scores[start : start + step] = np.take_along_axis(found, places, 1)
        return best, scores

    def _left(self, rows: np.ndarray) -> np.ndarray:
        preferences = self.trust[rows, None] * self.ratings.preferences(rows)
        return np.hstack([self.profiles[rows], preferences[:, : self._rating_width]], dtype="f4")

    @cached_property
    def _right(self) -> np.ndarray:
        ratings = self.ratings.tables[1][self.head, : self._rating_width]
        return np.hstack([self.axes[self.head], ratings], dtype="f4")

    @cached_property
    def _rating_width(self) -> int:
        return self.ratings.tables[1].shape[1] if self.trust.any() else 0

    @cached_property
    def _layout(self) -> tuple[np.ndarray, np.ndarray]:
        """The column in each slot of a block of scores, the head first; and each column's slot."""
        columns = np.append(self.head, np.delete(np.arange(len(self.axes)), self.head))
        return np.pad(columns, (0, -len(columns) % GROUP), "edge"), columns.argsort()
