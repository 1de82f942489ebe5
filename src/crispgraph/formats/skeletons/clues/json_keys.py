"""What one JSON line says beside its joints. Its keys are named as a table's columns are."""

import json
import math
import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any

import numpy as np

from crispgraph.core.errors import InputError
from crispgraph.formats.skeletons.clues.clocks import time_unit
from crispgraph.formats.skeletons.clues.headers import CONFIDENCE, ROLES, understand
from crispgraph.formats.skeletons.clues.joint_names import part_named
from crispgraph.formats.tables.columns import find_roles

LONGEST_LINE = 1 << 20
_KEYS = {
    "joints": (
        "joints",
        "landmarks",
        "keypoints",
        "(multi)?handlandmarks|instances|hands|people|poses",
    ),
    "sides": ("multihandedness|handednesses",),
    "picture": ("imageid",),
    "confidence": (f"(joint|landmark|keypoint)?({CONFIDENCE})s?",),
    **{role: ROLES[role] for role in ("frame", "time", "part", "person")},
}


@dataclass
class Line:
    """One line's values, by their meaning.

    Attributes:
        joints: as JSON has them, or None if nobody is seen.
        confidence: a list with one for each joint, if the line has it apart from them.
        unit: the seconds in one unit of `time`, if the line tells.
        number: its frame number.
        who: the values that say whose joints they are, but for a part.
        part: the side or the part of the body, such as `left_hand`.
        spelling: the line's own word for that part.
        is_listed: it is one of a list of everybody in the frame, as in MediaPipe's results.
    """

    joints: Any
    confidence: list | None
    time: float | None
    unit: float | None
    number: int | None
    who: list[Any]
    part: str | None
    spelling: str | None
    is_listed: bool = False

    @property
    def moment(self) -> float | None:
        """What the lines of one frame share."""
        return self.time if self.number is None else self.number


def parse_line(text: bytes) -> list[Line]:
    try:
        return lines_of(json.loads(text))
    except InputError:
        raise
    except (ValueError, RecursionError) as error:
        raise InputError(f"It is not JSON of under {LONGEST_LINE:,} bytes: {error}.") from error


def lines_of(entry: Any) -> list[Line]:
    """A line for each person, hand or part of the body in one entry; at least one."""
    entry = entry if isinstance(entry, dict) else {"frame": entry}
    keys = _keys_by_role(tuple(entry))
    if not keys["joints"] and (parts := [key for key in keys["parts"] if _is_pose(entry[key])]):
        rest = {key: value for key, value in entry.items() if key not in parts}
        # MediaPipe's Holistic has a key for each part, and may list one person under it.
        poses = [(_people(entry[key]) or [entry[key]])[0] for key in parts]
        return [
            _line(rest | {"joints": pose, "part": key})
            for key, pose in zip(parts, poses, strict=True)
        ]
    sided = [key for key in keys["sides"] + keys["part"] if isinstance(entry[key], list)]
    line = _line(
        {key: value for key, value in entry.items() if key not in sided} if sided else entry
    )
    if not (people := _people(line.joints)):
        return [line]
    sides = [re.search("(?i)left|right", str(one)) for key in sided[:1] for one in entry[key]]
    lines = []
    for at, person in enumerate(people):
        own = _line(person if isinstance(person, dict) else {"frame": person})
        if side := sides[at] if at < len(sides) else None:
            own.part, own.spelling = part_named(side[0]), side[0]
        if own.confidence is None and line.confidence and isinstance(line.confidence[0], list):
            own.confidence = line.confidence[at % len(line.confidence)]
        own.time, own.unit, own.number, own.is_listed = line.time, line.unit, line.number, True
        own.who = line.who + own.who
        lines.append(own)
    return lines


def _people(joints: Any) -> list[Any] | None:
    """The list, if it is one of people rather than of joints."""
    first = joints[0] if isinstance(joints, list) and joints else None
    if isinstance(first, dict):
        return joints if _keys_by_role(tuple(first))["joints"] else None
    is_person = isinstance(first, list) and (
        len(first) > 4 or (first and isinstance(first[0], list | dict))
    )
    return joints if is_person else None


def _line(entry: dict[str, Any]) -> Line:
    keys = _keys_by_role(tuple(entry))
    found = {role: [entry[key] for key in own] for role, own in keys.items()}
    timed = [key for key in keys["time"] if entry[key] is not None]
    time, unit = _time(timed[0], entry[timed[0]]) if timed else (None, None)
    who = [one for one in found["person"] + found["part"] if one is not None]
    if any(isinstance(one, list | dict) for one in who):
        raise InputError("Its track or hand must be a string or a number.")
    spelling = next((one for one in who if isinstance(one, str) and part_named(one)), None)
    joints = _joints(entry, found["joints"] + [one for one in found["frame"] if _is_pose(one)])
    joints = joints.tolist() if isinstance(joints, np.ndarray) else joints
    is_empty = not joints or (isinstance(joints, list) and all(one is None for one in joints))
    numbers = [one for one in found["frame"] if type(one) is int] + list(
        map(_counted, found["picture"])
    )
    return Line(
        None if is_empty else joints,
        next((one for one in found["confidence"] if isinstance(one, list)), None),
        time,
        unit,
        next((one for one in numbers if abs(one) < 2**53), None),
        [one for one in who if not (isinstance(one, str) and part_named(one))],
        part_named(spelling) if spelling else None,
        spelling,
    )


@lru_cache(maxsize=16)
def _keys_by_role(keys: tuple[str, ...]) -> dict[str, list[str]]:
    found = find_roles(keys, _KEYS)
    roles = {role: [keys[at] for at in found.get(role, ())] for role in _KEYS}
    return roles | {"parts": list(filter(part_named, keys))}


def _counted(picture: Any) -> int:
    if not (match := re.search(r"(\d{1,15})\D*$", str(picture).rsplit(".", 1)[0])):
        raise InputError(f"Its image_id, {picture!r}, has no frame number. Number the pictures.")
    return int(match[1])


def _is_pose(value: Any) -> bool:
    return value is None or isinstance(value, list | dict | np.ndarray)


def _joints(entry: dict[str, Any], given: list[Any]) -> Any:
    if given and _is_pose(given[0]):
        return given[0]
    # A row of a wide table, such as {"wrist_x": …, "wrist_y": …}.
    columns, values = understand(tuple(entry), None, False), list(entry.values())
    if not any(columns.joints):
        raise InputError('It has no "frame". Write {"frame": [[x, y, z], ...], "time": seconds}.')
    axes, rest = "xyz"[: len(columns.coordinates) // len(columns.joints)], iter(columns.coordinates)
    return {
        name: {axis: values[next(rest)] for axis in axes}
        | {"confidence": values[sureness] if sureness >= 0 else None}
        for name, sureness in zip(columns.joints, columns.confidences, strict=True)
    }


def _time(key: str, value: Any) -> tuple[float, float | None]:
    with suppress(TypeError, ValueError, OverflowError):
        if isinstance(value, str) and ":" in value:
            moment = datetime.fromisoformat(value)
            return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp(), 1.0
        if math.isfinite(time := float(value)):
            return time, time_unit(key)
    raise InputError(f'Its "{key}" is not a finite number or an ISO date and time.')
