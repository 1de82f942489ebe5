"""Reading and setting whatever changes during training."""

from typing import Any

import numpy as np
import torch
from torch import Tensor


def state_of(holder: Any) -> Any:
    """A holder is a tensor, a random generator, a dict, or anything with a `state_dict`."""
    if isinstance(holder, Tensor | dict):
        return holder
    if isinstance(holder, torch.Generator):
        return holder.get_state()
    if isinstance(holder, np.random.Generator):
        return holder.bit_generator.state
    return holder.state_dict()


def set_state(holder: Any, state: Any) -> None:
    if isinstance(holder, Tensor):
        holder.detach().copy_(state)
    elif isinstance(holder, dict):
        holder.update(state)
    elif isinstance(holder, torch.Generator):
        holder.set_state(state)
    elif isinstance(holder, np.random.Generator):
        holder.bit_generator.state = state
    else:
        holder.load_state_dict(state)


def flatten(state: Any, arrays: dict[str, np.ndarray], prefix: str) -> Any:
    """JSON for the state. Copies of its arrays are added to `arrays`."""
    if isinstance(state, Tensor | np.ndarray):
        name, tensor = f"{prefix}{len(arrays)}", isinstance(state, Tensor)
        arrays[name] = np.array(state.numpy(force=True) if isinstance(state, Tensor) else state)
        return {"array": name, "shape": list(state.shape), "tensor": tensor}
    if isinstance(state, dict):
        return {"items": [[key, flatten(value, arrays, prefix)] for key, value in state.items()]}
    if isinstance(state, list | tuple):
        return [flatten(value, arrays, prefix) for value in state]
    return state.item() if isinstance(state, np.generic) else state


def unflatten(tree: Any, arrays: dict[str, np.ndarray]) -> Any:
    """Undoes `flatten`. Tuples come back as lists, and tensors on the CPU."""
    if isinstance(tree, list):
        return [unflatten(value, arrays) for value in tree]
    if not isinstance(tree, dict):
        return tree
    if "items" in tree:
        return {key: unflatten(value, arrays) for key, value in tree["items"]}
    array = arrays[tree["array"]].reshape(tree["shape"]).copy()
    return torch.from_numpy(array) if tree["tensor"] else array
