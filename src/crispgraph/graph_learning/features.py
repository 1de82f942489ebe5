"""Checking node features, and bringing them to a common scale."""

from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from scipy import sparse

from crispgraph.core.errors import InputError
from crispgraph.core.memory import check_memory
from crispgraph.graph.adjacency import as_numpy
from crispgraph.graph.laplacians import or_one, scaled

Features: TypeAlias = np.ndarray | sparse.csr_array
SPARSE_SHARE = 0.1


def as_features(features: Any, nodes: int, whose: str = "The features") -> Features:
    """float64 (nodes, channels), dense or sparse as given."""
    try:
        if sparse.issparse(features):
            matrix = sparse.csr_array(features, dtype=np.float64, copy=True)
            matrix.sum_duplicates()
            matrix.eliminate_zeros()
        else:
            matrix = as_numpy(features).astype(np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"{whose} are not all numbers ({error}). Encode them as such.") from error
    matrix = matrix.reshape(-1, 1) if matrix.ndim == 1 else matrix
    if matrix.ndim != 2 or matrix.shape[0] != nodes:
        raise InputError(
            f"{whose} have shape {matrix.shape}, and the graph has {nodes:,} nodes. "
            "Give a row for each node."
        )
    if not np.isfinite(totals := abs(matrix).sum(axis=1)).all():
        raise InputError(
            f"{whose} have a missing or infinite value at node {np.isfinite(totals).argmin()}. "
            "Fill it in, for example with the column's mean."
        )
    return matrix


def dense(features: Features) -> np.ndarray:
    if isinstance(features, np.ndarray):
        return features
    size = 16.0 * features.shape[0] * features.shape[1]
    check_memory(size, "Dense features", "Use fewer feature columns.")
    return features.toarray()


@dataclass(frozen=True)
class Scaling:
    """Columns are standardised, unless the features are counts, such as a bag of words.

    Counts stay sparse: each column is scaled to at most 1, and then each row to a sum of at most 1.
    """

    shift: np.ndarray | None
    scale: np.ndarray

    @classmethod
    def standard(cls, features: np.ndarray) -> "Scaling":
        mean, deviation = features.mean(axis=0), features.std(axis=0)
        return cls(mean, 1 / np.where(deviation > 1e-12 * abs(mean), deviation, 1.0))

    @classmethod
    def suited_to(cls, features: Features) -> "Scaling":
        rows, columns = features.shape
        if np.sum(features != 0) > SPARSE_SHARE * rows * columns:
            return cls.standard(dense(features))
        return cls(None, 1 / or_one(abs(sparse.csr_array(features)).max(axis=0).toarray().ravel()))

    def __call__(self, features: Features) -> Features:
        if self.shift is not None:
            return ((dense(features) - self.shift) * self.scale).astype(np.float32)
        counts = sparse.csr_array(features)
        sums = np.maximum(abs(counts) @ self.scale, 1.0)
        return scaled(counts, 1 / sums, self.scale).astype(np.float32)

    def arrays(self) -> dict[str, np.ndarray]:
        return {"scale": self.scale} | ({} if self.shift is None else {"shift": self.shift})
