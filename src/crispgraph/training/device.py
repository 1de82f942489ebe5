"""Where training runs, and on how many threads."""

import os
import timeit
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

import torch

from crispgraph.core.cores import allowed_cores
from crispgraph.core.errors import InputError
from crispgraph.training.checkpoint import Checkpoint
from crispgraph.training.parallel import leaders_decision
from crispgraph.training.ranks import is_leader, rank_and_count

# Multiply-adds. With fewer, a thread waits for longer than it works.
WORK_FOR_A_THREAD = 1e7
# The network that is timed. It launches about as many kernels as a step of ours.
LAYERS, WIDTH, MOST_ROWS = 24, 64, 4096
# A near tie goes to the CPU, so that noise seldom decides.
CLEAR_GAIN = 1.5

# OpenMP's threads do not survive a fork, and a child that calls on them waits for ever.
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=lambda: torch.set_num_threads(1))


@contextmanager
def running_on(
    name: str, work: float = 0, checkpoint: Checkpoint | None = None
) -> Iterator[torch.device]:
    """The chosen device, with torch held meanwhile to the threads that the work can use.

    The order of sums, and so the model, depends on the threads. So their number is never timed.

    Args:
        work: roughly the multiply-adds in one batch's forward pass.
        checkpoint: if it holds a broken run, "auto" is the device of that run.
    """
    if name == "auto" and checkpoint and checkpoint.device:
        name = checkpoint.device
    before = torch.get_num_threads()
    useful = min(before, int(work / WORK_FOR_A_THREAD))
    torch.set_num_threads(min(useful, allowed_cores()) if useful > 1 else 1)
    try:
        with torch.enable_grad():
            yield choose_device(name, work)
    finally:
        torch.set_num_threads(before)


def choose_device(name: str, work: float) -> torch.device:
    """The named device. "auto" is CUDA if it is there and takes a step of that `work` faster."""
    if name == "auto":
        gains = is_leader() and torch.cuda.is_available() and _gains_from_cuda(work)
        name = "cuda" if leaders_decision(gains) else "cpu"
    if name == "cuda" and rank_and_count()[1] > 1:
        name = f"cuda:{os.environ['LOCAL_RANK']}"
    try:
        probe = torch.zeros(1, device=name)
        probe.item()
    except (RuntimeError, AssertionError, ImportError, TypeError) as error:
        reason = str(error).splitlines()[0].rstrip(".")
        raise InputError(
            f"The device {name!r} cannot be used: {reason}. Use 'cpu' or 'auto'."
        ) from error
    return probe.device


@cache
def _gains_from_cuda(work: float) -> bool:
    """Measured once, so that the fits of one process agree."""
    try:
        return CLEAR_GAIN * seconds_a_step("cuda", work) < seconds_a_step("cpu", work)
    except RuntimeError:  # it is full, or too old for this build of torch
        return False


def seconds_a_step(device: str, work: float) -> float:
    """For a plain network with that much `work`, or the most that is quickly timed.

    It draws no random numbers.
    """
    rows = min(int(work / (LAYERS * WIDTH**2)) + 1, MOST_ROWS)
    weight = torch.eye(WIDTH, device=device, requires_grad=True)
    batch = torch.ones(rows, WIDTH, device=device)

    def step() -> None:
        signal = batch
        for _ in range(LAYERS):
            signal = (signal @ weight).relu()
        # Reading a value waits until the device is done.
        torch.autograd.grad(signal.sum(), weight)[0].sum().item()

    return min(timeit.repeat(step, number=1, repeat=4))


def default_generators(device: torch.device) -> list[torch.Generator]:
    """Those from which torch draws for this device when it is given none."""
    own = [torch.cuda.default_generators[device.index]] if device.type == "cuda" else []
    return [torch.default_generator, *own]
