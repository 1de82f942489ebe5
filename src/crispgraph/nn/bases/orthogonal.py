"""Learned orthogonal connectivity: L+orth of Sahbi 2021, section 2.2."""

import torch
from torch import Tensor

from crispgraph.nn.bases.dense import DenseBasis
from crispgraph.nn.constraints import Operators, crispmax, gamma_bound


class OrthogonalBasis(DenseBasis):
    """Aₖ = crispmax(Â + noise, γ), with γ annealed linearly to the bound of Proposition 1.

    The bound assumes a margin δ between scores, which ties defeat. So once `anneal` passes
    `fix_at`, the matrices are rounded to meet the constraints exactly and stay that way, and the
    rest of the network has the remaining steps to adapt.

    Args:
        delta: the margin δ, and the size of the noise that breaks ties in training mode.
        epsilon: the ε that the final γ aims for.
        fix_at: the share of training after which the matrices are fixed.
    """

    fixed: Tensor
    gamma: Tensor

    def __init__(
        self,
        nodes: int,
        terms: int,
        *,
        delta: float = 0.01,
        epsilon: float = 0.01,
        fix_at: float = 0.5,
        generator: torch.Generator | None = None,
    ) -> None:
        super().__init__(nodes, terms)
        self.delta = delta
        self.final_gamma = gamma_bound(terms, delta, epsilon)
        self.fix_at = fix_at
        self.generator = generator
        self.scores = torch.nn.Parameter(
            delta * torch.randn(terms, nodes, nodes, generator=generator)
        )
        self.register_buffer("gamma", torch.tensor(1.0))
        self.register_buffer("fixed", torch.zeros(terms, nodes, nodes))

    def anneal(self, progress: float) -> None:
        self.gamma.fill_(self.final_gamma * progress)
        if progress >= self.fix_at and not self.fixed.any():
            self.fixed.copy_(self.rounded())

    def operators(self) -> Operators:
        return self.fixed if self.fixed.any() else self.relaxed(self._noisy_scores())

    def relaxed(self, scores: Operators) -> Operators:
        """The differentiable matrices at the present γ."""
        return crispmax(scores, float(self.gamma))

    def rounded(self) -> Operators:
        """The nearest matrices that meet the constraints exactly."""
        return torch.zeros_like(self.scores).scatter(0, self.scores.argmax(0, keepdim=True), 1.0)

    def _noisy_scores(self) -> Operators:
        if not self.training:
            return self.scores
        noise = torch.rand(self.scores.shape, generator=self.generator) - 0.5
        return self.scores + self.delta * noise.to(self.scores)
