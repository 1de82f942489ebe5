"""Crisp connectivity that chooses: each of a few output nodes gathers one input node a term."""

import torch
from torch import Tensor

from crispgraph.nn.bases.dense import DenseBasis
from crispgraph.nn.wiring import best_wiring, check_terms, operators_of

_FIRST_SHARPNESS, _LAST_SHARPNESS = 1.0, 10.0


class ChoosingBasis(DenseBasis):
    """Aₖ is (receivers, nodes), and its transpose is crisp: each row holds a single 1.

    A row starts as a softmax over the nodes, with Gumbel noise, and sharpens until `fix_at` of
    training, as in concrete autoencoders (Balın et al. 2019). Then it is fixed to its best node.

    >>> basis = ChoosingBasis(nodes=9, terms=2, receivers=3)
    >>> basis.anneal(1.0)
    >>> basis.operators().shape, basis.operators().sum(dim=2).unique()
    (torch.Size([2, 3, 9]), tensor([1.]))
    """

    crisp: Tensor

    def __init__(
        self,
        nodes: int,
        terms: int,
        receivers: int,
        *,
        fix_at: float = 0.25,
        generator: torch.Generator | None = None,
    ) -> None:
        super().__init__(nodes, terms)
        check_terms(nodes, terms)
        scores = 0.1 * torch.randn(terms, receivers, nodes, generator=generator)
        self.scores, self.fix_at, self.generator = torch.nn.Parameter(scores), fix_at, generator
        self.register_buffer("crisp", torch.zeros(terms, receivers, nodes))
        self.anneal(0.0)

    def anneal(self, progress: float) -> None:
        self.done = min(progress / self.fix_at, 1.0)
        if self.done < 1:
            choices = best_wiring(self.scores.numpy(force=True).transpose(0, 2, 1))
            self.crisp.copy_(torch.from_numpy(operators_of(choices, self.nodes)).mT)

    def operators(self) -> Tensor:
        if self.done == 1 or not self.training:
            return self.crisp
        uniform = torch.rand(self.scores.shape, generator=self.generator).clamp_(min=1e-9)
        noise = -(-uniform.log()).log().to(self.scores)
        sharpness = _FIRST_SHARPNESS * (_LAST_SHARPNESS / _FIRST_SHARPNESS) ** self.done
        return ((self.scores + noise) * sharpness).softmax(dim=2)
