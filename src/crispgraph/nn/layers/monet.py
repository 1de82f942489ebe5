"""MoNet (Monti et al. 2017): Gaussian patches, here over the degrees of an edge's ends."""

from dataclasses import replace
from typing import Any

import numpy as np
import torch
from torch import Tensor

from crispgraph.graph.graph import Graph
from crispgraph.graph.laplacians import or_one
from crispgraph.nn.bases.patch import Gaussians, PatchBasis, Patches
from crispgraph.nn.layers.base import GraphConv, Signal, glorot
from crispgraph.nn.layers.power import incoming


def degree_patches(graph: Graph) -> Patches:
    """uᵢⱼ = (nᵢ^-½, nⱼ^-½), where n counts a node's incoming edges, and aᵢⱼ = wᵢⱼ / Σⱼ wᵢⱼ.

    A graph has few distinct pairs of degrees, so the Gaussians cost next to nothing.
    """

    def build() -> Patches:
        graph.require("MoNetConv", undirected=False)
        matrix = incoming(graph)
        rows, columns = matrix.pattern.rows, matrix.pattern.columns
        counts, rank = np.unique(np.diff(matrix.pattern.starts), return_inverse=True)
        codes = rank[rows] * len(counts) + rank[columns]
        occurs = np.bincount(codes) > 0
        pairs = np.stack(np.divmod(np.flatnonzero(occurs), len(counts)), axis=1)
        weights = matrix.values.numpy()
        shares = torch.from_numpy(weights / np.bincount(rows, weights)[rows])
        places = (occurs.cumsum() - 1).astype(np.uint32)[codes]
        return Patches(replace(matrix, values=shares), or_one(counts)[pairs] ** -0.5, places)

    return graph.derived("degree patches", build)


class MoNetConv(GraphConv):
    """yᵢ = Σₖ Σⱼ aᵢⱼ wₖ(uᵢⱼ) xⱼ Wₖ + xᵢ W_root + b, for `terms` learned Gaussians wₖ.

    `degree_patches` defines u and a. With diagonal covariances and no edge weights, this is
    PyTorch Geometric's GMMConv on those coordinates.

    >>> MoNetConv(3, 8, terms=4)(torch.ones(2, 3), Graph.from_edges([(0, 1)])).shape
    torch.Size([2, 8])
    """

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        terms: int,
        *,
        root: bool = True,
        bias: bool = True,
        generator: torch.Generator | None = None,
    ) -> None:
        super().__init__(in_channels, out_channels, terms, bias=bias, generator=generator)
        self.gaussians = Gaussians(terms, dimensions=2, generator=generator)
        self.root = glorot(out_channels, in_channels, generator=generator) if root else None

    def patches(self, graph: Any) -> Patches:
        return degree_patches(graph)

    def basis(self, graph: Any) -> PatchBasis:
        patches = self.patches(graph)
        return PatchBasis(patches, self.gaussians(patches.points(self.weight)))

    def forward(self, signal: Signal, graph: Any) -> Tensor:
        if self.root is None:
            return super().forward(signal, graph)
        self._check(signal, graph)
        output = self._convolve(signal, self.basis(graph))
        if isinstance(signal, Tensor):
            return output + torch.nn.functional.linear(signal, self.root, self.bias)
        return self._biased(output + signal @ self.root.T)
