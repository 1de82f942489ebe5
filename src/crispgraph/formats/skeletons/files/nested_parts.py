"""What a list or a dict holds, going by its keys and its depth."""

from contextlib import suppress
from functools import lru_cache
from typing import Any

import numpy as np

from crispgraph.formats.skeletons.clues.headers import ROLES
from crispgraph.formats.skeletons.clues.joint_names import part_named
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


def array_of(value: Any) -> np.ndarray:
    """Nested lists as an array; lists of different lengths as an array of arrays."""
    try:
        array = np.asarray(value)
        return array.astype(float) if array.dtype == object else array  # for JSON's null
    except ValueError:
        return np.fromiter((np.asarray(item, float) for item in value), object)


def has_only_poses(entry: dict[str, Any]) -> bool:
    """Whether it is a pose, or more, under each of several keys that have no known meaning."""
    return (
        len(entry) > 1
        and not _roles(tuple(entry))
        and not any(map(part_named, entry))
        and all(
            isinstance(one, list | np.ndarray)
            and (len(one) > MAX_CHANNELS or not len(one) or depth_of(one) > 1)
            for one in entry.values()
        )
        and depth_of(max(entry.values(), key=len)) > 0
    )


def frames_in(entry: dict[str, Any]) -> Any:
    """The list of frames or of clips in a dict, or None if it has only one frame."""
    values, roles = list(entry.values()), _roles(tuple(entry))
    for role in ("list", "joints"):
        for value in (values[at] for at in roles.get(role, ())):
            if isinstance(value, list | np.ndarray) and len(value):
                first = value[0]
                is_pose = depth_of(first) == 1 and len(first) <= MAX_CHANNELS
                is_pose |= isinstance(first, int | float | np.number) or (
                    isinstance(first, dict) and "x" in first
                )
                if not is_pose and (role == "list" or len(value) > _MOST_AT_ONCE):
                    return value
    return None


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
