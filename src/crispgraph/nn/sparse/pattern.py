"""Where a sparse matrix has its entries, and its products in torch's own operations.

Those serve wherever the kernels do not. With CSR tensors, they too store nothing for each edge and
channel.
"""

import warnings
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import torch
from torch import Tensor

from crispgraph.core.compiling import compiled
from crispgraph.nn.transfer import on_device


def has_csr_products(tensor: Tensor) -> bool:
    """Apple's GPUs have none, and half precision has only some."""
    return tensor.device.type in ("cpu", "cuda") and tensor.dtype in (torch.float32, torch.float64)


@dataclass(frozen=True, eq=False)
class Pattern:
    """Row i has the entries from `starts[i]`, which is int64, in `columns`, which are int32."""

    starts: np.ndarray
    columns: np.ndarray
    shape: tuple[int, int]
    _copies: dict[Any, Tensor] = field(default_factory=dict, init=False, repr=False)

    @cached_property
    def _turned(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        return _transpose(self.starts, self.columns, self.shape[1])

    @cached_property
    def transposed(self) -> "Pattern":
        return Pattern(*self._turned[:2], self.shape[::-1])

    @property
    def positions(self) -> np.ndarray:
        """Those here of the transpose's entries."""
        return self._turned[2]

    @property
    def rows(self) -> np.ndarray:
        return np.repeat(np.arange(self.shape[0]), np.diff(self.starts))

    def on(self, device: torch.device, name: str) -> Tensor:
        """One of the arrays above, which is sent to each device only once."""
        if (device, name) not in self._copies:
            # A CSR tensor's two arrays must have one type.
            kind = torch.int32 if len(self.columns) < 2**31 else torch.int64
            self._copies[device, name] = on_device(getattr(self, name), device, kind)
        return self._copies[device, name]

    def product(self, values: Tensor, signal: Tensor) -> Tensor:
        """A X, for the matrix with these values."""
        if has_csr_products(signal):
            return self._csr(values) @ signal.contiguous()
        rows, columns = (self.on(signal.device, name) for name in ("rows", "columns"))
        total = signal.new_zeros(self.shape[0], signal.shape[1])
        return total.index_add_(0, rows, values[:, None] * signal[columns])

    def inner_products(self, left: Tensor, right: Tensor) -> Tensor:
        """⟨left[i], right[j]⟩ for each entry (i, j)."""
        if has_csr_products(left) and len(self.columns):
            blank = self._csr(left.new_zeros(len(self.columns)))
            pair = left.contiguous(), right.contiguous().T
            return torch.sparse.sampled_addmm(blank, *pair).values()
        rows, columns = (self.on(left.device, name) for name in ("rows", "columns"))
        return (left[rows] * right[columns]).sum(dim=1)

    def _csr(self, values: Tensor) -> Tensor:
        starts, columns = (self.on(values.device, name) for name in ("starts", "columns"))
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sparse CSR tensor support is in beta")
            # cuSPARSE ignores the values' strides, and a check would wait for the device.
            return torch.sparse_csr_tensor(
                starts, columns, values.contiguous(), self.shape, check_invariants=False
            )


@compiled(nogil=True)
def _transpose(
    starts: np.ndarray, columns: np.ndarray, width: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """A counting sort. On a batch of small graphs, SciPy's checks take ten times as long."""
    free = np.zeros(width + 2, np.int64)
    for column in columns:
        free[column + 2] += 1
    for column in range(width):
        free[column + 2] += free[column + 1]
    rows, positions = np.empty(len(columns), np.int32), np.empty(len(columns), np.int64)
    for row in range(len(starts) - 1):
        for entry in range(starts[row], starts[row + 1]):
            place = free[columns[entry] + 1]
            rows[place], positions[place] = row, entry
            free[columns[entry] + 1] += 1
    return free[:-1], rows, positions
