"""Where training runs."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

import torch

from crispgraph.core.errors import InputError
from crispgraph.training.ranks import rank_and_count

# An estimate, not a measurement: one core does about this many multiply-adds in the time that a
# GPU needs to launch the kernels of one step.
WORTH_A_GPU = 1e8


def choose_device(name: str, work: float) -> torch.device:
    """The named device. "auto" is CUDA if it is there and a step has enough `work` to gain."""
    if name == "auto":
        name = "cuda" if work >= WORTH_A_GPU and torch.cuda.is_available() else "cpu"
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


@contextmanager
def running_on(name: str, work: float = WORTH_A_GPU) -> Iterator[torch.device]:
    """The chosen device, with torch held to one thread meanwhile.

    The networks are too small to gain from more, and the order of sums, and so the model, would
    otherwise depend on the number of cores.

    Args:
        work: roughly the multiply-adds in one batch's forward pass.
    """
    device = choose_device(name, work)
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        with torch.enable_grad():
            yield device
    finally:
        torch.set_num_threads(threads)


def default_generators(device: torch.device) -> list[torch.Generator]:
    """Those from which torch draws for this device when it is given none."""
    own = [torch.cuda.default_generators[device.index]] if device.type == "cuda" else []
    return [torch.default_generator, *own]
