"""Clips that are saved as a numbered file a frame."""

import math
import os
import re

from crispgraph.core.errors import InputError
from crispgraph.core.names import listed
from crispgraph.formats.files import split_name
from crispgraph.formats.skeletons.finding.name_words import FILLERS
from crispgraph.formats.skeletons.known_formats import SUFFIXES
from crispgraph.formats.walking import walk

_NUMBERED = re.compile(r"(.*?)(\d+)(\D*)", re.DOTALL)


def series(files: list[str]) -> list[list[str]]:
    """Files grouped where they differ only in their last number, as the frames of a clip do."""
    groups: dict[object, list[str]] = {}
    for path in files:
        stem, suffix = split_name(path)
        match = _NUMBERED.fullmatch(stem)
        key = (os.path.dirname(path), match[1], match[3], suffix) if match else path
        groups.setdefault(key, []).append(path)
    return list(groups.values())


def series_name(path: str) -> str:
    """What a clip saved as frames is called: its folder, and any name before the number."""
    match = _NUMBERED.fullmatch(split_name(path)[0])
    name = match[1].rstrip("_-. ") if match else ""
    folder = os.path.dirname(path)
    return os.path.join(folder, name) if name and name.lower() not in FILLERS else folder


def series_number(path: str) -> float:
    """The number of a frame that has a file of its own, or NaN."""
    match = _NUMBERED.fullmatch(split_name(path)[0])
    return float(match[2]) if match else math.nan


def files_of_clip(path: str) -> list[str]:
    """The file itself; the frames in a folder; or the frames whose names start as `path` does."""
    if os.path.isfile(path):
        return [path]
    folder = path if os.path.isdir(path) else os.path.dirname(path) or "."
    files = walk(folder, descend=False) if os.path.isdir(folder) else []
    files = [file for file in files if file.lower().endswith(SUFFIXES)]
    groups = series(files)
    if folder != path:
        wanted = os.path.normpath(path)
        groups = [group for group in groups if os.path.normpath(series_name(group[0])) == wanted]
        if not groups:
            raise InputError(f"{path} does not exist or is not a plain file. Check the path.")
    if not groups:
        raise InputError(f"{path} holds no frames. Give a file, or a folder with one file a frame.")
    if len(groups) > 1:
        names = [series_name(group[0]) if len(group) > 1 else group[0] for group in groups]
        raise InputError(f"{path} holds {len(groups)} clips. Give one of them: {listed(names)}.")
    return groups[0]
