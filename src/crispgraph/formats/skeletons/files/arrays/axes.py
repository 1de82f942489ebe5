"""Which axis of an array is which: T frames, M people, V joints and C coordinates."""

import numpy as np

from crispgraph.core.errors import InputError
from crispgraph.formats.skeletons.clues.proportions import (
    RECOGNISABLE,
    USUAL_JOINTS,
    USUAL_WIDTHS,
    recognise,
    sample_frames,
)
from crispgraph.formats.skeletons.files.raw import MAX_CHANNELS
from crispgraph.formats.skeletons.log import Log
from crispgraph.formats.skeletons.options import MAX_PEOPLE, Reading

# Along time, neighbours differ by less than this share of what they do along the other long axis.
_SMOOTHER = 0.5


def axes_of(source: str, array: np.ndarray, reading: Reading) -> str:
    """The axes of one clip. An array without C is rows of numbers."""
    given = (reading.options.axes or "").removeprefix("N")
    if len(given) == array.ndim:
        return given
    if array.ndim == 4:
        return _with_people(source, array, reading.log)
    return _of_one_person(array) if array.ndim == 3 else "TV"[-array.ndim :]


def arranged(array: np.ndarray, axes: str) -> np.ndarray:
    return array.transpose([axes.index(axis) for axis in "TMVC" if axis in axes])


def _of_one_person(array: np.ndarray) -> str:
    """Another order than the usual one needs a usual number of joints, and smooth motion."""
    if array.shape[2] <= MAX_CHANNELS < array.shape[1]:
        return "TVC"
    steps = [_typical_step(array, axis) for axis in range(3)]
    for axes in ("VCT", "CVT", "CTV", "TCV"):
        time, joints, coordinates = map(axes.index, "TVC")
        count = array.shape[joints]
        # Two rows of 42 numbers are as likely two hands.
        is_usual = count in USUAL_JOINTS and count not in USUAL_WIDTHS
        if (
            is_usual
            and array.shape[coordinates] in (2, 3)
            and steps[time] < _SMOOTHER * steps[joints]
        ):
            return axes
    return "TVC"


def _typical_step(array: np.ndarray, axis: int) -> float:
    steps = abs(np.diff(array, axis=axis)).ravel()
    steps = np.sort(steps[steps > 0][:100_000])
    return float(steps[len(steps) // 2]) if len(steps) else 0.0


def _with_people(source: str, array: np.ndarray, log: Log) -> str:
    first, second, _, last = array.shape
    if last == 1:
        return "CTVM"
    if min(first, second) > MAX_PEOPLE // 4:
        raise InputError(
            f"{source} has the shape {array.shape}, which looks like many clips. Save their "
            "labels with them, or name the axes, as with --axes NTVC."
        )
    if first >= second:
        return "TMVC"
    if first not in (2, 3) or last != 2:
        return "MTVC"
    # ST-GCN's order, or people in 2D. It pads with a second person of zeros.
    readings = [
        arranged(array, axes).reshape(-1, array.shape[2], size)
        for axes, size in (("CTVM", first), ("MTVC", 2))
    ]
    if not array[..., 1].any():
        return "CTVM"
    if match := recognise([sample_frames([poses]) for poses in readings], RECOGNISABLE):
        return ("CTVM", "MTVC")[match[0]]
    axes, other = ("CTVM", "MTVC") if first == 3 else ("MTVC", "CTVM")
    meanings = {
        "CTVM": "coordinates, frames, joints, people",
        "MTVC": "people, frames, joints, x and y",
    }
    log.note_once(
        f"The axes are read as {meanings[axes]} (--axes {other} is the other way)", source
    )
    return axes
