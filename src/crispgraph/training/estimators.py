"""What the scikit-learn estimators with a torch network share: a seeded run, and stored weights."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, TypeVar

import numpy as np
import torch
from sklearn.base import BaseEstimator

from crispgraph.core.writing import PathLike
from crispgraph.training.checkpoint import Checkpoint
from crispgraph.training.device import default_generators, running_on
from crispgraph.training.protocol import seed_of

Network = TypeVar("Network", bound=torch.nn.Module)


@contextmanager
def seeded_run(
    estimator: BaseEstimator, work: float, checkpoint: PathLike | None, data: Any
) -> Iterator[tuple[torch.device, int, Checkpoint]]:
    """The device, the seed and the checkpoint. The caller's random numbers are not disturbed.

    `work` is for `running_on`, and `data` is what tells this run's checkpoint from another's.
    """
    seed = seed_of(estimator.random_state)
    settings = estimator.get_params() | {"random_state": seed, "device": None}
    with (
        Checkpoint(checkpoint, type(estimator).__name__, settings, data) as saved,
        running_on(estimator.device, work, saved) as device,
        torch.random.fork_rng([device.index] if device.type == "cuda" else []),
    ):
        for generator in default_generators(device):
            generator.manual_seed(seed)
        yield device, seed, saved


def stored_weights(network: torch.nn.Module) -> dict[str, np.ndarray]:
    return {f"network.{name}": weight.numpy() for name, weight in network.state_dict().items()}


def restored(build: Callable[[], Network], arrays: Mapping[str, np.ndarray]) -> Network:
    """A network in evaluation mode, with the weights of `stored_weights`."""
    if not all(np.isfinite(array).all() for array in arrays.values()):
        raise ValueError("its weights are not finite")
    # On the meta device, the sizes that a file claims cost nothing until its arrays match.
    with torch.device("meta"):
        network = build()
    weights = {
        name: torch.tensor(arrays[f"network.{name}"], dtype=blank.dtype)
        for name, blank in network.state_dict().items()
    }
    network.load_state_dict(weights, assign=True)
    return network.eval()
