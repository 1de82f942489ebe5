"""Finding the recordings in a folder, and the labels that their places give them."""

import math
import os
import re
from collections import Counter

from crispgraph.core.errors import InputError
from crispgraph.formats.files import split_name
from crispgraph.formats.skeletons.levels import name_within, order_of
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
from crispgraph.formats.skeletons.options import CLASS_SUBJECT, SUBJECT_CLASS, listed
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


def folder_entries(root: str, files: list[str], log: Log, order: str | None = None) -> list[Entry]:
    """Label by `[<split>/][<subject>/]<class>/[<subject>/]…`. Loose files stay unlabelled.

    `order` is the option `folders`.
    """
    groups = series(files)
    entries = [Entry(group) for group in groups]
    places = [parts_below(root, group[0])[:-1] for group in groups]
    loose = [entry.paths[0] for entry, place in zip(entries, places, strict=True) if not place]
    if loose and len(loose) < len(entries):
        log.notes.append(f"Passed over files that are in no class folder: {listed(loose)}.")
        entries = [entry for entry, place in zip(entries, places, strict=True) if place]
        places = list(filter(None, places))
    while all(places) and entries:
        role = _role_of(root, entries[0], places, order)
        if entries[0].label and role != "subject":
            break
        if role == "label" and not entries[0].subject:
            order = order or order_of(root, entries, places)
            is_last = all(len(place) == 1 for place in places)
            if order == SUBJECT_CLASS and not is_last:
                _check_nested(entries, places)
                role = "subject"
            elif is_last and _read_names(entries, places, order, log):
                break
        for entry, place in zip(entries, places, strict=True):
            name = place.pop(0)
            if role:
                setattr(entry, role, split_named(name) if role == "split" else name)
    return entries


def _role_of(root: str, first: Entry, places: list[list[str]], order: str | None) -> str | None:
    """What the outermost of the folders that are left look like, or None if they say nothing."""
    names = {place[0] for place in places}
    nested = all(len(place) > 1 for place in places)
    if all(map(split_named, names)):
        return "split"
    if first.label:
        is_told = order == CLASS_SUBJECT and not first.subject
        return "subject" if is_told or all(map(SUBJECT.fullmatch, names)) else None
    if {"train", "test"} <= set(map(split_named, names)) and nested:
        others = sorted(name for name in names if not split_named(name))
        raise InputError(
            f"{root} has folders for training and testing, but also {listed(others)}. "
            "Move those away, or into a split."
        )
    is_spare = order not in (CLASS_SUBJECT, SUBJECT_CLASS) or min(map(len, places)) > 2
    if len(names) == 1 and (WRAPPER.fullmatch(min(names)) or (is_spare and _holds_classes(places))):
        return None
    if nested and all(map(SUBJECT.fullmatch, names)) and order in (None, SUBJECT_CLASS):
        return "subject"
    return None if nested and is_spare and all(map(SESSION.fullmatch, names)) else "label"


def _check_nested(entries: list[Entry], places: list[list[str]]) -> None:
    if loose := [e.paths[0] for e, place in zip(entries, places, strict=True) if len(place) < 2]:
        raise InputError(
            f"{listed(loose)}: in a subject's folder, but in no class's. Move each into one."
        )


def _read_names(entries: list[Entry], places: list[list[str]], order: str, log: Log) -> bool:
    """With one level of folders, the files' names are the second. Whether they gave the classes."""
    if order not in (CLASS_SUBJECT, SUBJECT_CLASS):
        return False
    names = [name_within(entry, place[0]) for entry, place in zip(entries, places, strict=True)]
    if len(set(names) - {""}) < 2:  # as in test clips of one person, wave/1.csv
        log.notes.append("There is one level of folders, and it is taken for the classes.")
        return False
    for entry, [folder], name in zip(entries, places, names, strict=True):
        if order == CLASS_SUBJECT:
            entry.subject = name or None
        elif not name:
            raise InputError(f"{entry.paths[0]} names no class. Name it like wave_01.")
        else:
            # Left unlabelled, it is read as a loose file is: its own label column comes first.
            is_plain = name == label_from_name(entry.paths[0])
            entry.subject, entry.label = folder, None if is_plain else name
    return order == SUBJECT_CLASS


def _holds_classes(places: list[list[str]]) -> bool:
    """Whether a lone folder wraps the data set, as an unpacked archive does, or is one class."""
    below = [place[1] for place in places if len(place) > 1]
    return len(below) == len(places) and not any(re.search(r"\d", name) for name in below)


def label_from_name(source: str) -> str:
    """`wave` for wave_03.csv or raw_wave_1627646273.npy; the folder's name for clip7.npy."""
    label = "_".join(telling_words(stem_of(source)))
    return label or os.path.basename(os.path.dirname(os.path.abspath(file_of(source))))
