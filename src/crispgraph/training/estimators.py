"""What the scikit-learn estimators with a torch network share: a seeded run, and stored weights."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from numbers import Integral
from typing import Any, TypeVar

import numpy as np
import torch
from sklearn.base import BaseEstimator
from sklearn.utils import check_random_state

from crispgraph.core.errors import InputError, check_whole
from crispgraph.core.writing import PathLike
from crispgraph.training.checkpoint import Checkpoint
from crispgraph.training.device import default_generators, running_on

Network = TypeVar("Network", bound=torch.nn.Module)


def check_counts(estimator: BaseEstimator, *names: str) -> None:
    """A count may be None only where that is its default."""
    defaults = type(estimator)().get_params()
    for name in names:
        value = getattr(estimator, name, None)
        if value is not None or defaults.get(name) is not None:
            check_whole(name, value, 1)


def _seed_of(random_state: Any) -> int:
    try:
        return int(check_random_state(random_state).randint(2**31))
    except ValueError as error:
        raise InputError(
            f"random_state must be a whole number from 0 to {2**32 - 1:,}, None or a RandomState, "
            f"not {random_state!r}."
        ) from error


@contextmanager
def seeded_run(
    estimator: BaseEstimator, work: float, checkpoint: PathLike | None, data: Any
) -> Iterator[tuple[torch.device, int, Checkpoint]]:
    """The device, the seed and the checkpoint. The caller's random numbers are not disturbed.

    `work` is for `running_on`, and `data` is what tells this run's checkpoint from another's.
    """
    seed = _seed_of(estimator.random_state)
    settings = estimator.get_params() | {"random_state": seed, "device": None}
    with (
        Checkpoint(checkpoint, type(estimator).__name__, settings, data) as saved,
        running_on(estimator.device, work, saved) as device,
        torch.random.fork_rng([device.index] if device.type == "cuda" else []),
    ):
        for generator in default_generators(device):
            generator.manual_seed(seed)
        yield device, seed, saved


def stored_parameters(estimator: BaseEstimator) -> dict[str, Any]:
    """Those that JSON can hold, and that mean the same on another machine.

    Take them when fitting ends: after a `set_params`, they would not describe the network.
    """
    return {
        name: int(value) if isinstance(value, Integral) else value
        for name, value in estimator.get_params().items()
        if name != "device" and not isinstance(value, np.random.RandomState)
    }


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
