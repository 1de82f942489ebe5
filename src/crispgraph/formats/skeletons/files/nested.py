"""Recordings as nested lists and dicts, from JSON or a pickle."""

from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from itertools import groupby
from typing import Any

import numpy as np

from crispgraph.core.errors import InputError
from crispgraph.formats.files import reading_as
from crispgraph.formats.skeletons.clues.headers import ROLES
from crispgraph.formats.skeletons.files.array_names import LABEL_KEYS, arrays_by_split
from crispgraph.formats.skeletons.files.arrays import array_raw, clips_in
from crispgraph.formats.skeletons.files.nested_frames import read_frames
from crispgraph.formats.skeletons.files.raw import MAX_CHANNELS, File, Raw, timed
from crispgraph.formats.skeletons.files.tables import read_records
from crispgraph.formats.skeletons.options import FRAMES
from crispgraph.formats.tables.columns import find_roles
from crispgraph.formats.tables.numbers import to_number
from crispgraph.formats.words import stated_split

_KEYS = {
    "list": (
        "frames|sequence|instanceinfo|samples|clips|recordings|results|annotations|data|skeletons",
    ),
    "joints": ("joints|landmarks|keypoints",),
    "label": (*ROLES["label"], "pose(name)?"),
    "fps": ("fps|framerate",),
    **{role: ROLES[role] for role in ("subject", "split", "clip", "frame", "time")},
}
# A longer list of poses is frames, and not the people or hands in one frame.
_MOST_AT_ONCE = 4


def read_nested(file: File, content: Any) -> list[Raw]:
    with reading_as(file.path, "frames of joints"):
        return _clips(file, file.path, content)


def array_of(value: Any) -> np.ndarray:
    """Nested lists as an array; lists of different lengths as an array of arrays."""
    try:
        array = np.asarray(value)
        return array.astype(float) if array.dtype == object else array  # for JSON's null
    except ValueError:
        return np.fromiter((np.asarray(item, float) for item in value), object)


def _clips(file: File, source: str, content: Any) -> list[Raw]:
    if isinstance(content, dict):
        return _described(file, source, content)
    if not isinstance(content, list | np.ndarray) or not len(content):
        raise InputError(f"{source} holds no frames. Save a list of frames, each a list of joints.")
    if (
        len(content) == 2
        and _depth(content[0]) > 1
        and (_depth(content[1]) == 1 or _are_words(content[1]))
    ):
        return clips_in(file, {"data": array_of(content[0]), "labels": array_of(content[1])})
    if _depth(content) and (array := _regular(content)) is not None:
        return [array_raw(source, array, file.reading)]
    content = list(content)
    if not all(isinstance(entry, dict) for entry in content):
        return [read_frames(file, source, content)]
    if not any(
        isinstance(v, list | dict | np.ndarray) for entry in content for v in entry.values()
    ):
        return read_records(file, content)
    said = [_said(entry) for entry in content]
    are_samples = "label" in said[0] and "time" not in said[0] and not file.whole
    are_samples &= (
        file.reading.options.rows != FRAMES and len({own.get("label") for own in said}) > 1
    )
    if "frame" not in said[0] and (are_samples or _frames_in(content[0]) is not None):
        raws = [
            raw for at, one in enumerate(content) for raw in _described(file, f"{source}:{at}", one)
        ]
        return [
            raw._replace(is_trimmed=True, is_frame=False, is_still=raw.is_frame) for raw in raws
        ]
    keys = [() if file.whole else (own.get("label"), own.get("clip")) for own in said]
    runs = [list(run) for _, run in groupby(range(len(content)), keys.__getitem__)]
    return [
        _with(
            read_frames(file, source + f":{run[0]}" * (len(runs) > 1), [content[at] for at in run]),
            said[run[0]],
        )
        for run in runs
    ]


def _described(file: File, source: str, entry: dict[str, Any]) -> list[Raw]:
    """Arrays by name; a list of frames or of clips, and what is said of it; or one frame."""
    lists = {key: value for key, value in entry.items() if _depth(value) or _are_words(value)}
    has_labels = bool(set(map(str.casefold, lists)) & set(LABEL_KEYS.split())) or arrays_by_split(
        lists
    )
    frames = _frames_in(entry)
    if has_labels or (_depth(frames) and _regular(frames) is not None and len(lists) > 1):
        raws = clips_in(
            replace(file, path=source), {key: array_of(one) for key, one in lists.items()}
        )
    elif frames is not None:
        raws = _clips(file, source, frames)
    else:
        raws = [read_frames(file, source, [entry])._replace(is_frame=True)]
    return [_with(raw, _said(entry)) for raw in raws]


def _frames_in(entry: dict[str, Any]) -> Any:
    """The list of frames or of clips in a dict, or None if it has only one frame."""
    values, roles = list(entry.values()), _roles(tuple(entry))
    for role in ("list", "joints"):
        for value in (values[at] for at in roles.get(role, ())):
            if isinstance(value, list | np.ndarray) and len(value):
                first = value[0]
                is_pose = _depth(first) == 1 and len(first) <= MAX_CHANNELS
                is_pose |= isinstance(first, int | float | np.number) or (
                    isinstance(first, dict) and "x" in first
                )
                if not is_pose and (role == "list" or len(value) > _MOST_AT_ONCE):
                    return value
    return None


def _said(entry: dict[str, Any]) -> dict[str, str]:
    """The words and numbers in a dict, by their roles."""
    values = list(entry.values())
    return {
        role: str(values[at])
        for role, places in _roles(tuple(entry)).items()
        for at in reversed(places)
        if isinstance(values[at], str | int | float)
    }


def _with(raw: Raw, said: dict[str, str]) -> Raw:
    return timed(raw, to_number(said.get("fps", "")))._replace(
        label=raw.label or said.get("label"),
        subject=raw.subject or said.get("subject"),
        split=raw.split or stated_split(said.get("split", ""), raw.source),
    )


@lru_cache(maxsize=16)
def _roles(keys: tuple[str, ...]) -> dict[str, list[int]]:
    return find_roles(keys, _KEYS)


def _depth(value: Any) -> int:
    """How many lists enclose its first number; 0 if it does not start with one."""
    depth = 0
    while isinstance(value, list) and value:
        value, depth = value[0], depth + 1
    return depth + np.ndim(value) if isinstance(value, int | float | np.number | np.ndarray) else 0


def _are_words(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and isinstance(value[0], str)


def _regular(value: Any) -> np.ndarray | None:
    with suppress(TypeError, ValueError):
        return np.asarray(value, float)
    return None
