"""A constant sparse matrix, and linear maps that are differentiated by their adjoints."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import torch
from scipy import sparse
from torch import Tensor

from crispgraph.core.errors import InputError
from crispgraph.nn.sparse import kernels

Slot = tuple[Tensor, int]
"""A contiguous tensor (nodes, terms, width) and one of its terms."""
LinearMap = Callable[[Tensor], Tensor]

HUGE_PAGE_BYTES = 1 << 24
_COMPILED_TYPES = {torch.float32: np.float32, torch.float64: np.float64}


def is_compiled_for(tensor: Tensor) -> bool:
    """Elsewhere, as on a GPU, torch's own operations do the work."""
    return tensor.is_cpu and tensor.dtype in _COMPILED_TYPES


def empty(like: Tensor, *shape: int) -> Tensor:
    """NumPy asks the system for huge pages, so its large arrays are far quicker to first fill."""
    size = math.prod(shape)
    if 4 * size < HUGE_PAGE_BYTES or not is_compiled_for(like):
        return like.new_empty(shape)
    spare = torch.from_numpy(np.empty(size + 16, _COMPILED_TYPES[like.dtype]))
    # Rows that start on a cache line touch fewer of them.
    start = -spare.data_ptr() % 64 // spare.element_size()
    # Not a view of `spare`: autograd forbids changing in place a view that a Function returns.
    strides = [math.prod(shape[axis + 1 :]) for axis in range(len(shape))]
    return like.new_empty(0).set_(spare.untyped_storage(), start, shape, strides)


class _Linear(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, signal: Tensor, apply: LinearMap, adjoint: LinearMap) -> Tensor:
        context.maps = adjoint, apply
        return apply(signal.detach().contiguous())

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None, None]:
        return linear(gradient, *context.maps), None, None


def linear(signal: Tensor, apply: LinearMap, adjoint: LinearMap) -> Tensor:
    """`apply(signal)`, with nothing kept for the backward pass."""
    return _Linear.apply(signal, apply, adjoint)


@dataclass(frozen=True, eq=False)
class Pattern:
    """Where the entries of a CSR matrix are."""

    starts: np.ndarray
    columns: np.ndarray
    shape: tuple[int, int]

    @cached_property
    def transposed(self) -> tuple["Pattern", np.ndarray]:
        """The transpose's pattern, and the positions here of its entries."""
        entries = (np.arange(len(self.columns)), self.columns, self.starts)
        flipped = sparse.csr_array(entries, self.shape).tocsc()
        starts, columns = flipped.indptr.astype(np.int64), flipped.indices.astype(np.int32)
        return Pattern(starts, columns, self.shape[::-1]), flipped.data

    @property
    def rows(self) -> np.ndarray:
        return np.repeat(np.arange(self.shape[0]), np.diff(self.starts))


@dataclass(frozen=True, eq=False)
class SparseMatrix:
    """A matrix for `matrix @ tensor`. Layers also take one as their signal, for sparse features.

    >>> SparseMatrix.of(sparse.csr_array([[0, 2], [0, 0]])) @ torch.ones(2, 1)
    tensor([[2.],
            [0.]])
    """

    pattern: Pattern
    values: np.ndarray
    _copies: dict[Any, Any] = field(default_factory=dict, init=False, repr=False)

    @classmethod
    def of(cls, matrix: Any) -> "SparseMatrix":
        """From anything that `scipy.sparse.csr_array` takes."""
        rows = sparse.csr_array(matrix)
        rows.check_format()
        pattern = Pattern(rows.indptr.astype(np.int64), rows.indices.astype(np.int32), rows.shape)
        return cls(pattern, rows.data.astype(np.result_type(rows.dtype, np.float32)))

    @property
    def shape(self) -> tuple[int, int]:
        return self.pattern.shape

    @cached_property
    def transposed(self) -> "SparseMatrix":
        pattern, positions = self.pattern.transposed
        return SparseMatrix(pattern, self.values.take(positions))

    def dropout(self, share: float, training: bool = True) -> "SparseMatrix":
        """Dropout that draws a random number only for the stored entries."""
        if not training or not share:
            return self
        kept = torch.rand(len(self.values)).numpy() >= share
        return replace(self, values=self.values * kept / (1 - share))

    def arrays(self, like: Tensor) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """What the kernels take."""
        if like.dtype not in self._copies:
            self._copies[like.dtype] = self.values.astype(_COMPILED_TYPES[like.dtype], copy=False)
        return self.pattern.starts, self.pattern.columns, self._copies[like.dtype]

    def entries(self, like: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Rows, columns and values, on the tensor's device."""
        key = (like.dtype, like.device)
        if key not in self._copies:
            ends = np.stack([self.pattern.rows, self.pattern.columns])
            with torch.inference_mode(False):
                rows, columns = torch.from_numpy(ends).to(like.device)
                self._copies[key] = rows, columns, torch.from_numpy(self.values).to(like)
        return self._copies[key]

    def step(
        self,
        target: Slot,
        source: Slot,
        scale: float = 1.0,
        plus: Slot | None = None,
        minus: Slot | None = None,
    ) -> None:
        """target = scale · A source + plus − minus, in one pass. The target may be `minus`."""
        into, term = target
        if is_compiled_for(into):
            slots = [(slot or (into, -1)) for slot in (target, source, plus, minus)]
            views = [(tensor.numpy(), index) for tensor, index in slots]
            kernels.recurrence_step(*self.arrays(into), *views[:2], float(scale), *views[2:])
            return
        rows, columns, values = self.entries(into)
        total = plus[0][:, plus[1]].clone() if plus else torch.zeros_like(into[:, term])
        total.index_add_(0, rows, values[:, None] * source[0][columns, source[1]], alpha=scale)
        into[:, term] = total - minus[0][:, minus[1]] if minus else total

    def __matmul__(self, signal: Tensor) -> Tensor:
        if signal.ndim != 2 or len(signal) != self.shape[1]:
            raise InputError(f"A {self.shape} matrix cannot multiply shape {tuple(signal.shape)}.")
        return linear(signal, self._times, lambda gradient: self.transposed._times(gradient))

    def _times(self, signal: Tensor) -> Tensor:
        product = empty(signal, self.shape[0], signal.shape[1])
        self.step((product[:, None], 0), (signal[:, None], 0))
        return product
