"""Recordings as nested lists and dicts, from JSON or a pickle."""

import re
from dataclasses import replace
from itertools import groupby
from typing import Any

import numpy as np

from crispgraph.core.errors import InputError
from crispgraph.core.names import listed
from crispgraph.formats.files import reading_as
from crispgraph.formats.skeletons.files.arrays.clips import array_of, array_raw, clips_in
from crispgraph.formats.skeletons.files.arrays.names import LABEL_KEYS, arrays_by_split
from crispgraph.formats.skeletons.files.nested.frames import read_frames
from crispgraph.formats.skeletons.files.nested.parts import (
    are_words,
    depth_of,
    frames_in,
    has_only_poses,
    regular_array,
    said_in,
    values_and_labels,
)
from crispgraph.formats.skeletons.files.raw import File, Raw, timed
from crispgraph.formats.skeletons.files.tables.clips import read_records
from crispgraph.formats.skeletons.options import FRAMES
from crispgraph.formats.tables.numbers import to_number
from crispgraph.formats.words import stated_split


def read_nested(file: File, content: Any) -> list[Raw]:
    with reading_as(file.path, "frames of joints"):
        return _clips(file, file.path, content)


def _clips(file: File, source: str, content: Any) -> list[Raw]:
    if isinstance(content, dict):
        return _from_dict(file, source, content)
    if not isinstance(content, list | np.ndarray) or not len(content):
        raise InputError(f"{source} holds no frames. Save a list of frames, each a list of joints.")
    if arrays := values_and_labels(content):
        return clips_in(file, arrays)
    if depth_of(content) and (array := regular_array(content)) is not None:
        return [array_raw(source, array, file.reading)]
    if all(isinstance(entry, dict) for entry in content):
        return _from_dicts(file, source, list(content))
    return [read_frames(file, source, list(content))]


def _from_dicts(file: File, source: str, entries: list[dict[str, Any]]) -> list[Raw]:
    """The rows of a table; samples, each a pose or a clip; or frames."""
    values = (value for entry in entries for value in entry.values())
    if not any(isinstance(value, list | dict | np.ndarray) for value in values):
        return read_records(file, entries)
    said = list(map(said_in, entries))
    may_be_poses = not (file.whole or file.reading.options.rows == FRAMES or "time" in said[0])
    are_poses = may_be_poses and len({own.get("label") for own in said}) > 1
    if "frame" not in said[0] and (are_poses or frames_in(entries[0]) is not None):
        return [
            raw._replace(is_trimmed=True, is_frame=False, is_still=raw.is_frame)
            for at, entry in enumerate(entries)
            for raw in _from_dict(file, f"{source}:{at}", entry)
        ]
    keys = [() if file.whole else (own.get("label"), own.get("clip")) for own in said]
    runs = [list(run) for _, run in groupby(range(len(entries)), keys.__getitem__)]

    def clip_of(run: list[int]) -> Raw:
        name = source + f":{run[0]}" * (len(runs) > 1)
        return _with(read_frames(file, name, [entries[at] for at in run]), said[run[0]])

    return list(map(clip_of, runs))


def _from_dict(file: File, source: str, entry: dict[str, Any]) -> list[Raw]:
    """Arrays by name; a list of frames or of clips, and what is said of it; or one frame."""
    lists = {key: value for key, value in entry.items() if depth_of(value) or are_words(value)}
    has_labels = any(key.casefold() in LABEL_KEYS.split() for key in lists)
    frames, said = frames_in(entry), said_in(entry)
    is_among_arrays = len(lists) > 1 and depth_of(frames) and regular_array(frames) is not None
    if has_labels or is_among_arrays or arrays_by_split(lists):
        arrays = {key: array_of(value) for key, value in lists.items()}
        raws = clips_in(replace(file, path=source), arrays)
    elif frames is not None:
        raws = _clips(file, source, frames)
    elif has_only_poses(entry):
        raws = [_by_frame_numbers(file, source, entry)]
    else:
        if len(lists) == 1 and "label" in said:  # a sample's only list is its pose, by any name
            entry = entry | {"joints": lists.popitem()[1]}
        raws = [read_frames(file, source, [entry])._replace(is_frame=True)]
    return [_with(raw, said) for raw in raws]


def _by_frame_numbers(file: File, source: str, poses: dict[str, Any]) -> Raw:
    entries = []
    for key, pose in poses.items():
        number = re.fullmatch(r"(?i)(?:frame)?[ _]?(\d{1,15})", key)
        if not number or frames_in({"frames": pose}) is not None:
            raise InputError(
                f"{source} has lists under {listed(list(poses))}, which could be classes, clips or "
                'people. Write a list of {"label": …, "landmarks": …}, one for each pose or clip.'
            )
        entries.append({"frame": int(number[1]), "joints": pose})
    return read_frames(file, source, entries)


def _with(raw: Raw, said: dict[str, str]) -> Raw:
    return timed(raw, to_number(said.get("fps", "")))._replace(
        label=raw.label or said.get("label"),
        subject=raw.subject or said.get("subject"),
        split=raw.split or stated_split(said.get("split", ""), raw.source),
    )
