"""The convolution as an ordinary torch module."""

import array_api_compat.torch as xp
import torch
from jaxtyping import Float
from torch import Tensor

from crispgraph.nn.bases.dense import DenseBasis
from crispgraph.nn.convolution import convolve


class BasisConv(torch.nn.Module):
    """Y = Σₖ Aₖ X Wₖ + b (Sahbi 2021, eq. 2), with the activation left to the caller.

    `weight[:, k]` is Wₖ transposed.

    >>> from crispgraph.nn import CrispBasis
    >>> BasisConv(3, 8, CrispBasis(nodes=21, terms=2))(torch.ones(5, 21, 3)).shape
    torch.Size([5, 21, 8])
    """

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        basis: DenseBasis,
        *,
        generator: torch.Generator | None = None,
    ) -> None:
        super().__init__()
        self.basis = basis
        weight = torch.randn(out_channels, basis.terms, in_channels, generator=generator)
        self.weight = torch.nn.Parameter(weight / (basis.terms * in_channels) ** 0.5)
        self.bias = torch.nn.Parameter(torch.zeros(out_channels))

    def forward(
        self, signal: Float[Tensor, "*batch nodes in_channels"]
    ) -> Float[Tensor, "*batch nodes out_channels"]:
        batch_last = signal.reshape(-1, *signal.shape[-2:]).permute(1, 2, 0)
        output = convolve(xp, batch_last, self.basis, self.weight).permute(2, 0, 1)
        return output.reshape(*signal.shape[:-1], -1) + self.bias
