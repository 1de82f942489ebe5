"""Patch operators: each neighbour is weighted by functions of its local coordinates.

Nothing here knows what the coordinates mean: degrees on a graph, or (ρ, θ) on a surface.
"""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import torch
from jaxtyping import Float
from scipy import sparse
from torch import Tensor

from crispgraph.nn.convolution import TwoWayBasis
from crispgraph.nn.sparse import kernels
from crispgraph.nn.sparse.lanes import LANES
from crispgraph.nn.sparse.matrix import SparseMatrix, empty, is_compiled_for
from crispgraph.nn.sparse.threads import over_rows
from crispgraph.nn.transfer import on_device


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
    _copies: dict[Any, Tensor] = field(default_factory=dict, init=False, repr=False)

    @cached_property
    def transposed(self) -> "Patches":
        places = self.places[self.matrix.pattern.positions]
        return Patches(self.matrix.transposed, self.coordinates, places)

    def points(self, like: Tensor) -> Tensor:
        """The coordinates, which are sent to each device only once."""
        if (key := (like.dtype, like.device)) not in self._copies:
            with torch.inference_mode(False):
                self._copies[key] = on_device(self.coordinates, like.device, like.dtype)
        return self._copies[key]

    def spread(self, table: Tensor, signal: Tensor) -> Tensor:
        into = empty(signal, self.matrix.shape[0], table.shape[1], signal.shape[1])
        if is_compiled_for(signal):
            return self._run(kernels.spread, table, signal, into)
        for term, values in enumerate(self._values(table)):
            into[:, term] = self.matrix.pattern.product(values, signal)
        return into

    def collect(self, table: Tensor, parts: Tensor) -> Tensor:
        into = empty(parts, self.matrix.shape[0], parts.shape[2])
        if is_compiled_for(parts):
            return self._run(kernels.collect, table, parts, into)
        into.zero_()
        for term, values in enumerate(self._values(table)):
            into += self.matrix.pattern.product(values, parts[:, term])
        return into

    def correlate(self, parts: Tensor, signal: Tensor) -> Tensor:
        if not is_compiled_for(parts):
            products = [self.matrix.pattern.inner_products(p, signal) for p in parts.unbind(1)]
            return self._by_place.transposed @ torch.stack(products, dim=1)
        # Where few places serve many entries, the lanes are added up once, at the end.
        places, terms = len(self.coordinates), parts.shape[1]
        lanes = LANES if places * LANES <= len(self.places) else 1
        sums = parts.new_zeros(places, terms, lanes)
        # On one thread, because the rows share their places.
        kernels.correlate(*self._arrays(parts, signal, sums))
        return sums.sum(dim=2)

    @cached_property
    def _by_place(self) -> SparseMatrix:
        """(entries, places), with each entry's aᵢⱼ at its place."""
        count, values = len(self.places), self.matrix.values.numpy()
        entries = values, self.places, np.arange(count + 1)
        return SparseMatrix.of(sparse.csr_array(entries, (count, len(self.coordinates))))

    def _values(self, table: Tensor) -> Tensor:
        """(terms, entries): those of each Aₖ."""
        return (self._by_place @ table).T

    def _arrays(self, *tensors: Tensor) -> tuple[np.ndarray, ...]:
        arrays = (tensor.detach().contiguous().numpy() for tensor in tensors)
        return *self.matrix.arrays(tensors[0]), self.places, *arrays

    def _run(self, kernel: Any, table: Tensor, given: Tensor, into: Tensor) -> Tensor:
        work = len(self.places) * table.shape[1] * given.shape[-1]
        over_rows(kernel, len(into), work, *self._arrays(table, given, into))
        return into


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
        return _PatchProduct.apply(table, given.contiguous(), self.patches)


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
