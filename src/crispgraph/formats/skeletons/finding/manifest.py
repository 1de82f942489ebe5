"""A table that lists recordings: path, label, and perhaps subject, split, start and end."""

import os

import numpy as np

from crispgraph.core.errors import InputError, blaming
from crispgraph.formats.files import split_name
from crispgraph.formats.skeletons.clues.headers import ROLES
from crispgraph.formats.skeletons.finding.entry import Entry, Mark
from crispgraph.formats.skeletons.finding.frame_files import files_of_clip
from crispgraph.formats.skeletons.log import Log
from crispgraph.formats.tables.columns import find_roles
from crispgraph.formats.tables.table import read_table
from crispgraph.formats.words import split_named, stated_split

_SECONDS = "(time|times|s|secs?|seconds)"
_ROLES = {
    "path": ("(file|clip|relative)?path|file(name)?", "recording|clip|folder|sequence|video"),
    "label": ROLES["label"],
    "split": (*ROLES["split"], "set"),
    "subject": (*ROLES["subject"], "person(id)?"),
    "start": ("(start|begin|first|from)(frame)?|frame(start|begin)",),
    "end": ("(end|stop|last|to)(frame)?|frame(end|stop)",),
    "start_time": (f"(start|begin){_SECONDS}",),
    "end_time": (f"(end|stop){_SECONDS}",),
}
_MOST_OTHER_COLUMNS = 12


def manifest_columns(header: tuple[str, ...] | None) -> dict[str, int] | None:
    """The column of each role if the table lists files, or None if it holds a recording."""
    if header is None:
        return None
    roles = {role: columns[0] for role, columns in find_roles(header, _ROLES).items()}
    names = [name.casefold() for name in header]
    has_joints = any(name.replace("x", "y") in names for name in names if "x" in name)
    others = len(list(filter(None, names))) - len(roles)
    return roles if "path" in roles and not has_joints and others <= _MOST_OTHER_COLUMNS else None


def manifest_entries(path: str, log: Log) -> list[Entry]:
    """Rows that mark gestures in the same recording become one entry.

    Without a label column, a file's folder is its label.
    """
    table = read_table(path)
    roles = manifest_columns(table.header) or {}
    words = {role: table.body.words(column) for role, column in roles.items()}
    # An optional column that is empty throughout is as good as absent.
    words = {role: own for role, own in words.items() if role in ("path", "label") or any(own)}
    roles = {role: roles[role] for role in words}
    in_seconds = "start" not in roles and "start_time" in roles
    ends = [role + "_time" * in_seconds for role in ("start", "end")]
    if {"start", "end", "start_time", "end_time"} & set(roles):
        for role in sorted({"label", *ends} - set(roles)):
            raise InputError(
                f"{table.source}, header: there is no {role!r} column, or it is empty. Fill one in."
            )
    spans = table.body.numbers([roles[role] for role in ends]) if ends[0] in roles else None
    folder = os.path.dirname(table.source)
    default_split = split_named(split_name(table.source)[0]) if "split" not in roles else None
    entries: dict[tuple[object, ...], Entry] = {}

    def add(row: int) -> None:
        cell = {role: column[row] for role, column in words.items()}
        place = f"{table.source}, {table.body.place(row)}"
        relative = cell["path"].replace("\\", "/")
        cell.setdefault("label", os.path.basename(os.path.dirname(relative)))
        for role in ("path", "label", "subject"):
            if cell.get(role) == "":
                raise InputError(f"{place}: the {role} is missing. Fill it in, or remove the row.")
        file = os.path.normpath(os.path.join(folder, relative))
        split = stated_split(cell.get("split", ""), place) or default_split
        has_span = spans is not None and not np.isnan(spans[row]).all()
        key = (file, cell.get("subject"), split) if has_span else (row,)
        if key not in entries:
            with blaming(place):
                paths, marks = files_of_clip(file), list[Mark]() if has_span else None
            entries[key] = Entry(paths, cell["label"], cell.get("subject"), split, marks)
        if spans is not None and (marks := entries[key].marks) is not None:
            start, end = spans[row].tolist()
            marks.append(Mark(cell["label"], start, end, place, in_seconds))

    log.each(add, range(table.body.rows))
    return list(entries.values())
