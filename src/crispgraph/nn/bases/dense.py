"""Bases over few enough nodes that their matrices are best applied as a dense product."""

import array_api_compat.torch as xp
import torch
from jaxtyping import Float
from torch import Tensor

from crispgraph.nn.constraints import Operators
from crispgraph.nn.convolution import dense_aggregate


class DenseBasis(torch.nn.Module):
    """K matrices Aₖ; `Aₖ[i, j]` is the share of node j's signal that node i receives."""

    def __init__(self, nodes: int, terms: int) -> None:
        super().__init__()
        if nodes < 1 or terms < 1:
            raise ValueError("A basis needs at least one node and one term.")
        self.nodes = nodes
        self.terms = terms

    def operators(self) -> Operators:
        raise NotImplementedError

    def anneal(self, progress: float) -> None:
        """Tell the basis how far training is, from 0 to 1. Call it before each step."""

    def forward(
        self, signal: Float[Tensor, "nodes width"]
    ) -> Float[Tensor, "receivers terms width"]:
        return dense_aggregate(xp, self.operators())(signal)


class FixedBasis(DenseBasis):
    """Given matrices, which training leaves alone."""

    matrices: Tensor

    def __init__(self, operators: Operators) -> None:
        super().__init__(nodes=operators.shape[1], terms=len(operators))
        self.register_buffer("matrices", operators)

    def operators(self) -> Operators:
        return self.matrices
