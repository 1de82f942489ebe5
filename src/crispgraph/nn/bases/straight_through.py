"""Crisp connectivity that is exact at every step, learned by straight-through gradients."""

import torch
from torch import Tensor

from crispgraph.nn.bases.dense import DenseBasis
from crispgraph.nn.constraints import Operators, column_stochastic
from crispgraph.nn.wiring import best_wiring, check_terms, operators_of


class StraightThroughBasis(DenseBasis):
    """Aₖ is the crisp wiring of greatest score Â, with the gradient of column_stochastic(Â).

    Nothing is lost to rounding, as the network only ever sees crisp matrices. A₀ starts as the
    identity and the others at random. The wiring stops changing at `fix_at` of training.
    """

    crisp: Tensor

    def __init__(
        self,
        nodes: int,
        terms: int,
        *,
        fix_at: float = 0.25,
        generator: torch.Generator | None = None,
    ) -> None:
        super().__init__(nodes, terms)
        check_terms(nodes, terms)
        scores = 0.1 * torch.randn(terms, nodes, nodes, generator=generator)
        scores[0] += torch.eye(nodes)
        self.scores = torch.nn.Parameter(scores)
        self.fix_at = fix_at
        self.register_buffer("crisp", torch.zeros(terms, nodes, nodes))
        self.anneal(0.0)

    def anneal(self, progress: float) -> None:
        self.learning = progress < self.fix_at
        if self.learning:
            wiring = best_wiring(self.scores.numpy(force=True))
            self.crisp.copy_(torch.from_numpy(operators_of(wiring)))

    def operators(self) -> Operators:
        if not self.learning:
            return self.crisp
        relaxed = column_stochastic(self.scores)
        return self.crisp + (relaxed - relaxed.detach())
