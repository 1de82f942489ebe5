"""The known entries of a matrix, from the forms in which ratings come."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from crispgraph.completion.ids import as_ids
from crispgraph.core.errors import InputError

LARGEST_RATING = 1e30


@dataclass(frozen=True)
class Entries:
    """Each pair once, sorted by row and then by column. A value of 0 is a value like any other."""

    rows: np.ndarray
    columns: np.ndarray
    values: np.ndarray
    shape: tuple[int, int]

    @classmethod
    def merged(
        cls, rows: np.ndarray, columns: np.ndarray, values: np.ndarray, shape: tuple[int, int]
    ) -> "Entries":
        """A pair that is given more than once gets the mean of its values."""
        keys = rows * shape[1] + columns
        order = keys.argsort()
        keys = keys[order]
        starts = np.flatnonzero(np.diff(keys, prepend=-1))
        means = np.add.reduceat(values[order], starts) / np.diff(starts, append=len(keys))
        first = order[starts]
        return cls(rows[first].astype(np.int32), columns[first].astype(np.int32), means, shape)

    def __len__(self) -> int:
        return len(self.values)

    def part(self, chosen: np.ndarray) -> "Entries":
        return Entries(self.rows[chosen], self.columns[chosen], self.values[chosen], self.shape)

    def counts(self, side: int) -> np.ndarray:
        """The number of entries in each row (side 0) or column (side 1)."""
        return np.bincount((self.rows, self.columns)[side], minlength=self.shape[side])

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
    elif not (isinstance(ratings, tuple | list) and len(ratings) == 3):
        raise InputError(
            "Give the ratings as three sequences (rows, columns, values), as a SciPy sparse "
            "matrix, or as an array with NaN where a rating is missing."
        )
    rows, columns, values = as_ids(ratings[0]), as_ids(ratings[1]), _as_values(ratings[2])
    if not (rows.shape == columns.shape == values.shape and values.ndim == 1):
        raise InputError(
            f"The rows, columns and values have shapes {rows.shape}, {columns.shape} and "
            f"{values.shape}. Give three sequences of one length."
        )
    if not len(values):
        raise InputError("There are no ratings. Give at least one.")
    for place in np.flatnonzero(~(abs(values) <= LARGEST_RATING))[:1]:
        raise InputError(
            f"The rating of row {rows.item(place)!r} and column {columns.item(place)!r} is "
            f"{values[place]}. Give a number within ±{LARGEST_RATING:g}, or leave the pair out."
        )
    return rows, columns, values, shape


def _has_gaps(array: Any) -> bool:
    """Without a NaN, an array could as well be triples, or use 0 for a missing rating."""
    is_matrix = isinstance(array, np.ndarray) and array.ndim == 2 and array.dtype.kind == "f"
    return is_matrix and bool(np.isnan(array).any())


def _as_values(values: Any) -> np.ndarray:
    try:
        return np.asarray(values).astype(float, copy=False)
    except (TypeError, ValueError) as error:
        raise InputError(
            f"A rating is not a number ({error}). Give (rows, columns, values), in that order."
        ) from error
