"""Two codings of a table of numbers, with which a linear model can also follow curves and steps."""

from dataclasses import dataclass, field

import numpy as np
from scipy import sparse

from crispgraph.graph_learning.data.features import Scaling

TREES, DEPTH = 64, 4
ROUNDING = 1e-5
NEVER = np.finfo(np.float32).max
Arrays = dict[str, np.ndarray]


@dataclass(frozen=True)
class Expansion:
    """Codes named tables. In training, with `random`, it adapts to each table when first given it.

    Attributes:
        arrays: what it has learned, for the model file.
    """

    arrays: Arrays = field(default_factory=dict)
    random: np.random.Generator | None = None

    def standardised(self, name: str, table: np.ndarray) -> np.ndarray:
        keys = f"{name}.shift", f"{name}.scale"
        if self.random and keys[0] not in self.arrays:
            scaling = Scaling.standard(table.astype(np.float64), ROUNDING).arrays()
            self.arrays.update(zip(keys, (scaling["shift"], scaling["scale"]), strict=True))
        return np.asarray(Scaling(self.arrays[keys[0]], self.arrays[keys[1]])(table))

    def leaves(self, name: str, table: np.ndarray) -> sparse.csr_array:
        """Each row's leaf, one-hot, in each of some random trees that ask up to `DEPTH` questions.

        Rows share many leaves if they are close in rank, whatever a column's scale or outliers.
        """
        keys = f"{name}.columns", f"{name}.cuts"
        if self.random and keys[0] not in self.arrays:
            self.arrays.update(zip(keys, _random_trees(table, self.random), strict=True))
        columns, cuts = (self.arrays[key] for key in keys)
        (depth, trees), by_column = columns.shape, np.ascontiguousarray(table.T)
        leaves = np.arange(trees, dtype=np.int32)[:, None]
        for level in range(depth):
            leaves = 2 * leaves + (by_column[columns[level]] > cuts[level, :, None])
        ones, starts = np.ones(leaves.size, np.float32), trees * np.arange(len(table) + 1)
        return sparse.csr_array((ones, leaves.T.ravel(), starts), (len(table), trees << depth))


def _random_trees(table: np.ndarray, random: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """(depth, trees) of columns and of cuts, which fall where the rows are."""
    varied = np.flatnonzero(np.ptp(table, axis=0))
    columns = random.choice(varied if len(varied) else 1, (DEPTH, TREES))
    cuts = np.full((DEPTH, TREES), NEVER, np.float32)
    for column in np.unique(columns):
        values, counts = np.unique(table[:, column], return_counts=True)
        if len(values) > 1:
            # Halfway between neighbouring values, so that rounding moves no row across a cut.
            gaps, weights = (values[1:] + values[:-1]) / 2, np.sqrt(counts[1:] * counts[:-1])
            asking = columns == column
            cuts[asking] = random.choice(gaps, asking.sum(), p=weights / weights.sum())
    cuts[np.arange(DEPTH)[:, None] > np.arange(TREES) % DEPTH] = NEVER  # shallower trees
    return columns, cuts
