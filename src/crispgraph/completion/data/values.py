"""Ratings and their times as arrays of floats."""

from typing import Any

import numpy as np

from crispgraph.core.errors import InputError


def as_values(values: Any) -> np.ndarray:
    try:
        return np.asarray(values).astype(float, copy=False)
    except (TypeError, ValueError) as error:
        raise InputError(
            f"A rating is not a number ({error}). Give (rows, columns, values), in that order."
        ) from error


def as_times(times: Any, count: int) -> np.ndarray | None:
    """Numbers or dates as floats, of which only the order is used."""
    if times is None:
        return None
    times = np.asarray(times)
    try:
        times = _as_dates(times) if times.dtype.kind == "M" else times.astype(float)
    except (TypeError, ValueError):
        times = _as_dates(times)
    if times.shape != (count,) or not np.isfinite(times).all():
        raise InputError(f"Give one time for each of the {count:,} ratings, with none missing.")
    return times


def _as_dates(times: np.ndarray) -> np.ndarray:
    try:
        return (times.astype("datetime64[us]") - np.datetime64(0, "us")) / np.timedelta64(1, "us")
    except (TypeError, ValueError) as error:
        raise InputError(f"A time is not a number or a date ({error}). Correct it.") from error
