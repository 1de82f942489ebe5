"""Optimizers that start at once: the classes of `torch.optim` first import torch's compiler."""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor
from torch.optim.adam import adam


class Optimizer:
    """As much of `torch.optim.Optimizer` as the loop and its checkpoint use.

    Args:
        slots: all that a step changes besides the weights.
    """

    def __init__(self, weights: list[Tensor], rate: float, slots: list[Tensor]) -> None:
        self.weights, self.slots = weights, slots
        self.param_groups: list[dict[str, Any]] = [{"params": weights, "lr": rate}]

    @property
    def rate(self) -> float:
        return self.param_groups[0]["lr"]

    def step(self) -> None:
        raise NotImplementedError

    def zero_grad(self) -> None:
        for weight in self.weights:
            weight.grad = None

    def state_dict(self) -> list[Tensor]:
        return self.slots

    def load_state_dict(self, state: list[Tensor]) -> None:
        for slot, value in zip(self.slots, state, strict=True):
            slot.copy_(value)


class Adam(Optimizer):
    """torch's fused Adam, or with `decoupled` its AdamW. A weight without a gradient stays."""

    def __init__(
        self,
        weights: Iterable[Tensor],
        rate: float,
        decay: float = 0.0,
        betas: tuple[float, float] = (0.9, 0.999),
        *,
        decoupled: bool = False,
    ) -> None:
        weights = list(weights)
        self.decay, self.betas, self.decoupled = decay, betas, decoupled
        self.means = [torch.zeros_like(weight) for weight in weights]
        self.squares = [torch.zeros_like(weight) for weight in weights]
        self.counts = [weight.new_zeros((), dtype=torch.float32) for weight in weights]
        super().__init__(weights, rate, self.means + self.squares + self.counts)

    @torch.no_grad()
    def step(self) -> None:
        gradients = {i: w.grad for i, w in enumerate(self.weights) if w.grad is not None}
        weights, means, squares, counts = (
            [tensors[i] for i in gradients]
            for tensors in (self.weights, self.means, self.squares, self.counts)
        )
        adam(
            weights,
            list(gradients.values()),
            means,
            squares,
            max_exp_avg_sqs=[],
            state_steps=counts,
            fused=True,
            decoupled_weight_decay=self.decoupled,
            amsgrad=False,
            beta1=self.betas[0],
            beta2=self.betas[1],
            lr=self.rate,
            weight_decay=self.decay,
            eps=1e-8,
            maximize=False,
        )
