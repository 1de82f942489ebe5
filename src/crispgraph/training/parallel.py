"""Data-parallel steps under `torchrun`."""

import atexit
from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor, distributed, nn

from crispgraph.core.errors import InputError
from crispgraph.training.fingerprint import fingerprint
from crispgraph.training.ranks import rank_and_count


class Together:
    """A loss whose value and gradients are the means over all processes.

    Args:
        networks: those whose buffers, such as batch statistics, follow the first process's.
        start: whatever else must be alike in all processes before the first step.
    """

    def __init__(
        self,
        loss_at: Callable[[float], Tensor],
        weights: Sequence[Tensor],
        networks: Sequence[nn.Module],
        start: Any,
    ) -> None:
        _join()
        _check_alike(weights, start)
        self.buffers = [buffer for network in networks for buffer in network.buffers()]
        self.module = nn.parallel.DistributedDataParallel(
            _Loss(loss_at, weights), find_unused_parameters=True
        )

    def __call__(self, done: float) -> Tensor:
        loss = self.module(done)
        total = loss.detach().clone()
        distributed.all_reduce(total)
        for buffer in self.buffers:
            distributed.broadcast(buffer.data, src=0)
        return total / distributed.get_world_size() + (loss - loss.detach())


def leaders_decision(mine: bool) -> bool:
    """The first process's, so that none waits for another that has gone another way."""
    if rank_and_count()[1] == 1:
        return mine
    _join()
    decision = torch.tensor(int(mine))
    distributed.broadcast(decision, src=0)
    return bool(decision)


class _Loss(nn.Module):
    def __init__(self, loss_at: Callable[[float], Tensor], weights: Sequence[Tensor]) -> None:
        super().__init__()
        if not all(isinstance(weight, nn.Parameter) for weight in weights):
            raise TypeError("Data-parallel training needs each weight to be a torch.nn.Parameter.")
        self.loss_at, self.weights = loss_at, nn.ParameterList(weights)

    def forward(self, done: float) -> Tensor:
        return self.loss_at(done)


def _join() -> None:
    if not distributed.is_initialized():
        # Windows has CUDA without NCCL, and there Gloo serves both kinds of tensor.
        has_nccl = torch.cuda.is_available() and distributed.is_nccl_available()
        distributed.init_process_group("cpu:gloo,cuda:nccl" if has_nccl else "gloo")
        atexit.register(_leave)


def _leave() -> None:
    if distributed.is_initialized():
        distributed.destroy_process_group()


def _check_alike(weights: Sequence[Tensor], start: Any) -> None:
    mine = torch.tensor(list(fingerprint(weights, start).encode()))
    everyones = [torch.empty_like(mine) for _ in range(distributed.get_world_size())]
    distributed.all_gather(everyones, mine)
    if not all(mine.equal(other) for other in everyones):
        raise InputError(
            "The processes of torchrun train one model together, but they start differently. Give "
            "each the same data, settings and seed, and a checkpoint that all of them can read."
        )
