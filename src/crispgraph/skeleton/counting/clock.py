"""Even steps in time, for frames that come unevenly or not at all."""

import numpy as np

# A longer silence is shortened to this many steps, so that a night's pause costs no memory.
_LONGEST_GAP = 90


def steps_of(times: np.ndarray | None, frames: int) -> np.ndarray:
    """Each frame's place on a clock that starts at 0 and ticks about once a frame."""
    rows = np.arange(frames, dtype=np.float64)
    if times is None or times[0] == times[-1]:
        return rows
    # Frames that a coarse clock gives one time share out the time until the next.
    distinct, firsts = np.unique(times, return_index=True)
    gaps = np.diff(np.interp(rows, firsts, distinct - distinct[0]))[: firsts[-1]]
    usual = np.minimum(gaps, np.quantile(gaps, 0.9)).mean()
    steps = np.ones(frames - 1)
    steps[: len(gaps)] = np.minimum(gaps / usual, _LONGEST_GAP)
    # Rounding leaves the frames of an even clock exactly on its ticks.
    return np.append(0, steps.cumsum()).round(3)


def at_steps(values: np.ndarray, steps: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """Values (frames, ...) along straight lines between those that are known; 0 if none is."""
    columns = values.reshape(len(values), -1).T
    found = np.zeros((len(columns), len(wanted)), values.dtype)
    for column, into in zip(columns, found, strict=True):
        if (known := ~np.isnan(column)).any():
            into[:] = np.interp(wanted, steps[known], column[known])
    return np.ascontiguousarray(found.T).reshape(len(wanted), *values.shape[1:])
