"""The known entries of a matrix, from the forms in which ratings come."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from crispgraph.completion.data.ids import as_ids
from crispgraph.completion.data.values import as_values
from crispgraph.core.errors import InputError

LARGEST_RATING = 1e30


@dataclass(frozen=True)
class Entries:
    """Each pair once, sorted by row and then by column. A value of 0 is a value like any other."""

    rows: np.ndarray
    columns: np.ndarray
    values: np.ndarray
    shape: tuple[int, int]
    times: np.ndarray | None = None

    @classmethod
    def merged(
        cls,
        rows: np.ndarray,
        columns: np.ndarray,
        values: np.ndarray,
        shape: tuple[int, int],
        times: np.ndarray | None = None,
    ) -> "Entries":
        """A pair that is given more than once gets the mean of its values, and its latest time."""
        keys = rows * shape[1] + columns
        order = keys.argsort()
        keys = keys[order]
        starts = np.flatnonzero(np.diff(keys, prepend=-1))
        means = np.add.reduceat(values[order], starts) / np.diff(starts, append=len(keys))
        first = order[starts]
        rows, columns = rows[first].astype(np.int32), columns[first].astype(np.int32)
        latest = None if times is None else np.maximum.reduceat(times[order], starts)
        return cls(rows, columns, means, shape, latest)

    def __len__(self) -> int:
        return len(self.values)

    def part(self, chosen: np.ndarray) -> "Entries":
        times = None if self.times is None else self.times[chosen]
        triples = self.rows[chosen], self.columns[chosen], self.values[chosen]
        return Entries(*triples, self.shape, times)

    def counts(self, side: int) -> np.ndarray:
        """The number of entries in each row (side 0) or column (side 1)."""
        return np.bincount((self.rows, self.columns)[side], minlength=self.shape[side])

    def ages(self, random: np.random.Generator) -> np.ndarray:
        """How many entries of its row come after each. Chance orders what the times do not."""
        order = random.permutation(len(self))
        if self.times is not None:
            order = order[(-self.times[order]).argsort(kind="stable")]
        places = np.empty(len(self), np.int64)
        places[order] = np.arange(len(self))
        order = (self.rows * np.int64(len(self)) + places).argsort()
        places[order] = np.arange(len(self)) - self.rows.searchsorted(self.rows)
        return places

    def matrix(self, values: np.ndarray) -> sparse.csr_array:
        """These values in the entries' places, with any zeros stored."""
        starts = np.append(0, self.counts(0).cumsum())
        index = np.int32 if len(self) < 2**31 else np.int64
        return sparse.csr_array((values, self.columns, starts.astype(index)), self.shape)


def unpacked(ratings: Any) -> tuple[np.ndarray, np.ndarray, np.ndarray, tuple[int, int] | None]:
    """Row ids, column ids, values and, if the ratings came as a matrix, its shape."""
    if np.ma.isMaskedArray(ratings):
        ratings = np.ma.filled(ratings.astype(float), np.nan)
    shape = None
    if sparse.issparse(ratings) and ratings.ndim == 2:
        # Only this conversion neither adds up repeats nor drops zeros.
        stored = ratings.tocoo()
        ratings, shape = (stored.row, stored.col, stored.data), stored.shape
    elif _has_gaps(ratings):
        known = ~np.isnan(ratings)
        ratings, shape = (*known.nonzero(), np.asarray(ratings)[known]), ratings.shape
    elif not (isinstance(ratings, tuple | list) and len(ratings) in (2, 3)):
        raise InputError(
            "Give the ratings as three sequences (rows, columns, values), or two for clicks; as a "
            "SciPy sparse matrix; or as an array with NaN where a rating is missing."
        )
    rows, columns = as_ids(ratings[0]), as_ids(ratings[1])
    values = as_values(ratings[2]) if len(ratings) == 3 else np.ones(rows.shape)
    if not (rows.shape == columns.shape == values.shape and values.ndim == 1):
        raise InputError(
            f"The rows, columns and values have shapes {rows.shape}, {columns.shape} and "
            f"{values.shape}. Give sequences of one length."
        )
    if not len(values):
        raise InputError("There are no ratings. Give at least one.")
    for place in np.flatnonzero(~(abs(values) <= LARGEST_RATING))[:1]:
        raise InputError(
            f"The rating of row {rows.item(place)!r} and column {columns.item(place)!r} is "
            f"{values[place]}. Give a number within ±{LARGEST_RATING:g}, or leave the pair out."
        )
    return rows, columns, values, shape


def has_values(ratings: Any) -> bool:
    """False for pairs, and for a table that had no column of ratings."""
    is_pairs = isinstance(ratings, tuple | list) and len(ratings) == 2
    return not is_pairs and getattr(ratings, "has_values", True)


def _has_gaps(array: Any) -> bool:
    """Without a NaN, an array could as well be triples, or use 0 for a missing rating."""
    is_matrix = isinstance(array, np.ndarray) and array.ndim == 2 and array.dtype.kind == "f"
    return is_matrix and bool(np.isnan(array).any())
