"""Finding the recordings in a folder, and the labels that their places give them."""

import math
import os
import re
from collections import Counter

from crispgraph.core.errors import InputError
from crispgraph.formats.files import split_name
from crispgraph.formats.skeletons.doubts import check_levels
from crispgraph.formats.skeletons.name_words import (
    FILLERS,
    SESSION,
    SUBJECT,
    SUFFIXES,
    WRAPPER,
    file_of,
    stem_of,
    telling_words,
)
from crispgraph.formats.skeletons.options import listed
from crispgraph.formats.skeletons.take import Entry, Log
from crispgraph.formats.walking import parts_below, walk
from crispgraph.formats.words import split_named

_NUMBERED = re.compile(r"(.*?)(\d+)(\D*)", re.DOTALL)


def recordings_among(files: list[str], log: Log) -> list[str]:
    others = [path for path in files if not path.lower().endswith(SUFFIXES)]
    if others:
        kinds = [kind or "no suffix" for kind in Counter(split_name(path)[1] for path in others)]
        log.notes.append(
            f"Passed over {len(others)} files that are not recordings ({listed(kinds)}), "
            f"such as {others[0]}."
        )
    return [path for path in files if path.lower().endswith(SUFFIXES)]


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
        groups = [
            g for g in groups if os.path.normpath(series_name(g[0])) == os.path.normpath(path)
        ]
        if not groups:
            raise InputError(f"{path} does not exist or is not a plain file. Check the path.")
    if not groups:
        raise InputError(f"{path} holds no frames. Give a file, or a folder with one file a frame.")
    if len(groups) > 1:
        names = [series_name(group[0]) if len(group) > 1 else group[0] for group in groups]
        raise InputError(f"{path} holds {len(groups)} clips. Give one of them: {listed(names)}.")
    return groups[0]


def folder_entries(root: str, files: list[str], log: Log) -> list[Entry]:
    """Label by `[<split>/][<subject>/]<class>/[<subject>/]…`. Loose files stay unlabelled."""
    groups = series(files)
    entries = [Entry(group) for group in groups]
    places = [parts_below(root, group[0])[:-1] for group in groups]
    loose = [entry.paths[0] for entry, place in zip(entries, places, strict=True) if not place]
    if loose and len(loose) < len(entries):
        log.notes.append(f"Passed over files that are in no class folder: {listed(loose)}.")
        entries = [entry for entry, place in zip(entries, places, strict=True) if place]
        places = list(filter(None, places))
    while all(places) and entries:
        names = {place[0] for place in places}
        nested = all(len(place) > 1 for place in places)
        if all(map(split_named, names)):
            role = "split"
        elif not entries[0].label and {"train", "test"} <= set(map(split_named, names)) and nested:
            others = sorted(name for name in names if not split_named(name))
            raise InputError(
                f"{root} has folders for training and testing, but also {listed(others)}. "
                "Move those away, or into a split."
            )
        elif len(names) == 1 and (WRAPPER.fullmatch(min(names)) or _holds_classes(places)):
            role = None
        elif all(map(SUBJECT.fullmatch, names)) and (nested or entries[0].label):
            role = "subject"
        elif all(map(SESSION.fullmatch, names)) and nested and not entries[0].label:
            role = None
        else:
            role = "label"
        if entries[0].label and role != "subject":
            break
        if role == "label" and not entries[0].subject:
            check_levels(root, places)
        for entry, place in zip(entries, places, strict=True):
            name = place.pop(0)
            if role:
                setattr(entry, role, split_named(name) if role == "split" else name)
    return entries


def _holds_classes(places: list[list[str]]) -> bool:
    """Whether a lone folder wraps the data set, as an unpacked archive does, or is one class."""
    below = [place[1] for place in places if len(place) > 1]
    return len(below) == len(places) and not any(re.search(r"\d", name) for name in below)


def label_from_name(source: str) -> str:
    """`wave` for wave_03.csv or raw_wave_1627646273.npy; the folder's name for clip7.npy."""
    label = "_".join(telling_words(stem_of(source)))
    return label or os.path.basename(os.path.dirname(os.path.abspath(file_of(source))))
