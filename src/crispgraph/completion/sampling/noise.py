"""Standard normal noise from a table of quantiles, several times as fast as NumPy's own."""

import numpy as np
from scipy.special import ndtri

_LEVELS = 1 << 16
_QUANTILES = ndtri((np.arange(_LEVELS) + 0.5) / _LEVELS).astype(np.float32)
_BLOCK = 1 << 14


def fill_normal(table: np.ndarray, random: np.random.Generator) -> None:
    """The table is contiguous, and its size a multiple of 4: one raw number gives four values."""
    flat = table.reshape(-1)
    for start in range(0, len(flat), _BLOCK):
        block = flat[start : start + _BLOCK]
        levels = random.bit_generator.random_raw(len(block) // 4).view(np.uint16)
        _QUANTILES.take(levels, out=block, mode="wrap")
