"""What the layers on graphs and meshes share: weights, checks and the layout of signals."""

import math
from collections.abc import Callable
from typing import Any

import array_api_compat.torch as xp
import numpy as np
import torch
from torch import Tensor

from crispgraph.core.errors import InputError
from crispgraph.core.memory import check_memory
from crispgraph.graph.graph import Graph, check_graph
from crispgraph.nn.convolution import TwoWayBasis, convolve, convolve_one
from crispgraph.nn.sparse.matrix import SparseMatrix
from crispgraph.nn.transfer import on_device

Signal = Tensor | SparseMatrix


def check_signal(signal: Signal, graph: Graph, channels: int | None = None) -> None:
    check_graph(graph)
    check_rows(signal, graph.n_nodes, channels, "graph", "node")


def check_rows(signal: Signal, rows: int, channels: int | None, domain: str, row: str) -> None:
    if not isinstance(signal, SparseMatrix) and not (
        isinstance(signal, Tensor) and signal.layout == torch.strided and signal.is_floating_point()
    ):
        raise InputError(
            "The signal must be a dense tensor of floats. Convert it with torch.as_tensor(signal, "
            "dtype=torch.float32), or sparse features with nn.SparseMatrix.of(scipy_matrix)."
        )
    shape = tuple(signal.shape)
    if len(shape) < 2 or shape[-2] != rows or channels not in (None, shape[-1]):
        raise InputError(
            f"The signal has shape {shape}, and this layer on this {domain} takes "
            f"(..., {rows}, {channels or 'channels'}): a row for each {row}."
        )


def batch_last(operation: Callable[[Tensor], Tensor], signal: Tensor) -> Tensor:
    """Apply an operation on (nodes, channels, batch) to a signal (..., nodes, channels)."""
    if signal.ndim == 2:
        return operation(signal.unsqueeze(2)).squeeze(2)
    output = operation(signal.flatten(0, -3).permute(1, 2, 0)).permute(2, 0, 1)
    return output.unflatten(0, signal.shape[:-2])


def product(matrix: SparseMatrix, signal: Tensor) -> Tensor:
    """`matrix @ signal` for a signal (..., nodes, channels)."""
    if signal.ndim == 2:
        return matrix @ signal
    return batch_last(lambda h: (matrix @ h.flatten(1)).unflatten(1, h.shape[1:]), signal)


def kept_on(graph: Graph, key: Any, build: Callable[[], np.ndarray], like: Tensor) -> Tensor:
    """An array that the graph keeps on the tensor's device; if of floats, in the tensor's type."""

    @torch.inference_mode(False)
    def send() -> Tensor:
        array = build()
        return on_device(array, like.device, like.dtype if array.dtype.kind == "f" else None)

    return graph.derived((key, like.dtype, like.device), send)


def glorot(*shape: int, generator: torch.Generator | None) -> torch.nn.Parameter:
    """Weights (out_channels, ..., in_channels) that keep the variance about level."""
    bound = math.sqrt(6 / (shape[0] + math.prod(shape[1:])))
    return torch.nn.Parameter(torch.empty(shape).uniform_(-bound, bound, generator=generator))


class GraphConv(torch.nn.Module):
    """Y = Σₖ Aₖ X Wₖ + b, for the basis that a subclass derives from the graph.

    `weight[:, k]` is Wₖ transposed. The activation is left to the caller.
    """

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        terms: int,
        *,
        bias: bool = True,
        generator: torch.Generator | None = None,
    ) -> None:
        super().__init__()
        if min(in_channels, out_channels, terms) < 1:
            raise InputError("A layer needs at least one term, and one channel in and out.")
        size = 4.0 * in_channels * out_channels * terms
        check_memory(size, "The layer's weights", "Use fewer terms or channels.")
        self.in_channels, self.out_channels, self.terms = in_channels, out_channels, terms
        self.weight = glorot(out_channels, terms, in_channels, generator=generator)
        self.bias = torch.nn.Parameter(torch.zeros(out_channels)) if bias else None

    def basis(self, graph: Any) -> TwoWayBasis:
        raise NotImplementedError

    def forward(self, signal: Signal, graph: Any) -> Tensor:
        """From (..., nodes, in_channels) to (..., nodes, out_channels)."""
        self._check(signal, graph)
        return self._biased(self._convolve(signal, self.basis(graph)))

    def _check_shape(self, signal: Signal, graph: Any) -> None:
        check_signal(signal, graph, self.in_channels)

    def _check(self, signal: Signal, graph: Any) -> None:
        self._check_shape(signal, graph)
        if isinstance(signal, SparseMatrix) or signal.is_cpu:
            rows = math.prod(signal.shape[:-1])
            width = self._held_terms() * min(self.in_channels, self.out_channels)
            size = 4.0 * rows * (width + self.out_channels)
            check_memory(size, "This layer", "Use fewer terms, channels or signals at a time.")

    def _held_terms(self) -> int:
        return self.terms

    def _convolve(self, signal: Signal, basis: TwoWayBasis) -> Tensor:
        filters = self._filters()
        if isinstance(signal, SparseMatrix) or signal.ndim == 2:
            return convolve_one(signal, basis, filters, isinstance(signal, SparseMatrix))
        return batch_last(lambda columns: convolve(xp, columns, basis, filters), signal)

    def _filters(self) -> Tensor:
        return self.weight

    def _biased(self, output: Tensor) -> Tensor:
        return output if self.bias is None else output + self.bias

    def extra_repr(self) -> str:
        return f"{self.in_channels}, {self.out_channels}, terms={self.terms}"
