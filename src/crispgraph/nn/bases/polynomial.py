"""Polynomials of a sparse matrix: its powers, or its Chebyshev polynomials."""

from dataclasses import dataclass, replace

from torch import Tensor

from crispgraph.nn.convolution import TwoWayBasis
from crispgraph.nn.sparse.matrix import Slot, SparseMatrix, empty, linear


@dataclass(frozen=True)
class PolynomialBasis(TwoWayBasis):
    """A₀ = I, A₁ = M, and then Aₖ = M Aₖ₋₁, or Chebyshev's Aₖ = 2 M Aₖ₋₁ − Aₖ₋₂.

    The two ways to apply it are each other's adjoints, so neither stores anything.
    """

    matrix: SparseMatrix
    terms: int
    chebyshev: bool = False

    def __call__(self, signal: Tensor) -> Tensor:
        return linear(signal, self._spread, lambda parts: self._transposed()._collect(parts))

    def collect(self, parts: Tensor) -> Tensor:
        return linear(parts, self._collect, lambda signal: self._transposed()._spread(signal))

    def _transposed(self) -> "PolynomialBasis":
        return replace(self, matrix=self.matrix.transposed)

    def _scale(self, term: int) -> float:
        return 2.0 if self.chebyshev and term > 1 else 1.0

    def _spread(self, signal: Tensor) -> Tensor:
        stack = empty(signal, len(signal), self.terms, signal.shape[1])
        stack[:, 0] = signal
        for term in range(1, self.terms):
            older = (stack, term - 2) if self.chebyshev and term > 1 else None
            self.matrix.step((stack, term), (stack, term - 1), self._scale(term), minus=older)
        return stack

    def _collect(self, parts: Tensor) -> Tensor:
        """Clenshaw's rule, which for powers is Horner's, in two buffers that take turns."""
        nodes, _, width = parts.shape
        if self.terms == 1:
            return parts[:, 0].clone()
        buffers = [empty(parts, nodes, width) for _ in range(min(self.terms - 1, 2))]
        newer: Slot = (parts, self.terms - 1)
        older: Slot | None = None
        for term in reversed(range(self.terms - 1)):
            target = (buffers[term % 2][:, None], 0)
            self.matrix.step(target, newer, self._scale(term + 1), (parts, term), older)
            newer, older = target, newer if self.chebyshev else None
        return buffers[0]


def diffused(matrix: SparseMatrix, signal: Tensor, hops: int, onward: float, kept: float) -> Tensor:
    """Z after `hops` turns of Z ← onward · M Z + kept · X, from Z = X."""

    def turns(matrix: SparseMatrix, signal: Tensor) -> Tensor:
        buffers = [empty(signal, *signal.shape) for _ in range(2)]
        slots = [(buffer[:, None], 0) for buffer in buffers]
        latest, added = (signal[:, None], 0), (kept * signal[:, None], 0)
        for left in reversed(range(hops)):
            matrix.step(slots[left % 2], latest, onward, added)
            latest = slots[left % 2]
        return buffers[0]

    if matrix.shape != (len(signal),) * 2:
        raise ValueError(f"A {matrix.shape} matrix cannot diffuse shape {tuple(signal.shape)}.")
    return linear(signal, lambda x: turns(matrix, x), lambda x: turns(matrix.transposed, x))


@dataclass(frozen=True)
class SingleBasis(TwoWayBasis):
    """One sparse matrix."""

    matrix: SparseMatrix

    def __call__(self, signal: Tensor) -> Tensor:
        return (self.matrix @ signal)[:, None]

    def collect(self, parts: Tensor) -> Tensor:
        return self.matrix @ parts.squeeze(1)
