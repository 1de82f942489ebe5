"""The one training loop."""

import math
from collections.abc import Callable, Sequence

import torch

from crispgraph.training.rates import RateRule

Progress = Callable[[int, int], None]
"""Told the steps done and the steps in all."""


def train(
    loss_at: Callable[[float], torch.Tensor],
    optimizers: Sequence[torch.optim.Optimizer],
    steps: int,
    rate_rule: RateRule,
    progress: Progress | None = None,
    until: Callable[[], bool] | None = None,
) -> list[float]:
    """Take `steps` gradient steps and return the loss of each.

    Args:
        loss_at: the loss of the next batch, given the share of training that is done.
        rate_rule: scales the learning rate with which each optimizer was made.
        until: called after each step; training ends early when it returns True.
    """
    groups = [group for optimizer in optimizers for group in optimizer.param_groups]
    base_rates = [group.setdefault("initial_lr", group["lr"]) for group in groups]
    losses: list[float] = []
    for step in range(steps):
        done = (step + 1) / steps
        factor = rate_rule(done, losses)
        for group, rate in zip(groups, base_rates, strict=True):
            group["lr"] = rate * factor
        loss = loss_at(done)
        losses.append(loss.item())
        if not math.isfinite(losses[-1]):
            raise FloatingPointError(f"The training loss became {losses[-1]} at step {step + 1}.")
        loss.backward()
        for optimizer in optimizers:
            optimizer.step()
            optimizer.zero_grad()
        if progress:
            progress(step + 1, steps)
        if until and until():
            break
    return losses
