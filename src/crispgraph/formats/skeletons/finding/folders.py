"""The labels, subjects and splits that folders give the recordings in them."""

import re
from typing import Any

from crispgraph.core.errors import InputError
from crispgraph.core.names import listed
from crispgraph.formats.skeletons.finding.class_level import name_within, order_of
from crispgraph.formats.skeletons.finding.entry import Entry
from crispgraph.formats.skeletons.finding.frame_files import series
from crispgraph.formats.skeletons.finding.name_words import (
    SESSION,
    SUBJECT,
    WRAPPER,
    label_from_name,
)
from crispgraph.formats.skeletons.log import Log
from crispgraph.formats.skeletons.options import CLASS, CLASS_SUBJECT, SUBJECT_CLASS
from crispgraph.formats.walking import parts_below
from crispgraph.formats.words import split_named


def folder_entries(root: str, files: list[str], log: Log, order: str | None = None) -> list[Entry]:
    """Label by `[<split>/][<subject>/]<class>/[<subject>/]…`. Loose files stay unlabelled.

    `order` is the option `folders`.
    """
    groups = series(files)
    places = [parts_below(root, group[0])[:-1] for group in groups]
    loose = [group[0] for group, place in zip(groups, places, strict=True) if not place]
    if loose and len(loose) < len(groups):
        log.notes.append(f"Passed over files that are in no class folder: {listed(loose)}.")
        groups = [group for group, place in zip(groups, places, strict=True) if place]
        places = list(filter(None, places))
    entries = list(map(Entry, groups))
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
            elif is_last and order != CLASS and (named := _by_names(entries, places, order, log)):
                return named
        names: list[Any] = [place.pop(0) for place in places]
        if role:
            names = list(map(split_named, names)) if role == "split" else names
            entries = [e._replace(**{role: name}) for e, name in zip(entries, names, strict=True)]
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


def _by_names(entries: list[Entry], places: list[list[str]], order: str, log: Log) -> list[Entry]:
    """With one level of folders, the files' names are the second, if they say anything."""
    names = [name_within(entry, place[0]) for entry, place in zip(entries, places, strict=True)]
    if len(set(names) - {""}) < 2:  # as in test clips of one person, wave/1.csv
        log.notes.append("There is one level of folders, and it is taken for the classes.")
        return []

    def described(entry: Entry, place: list[str], name: str) -> Entry:
        if order == CLASS_SUBJECT:
            return entry._replace(label=place[0], subject=name or None)
        if not name:
            raise InputError(f"{entry.paths[0]} names no class. Name it like wave_01.")
        # Left unlabelled, it is read as a loose file is: its own label column comes first.
        is_plain = name == label_from_name(entry.paths[0])
        return entry._replace(label=None if is_plain else name, subject=place[0])

    return list(map(described, entries, places, names))


def _holds_classes(places: list[list[str]]) -> bool:
    """Whether a lone folder wraps the data set, as an unpacked archive does, or is one class."""
    below = [place[1] for place in places if len(place) > 1]
    return len(below) == len(places) and not any(re.search(r"\d", name) for name in below)
