"""Numbers among the joints of a row without names that are no coordinates."""

import numpy as np

from crispgraph.core.errors import InputError
from crispgraph.formats.skeletons.clues.proportions import RECOGNISABLE, misfit
from crispgraph.skeleton.body.layout import Layout
from crispgraph.skeleton.body.layouts import BUILT_IN

_MOST_BESIDE = 6
_NUMBERS_A_JOINT = range(2, 13)
_QUATERNION = 4


def positions_among_rotations(rows: np.ndarray) -> list[int] | None:
    """The columns to keep if every joint is x, y, z and a unit quaternion, in either order.

    Raises:
        InputError: if there are quaternions in any other arrangement.
    """
    rows = np.nan_to_num(rows)
    width = rows.shape[1]
    if width < 2 * _QUATERNION:
        return None
    lengths = np.lib.stride_tricks.sliding_window_view(rows**2, _QUATERNION, axis=1).sum(axis=2)
    is_unit = abs(lengths - 1) < 2e-3
    units = (is_unit | (lengths == 0)).all(axis=0) & is_unit.any(axis=0)
    for extra in range(width % 7 + 1):  # a frame number or a time may come first
        joints = np.arange(extra, width - 6, 7)
        for position, rotation in ((0, 3), (4, 0)):
            if len(joints) > 1 and units[joints + rotation].all():
                kept = (joints[:, None] + position + np.arange(3)).ravel().tolist()
                return [*range(extra), *kept, *range(joints[-1] + 7, width)]
    # In a few rows, or in columns that never change, a length of 1 may be chance.
    moves = np.lib.stride_tricks.sliding_window_view(np.ptp(rows, axis=0) > 0.01, _QUATERNION)
    if len(rows) >= 8 and len(found := np.flatnonzero(units & (moves.sum(axis=1) > 2))):
        raise InputError(
            f"columns {found[0]} to {found[0] + 3} are a rotation, not a position. "
            "Pick the columns of the joints' positions with --columns."
        )
    return None


def check_for_extras(rows: np.ndarray, first: int, channels: int) -> None:
    """Refuse rows of an unusual width that hide a known skeleton, or a column of whole numbers.

    Args:
        first: the column of the file at which these rows start.
    """
    width = rows.shape[1]
    fits = [
        (misfit(_points(rows, start, layout, size), layout), start, size, layout.name)
        for layout in RECOGNISABLE
        for size in _NUMBERS_A_JOINT
        if 0 <= (spare := width - len(layout.joints) * size) <= _MOST_BESIDE
        for start in range(spare + 1)
    ]
    if fits and min(fits)[0] < 1:
        _, start, size, name = min(fits)
        start, count = first + start, len(BUILT_IN[name].joints)
        stop = start + count * size
        strided = ",".join(f"{start + axis}:{stop}:{size}" for axis in range(3)) + " --planar"
        raise InputError(
            f"rows of {width} numbers could be {width // channels} joints "
            f"(--dimensions {min(channels, 3)}), or the {count} of {name} among other numbers "
            f"(--columns {strided if size > 4 else f'{start}-{stop - 1}'})."
        )
    coordinates = np.arange(width) % channels < 2
    whole = (rows % 1 == 0).all(axis=0) & (abs(rows) > 1).any(axis=0)
    if len(rows) >= 8 and 0 < whole[coordinates].mean() < 0.2:
        raise InputError(
            f"column {first + (whole & coordinates).argmax()} holds whole numbers among fractions, "
            "as a label or an id does. Pick the columns of the joints with --columns, or pass "
            "--dimensions if it is a coordinate."
        )


def _points(rows: np.ndarray, start: int, layout: Layout, size: int) -> np.ndarray:
    """x and y of the layout's joints, if they began at `start` and had `size` numbers each."""
    return rows[:, start : start + len(layout.joints) * size].reshape(len(rows), -1, size)[..., :2]
