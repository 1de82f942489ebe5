"""Where training runs."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch

from crispgraph.core.errors import InputError


@contextmanager
def running_on(name: str) -> Iterator[torch.device]:
    """The named device, with torch held to one thread meanwhile.

    The networks are too small to gain from more, and the order of sums, and so the model, would
    otherwise depend on the number of cores.
    """
    try:
        device = torch.device(name)
        torch.zeros(1, device=device).item()
    except (RuntimeError, AssertionError, ImportError) as error:
        reason = str(error).splitlines()[0]
        raise InputError(f"The device {name!r} cannot be used: {reason}. Use 'cpu'.") from error
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        with torch.enable_grad():
            yield device
    finally:
        torch.set_num_threads(threads)
