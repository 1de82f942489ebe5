"""Unconstrained learned connectivity: the baseline L of Sahbi 2021, section 3."""

import torch

from crispgraph.nn.bases.dense import DenseBasis
from crispgraph.nn.constraints import Operators


class FreeBasis(DenseBasis):
    """Every entry of every Aₖ is a parameter."""

    def __init__(self, nodes: int, terms: int, *, generator: torch.Generator | None = None) -> None:
        super().__init__(nodes, terms)
        self.matrices = torch.nn.Parameter(
            torch.randn(terms, nodes, nodes, generator=generator) / nodes**0.5
        )

    def operators(self) -> Operators:
        return self.matrices
