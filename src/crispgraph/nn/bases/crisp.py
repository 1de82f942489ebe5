"""Learned orthogonal and stochastic connectivity: L+orth+stc of Sahbi 2021, section 2.2."""

from typing import Any

import torch

from crispgraph.nn.bases.orthogonal import OrthogonalBasis
from crispgraph.nn.constraints import Operators, column_stochastic
from crispgraph.nn.wiring import best_wiring, check_terms, operators_of


class CrispBasis(OrthogonalBasis):
    """Aₖ = column_stochastic(crispmax(Â + noise, γ), γ), then fixed to exactly crisp wiring.

    γ is in both softmaxes, since the second would otherwise leave no entry near zero. It takes
    the arguments of `OrthogonalBasis`.

    >>> basis = CrispBasis(nodes=5, terms=2)
    >>> basis.anneal(1.0)
    >>> basis.operators().sum(dim=1).unique()
    tensor([1.])
    """

    def __init__(self, nodes: int, terms: int, **annealing: Any) -> None:
        check_terms(nodes, terms)
        super().__init__(nodes, terms, **annealing)

    def relaxed(self, scores: Operators) -> Operators:
        return column_stochastic(super().relaxed(scores), float(self.gamma))

    def rounded(self) -> Operators:
        wiring = best_wiring(self.relaxed(self.scores).numpy(force=True))
        return torch.from_numpy(operators_of(wiring)).to(self.scores)
