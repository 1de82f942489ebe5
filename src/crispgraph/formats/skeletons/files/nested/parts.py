"""What a list or a dict holds, going by its keys and its depth."""

from contextlib import suppress
from functools import lru_cache
from typing import Any

import numpy as np

from crispgraph.formats.skeletons.clues.headers import ROLES
from crispgraph.formats.skeletons.clues.joint_names import part_named
from crispgraph.formats.skeletons.files.arrays.clips import array_of
from crispgraph.formats.skeletons.files.raw import MAX_CHANNELS
from crispgraph.formats.tables.columns import find_roles

# A longer list of poses is frames, and not the people or hands in one frame.
_MOST_AT_ONCE = 4
_KEYS = {
    "list": (
        "frames|sequence|instanceinfo|samples|clips|recordings|results|annotations|data|skeletons",
    ),
    "joints": ("joints|landmarks|keypoints",),
    "label": ROLES["label"],
    "fps": ("fps|framerate",),
    **{role: ROLES[role] for role in ("subject", "split", "clip", "frame", "time")},
}


def values_and_labels(content: Any) -> dict[str, np.ndarray] | None:
    """From (values, labels), or from a list of (value, label)."""

    def is_pair(one: Any) -> bool:
        return isinstance(one, list) and len(one) == 2 and depth_of(one[0]) > 0

    if all(is_pair(one) and isinstance(one[1], str | int) for one in content):
        content = list(map(list, zip(*content, strict=True)))
    if is_pair(content) and depth_of(content[0]) > 1:
        values, labels = content
        if depth_of(labels) == 1 or are_words(labels):
            return {"data": array_of(values), "labels": array_of(labels)}
    return None


def has_only_poses(entry: dict[str, Any]) -> bool:
    """Whether it has a pose, or more, under each of several keys of no known meaning."""
    if len(entry) < 2 or _roles(tuple(entry)) or any(map(part_named, entry)):
        return False
    are_lists = all(isinstance(one, list | np.ndarray) for one in entry.values())
    return are_lists and any(depth_of(one) and not _is_joint(one) for one in entry.values())


def frames_in(entry: dict[str, Any]) -> Any:
    """The list of frames or of clips in a dict, or None if it has only one frame."""
    values, roles = list(entry.values()), _roles(tuple(entry))
    for role, fewest in (("list", 1), ("joints", _MOST_AT_ONCE + 1)):
        for value in (values[at] for at in roles.get(role, ())):
            is_long = isinstance(value, list | np.ndarray) and len(value) >= fewest
            if is_long and depth_of(value) != 1 and not _is_joint(value[0]):
                return value
    return None


def _is_joint(value: Any) -> bool:
    if isinstance(value, dict):
        return "x" in value
    return depth_of(value) == 1 and len(value) <= MAX_CHANNELS


def said_in(entry: dict[str, Any]) -> dict[str, str]:
    """The words and numbers in a dict, by their roles."""
    values = list(entry.values())
    return {
        role: str(values[at]).strip()
        for role, places in _roles(tuple(entry)).items()
        for at in reversed(places)
        if isinstance(values[at], str | int | float)
    }


@lru_cache(maxsize=16)
def _roles(keys: tuple[str, ...]) -> dict[str, list[int]]:
    return find_roles(keys, _KEYS)


def depth_of(value: Any) -> int:
    """How many lists enclose its first number; 0 if it does not start with one."""
    depth = 0
    while isinstance(value, list) and value:
        value, depth = value[0], depth + 1
    return depth + np.ndim(value) if isinstance(value, int | float | np.number | np.ndarray) else 0


def are_words(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and isinstance(value[0], str)


def regular_array(value: Any) -> np.ndarray | None:
    with suppress(TypeError, ValueError):
        return np.asarray(value, float)
    return None
