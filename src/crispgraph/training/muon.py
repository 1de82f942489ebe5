"""Muon (Jordan et al. 2024): momentum whose update is orthogonalised, for hidden matrices.

`torch.optim.Muon` iterates in bfloat16, which most CPUs only emulate. This one stays in float32.
"""

from collections import defaultdict
from collections.abc import Iterable
from typing import cast

import torch
from torch import Tensor

from crispgraph.training.optimizer import Optimizer

NEWTON_SCHULZ_STEPS = 4


def orthogonalise(matrices: Tensor) -> Tensor:
    """Roughly U Vᵀ, for each U S Vᵀ of a stack: a Newton–Schulz iteration pushes S toward 1."""
    if matrices.shape[1] > matrices.shape[2]:
        return orthogonalise(matrices.mT).mT
    matrices = matrices / (torch.linalg.matrix_norm(matrices, keepdim=True) + 1e-7)
    for _ in range(NEWTON_SCHULZ_STEPS):
        gram = matrices.bmm(matrices.mT)
        polynomial = gram.baddbmm(gram, gram, beta=-4.775, alpha=2.0315)
        matrices = matrices.baddbmm(polynomial, matrices, beta=3.4445)
    return matrices


class Muon(Optimizer):
    """Matrices of one shape are stepped as one stack. Axes after the first count as one."""

    def __init__(
        self, matrices: Iterable[Tensor], rate: float, decay: float, momentum: float = 0.9
    ) -> None:
        matrices, by_shape = list(matrices), defaultdict(list)
        for matrix in matrices:
            by_shape[matrix.shape].append(matrix)
        self.stacks, self.decay, self.momentum = list(by_shape.values()), decay, momentum
        momenta = [stack[0].new_zeros(len(stack), *stack[0].shape) for stack in self.stacks]
        super().__init__(matrices, rate, momenta)

    @torch.no_grad()
    def step(self) -> None:
        for stack, mean in zip(self.stacks, self.slots, strict=True):
            gradients = torch.stack([cast(Tensor, matrix.grad) for matrix in stack])
            mean.lerp_(gradients, 1 - self.momentum)
            updates = orthogonalise(gradients.lerp_(mean, self.momentum).flatten(2))
            for matrix, update in zip(stack, updates.reshape_as(mean), strict=True):
                matrix.mul_(1 - self.rate * self.decay).sub_(update, alpha=self.rate)
