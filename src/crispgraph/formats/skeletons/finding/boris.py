"""BORIS's exported events, tabular or aggregated, as marks in the recordings of their videos."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from itertools import groupby

from crispgraph.core.errors import InputError
from crispgraph.core.names import listed
from crispgraph.formats.files import split_name
from crispgraph.formats.skeletons.finding.companions import without_companions
from crispgraph.formats.skeletons.finding.entry import Entry, Mark
from crispgraph.formats.skeletons.known_formats import SUFFIXES
from crispgraph.formats.skeletons.log import Log, spread
from crispgraph.formats.tables.columns import complete_numbers, find_roles
from crispgraph.formats.tables.numbers import to_number
from crispgraph.formats.tables.table import read_header, read_table, table_text

_ROLES = {
    "label": ("behaviou?r",),
    "video": ("mediafile(path|name)?", "source"),
    "fps": ("fps(frames)?",),
    "status": ("status", "behaviou?rtype"),
    "time": ("time",),
    "start": ("starts",),
    "end": ("stops",),
    "animal": ("subject",),
}


def is_boris(path: str) -> bool:
    with suppress(InputError):
        if (
            path.lower().endswith((".csv", ".tsv", ".xlsx"))
            and "observation id" in table_text(path, 2000)[:2000].lower()
        ):
            roles = set(find_roles(read_header(path) or (), _ROLES))
            return {"label", "video", "status"} <= roles and (
                "time" in roles or {"start", "end"} <= roles
            )
    return False


def boris_entries(files: list[str], log: Log) -> list[Entry]:
    """Nothing if there are no events among a few files of each folder."""
    folders = (list(group) for _, group in groupby(files, os.path.dirname))
    if not any(
        is_boris(file)
        for folder in spread(list(folders), 64)
        for file in [*spread(folder, 4), folder[-1]]
    ):
        return []
    tables = list(filter(is_boris, files))
    events: dict[tuple[str, float | None], list[Mark]] = defaultdict(list)
    for found in log.each(lambda table: list(_events(table, log)), tables):
        for video, fps, mark in found:
            events[video, fps].append(mark)
    others = [
        f for f in without_companions(files) if f.lower().endswith(SUFFIXES) and f not in tables
    ]
    others = [f for f in others if not f.lower().endswith((".pickle", ".pkl"))]
    entries, untracked = [], []
    for (video, fps), marks in events.items():
        own = [file for file in others if _is_of(split_name(file)[0], video)]
        if len(own) > 1:
            raise InputError(
                f"{listed(own)} could each be the recording of {video}. Keep one there."
            )
        entries += [Entry(own, marks=marks, fps=fps)] if own else []
        untracked += [] if own else [video]
    if not entries:
        log.settle(skip_broken=False)
        raise InputError(
            f"{listed(tables)}: no recording is named after a video of these BORIS events "
            f"({listed(untracked)}). Put the recordings below the same folder, and give that."
        )
    log.notes.append(f"The labels are the BORIS events of {listed(tables)}.")
    if untracked:
        log.notes.append(f"Left out the events of videos with no recording: {listed(untracked)}.")
    if unmarked := sorted(set(others) - {entry.paths[0] for entry in entries}):
        log.notes.append(f"Passed over files that have no events: {listed(unmarked)}.")
    return entries


def _is_of(recording: str, video: str) -> bool:
    """Trackers add to a video's name, and so do those who convert it for scoring."""
    tracked = recording.partition("DLC")[0]
    pattern = r"(^|\d{3}_)%s($|[\W_]|DLC)"
    return bool(
        re.search(pattern % re.escape(video), recording)
        or (tracked != recording and re.match(re.escape(tracked) + r"_\D", video))
    )


def _events(path: str, log: Log) -> Iterator[tuple[str, float | None, Mark]]:
    table = read_table(path)
    roles = {role: at[0] for role, at in find_roles(table.header or (), _ROLES).items()}
    words = {role: table.body.words(at) for role, at in roles.items()}
    ends = [roles["start"], roles["end"]] if "start" in roles else [roles["time"]] * 2
    started: dict[tuple[str, ...], tuple[int, float]] = {}
    for row, (start, end) in enumerate(complete_numbers(table, ends).tolist()):
        cell = {role: column[row] for role, column in words.items()}
        key, status = (cell["video"], cell.get("animal", ""), cell["label"]), cell["status"].upper()
        if status == "POINT":
            log.note_once("Events that last no time are left out", path)
            continue
        if status == "START" and key not in started:
            started[key] = row, start
            continue
        if status != "STATE" and (status != "STOP" or key not in started):
            raise table.error(
                row, f"{cell['label']} cannot {status} here. Pair its starts and stops."
            )
        start = started.pop(key)[1] if status == "STOP" else start
        video = split_name(cell["video"].replace("\\", "/"))[0]
        place, fps = f"{path}, {table.body.place(row)}", to_number(cell.get("fps", "")) or 0
        if 0 < fps < 1e6:  # a recording need not start with its video, but it numbers its frames
            yield video, fps, Mark(cell["label"], round(start * fps), round(end * fps), place)
        else:
            yield video, None, Mark(cell["label"], start, end, place, in_seconds=True)
    for (_, _, label), (row, _) in started.items():
        raise table.error(row, f"{label} never stops. Add its STOP, or remove the row.")
