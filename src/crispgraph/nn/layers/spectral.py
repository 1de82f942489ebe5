"""Filters on the Laplacian's eigenvectors (Bruna et al. 2014; Henaff, Bruna and LeCun 2015)."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor

from crispgraph.core.errors import InputError
from crispgraph.core.spectrum import Spectrum
from crispgraph.graph.batch import members
from crispgraph.graph.graph import Graph
from crispgraph.graph.laplacians import kind_named
from crispgraph.nn.convolution import TwoWayBasis
from crispgraph.nn.layers.base import GraphConv, Signal, glorot, kept_on


@dataclass(frozen=True)
class _Gains(TwoWayBasis):
    """Φ βₖ(Λ) Φᵀ as it acts on Fourier coefficients: gains of shape (frequencies, terms, 1)."""

    gains: Tensor

    def __call__(self, signal: Tensor) -> Tensor:
        return self.gains * signal[:, None]

    def collect(self, parts: Tensor) -> Tensor:
        return (self.gains * parts).sum(dim=1)


class _FourierConv(GraphConv):
    """Transforms each member of a batch with its own eigenvectors, filters, and transforms back."""

    eigenvectors: int | None
    kind: str

    def forward(self, signal: Signal, graph: Graph) -> Tensor:
        self._check(signal, graph)
        if not isinstance(signal, Tensor):
            raise InputError(f"{type(self).__name__} takes a dense signal. Pass a tensor.")
        graphs = members(graph)
        pieces = signal.split([member.n_nodes for member in graphs], dim=-2)
        return self._biased(torch.cat(list(map(self._on_one, pieces, graphs)), dim=-2))

    def _on_one(self, signal: Tensor, graph: Graph) -> Tensor:
        count = min(self.eigenvectors or graph.n_nodes, graph.n_nodes)
        spectrum = graph.spectrum(count, self.kind)
        key = count, self.kind
        vectors = kept_on(graph, ("fourier", key), spectrum.eigenvectors.copy, signal)
        mass = kept_on(graph, ("mass", key), spectrum.mass[:, None].copy, signal)
        return vectors @ self._filter(vectors.T @ (mass * signal), spectrum, graph)

    def _filter(self, coefficients: Tensor, spectrum: Spectrum, graph: Graph) -> Tensor:
        raise NotImplementedError

    def _held_terms(self) -> int:
        return 1


class SpectralConv(_FourierConv):
    """Spectral CNN: Y = Σₖ φₖ φₖᵀ X Wₖ + b, a free gain for each of the lowest eigenvectors.

    The filters are not local, and mean something else on another graph.

    >>> SpectralConv(3, 8, eigenvectors=2)(torch.ones(2, 3), Graph.from_edges([(0, 1)])).shape
    torch.Size([2, 8])
    """

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        eigenvectors: int,
        *,
        kind: str = "symmetric",
        bias: bool = True,
        generator: torch.Generator | None = None,
    ) -> None:
        super().__init__(in_channels, out_channels, eigenvectors, bias=bias, generator=generator)
        self.eigenvectors, self.kind = eigenvectors, kind_named(kind)
        _start_as_one_term(self, generator)

    def _filter(self, coefficients: Tensor, spectrum: Spectrum, graph: Graph) -> Tensor:
        # Term k touches coefficient k alone, so the sum over the terms needs no computing.
        weight = self.weight[:, : coefficients.shape[-2]]
        return torch.einsum("...ki,oki->...ko", coefficients, weight)


class SplineConv(_FourierConv):
    """Y = Σₖ Φ βₖ(Λ) Φᵀ X Wₖ + b, for `terms` cubic B-splines βₖ. Smooth gains are local.

    With every eigenvector, the splines span [0, graph.eigenvalue_bound], so a filter carries over
    to other graphs. That takes nodes² memory and must be asked for, by `eigenvectors=None`. With
    fewer, they span the eigenvalues that are kept.

    >>> SplineConv(3, 8, 5, eigenvectors=None)(torch.ones(2, 3), Graph.from_edges([(0, 1)])).shape
    torch.Size([2, 8])
    """

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        terms: int,
        eigenvectors: int | None = 128,
        *,
        kind: str = "symmetric",
        **options: Any,
    ) -> None:
        super().__init__(in_channels, out_channels, terms, **options)
        if eigenvectors is not None and eigenvectors < 1:
            raise InputError("Keep at least one eigenvector, or pass None for all of them.")
        self.eigenvectors, self.kind = eigenvectors, kind_named(kind)
        _start_as_one_term(self, options.get("generator"))

    def _filter(self, coefficients: Tensor, spectrum: Spectrum, graph: Graph) -> Tensor:
        def build() -> np.ndarray:
            values = spectrum.eigenvalues
            is_whole = len(values) == graph.n_nodes
            top = graph.eigenvalue_bound(self.kind) if is_whole else values[-1] or 1.0
            return splines(values / top, self.terms)

        key = "splines", self.terms, self.eigenvectors, self.kind
        gains = kept_on(graph, key, build, coefficients)
        return self._convolve(coefficients, _Gains(gains[:, :, None]))


def splines(positions: np.ndarray, terms: int) -> np.ndarray:
    """(positions, terms): B-splines of degree up to 3, evenly spaced on [0, 1]. Rows sum to 1."""
    from scipy.interpolate import BSpline  # slow to import

    degree = min(3, terms - 1)
    knots = np.pad(np.linspace(0, 1, terms - degree + 1), degree, mode="edge")
    return BSpline.design_matrix(positions.clip(0, 1), knots, degree).toarray()


def _start_as_one_term(layer: GraphConv, generator: torch.Generator | None) -> None:
    """The terms share out the frequencies, so each starts at the scale of a lone matrix."""
    shape = (layer.out_channels, layer.in_channels)
    matrices = [glorot(*shape, generator=generator).data for _ in range(layer.terms)]
    layer.weight.data = torch.stack(matrices, dim=1)
