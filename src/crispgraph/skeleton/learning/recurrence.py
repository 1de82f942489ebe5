"""The spotter's memory at every tick at once, for training."""

from typing import Any

import torch
from torch import Tensor

_Step = tuple[slice, Tensor, slice]


def remember_all(layer: int, gates: Tensor, offers: Tensor) -> Tensor:
    """hₜ = aₜ hₜ₋₁ + (1 − aₜ) zₜ along the first axis, where a = σ(gates) and z = offers."""
    return _GatedMemory.apply(gates, offers)


def _scan(links: Tensor) -> list[_Step]:
    """Steps `h[to] += share * h[of]` that do `h[t + 1] += links[t] * h[t]` for each t in turn.

    Ticks are joined in pairs, and those in pairs again (Brent and Kung 1982), so a hundred ticks
    take a dozen steps.
    """
    up: list[_Step] = []
    down: list[_Step] = []
    stride = 1
    while len(links):
        for steps, first, shares in ((up, 1, links[::2]), (down, 2, links[1::2])):
            of = slice(first * stride - 1, -stride, 2 * stride)
            steps.append((slice(of.start + stride, None, 2 * stride), shares, of))
        links, stride = links[1:-1:2] * links[2::2], 2 * stride
    return up + down[::-1]


class _GatedMemory(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, gates: Tensor, offers: Tensor) -> Tensor:
        kept = gates.sigmoid()
        memory = torch.addcmul(offers, kept, offers, value=-1)
        context.steps = _scan(kept[1:])
        for to, shares, of in context.steps:
            memory[to].addcmul_(shares, memory[of])
        context.save_for_backward(kept, offers, memory)
        return memory

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, Tensor]:
        kept, offers, memory = context.saved_tensors
        gradient = gradient.clone()
        for to, shares, of in reversed(context.steps):
            gradient[of].addcmul_(shares, gradient[to])
        for_offers = gradient.addcmul_(kept, gradient, value=-1)
        # ∂hₜ/∂gateₜ = (1 − aₜ) aₜ (hₜ₋₁ − zₜ) = (1 − aₜ) (hₜ − zₜ)
        return (memory - offers).mul_(for_offers), for_offers
