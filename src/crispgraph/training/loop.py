"""The one training loop."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import torch

from crispgraph.core.progress import Progress
from crispgraph.training.checkpoint import Checkpoint
from crispgraph.training.device import default_generators
from crispgraph.training.parallel import Together
from crispgraph.training.ranks import rank_and_count
from crispgraph.training.rates import RateRule


def train(
    loss_at: Callable[[float], torch.Tensor],
    optimizers: Sequence[torch.optim.Optimizer],
    steps: int,
    rate_rule: RateRule,
    progress: Progress | None = None,
    until: Callable[[], bool] | None = None,
    *,
    checkpoint: Checkpoint | None = None,
    state: Sequence[Any] = (),
) -> list[float]:
    """Take `steps` gradient steps and return the loss of each.

    Under `torchrun`, losses and gradients are averaged over the processes, and `loss_at` should
    work on `ranks.my_share` of each batch.

    Args:
        loss_at: the loss of the next batch, given the share of training that is done.
        rate_rule: scales the learning rate with which each optimizer was made.
        until: called after each step; training ends early when it returns True.
        state: what changes from step to step, besides the optimizers, their weights, the rate rule
            and torch's own random numbers: networks with buffers, generators, `Rounds`, a
            `BestEpoch`, tensors, or a dict of other values.
    """
    groups = [group for optimizer in optimizers for group in optimizer.param_groups]
    base_rates = [group.setdefault("initial_lr", group["lr"]) for group in groups]
    weights = [weight for group in groups for weight in group["params"]]
    holders = [*weights, *optimizers, *state, *default_generators(weights[0].device)]
    holders += [rate_rule] * hasattr(rate_rule, "state_dict")
    losses, finished = checkpoint.resume(holders) if checkpoint else ([], False)
    # Loading an optimizer's state replaces its groups.
    groups = [group for optimizer in optimizers for group in optimizer.param_groups]
    agree: Callable[[bool], bool] = bool
    if rank_and_count()[1] > 1:
        networks = [holder for holder in state if isinstance(holder, torch.nn.Module)]
        together = Together(loss_at, weights, networks, (steps, losses))
        loss_at, agree = together, together.agree

    while len(losses) < steps and not finished:
        step = len(losses) + 1
        factor = rate_rule(step / steps, losses)
        for group, rate in zip(groups, base_rates, strict=True):
            group["lr"] = rate * factor
        loss = loss_at(step / steps)
        losses.append(loss.item())
        if not math.isfinite(losses[-1]):
            raise FloatingPointError(f"The training loss became {losses[-1]} at step {step}.")
        loss.backward()
        for optimizer in optimizers:
            optimizer.step()
            optimizer.zero_grad()
        if progress:
            progress(step, steps)
        finished = (until is not None and agree(until())) or step == steps
        if checkpoint:
            checkpoint.note(holders, losses, finished)
    return losses
