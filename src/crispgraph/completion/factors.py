"""A matrix kept as biases plus a low-rank product, which is never formed."""

from dataclasses import dataclass

import numpy as np

_BLOCK = 1 << 14
# The share of the ratings' variance that a new row's factors are not expected to explain.
NEW_ROW_NOISE = 0.6
MOST_DEVIATIONS = 100


def products(
    left: np.ndarray, right: np.ndarray, rows: np.ndarray, columns: np.ndarray
) -> np.ndarray:
    """(left @ right.T)[rows, columns]."""
    found = np.empty(len(rows))
    for start in range(0, len(rows), _BLOCK):
        block = slice(start, start + _BLOCK)
        found[block] = np.einsum("ij,ij->i", left[rows[block]], right[columns[block]])
    return found


@dataclass(frozen=True)
class Factors:
    """X = offset + scale · (aᵢ + bⱼ + uᵢ · vⱼ). The tables' rows are (aᵢ, uᵢ) and (bⱼ, vⱼ)."""

    tables: tuple[np.ndarray, np.ndarray]
    offset: float = 0.0
    scale: float = 1.0

    def at(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        left, right = self.tables
        found = products(left[:, 1:], right[:, 1:], rows, columns)
        return self.offset + self.scale * (found + left[rows, 0] + right[columns, 0])

    def preferences(self, rows: np.ndarray) -> np.ndarray:
        """What the right table takes to the rows' ratings, but for what changes no order."""
        chosen = self.tables[0][rows]
        chosen[:, 0] = 1
        return chosen

    def fitted_row(self, columns: np.ndarray, values: np.ndarray) -> np.ndarray:
        """A new row of the left table: its posterior mean, with the other rows as the prior."""
        left, right = self.tables
        mean, spread = left.mean(axis=0), np.atleast_2d(np.cov(left.T))
        design = right[columns].astype(float)
        reach = MOST_DEVIATIONS * self.scale
        surprises = (values - self.offset).clip(-reach, reach) / self.scale - design[:, 0]
        design[:, 0] = 1
        system = spread @ design.T @ design + NEW_ROW_NOISE * np.eye(len(mean))
        return mean + np.linalg.solve(system, spread @ design.T @ (surprises - design @ mean))


def added(total: np.ndarray, block: np.ndarray) -> np.ndarray:
    """The table of a sum of two such matrices, before compression."""
    joined = np.concatenate([total, block[:, 1:]], axis=1)
    joined[:, 0] += block[:, 0]
    return joined


def compressed(left: np.ndarray, right: np.ndarray, rank: int) -> tuple[np.ndarray, np.ndarray]:
    """The tables with the same biases and the nearest product of at most this rank."""
    left_root, right_root = _gram_root(left), _gram_root(right)
    left_axes, sizes, right_axes = np.linalg.svd(left_root @ right_root)
    kept = min(rank, int((sizes > 1e-6 * sizes.max(initial=0)).sum()))

    def turned(table: np.ndarray, directions: np.ndarray) -> np.ndarray:
        turn = np.zeros((table.shape[1], kept + 1), table.dtype)
        turn[0, 0], turn[1:, 1:] = 1, directions[:, :kept] / np.sqrt(sizes[:kept])
        return table @ turn

    return turned(left, right_root @ right_axes.T), turned(right, left_root @ left_axes)


def _gram_root(table: np.ndarray) -> np.ndarray:
    """(UᵀU)^½ of the factors, summed in float64."""
    blocks = (table[i : i + _BLOCK, 1:].astype(float) for i in range(0, len(table), _BLOCK))
    sizes, axes = np.linalg.eigh(sum(block.T @ block for block in blocks))
    return (axes * np.sqrt(sizes.clip(0))) @ axes.T
