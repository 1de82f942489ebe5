"""What a fitted completer knows, and its arrays in the model file. It needs only NumPy."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from crispgraph.completion.factors import Factors
from crispgraph.completion.ids import Ids

_BLOCK_SCORES = 1 << 20
_SIDES = ("row", "column")

Ranking = list[tuple[int | str, float]]


@dataclass(frozen=True)
class Fitted:
    """The last row of each table, position −1, is for unknown ids.

    `rated` lists the columns of each row in turn, and `counts` says how many each has.
    """

    ids: tuple[Ids, Ids]
    factors: Factors
    limits: tuple[float, float]
    counts: np.ndarray
    rated: np.ndarray
    facts: dict[str, Any]

    def predict(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        return self.factors.at(rows, columns).clip(*self.limits)

    def rankings(self, rows: np.ndarray, length: int) -> list[Ranking]:
        """The best columns that each row has not rated, a few rows at a time."""
        names, rankings = self.ids[1].names, list[Ranking]()
        length, step = min(length, len(names)), max(1, _BLOCK_SCORES // len(names))
        for start in range(0, len(rows), step):
            block = rows[start : start + step]
            scores = self.factors.preferences(block)[:, :-1]
            for own, end, count in zip(scores, self._ends[block], self.counts[block], strict=True):
                own[self.rated[end - count : end]] = -np.inf
            best = np.sort(scores.argpartition(-length)[:, -length:])
            top = np.take_along_axis(scores, best, 1)
            best = np.take_along_axis(best, (-top).argsort(kind="stable"), 1)
            values = self.predict(block.repeat(length), best.ravel()).reshape(best.shape)
            lists = names[best].tolist(), values.tolist(), np.isfinite(top).sum(axis=1)
            rankings += [
                list(zip(c[:n], v[:n], strict=True)) for c, v, n in zip(*lists, strict=True)
            ]
        return rankings

    def has_rated(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        width = len(self.factors.tables[1])
        keys = np.arange(len(self.counts)).repeat(self.counts) * width + self.rated
        asked = rows * width + columns
        return keys[keys.searchsorted(asked).clip(max=len(keys) - 1)] == asked

    @cached_property
    def _ends(self) -> np.ndarray:
        return self.counts.cumsum()

    def stored(self) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
        arrays = {"counts": _narrowed(self.counts), "rated": _narrowed(self.rated)}
        for side, ids, table in zip(_SIDES, self.ids, self.factors.tables, strict=True):
            arrays |= {f"{side}.ids": ids.stored(), f"{side}.table": table}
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
        numbers = left, right, factors.offset, factors.scale
        if not (low <= high and all(np.isfinite(values).all() for values in numbers)):
            raise ValueError("its weights are not finite")
        facts = {name: settings[name] for name in ("strengths", "validation")}
        return cls((rows, columns), factors, (low, high), counts, rated, facts)


def _narrowed(positions: np.ndarray) -> np.ndarray:
    return positions.astype(np.min_scalar_type(positions.max()))
