"""Convolutions on geodesic patches: fixed polar bins, or MoNet's learned Gaussians.

θ starts from a direction that the surface defines (`mesh/alignment.py`), so that neither a rigid
motion nor a renumbering of the vertices changes an output. A `radius` is a share of √area; without
one, each patch reaches just past its vertex's first ring.
"""

import math
from typing import Any

import numpy as np
import torch
from torch import Tensor

from crispgraph.core.errors import InputError
from crispgraph.mesh.alignment import AlignedPatches, aligned_patches
from crispgraph.mesh.mesh import Mesh, check_mesh
from crispgraph.nn.bases.patch import PatchBasis, Patches
from crispgraph.nn.layers.base import GraphConv, Signal, check_rows
from crispgraph.nn.layers.monet import MoNetConv
from crispgraph.nn.sparse.matrix import SparseMatrix


def _patches(aligned: AlignedPatches, gain: float) -> Patches:
    """A bin or a Gaussian covers a small part of its patch, which the gain makes up for."""
    offsets = aligned.rho * aligned.bearings
    places = np.arange(len(offsets), dtype=np.uint32)
    coordinates = np.stack([offsets.real, offsets.imag]).T
    return Patches(SparseMatrix.of(gain * aligned.weights), coordinates, places)


def polar_bins(aligned: AlignedPatches, rings: int, sectors: int) -> np.ndarray:
    """(entries, rings × sectors): each point is shared linearly among the nearest bins."""
    ring = np.clip(aligned.rho * rings - 0.5, 0, rings - 1)
    radial = np.maximum(1 - abs(ring[:, None] - np.arange(rings)), 0)
    turns = np.angle(aligned.bearings)[:, None] * sectors / (2 * np.pi) - np.arange(sectors)
    angular = np.maximum(1 - abs(turns - sectors * np.round(turns / sectors)), 0)
    certainty = abs(aligned.bearings)[:, None]
    angular = certainty * angular + (1 - certainty) / sectors
    return (radial[:, :, None] * angular[:, None]).reshape(len(ring), -1)


class _OnMesh(GraphConv):
    def _check_shape(self, signal: Signal, graph: Any) -> None:
        check_mesh(graph)
        check_rows(signal, graph.n_vertices, self.in_channels, "mesh", "vertex")


class GeodesicConv(_OnMesh):
    """Geodesic CNN (Masci et al. 2015): yᵢ = max over s of Σᵣₜ (Dᵣₜ x)ᵢ W[r, t − s] + b.

    Dᵣₜ integrates over ring r and sector t of each patch, and s turns the filter by whole sectors.

    >>> corner = Mesh(np.eye(4, 3), [[0, 1, 2], [0, 3, 1], [1, 3, 2], [2, 3, 0]])
    >>> GeodesicConv(3, 8)(torch.ones(4, 3), corner).shape
    torch.Size([4, 8])
    """

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        rings: int = 2,
        sectors: int = 6,
        *,
        radius: float | None = None,
        bias: bool = True,
        generator: torch.Generator | None = None,
    ) -> None:
        if rings < 1 or sectors < 2:
            raise InputError("A geodesic patch needs at least one ring and two sectors.")
        super().__init__(in_channels, out_channels, rings * sectors, bias=bias, generator=generator)
        self.rings, self.sectors, self.radius = rings, sectors, radius

    def basis(self, graph: Mesh) -> PatchBasis:
        @torch.inference_mode(False)
        def build() -> PatchBasis:
            aligned = aligned_patches(graph, self.radius)
            table = torch.from_numpy(polar_bins(aligned, self.rings, self.sectors))
            return PatchBasis(_patches(aligned, self.terms), table.to(self.weight))

        key = (self.rings, self.sectors, self.radius, self.weight.dtype, self.weight.device)
        return graph.derived(("polar bins", *key), build)

    def _filters(self) -> Tensor:
        bins = self.weight.unflatten(1, (self.rings, self.sectors))
        return torch.cat([bins.roll(turn, dims=2) for turn in range(self.sectors)]).flatten(1, 2)

    def forward(self, signal: Signal, graph: Mesh) -> Tensor:
        self._check(signal, graph)
        turned = self._convolve(signal, self.basis(graph))
        return self._biased(turned.unflatten(-1, (self.sectors, -1)).amax(dim=-2))


class GeodesicMoNetConv(_OnMesh, MoNetConv):
    """`MoNetConv` on a mesh, with u = (ρ cos θ, ρ sin θ) in radii, which has no seam at θ = ±π.

    The Gaussians start as one in the middle and a ring of the others.

    >>> corner = Mesh(np.eye(4, 3), [[0, 1, 2], [0, 3, 1], [1, 3, 2], [2, 3, 0]])
    >>> GeodesicMoNetConv(3, 8, terms=7)(torch.ones(4, 3), corner).shape
    torch.Size([4, 8])
    """

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        terms: int = 7,
        *,
        radius: float | None = None,
        root: bool = True,
        bias: bool = True,
        generator: torch.Generator | None = None,
    ) -> None:
        super().__init__(
            in_channels, out_channels, terms, root=root, bias=bias, generator=generator
        )
        self.radius = radius
        angles = torch.linspace(0, 2 * math.pi, terms)
        with torch.no_grad():
            self.gaussians.means[:] = 0.6 * torch.stack([angles.cos(), angles.sin()], dim=1)
            self.gaussians.means[0] = 0
            self.gaussians.whitening[:] = 1.5 * math.sqrt(terms) * torch.eye(2)

    def patches(self, graph: Mesh) -> Patches:
        return graph.derived(
            ("gaussian patches", self.radius, self.terms),
            lambda: _patches(aligned_patches(graph, self.radius), self.terms),
        )
