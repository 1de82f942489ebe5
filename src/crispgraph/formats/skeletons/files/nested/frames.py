"""One clip from a list of frames or of detections, each as a JSON line may spell it."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby
from typing import Any

import numpy as np

from crispgraph.core.errors import InputError
from crispgraph.formats.files import check_size
from crispgraph.formats.skeletons.clues.clocks import in_seconds
from crispgraph.formats.skeletons.clues.joint_names import SIDES
from crispgraph.formats.skeletons.clues.json_joints import points_of
from crispgraph.formats.skeletons.clues.json_keys import Line, lines_of
from crispgraph.formats.skeletons.files.detections import by_frame
from crispgraph.formats.skeletons.files.raw import MAX_CHANNELS, File, Raw, empty_frame, with_names
from crispgraph.formats.tables.coded_words import coded

_TRACKED_JOINTS = (17, 21, 25, 33, 468)


def read_frames(file: File, source: str, entries: Sequence[Any]) -> Raw:
    lines, moments = _lines(source, entries)
    seen = [at for at, line in enumerate(lines) if line.joints is not None]
    if not seen:
        return empty_frame(source)
    expect = file.reading.expect
    wants_sides = bool(expect and expect.layout.joints[-1].startswith(SIDES))
    by_parts = any(line.part and (wants_sides or not line.is_listed) for line in lines)
    if by_parts:
        _tell_parts_apart(source, [lines[at] for at in seen], moments[seen].tolist())
    names, points = _stacked(source, [lines[at] for at in seen], by_parts)
    is_coco = isinstance(entries[0], dict) and "image_id" in entries[0]
    if points.ndim == 2 and (is_coco or len(set(moments[seen])) < len(seen)):
        points = _as_joints(source, points, is_coco)
    # Frames in which nobody is seen keep their place.
    everyone = np.full((len(lines), *points.shape[1:]), np.nan, np.float32)
    everyone[seen] = points
    who = [f"{line.part or ''}{line.who}" for line in lines]
    clock, values = by_frame(source, moments, who, everyone)
    values = np.fmax.reduce(values, axis=1) if by_parts or values.ndim == 3 else values
    raw = Raw(source, values, has_channels=True, is_picked=names is not None, is_sparse=by_parts)
    if values.ndim > 2 and values.shape[-1] == MAX_CHANNELS and np.isnan(values[..., 2]).all():
        raw = raw._replace(values=values[..., :2], confidence=values[..., 3], has_channels=False)
    if lines[0].number is not None:
        raw = raw._replace(frame_numbers=clock)
    if all(line.time is not None for line in lines):
        times = np.array([line.time for line in lines])[np.unique(moments, return_index=True)[1]]
        raw = raw._replace(times=in_seconds(times, lines[0].unit))
    return with_names(raw, names) if names else raw


def _lines(source: str, entries: Sequence[Any]) -> tuple[list[Line], np.ndarray]:
    """A line for each person, and the frame of each: its number, its time or its place."""
    lines, places = [], []
    for place, entry in enumerate(entries):
        try:
            own = lines_of(entry)
        except InputError as error:
            raise InputError(f"{source}, entry {place + 1}: {error}") from error
        lines += own
        places += [place] * len(own)
    # A coarse clock gives two frames one time, so only those who are named can share one.
    are_named = any((line.who or line.part) and not line.is_listed for line in lines)
    if any(line.number is None and (line.time is None or not are_named) for line in lines):
        if len({str(line.who) for line in lines if line.who and not line.is_listed}) > 1:
            raise InputError(f"{source} holds several tracks. Give each entry a frame or a time.")
        return [replace(line, number=None) for line in lines], np.array(places)
    runs = [list(run) for _, run in groupby(lines, lambda line: line.moment)]
    firsts = [(run[0].moment, str(run[0].who), run[0].part) for run in runs]
    if len(set(firsts)) < len(firsts):
        raise InputError(f"{source}: its frames start over. Save each clip as a file of its own.")
    return lines, np.array([line.moment for line in lines])


def _tell_parts_apart(source: str, lines: list[Line], moments: list[float]) -> None:
    taken = set()
    for line, moment in zip(lines, moments, strict=True):
        # A tracker now and then calls both hands by the same side.
        if (moment, line.part) in taken and line.part in SIDES:
            line.part = SIDES[line.part == SIDES[0]]
        if (moment, line.part) in taken or not line.part:
            raise InputError(
                f"{source}: a frame has a part twice, or one unnamed. Save one person a file."
            )
        taken.add((moment, line.part))


def _stacked(
    source: str, lines: list[Line], by_parts: bool
) -> tuple[tuple[str, ...] | None, np.ndarray]:
    """The joints' names if they have some, and (lines, joints, channels) or (lines, numbers)."""
    poses = []
    for line in lines:
        names, points = points_of(line.joints)
        if points.ndim == 1 and line.confidence:
            points = points.reshape(len(line.confidence), -1)
        elif points.ndim == 1 and by_parts:
            [points] = _as_joints(source, points[None], False)
        if line.confidence is not None:
            depth = points[:, 2] if points.shape[1] > 2 else np.full(len(points), np.nan)
            points = np.column_stack([points[:, :2], depth, np.array(line.confidence, float)])
        if by_parts:
            names = [f"{line.part}_{name}" for name in names or range(len(points))]
        poses.append((names, points))
    if not any(names for names, _ in poses):
        return None, np.stack([points for _, points in poses])
    every = coded([name for names, _ in poses for name in names or ()])
    width = max(points.shape[1] for _, points in poses)
    check_size(source, 4 * len(poses) * len(every.names) * width)
    stacked = np.full((len(poses), len(every.names), width), np.nan, np.float32)
    ends = np.cumsum([len(points) for _, points in poses])
    for at, (_, points) in enumerate(poses):
        stacked[at, every.codes[ends[at] - len(points) : ends[at]], : points.shape[1]] = points
    return tuple(every.names), stacked


def _as_joints(source: str, rows: np.ndarray, is_coco: bool) -> np.ndarray:
    """Rows of one person each. COCO's results, as AlphaPose writes them, are x, y and a score."""
    if is_coco:
        return np.insert(rows.reshape(len(rows), -1, 3), 2, np.nan, axis=2)
    if not (channels := [n for n in (2, 3, 4) if rows.shape[1] / n in _TRACKED_JOINTS]):
        raise InputError(
            f"{source}: {rows.shape[1]} numbers for a person could be joints of 2, 3 or 4 numbers. "
            "Save a list for each joint."
        )
    return rows.reshape(len(rows), -1, channels[0])
