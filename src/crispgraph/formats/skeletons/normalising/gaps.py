"""Frames that a recording skips, because nobody was seen, keep their place as unseen ones."""

import numpy as np

from crispgraph.formats.files import check_size
from crispgraph.formats.skeletons.files.raw import Raw

_MOST_GROWTH = 20
# Uneven steps that are longer than this belong to a clock, not to a count of frames.
_LONGEST_UNEVEN_STEP = 3


def fill_gaps(raw: Raw) -> Raw:
    """Give every skipped frame a row of NaN, and a number and a time between its neighbours'."""
    if raw.is_still:
        return raw
    numbers = raw.frame_numbers if raw.steps is None else raw.steps
    if numbers is None or len(numbers) != len(raw.values) or (places := _places(numbers)) is None:
        return raw
    count = int(places[-1]) + 1
    check_size(raw.source, count * raw.values[0].nbytes)

    def spread(column: np.ndarray) -> np.ndarray:
        full = np.full((count, *column.shape[1:]), np.nan, np.result_type(column, np.float32))
        full[places] = column
        return full

    # Without frame numbers, marks count the frames that are there.
    own = np.arange(len(places)) if raw.frame_numbers is None else raw.frame_numbers
    numbers, times = (
        None if clock is None else np.interp(np.arange(count), places, clock)
        for clock in (own, raw.times)
    )
    confidence = None if raw.confidence is None else spread(raw.confidence)
    raw = raw._replace(values=spread(raw.values), confidence=confidence)
    return raw._replace(frame_numbers=numbers, times=times)


def _places(numbers: np.ndarray) -> np.ndarray | None:
    """Each frame's row among the skipped ones, or None if none is skipped.

    A gap is at least twice the usual step, so numbering in steps of 2, 3 or both leaves none.
    """
    steps = numbers[1:] - numbers[:-1]
    if steps.max(initial=0) < 2:
        return None
    rising = np.sort(steps[steps > 0])
    if not len(rising) or rising[-1] < 2 * rising[0] or (numbers % 1 != 0).any():
        return None
    # One of the shorter steps, since many frames may be lost; not the shortest, which may be odd.
    usual = rising[len(rising) // 5]
    is_gap = steps >= 2 * usual
    if not is_gap.any() or (usual > _LONGEST_UNEVEN_STEP and (rising % usual).any()):
        return None
    pace = steps[(steps >= usual) & ~is_gap].mean()
    places = np.append(0, np.where(is_gap, (steps / pace).round(), 1).cumsum())
    return places.astype(int) if places[-1] < _MOST_GROWTH * len(numbers) else None
