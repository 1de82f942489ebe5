"""Seeded random numbers, made on the device that uses them."""

import torch
from torch import Tensor


class Dice:
    """`generator` is the device's. `on_cpu` is a second one, for the few numbers drawn there."""

    def __init__(self, seed: int, device: torch.device) -> None:
        self.device = device
        self.generator = torch.Generator(device).manual_seed(seed)
        self.on_cpu = torch.Generator().manual_seed(seed + 1)

    def uniform(self, *shape: int) -> Tensor:
        return torch.rand(shape, generator=self.generator, device=self.device)

    def signed(self, *shape: int) -> Tensor:
        """Uniform from −1 to 1."""
        return torch.empty(shape, device=self.device).uniform_(-1, 1, generator=self.generator)

    def normal(self, *shape: int) -> Tensor:
        return torch.randn(shape, generator=self.generator, device=self.device)

    def below(self, limit: int, count: int) -> Tensor:
        return torch.randint(limit, (count,), generator=self.generator, device=self.device)

    def dropout(self, share: float, *shape: int) -> Tensor:
        """A mask with that share of zeros, and a mean of 1."""
        return self.uniform(*shape).ge_(share).div_(1 - share)
