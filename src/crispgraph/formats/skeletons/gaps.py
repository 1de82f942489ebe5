"""Frames that a recording skips, because nobody was seen, keep their place as unseen ones."""

import numpy as np

from crispgraph.formats.files import check_size
from crispgraph.formats.skeletons.take import Take

_MOST_GROWTH = 20
# Uneven steps that are longer than this belong to a clock, not to a count of frames.
_LONGEST_UNEVEN_STEP = 3


def fill_gaps(take: Take) -> None:
    """Give every skipped frame a row of NaN, and a number and a time between its neighbours'."""
    numbers = take.frame_numbers if take.file_numbers is None else take.file_numbers
    if numbers is None or take.keeps_rows or len(numbers) != len(take.values):
        return
    places = _places(numbers)
    if places is None:
        return
    count = int(places[-1]) + 1
    check_size(take.source, count * take.values[0].nbytes)

    def spread(column: np.ndarray) -> np.ndarray:
        full = np.full((count, *column.shape[1:]), np.nan, np.result_type(column, np.float32))
        full[places] = column
        return full

    if take.frame_numbers is None and take.marks:  # they count the frames that are there
        take.frame_numbers = np.arange(len(places))
    take.values = spread(take.values)
    take.confidence = None if take.confidence is None else spread(take.confidence)
    take.frame_numbers, take.times = (
        None if clock is None else np.interp(np.arange(count), places, clock)
        for clock in (take.frame_numbers, take.times)
    )


def numbers_in_marks(take: Take) -> np.ndarray:
    """The number by which a mark would name each row."""
    rows = np.arange(len(take.values))
    if take.frame_numbers is not None:
        return take.frame_numbers
    places = None if take.file_numbers is None else _places(take.file_numbers)
    if places is None or len(places) == len(rows):
        return rows
    return np.interp(rows, places, np.arange(len(places)))


def _places(numbers: np.ndarray) -> np.ndarray | None:
    """Each frame's row among the skipped ones, or None if none is skipped.

    A gap is at least twice the usual step, so numbering in steps of 2, 3 or both leaves none.
    """
    steps = np.diff(numbers)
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
