"""Live frames as JSON lines."""

import json
import sys
from collections.abc import Iterator
from typing import Any, BinaryIO

import numpy as np

from crispgraph.core.errors import InputError
from crispgraph.skeleton.body.layout import Layout
from crispgraph.skeleton.body.unseen import mark_unseen

LONGEST_LINE = 1 << 20
_FRAME_KEYS = ("joints", "landmarks", "keypoints", "frame")


def numbered_lines(file: BinaryIO) -> Iterator[tuple[int, bytes]]:
    """Each line that is not blank, as it arrives. An overlong one is cut, and so will not parse."""
    for number, line in enumerate(iter(lambda: file.readline(LONGEST_LINE), b""), start=1):
        rest = line
        while len(rest) == LONGEST_LINE and not rest.endswith(b"\n"):
            rest = file.readline(LONGEST_LINE)
        if line.strip():
            yield number, line


def parse_frame(line: bytes, layout: Layout, dimensions: int) -> tuple[np.ndarray | None, Any, Any]:
    """The frame, time and track of a line, as `Stream.push` takes them."""
    try:
        entry = json.loads(line)
    except (ValueError, RecursionError) as error:
        raise InputError(f"It is not JSON of under {LONGEST_LINE:,} bytes: {error}.") from error
    if not isinstance(entry, dict):
        entry = {"frame": entry}
    entry = {key.lower(): value for key, value in entry.items()}
    key = next((key for key in _FRAME_KEYS if key in entry), None)
    if key is None:
        raise InputError('It has no "frame". Write {"frame": [[x, y, z], ...], "time": seconds}.')
    if isinstance(entry.get("track"), list | dict):
        raise InputError('Its "track" must be a string or a number.')
    if isinstance(time := entry.get("time"), int) and abs(time) > sys.float_info.max:
        raise InputError('Its "time" is too large for a number of seconds.')
    frame = None if entry[key] in (None, []) else _pose(entry[key], layout, dimensions)
    return frame, time, entry.get("track")


def _pose(joints: Any, layout: Layout, dimensions: int) -> np.ndarray:
    per_person = layout.picked_from or layout.joints_per_person
    try:
        if any(isinstance(joint, list | dict) for joint in joints):
            joints = [_point(joint, dimensions) for joint in joints]
        with np.errstate(over="ignore"):
            values = np.array(joints, dtype=np.float32)
        people = values.reshape(-1, per_person, dimensions)
    except (TypeError, ValueError, KeyError, OverflowError) as error:
        raise InputError(
            f"Its frame is not {per_person * layout.people} joints of {dimensions} numbers."
        ) from error
    if len(people) > layout.people:
        raise InputError(f"Its frame has more than {per_person * layout.people} joints.")
    pose = np.full((layout.people, layout.joints_per_person, dimensions), np.nan)
    pose[: len(people)] = people[:, list(layout.picked or range(per_person))]
    return mark_unseen(np, pose.reshape(1, -1, dimensions).astype(np.float32), layout)[0]


def _point(joint: Any, dimensions: int) -> list:
    if joint is None:
        return [None] * dimensions
    if isinstance(joint, dict):
        return [joint[axis] for axis in "xyz"[:dimensions]]
    if len(joint) != dimensions:
        raise ValueError(joint)
    return list(joint)
