"""The power map: the handcrafted baseline H of Sahbi 2021, section 3."""

import torch
from jaxtyping import Float
from torch import Tensor

from crispgraph.nn.bases.dense import FixedBasis


class PowerBasis(FixedBasis):
    """Aₖ = Aᵏ, for `terms` values of k counted from `first_power`.

    >>> PowerBasis(torch.tensor([[0.0, 2.0], [2.0, 0.0]]), terms=3).operators()[2]
    tensor([[4., 0.],
            [0., 4.]])
    """

    def __init__(
        self, adjacency: Float[Tensor, "nodes nodes"], terms: int, first_power: int = 0
    ) -> None:
        powers = range(first_power, first_power + terms)
        super().__init__(torch.stack([torch.linalg.matrix_power(adjacency, k) for k in powers]))
