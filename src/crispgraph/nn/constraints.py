"""Reparametrisations that impose orthogonality and stochasticity (Sahbi 2021, section 2.2)."""

import math

import numpy as np
import torch
from jaxtyping import Float
from torch import Tensor

Operators = Float[Tensor, "terms nodes nodes"]


def crispmax(scores: Operators, gamma: float) -> Operators:
    """Aₖ = exp(γÂₖ) ⊘ Σᵣ exp(γÂᵣ). As γ grows, each entry goes to a single Aₖ."""
    return torch.softmax(gamma * scores, dim=0)


def column_stochastic(scores: Operators, gamma: float = 1.0) -> Operators:
    """Aₖ = exp(γÂₖ), each column divided by its sum. The paper has γ = 1, which gives no zeros."""
    return torch.softmax(gamma * scores, dim=1)


def orthogonality_error(operators: Operators | Float[np.ndarray, "terms nodes nodes"]) -> float:
    """The least ε for which the basis is ε-orthogonal: the largest entry of any Aₖ ⊙ Aₖ′, k ≠ k′.

    Definition 1 of the paper. It also takes a NumPy array, such as a model's `connectivity_`.

    >>> orthogonality_error(torch.full((2, 3, 3), 0.5))
    0.25
    """
    magnitudes = torch.as_tensor(operators).detach().abs()
    if len(magnitudes) < 2:
        return 0.0
    return float(magnitudes.topk(2, dim=0).values.prod(dim=0).max())


def gamma_bound(terms: int, delta: float, epsilon: float) -> float:
    """The γ from which crispmax is ε-orthogonal, if each entry's best score leads by δ.

    Proposition 1 of the paper: γ ≥ ln(K √(1 − 2ε) / (1 − √(1 − 2ε)) + 1) / δ.

    >>> round(gamma_bound(terms=2, delta=0.01, epsilon=0.01), 1)
    528.8
    """
    if terms < 1 or delta <= 0 or not 0 < epsilon < 0.5:
        raise ValueError("The bound needs terms ≥ 1, delta > 0 and 0 < epsilon < 0.5.")
    root = math.sqrt(1 - 2 * epsilon)
    return math.log(terms * root / (1 - root) + 1) / delta
