"""Recordings as nested lists and dicts, from JSON or a pickle."""

import re
from dataclasses import replace
from itertools import groupby
from typing import Any

import numpy as np

from crispgraph.core.errors import InputError
from crispgraph.formats.files import reading_as
from crispgraph.formats.skeletons.files.array_names import LABEL_KEYS, arrays_by_split
from crispgraph.formats.skeletons.files.arrays import array_raw, clips_in
from crispgraph.formats.skeletons.files.nested_frames import read_frames
from crispgraph.formats.skeletons.files.nested_parts import (
    are_words,
    array_of,
    depth_of,
    frames_in,
    has_only_poses,
    regular_array,
    said_in,
)
from crispgraph.formats.skeletons.files.raw import File, Raw, timed
from crispgraph.formats.skeletons.files.tables import read_records
from crispgraph.formats.skeletons.options import FRAMES
from crispgraph.formats.tables.numbers import to_number
from crispgraph.formats.words import stated_split
from crispgraph.skeleton.body.layout import listed


def read_nested(file: File, content: Any) -> list[Raw]:
    with reading_as(file.path, "frames of joints"):
        return _clips(file, file.path, content)


def _clips(file: File, source: str, content: Any) -> list[Raw]:
    if isinstance(content, dict):
        return _described(file, source, content)
    if not isinstance(content, list | np.ndarray) or not len(content):
        raise InputError(f"{source} holds no frames. Save a list of frames, each a list of joints.")
    if (
        len(content) == 2
        and depth_of(content[0]) > 1
        and (depth_of(content[1]) == 1 or are_words(content[1]))
    ):
        return clips_in(file, {"data": array_of(content[0]), "labels": array_of(content[1])})
    if all(
        isinstance(one, list)
        and len(one) == 2
        and isinstance(one[1], str | int)
        and depth_of(one[0])
        for one in content
    ):
        return _clips(file, source, [[one[0] for one in content], [one[1] for one in content]])
    if depth_of(content) and (array := regular_array(content)) is not None:
        return [array_raw(source, array, file.reading)]
    content = list(content)
    if not all(isinstance(entry, dict) for entry in content):
        return [read_frames(file, source, content)]
    if not any(
        isinstance(v, list | dict | np.ndarray) for entry in content for v in entry.values()
    ):
        return read_records(file, content)
    said = [said_in(entry) for entry in content]
    are_samples = "label" in said[0] and "time" not in said[0] and not file.whole
    are_samples &= (
        file.reading.options.rows != FRAMES and len({own.get("label") for own in said}) > 1
    )
    if "frame" not in said[0] and (are_samples or frames_in(content[0]) is not None):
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
    lists = {key: value for key, value in entry.items() if depth_of(value) or are_words(value)}
    has_labels = bool(set(map(str.casefold, lists)) & set(LABEL_KEYS.split())) or arrays_by_split(
        lists
    )
    frames = frames_in(entry)
    if has_labels or (depth_of(frames) and regular_array(frames) is not None and len(lists) > 1):
        raws = clips_in(
            replace(file, path=source), {key: array_of(one) for key, one in lists.items()}
        )
    elif frames is not None:
        raws = _clips(file, source, frames)
    elif has_only_poses(entry):
        raws = [_by_frame_numbers(file, source, entry)]
    else:
        # A sample's only list is its pose, whatever it is called.
        pose = (
            {"joints": next(iter(lists.values()))}
            if len(lists) == 1 and "label" in said_in(entry)
            else {}
        )
        raws = [read_frames(file, source, [entry | pose])._replace(is_frame=True)]
    return [_with(raw, said_in(entry)) for raw in raws]


def _by_frame_numbers(file: File, source: str, poses: dict[str, Any]) -> Raw:
    numbers = [re.fullmatch(r"(?i)(?:frame)?[ _]?(\d{1,15})", key) for key in poses]
    if not all(numbers) or any(frames_in({"frames": one}) is not None for one in poses.values()):
        raise InputError(
            f"{source} has lists under {listed(list(poses))}, which could be classes, clips or "
            'people. Write a list of {"label": …, "landmarks": …}, one for each pose or clip.'
        )
    entries = [
        {"frame": int(n[1]), "joints": one}
        for n, one in zip(numbers, poses.values(), strict=True)
        if n
    ]
    return read_frames(file, source, entries)


def _with(raw: Raw, said: dict[str, str]) -> Raw:
    return timed(raw, to_number(said.get("fps", "")))._replace(
        label=raw.label or said.get("label"),
        subject=raw.subject or said.get("subject"),
        split=raw.split or stated_split(said.get("split", ""), raw.source),
    )
