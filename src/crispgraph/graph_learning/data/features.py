"""Checking node features, and bringing them to a common scale."""

from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from scipy import sparse

from crispgraph.core.errors import InputError
from crispgraph.core.memory import check_memory
from crispgraph.graph.adjacency import as_numpy
from crispgraph.graph.features import NamedFeatures, category_of, with_categories
from crispgraph.graph.laplacians import or_one, scaled

Features: TypeAlias = np.ndarray | sparse.csr_array
SPARSE_SHARE = 0.1
FLAG_SCALE = 2.0


def as_features(features: Any, nodes: int, whose: str = "The features") -> Features:
    """float64 (nodes, channels), dense or sparse as given, with NaN where a value is missing."""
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
    if np.isinf(matrix if isinstance(matrix, np.ndarray) else matrix.data).any():
        entries = sparse.coo_array(matrix)
        node = entries.row[np.isinf(entries.data).argmax()]
        raise InputError(f"{whose} are infinite at node {node}. Correct that, or make it NaN.")
    return matrix


def with_shared_categories(features: Any) -> list[Any] | None:
    """Each graph's features. Data frames get a column for every category that any of them has."""
    if features is None:
        return None
    tables = [with_categories(own) for own in features]
    if any(own is table for own, table in zip(features, tables, strict=True)):
        return tables
    names = list(dict.fromkeys(name for table in tables for name in table.names or ()))
    # The first graph's columns are those of the model.
    if lacking := [name for name in names if category_of(name) and name not in tables[0].names]:
        padded = np.pad(tables[0], [(0, 0), (0, len(lacking))])
        tables[0] = NamedFeatures.of(padded, tables[0].names + lacking)
    return tables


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
    A missing value becomes its column's mean or, among counts, 0.
    """

    shift: np.ndarray | None
    scale: np.ndarray

    @classmethod
    def standard(cls, features: np.ndarray, least: float = 1e-12) -> "Scaling":
        """A deviation below `least` times the mean is taken for rounding."""
        present = ~np.isnan(features)
        counts = or_one(present.sum(axis=0))
        mean = features.sum(axis=0, where=present) / counts
        deviation = np.sqrt(((features - mean) ** 2).sum(axis=0, where=present) / counts)
        return cls(mean, 1 / np.where(deviation > least * abs(mean), deviation, 1.0))

    @classmethod
    def suited_to(cls, features: Features, has_categories: bool = False) -> "Scaling":
        rows, columns = features.shape
        if not has_categories and np.sum(features != 0) <= SPARSE_SHARE * rows * columns:
            return cls(None, 1 / or_one(abs(_counts(features)).max(axis=0).toarray().ravel()))
        values = dense(features)
        if values.size and np.isnan(values).all():
            raise InputError("Every feature of every node is missing. Give None for the features.")
        usual, is_flag = cls.standard(values), ((values == 0) | (values == 1)).all(axis=0)
        # Standardised, many rare categories would drown the other columns.
        return cls(usual.shift, np.where(is_flag, FLAG_SCALE, usual.scale))

    def __call__(self, features: Features) -> Features:
        if self.shift is not None:
            values = ((dense(features) - self.shift) * self.scale).astype(np.float32)
            values[np.isnan(values)] = 0
            return values
        counts = _counts(features)
        sums = np.maximum(abs(counts) @ self.scale, 1.0)
        return scaled(counts, 1 / sums, self.scale).astype(np.float32)

    def arrays(self) -> dict[str, np.ndarray]:
        return {"scale": self.scale} | ({} if self.shift is None else {"shift": self.shift})


def _counts(features: Features) -> sparse.csr_array:
    counts = sparse.csr_array(features)
    values = np.where(np.isnan(counts.data), 0.0, counts.data)
    return sparse.csr_array((values, counts.indices, counts.indptr), counts.shape)
