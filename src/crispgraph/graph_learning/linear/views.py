"""The terms Aₖ X of a linear model Y = Σₖ Aₖ X Wₖ, as products that are never multiplied out."""

from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import numpy as np
import torch
from scipy import sparse

from crispgraph.graph.laplacians import or_one
from crispgraph.graph_learning.data.features import Features
from crispgraph.nn.bases.polynomial import diffused
from crispgraph.nn.sparse.matrix import SparseMatrix

# From this share of filled entries, dense products are the faster.
DENSE_SHARE = 0.03
HOPS, ONWARD = 20, 0.9


@dataclass(frozen=True)
class Factor:
    """A table or a step. If sparse, its products with arrays use the layers' kernels."""

    matrix: Features

    @cached_property
    def compiled(self) -> SparseMatrix:
        return SparseMatrix.of(self.matrix)

    def times(self, signal: np.ndarray, *, transposed: bool = False) -> np.ndarray:
        if isinstance(self.matrix, np.ndarray):
            return (self.matrix.T if transposed else self.matrix) @ signal
        matrix = self.compiled.transposed if transposed else self.compiled
        return (matrix @ torch.from_numpy(signal)).numpy()


@dataclass(frozen=True)
class View:
    """The matrix steps[0] · steps[1] ⋯ values, with a row for each example."""

    values: Factor
    steps: tuple[Factor, ...] = ()

    def __matmul__(self, weights: np.ndarray) -> np.ndarray:
        return self._forward(self.values.times(weights))

    def weights_for(self, duals: np.ndarray) -> np.ndarray:
        """So that `view @ view.weights_for(duals)` is the kernel times the duals."""
        return self.values.times(self._backward(duals), transposed=True)

    def kernel(self, rows: np.ndarray, relevance: np.ndarray | None = None) -> np.ndarray:
        """The inner products of these rows about their mean, with a weight for each column."""
        part = self._rows(rows)
        if relevance is not None:
            part = part * np.sqrt(relevance)
        if sparse.issparse(part):
            part = sparse.csr_array(part)
            part = _compact(part[:, np.unique(part.indices)])
        products = part @ part.T
        kernel = products if isinstance(products, np.ndarray) else products.toarray()
        means = kernel.mean(axis=0)
        centred = kernel - means - means[:, None] + means.mean()
        # What is left of rows that are all alike is rounding.
        return centred * (centred.trace() > 1e-4 * kernel.trace())

    def _rows(self, rows: np.ndarray) -> Features:
        table = self.values.matrix
        return self._walks(rows) @ table if self.steps else table[rows]

    def _walks(self, rows: np.ndarray) -> Features:
        walks = self.steps[0].matrix[rows]
        for step in self.steps[1:]:
            walks = _compact(walks) @ step.matrix
        return walks

    def _forward(self, signal: np.ndarray) -> np.ndarray:
        for step in reversed(self.steps):
            signal = step.times(signal)
        return signal

    def _backward(self, signal: np.ndarray) -> np.ndarray:
        for step in self.steps:
            signal = step.times(signal, transposed=True)
        return signal


class NeighbourView(View):
    """The steps alone: nodes are alike if they reach the same nodes.

    Its weights belong to the nodes that trained, which `values`, (nodes, taught), points out.
    """

    def __matmul__(self, weights: np.ndarray) -> np.ndarray:
        return self._forward(self._backward(self.values.times(weights)))

    def weights_for(self, duals: np.ndarray) -> np.ndarray:
        return self.values.times(duals, transposed=True)

    def _rows(self, rows: np.ndarray) -> Features:
        return self._walks(rows)


class SpreadView(View):
    """Label propagation: each node gets a mean of the taught nodes' weights, the nearest first.

    `values` points out those nodes, as in `NeighbourView`. One whose weights are all 0 has no say.
    """

    def __matmul__(self, weights: np.ndarray) -> np.ndarray:
        says = np.column_stack([weights, weights.any(axis=1)])
        sums = self.spread(self.values.times(says))
        return sums[:, :-1] / or_one(sums[:, -1:])

    def spread(self, signal: np.ndarray) -> np.ndarray:
        return diffused(self.steps[0].compiled, torch.from_numpy(signal), HOPS, ONWARD, 1).numpy()


class Views(Protocol):
    def __getitem__(self, name: str, /) -> View: ...


def _compact(matrix: Features) -> Features:
    is_full = matrix.size > DENSE_SHARE * matrix.shape[0] * matrix.shape[1]
    return matrix.toarray() if not isinstance(matrix, np.ndarray) and is_full else matrix
