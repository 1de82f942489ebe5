"""Ultralytics' text files: a file a frame, and a line a person.

A line is a class, a box, the joints and perhaps a confidence and a track's id. Boxes and joints are
in shares of the picture.
"""

import re

import numpy as np

from crispgraph.core.errors import InputError
from crispgraph.formats.skeletons.clues.confidence import could_be_confidence
from crispgraph.formats.skeletons.clues.proportions import USUAL_WIDTHS
from crispgraph.formats.skeletons.files.raw import File, Raw
from crispgraph.formats.skeletons.options import MAX_PEOPLE
from crispgraph.formats.tables.cells import WHITESPACE, Cells
from crispgraph.skeleton.body.layouts import BUILT_IN

_LINE = re.compile(r"\s*\d+ +[01](\.\d+)?( +\S+){9}")
_BOX = slice(1, 5)
_KNOWN_JOINTS = {17: BUILT_IN["coco-17"], 21: None}
_MARGIN, _LEAST_WITHIN, _LEAST_FILLED = 0.6, 0.7, 0.65


def read(file: File) -> list[Raw] | None:
    if not _LINE.match(file.start) or file.reading.options.columns is not None:
        return None
    try:
        rows = Cells(file.path, file.text, WHITESPACE).numbers()
    except InputError:
        return None
    is_numbered = len(rows) > 1 and (np.diff(rows[:, 0]) == 1).all()
    if is_numbered or (abs(rows[:, _BOX] - 0.5) > 0.5).any() or (points := _joints(rows)) is None:
        return None
    if len(rows) > 4 * MAX_PEOPLE:
        raise InputError(
            f"{file.path} has {len(rows)} lines of Ultralytics' detections, and does not say "
            "where a frame ends. Save a file for each frame."
        )
    if rows.shape[1] > _BOX.stop + points[0].size and (rows[:, -1] % 1 == 0).all():
        points = points[rows[:, -1].argsort(kind="stable")]
    confidence = points[None, ..., 2] if points.shape[2] == 3 else None
    layout = _KNOWN_JOINTS.get(points.shape[1])
    return [Raw(file.path, points[None, ..., :2], layout, confidence=confidence, is_frame=True)]


def _joints(rows: np.ndarray) -> np.ndarray | None:
    """(people, joints, 2 or 3), if the numbers after the boxes lie within them as joints would."""
    rest = rows[:, _BOX.stop :]
    is_tracked = bool((rest[:, -1] % 1 == 0).all() and (rest[:, -1] >= 1).all())
    # A class and a usual skeleton can look the same, with the first two joints for a box.
    least_filled = _LEAST_FILLED if rows.shape[1] - 1 in USUAL_WIDTHS else 0
    readings = [
        rest[:, : joints * channels].reshape(len(rows), joints, channels)
        for channels in (3, 2)
        for joints in (*_KNOWN_JOINTS, (rest.shape[1] - is_tracked) // channels)
        if 0 <= rest.shape[1] - joints * channels <= 2
    ]
    readings.sort(key=lambda points: points.shape[1] not in _KNOWN_JOINTS)
    return next((one for one in readings if _fill(one, rows[:, _BOX]) >= least_filled), None)


def _fill(points: np.ndarray, boxes: np.ndarray) -> float:
    """How much of the boxes' width and height the points span; −1 if they are not within them."""
    seen = (points != 0).all(axis=2) & (points[..., 2:] >= 0.5).all(axis=2)
    places = (points[..., :2] - boxes[:, None, :2]) / (boxes[:, None, 2:] + 1e-9)
    within = seen & (abs(places) <= _MARGIN).all(axis=2)
    if not could_be_confidence(points[..., 2:]) or within.sum() < _LEAST_WITHIN * seen.sum():
        return -1
    return float(np.ptp(places[within], axis=0).min()) if within.any() else 0
