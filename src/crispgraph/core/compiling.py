"""Compiling loops with numba, which keeps the machine code on disk if it can."""

from collections.abc import Callable
from typing import Any

import numba


def compiled(**options: Any) -> Callable[[Any], Any]:
    """`numba.njit`, cached unless neither the install nor the home folder can be written."""

    def decorate(function: Any) -> Any:
        try:
            return numba.njit(cache=True, **options)(function)
        except RuntimeError:
            # A shared temporary folder is no way out: numba runs what it finds in its cache.
            return numba.njit(**options)(function)

    return decorate
