"""The one training loop."""

from collections.abc import Callable, Sequence
from typing import Any

import torch

from crispgraph.core.progress import Progress
from crispgraph.training.checkpoint import Checkpoint
from crispgraph.training.device import default_generators
from crispgraph.training.losses import Losses
from crispgraph.training.optimizer import Optimizer
from crispgraph.training.parallel import Together, leaders_decision
from crispgraph.training.ranks import rank_and_count
from crispgraph.training.rates import RateRule


def train(
    loss_at: Callable[[float], torch.Tensor],
    optimizers: Sequence[Optimizer | torch.optim.Optimizer],
    steps: int,
    rate_rule: RateRule,
    progress: Progress | None = None,
    until: Callable[[], bool] | None = None,
    *,
    checkpoint: Checkpoint | None = None,
    state: Sequence[Any] = (),
) -> list[float]:
    """Take `steps` gradient steps and return the loss of each.

    The loop waits for the device only now and then, unless the rate rule reads the losses.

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
    device = weights[0].device
    holders = [*weights, *optimizers, *state, *default_generators(device)]
    holders += [rate_rule] * hasattr(rate_rule, "state_dict")
    earlier, finished = checkpoint.resume(holders, device.type) if checkpoint else ([], False)
    # Loading an optimizer's state replaces its groups.
    groups = [group for optimizer in optimizers for group in optimizer.param_groups]
    if rank_and_count()[1] > 1:
        networks = [holder for holder in state if isinstance(holder, torch.nn.Module)]
        loss_at = Together(loss_at, weights, networks, (steps, earlier))

    losses = Losses(earlier)
    try:
        while len(losses) < steps and not finished:
            step = len(losses) + 1
            factor = rate_rule(step / steps, losses)
            for group, rate in zip(groups, base_rates, strict=True):
                group["lr"] = rate * factor
            loss = loss_at(step / steps)
            losses.add(loss)
            loss.backward()
            for optimizer in optimizers:
                optimizer.step()
                optimizer.zero_grad()
            if progress:
                progress(step, steps)
            finished = (until is not None and leaders_decision(until())) or step == steps
            if checkpoint:
                checkpoint.note(holders, losses, finished)
    finally:
        # Whatever fails after a loss that was not finite, that loss is the cause.
        values = losses.fetch()
    return values
