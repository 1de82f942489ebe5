"""Refusing a request that cannot fit in memory, before any work is done."""

import psutil

from crispgraph.core.errors import InputError

ALWAYS_FITS = 1 << 26


def check_memory(size: float, what: str, remedy: str) -> None:
    """Raise if `size` bytes are more than the machine has free."""
    if size > ALWAYS_FITS and size > (free := psutil.virtual_memory().available):
        raise InputError(
            f"{what} would take about {size / 1e9:,.1f} GB of memory, and {free / 1e9:,.1f} GB "
            f"are free. {remedy}"
        )
