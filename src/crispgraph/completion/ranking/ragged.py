"""Rows of unequal length, for a saved model to use without SciPy."""

from typing import NamedTuple

import numpy as np


class Ragged(NamedTuple):
    """A CSR matrix: where each row starts, the columns and the values."""

    starts: np.ndarray
    columns: np.ndarray
    values: np.ndarray

    @classmethod
    def from_counts(cls, counts: np.ndarray, columns: np.ndarray, values: np.ndarray) -> "Ragged":
        return cls(np.append(0, counts.cumsum(dtype=np.int64)), columns, values)

    @classmethod
    def empty(cls, rows: int) -> "Ragged":
        return cls(np.zeros(rows + 1, int), np.zeros(0, int), np.zeros(0, np.float16))

    def taken(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """For each entry of these rows: its row's place among them, its column and its value."""
        firsts = self.starts[:-1][rows]
        counts = self.starts[1:][rows] - firsts
        entries = (firsts + counts - counts.cumsum()).repeat(counts) + np.arange(counts.sum())
        return np.arange(len(rows)).repeat(counts), self.columns[entries], self.values[entries]

    def stored(self, name: str) -> dict[str, np.ndarray]:
        parts = narrowed(np.diff(self.starts)), narrowed(self.columns), self.values
        return {f"{name}.{key}": part for key, part in zip(_STORED, parts, strict=True)}

    @classmethod
    def from_stored(
        cls, arrays: dict[str, np.ndarray], name: str, shape: tuple[int, int]
    ) -> "Ragged":
        counts, columns, values = (arrays[f"{name}.{key}"] for key in _STORED)
        fits = counts.shape == shape[:1] and columns.shape == values.shape == (counts.sum(),)
        is_inside = columns.max(initial=0) < shape[1]
        if not (fits and is_inside and counts.dtype.kind == columns.dtype.kind == "u"):
            raise ValueError("its arrays do not fit each other")
        return cls.from_counts(counts, columns, values)


_STORED = "counts", "columns", "values"


def narrowed(positions: np.ndarray) -> np.ndarray:
    return positions.astype(np.min_scalar_type(positions.max(initial=0)))
