"""Dropout that is several times faster on a CPU than torch's."""

import torch
from torch import Tensor

LEVELS = 1 << 16


def dropout(values: Tensor, share: float) -> Tensor:
    """The mask is drawn on the values' device. On a CPU, each random number decides for four."""
    if not values.is_cpu:
        return torch.nn.functional.dropout(values, share)
    count = values.numel()
    draws = values.new_empty(count // 4 + 1, dtype=torch.int64).random_(-(2**63), None)
    kept = draws.view(torch.int16)[:count] >= int(share * LEVELS) - LEVELS // 2
    # As bytes, because torch converts those with vector instructions, and booleans one by one.
    return values * kept.view(torch.uint8).to(values.dtype).div_(1 - share).view(values.shape)
