"""What one JSON line says beside its joints. Its keys are named as a table's columns are."""

import json
import math
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any

from crispgraph.core.errors import InputError
from crispgraph.formats.skeletons.clues.clocks import time_unit
from crispgraph.formats.skeletons.clues.headers import CONFIDENCE, ROLES, understand
from crispgraph.formats.skeletons.clues.joint_names import part_named
from crispgraph.formats.tables.columns import find_roles

LONGEST_LINE = 1 << 20
_KEYS = {
    "joints": ("joints", "landmarks", "keypoints"),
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
    """

    joints: Any
    confidence: list | None
    time: float | None
    unit: float | None
    number: int | None
    who: list[Any]
    part: str | None
    spelling: str | None

    @property
    def moment(self) -> float | None:
        """What the lines of one frame share."""
        return self.time if self.number is None else self.number


def parse_line(text: bytes) -> Line:
    try:
        entry = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"It is not JSON of under {LONGEST_LINE:,} bytes: {error}.") from error
    if not isinstance(entry, dict):
        entry = {"frame": entry}
    keys = _keys_by_role(tuple(entry))
    found = {role: [entry[key] for key in own] for role, own in keys.items()}
    timed = [key for key in keys["time"] if entry[key] is not None]
    time, unit = _time(timed[0], entry[timed[0]]) if timed else (None, None)
    who = [one for one in found["person"] + found["part"] if one is not None]
    if any(isinstance(one, list | dict) for one in who):
        raise InputError("Its track or hand must be a string or a number.")
    spelling = next((one for one in who if isinstance(one, str) and part_named(one)), None)
    joints = _joints(entry, found["joints"] + [one for one in found["frame"] if _is_pose(one)])
    is_empty = not joints or (isinstance(joints, list) and all(one is None for one in joints))
    return Line(
        None if is_empty else joints,
        next((one for one in found["confidence"] if isinstance(one, list)), None),
        time,
        unit,
        next((one for one in found["frame"] if type(one) is int and abs(one) < 2**53), None),
        [one for one in who if not (isinstance(one, str) and part_named(one))],
        part_named(spelling) if spelling else None,
        spelling,
    )


@lru_cache(maxsize=16)
def _keys_by_role(keys: tuple[str, ...]) -> dict[str, list[str]]:
    found = find_roles(keys, _KEYS)
    return {role: [keys[at] for at in found.get(role, ())] for role in _KEYS}


def _is_pose(value: Any) -> bool:
    return value is None or isinstance(value, list | dict)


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
