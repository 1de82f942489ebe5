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
from crispgraph.nn.dropout import dropout
from crispgraph.nn.sparse import kernels
from crispgraph.nn.sparse.lanes import lanes_for
from crispgraph.nn.sparse.pattern import Pattern
from crispgraph.nn.sparse.threads import over_rows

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
    if not signal.requires_grad:
        return apply(signal.contiguous())
    return _Linear.apply(signal, apply, adjoint)


@dataclass(frozen=True, eq=False)
class SparseMatrix:
    """A matrix for `matrix @ tensor`. Layers also take one as their signal, for sparse features.

    >>> SparseMatrix.of(sparse.csr_array([[0, 2], [0, 0]])) @ torch.ones(2, 1)
    tensor([[2.],
            [0.]])
    """

    pattern: Pattern
    values: Tensor
    _copies: dict[Any, Tensor] = field(default_factory=dict, init=False, repr=False)

    @classmethod
    def of(cls, matrix: Any) -> "SparseMatrix":
        """From anything that `scipy.sparse.csr_array` takes."""
        rows = matrix if isinstance(matrix, sparse.csr_array) else sparse.csr_array(matrix)
        rows.check_format()
        pattern = Pattern(rows.indptr.astype(np.int64), rows.indices.astype(np.int32), rows.shape)
        values = rows.data.astype(np.float32 if rows.dtype == np.float32 else np.float64)
        return cls(pattern, torch.from_numpy(values))

    @property
    def shape(self) -> tuple[int, int]:
        return self.pattern.shape

    @cached_property
    def transposed(self) -> "SparseMatrix":
        positions = self.pattern.on(self.values.device, "positions")
        return SparseMatrix(self.pattern.transposed, self.values.index_select(0, positions))

    def to(self, device: torch.device | str) -> "SparseMatrix":
        """With its values there, so that `dropout` works there. Products need no such call."""
        return replace(self, values=self.values.to(device))

    def dropout(self, share: float, training: bool = True) -> "SparseMatrix":
        """Dropout that draws random numbers only for the stored entries."""
        return replace(self, values=dropout(self.values, share)) if training and share else self

    def values_like(self, tensor: Tensor) -> Tensor:
        if (key := (tensor.dtype, tensor.device)) not in self._copies:
            self._copies[key] = self.values.to(tensor, non_blocking=tensor.is_cuda)
        return self._copies[key]

    def arrays(self, like: Tensor) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """What the kernels take."""
        return self.pattern.starts, self.pattern.columns, self.values_like(like).numpy()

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
            rows, _, width = into.shape
            kernel = kernels.recurrence_step(lanes_for(width))
            absent = into.numpy(), -1
            slots = [(s[0].numpy(), s[1]) if s else absent for s in (target, source, plus, minus)]
            arguments = *self.arrays(into), *slots[:2], float(scale), *slots[2:]
            over_rows(kernel, rows, len(self.pattern.columns) * width, *arguments)
            return
        total = self.pattern.product(self.values_like(into), source[0][:, source[1]])
        if plus:
            torch.add(plus[0][:, plus[1]], total, alpha=scale, out=total)
        elif scale != 1:
            total *= scale
        if minus:
            total -= minus[0][:, minus[1]]
        into[:, term] = total

    def __matmul__(self, signal: Tensor) -> Tensor:
        if signal.ndim != 2 or len(signal) != self.shape[1]:
            raise InputError(f"A {self.shape} matrix cannot multiply shape {tuple(signal.shape)}.")
        return linear(signal, self._times, lambda gradient: self.transposed._times(gradient))

    def _times(self, signal: Tensor) -> Tensor:
        if not is_compiled_for(signal):
            return self.pattern.product(self.values_like(signal), signal)
        product = empty(signal, self.shape[0], signal.shape[1])
        self.step((product[:, None], 0), (signal[:, None], 0))
        return product
