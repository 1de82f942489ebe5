"""From NumPy to a device."""

import numpy as np
import torch
from torch import Tensor


def on_device(array: np.ndarray, device: torch.device, dtype: torch.dtype | None = None) -> Tensor:
    """The array as a tensor there, without waiting for the work that a GPU has queued."""
    # CUDA has read ordinary memory by the time that the call returns. Other devices may not have.
    tensor = torch.from_numpy(array).to(dtype=dtype)
    return tensor.to(device, non_blocking=device.type == "cuda")
