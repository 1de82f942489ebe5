"""Patch operators: each neighbour is weighted by functions of its local coordinates.

Nothing here knows what the coordinates mean: degrees on a graph, or (ρ, θ) on a surface.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import torch
from jaxtyping import Float
from torch import Tensor

from crispgraph.nn.convolution import TwoWayBasis
from crispgraph.nn.sparse import kernels
from crispgraph.nn.sparse.lanes import LANES
from crispgraph.nn.sparse.matrix import SparseMatrix, empty, is_compiled_for


@dataclass(frozen=True, eq=False)
class Patches:
    """Each node's neighbours and where they lie.

    Attributes:
        matrix: aᵢⱼ, the weight with which node i integrates over its neighbour j.
        coordinates: (places, dimensions). Entries with the same coordinates may share a place,
            for which the weighting functions are then evaluated once.
        places: for each stored entry of the matrix, its row of `coordinates`, as uint32.
    """

    matrix: SparseMatrix
    coordinates: np.ndarray
    places: np.ndarray

    @cached_property
    def transposed(self) -> "Patches":
        _, positions = self.matrix.pattern.transposed
        return Patches(self.matrix.transposed, self.coordinates, self.places[positions])

    def run(self, kernel: Any, first: Tensor, second: Tensor, into: Tensor) -> Tensor:
        arrays = (tensor.detach().contiguous().numpy() for tensor in (first, second, into))
        kernel(*self.matrix.arrays(into), self.places, *arrays)
        return into

    def spread(self, table: Tensor, signal: Tensor) -> Tensor:
        into = empty(signal, self.matrix.shape[0], table.shape[1], signal.shape[1])
        return self.run(kernels.spread, table, signal, into)

    def collect(self, table: Tensor, parts: Tensor) -> Tensor:
        into = empty(parts, self.matrix.shape[0], parts.shape[2])
        return self.run(kernels.collect, table, parts, into)

    def correlate(self, parts: Tensor, signal: Tensor) -> Tensor:
        # Where few places serve many entries, the lanes are added up once, at the end.
        places, terms = len(self.coordinates), parts.shape[1]
        lanes = LANES if places * LANES <= len(self.places) else 1
        sums = parts.new_zeros(places, terms, lanes)
        return self.run(kernels.correlate, parts, signal, sums).sum(dim=2)


class _PatchProduct(torch.autograd.Function):
    """Spreads a signal (nodes, width), or collects parts (nodes, terms, width)."""

    @staticmethod
    def forward(context: Any, table: Tensor, given: Tensor, patches: Patches) -> Tensor:
        context.save_for_backward(table, given)
        context.patches = patches
        return (patches.spread if given.ndim == 2 else patches.collect)(table, given)

    @staticmethod
    @torch.autograd.function.once_differentiable
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        (table, given), patches = context.saved_tensors, context.patches
        flipped, gradient = patches.transposed, gradient.contiguous()
        of_table = of_given = None
        if context.needs_input_grad[0]:
            side, pair = (
                (patches, (gradient, given)) if given.ndim == 2 else (flipped, (given, gradient))
            )
            of_table = side.correlate(*pair)
        if context.needs_input_grad[1]:
            of_given = (flipped.collect if given.ndim == 2 else flipped.spread)(table, gradient)
        return of_table, of_given, None


@dataclass(frozen=True)
class PatchBasis(TwoWayBasis):
    """Aₖ[i, j] = aᵢⱼ wₖ(uᵢⱼ), where `table[place, k]` is wₖ at that place's coordinates."""

    patches: Patches
    table: Tensor

    def __call__(self, signal: Tensor) -> Tensor:
        return self._apply(signal)

    def collect(self, parts: Tensor) -> Tensor:
        return self._apply(parts)

    def _apply(self, given: Tensor) -> Tensor:
        table = self.table.to(given.dtype)
        senders, (places, terms) = self.patches.matrix.shape[1], table.shape
        fits = given.shape[:-1] in ((senders,), (senders, terms))
        if not fits or places != len(self.patches.coordinates):
            raise ValueError(f"Shapes {given.shape} and {table.shape} do not fit these patches.")
        if is_compiled_for(given):
            return _PatchProduct.apply(table, given.contiguous(), self.patches)
        rows, columns, values = self.patches.matrix.entries(given)
        weights = values[:, None] * table[self.patches.places.astype(np.int64)]
        formula = "ek,ew->ekw" if given.ndim == 2 else "ek,ekw->ew"
        messages = torch.einsum(formula, weights, given[columns])
        total = messages.new_zeros(self.patches.matrix.shape[0], *messages.shape[1:])
        return total.index_add(0, rows, messages)


class Gaussians(torch.nn.Module):
    """wₖ(u) = exp(−½ (u − μₖ)ᵀ Σₖ⁻¹ (u − μₖ)), with learned means and full covariances.

    Σₖ⁻¹ = Rₖ Rₖᵀ for the parameter `whitening` Rₖ, so it stays positive semi-definite. The
    Gaussians start at random in the unit cube, with the given width.
    """

    def __init__(
        self,
        terms: int,
        dimensions: int,
        width: float = 0.5,
        *,
        generator: torch.Generator | None = None,
    ) -> None:
        super().__init__()
        self.means = torch.nn.Parameter(torch.rand(terms, dimensions, generator=generator))
        # Models load on the meta device, where torch's own arithmetic takes a second to import.
        round_ones = np.tile(np.eye(dimensions) / width, (terms, 1, 1))
        self.whitening = torch.nn.Parameter(torch.tensor(round_ones, dtype=self.means.dtype))

    def forward(self, points: Float[Tensor, "places dimensions"]) -> Float[Tensor, "places terms"]:
        # As a quadratic form in (u, 1), the exponents of all the Gaussians are one product.
        affine = torch.cat([self.whitening, -self.means[:, None] @ self.whitening], dim=1)
        lifted = torch.nn.functional.pad(points.T, (0, 0, 0, 1), value=1.0)
        monomials = (lifted[:, None] * lifted).flatten(0, 1)
        exponents = monomials.T @ (-0.5 * affine @ affine.mT).flatten(1).T
        # Past this the weight is nothing, and subnormal numbers would slow every later product.
        return exponents.clamp(min=-50.0).exp_()
