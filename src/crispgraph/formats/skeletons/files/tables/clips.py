"""From a skeleton table, wide or long, to its clips."""

import csv
import io
from typing import Any

import numpy as np

from crispgraph.core.errors import InputError, blaming
from crispgraph.core.names import listed
from crispgraph.formats.files import split_name
from crispgraph.formats.skeletons.clues.clocks import are_unrelated
from crispgraph.formats.skeletons.clues.headers import Columns, understand
from crispgraph.formats.skeletons.files.raw import File, Raw
from crispgraph.formats.skeletons.files.tables.bulk import large_table
from crispgraph.formats.skeletons.files.tables.columns import Rows
from crispgraph.formats.skeletons.files.tables.lists_in_cells import (
    read_lists_in_cells,
    with_lists_on_one_line,
)
from crispgraph.formats.skeletons.files.tables.pivot import as_grid, from_grid, to_raw
from crispgraph.formats.skeletons.files.tables.unnamed_columns import class_names, unnamed_columns
from crispgraph.formats.skeletons.files.text_exports import check_no_totals
from crispgraph.formats.skeletons.log import spread
from crispgraph.formats.skeletons.options import FRAMES, Reading
from crispgraph.formats.tables.table import Table, parse_table, read_table
from crispgraph.formats.words import stated_split

_FEWEST_TAKES = 2
_GESTURE_ROWS = range(5, 150)


def read(file: File) -> list[Raw]:
    path = file.path
    if split_name(path)[1] == ".parquet":
        return clips_of_table(file, read_table(path))
    check_no_totals(file)
    table = large_table(file) or parse_table(path, with_lists_on_one_line(file.text))
    return read_lists_in_cells(file, table) or clips_of_table(file, table)


def read_records(file: File, records: list[dict[str, Any]]) -> list[Raw]:
    """Dicts of words and numbers are the rows of a table."""
    text, keys = io.StringIO(), dict.fromkeys(key for record in records for key in record)
    writer = csv.DictWriter(text, keys, lineterminator="\n")
    writer.writeheader()
    writer.writerows(records)
    return clips_of_table(file, parse_table(file.path, text.getvalue()))


def clips_of_table(file: File, table: Table) -> list[Raw]:
    if table.body.empty_rows:
        note = "Rows with no values at all are skipped, not read as unseen frames"
        file.reading.log.note_once(note, file.path)
    if table.header is None:
        if (columns := unnamed_columns(table, file)) is None:
            return [Raw(table.source, table.body.numbers(), has_channels=True, is_still=None)]
        rows = Rows(table, columns)
        if "label" in rows.words:
            rows.words["label"] = class_names(file, rows.words["label"])
        return _clips(rows, file)
    columns = _named_columns(table, table.header, file.reading)
    if columns.joints == ("",) and "joint" not in columns.roles:
        # One joint a row, in order.
        used = [c for c in columns.coordinates + columns.confidences if c >= 0]
        return [Raw(table.source, table.body.numbers(used), has_channels=True, is_picked=True)]
    return _clips(Rows(table, columns), file)


def _named_columns(table: Table, header: tuple[str, ...], reading: Reading) -> Columns:
    with blaming(f"{table.source}, header"):
        chosen = reading.chosen_columns(header)
        columns = understand(header, chosen, reading.options.dimensions == 2)
    roles = columns.roles.keys()
    if columns.joints == ("",) and "joint" not in roles and roles - {"label"}:
        raise InputError(
            f"{table.source}, header: there is one x and one y, but no column says which joint "
            "a row holds. Name that column 'landmark' or 'joint'."
        )
    if not columns.joints and len(columns.rest) < 4:
        raise InputError(
            f"{table.source}, header: no coordinates among {listed(header)}. "
            "Name them like x0, y0, z0 or wrist_x, wrist_y, wrist_z."
        )
    return columns


def _clips(rows: Rows, file: File) -> list[Raw]:
    # In a regular long table, each frame's first row stands for the frame.
    grid = as_grid(rows)
    step = 1 if grid is None else len(rows.values) // len(grid.values)
    firsts = np.arange(0, len(rows.values), step)
    groups = _grouped(firsts, rows.codes("clip", "take", "subject", "split"))
    runs = groups if file.whole else [run for one in groups for run in _label_runs(rows, one, step)]
    if is_still := _are_poses(rows, runs, file):
        runs = [run for group in groups for run in _grouped(group, rows.codes("label"))]
    if grid is not None and not _are_in_order(rows, runs):
        grid, runs = None, [(run[:, None] + np.arange(step)).ravel() for run in runs]
    pieces = runs if grid else [piece for run in runs for piece in _between_restarts(rows, run)]
    classes = len(rows.words["label"].names) if "label" in rows.words else 1

    def raw_of(piece: np.ndarray) -> Raw:
        word = {role: names[codes[piece[0]]] for role, (names, codes) in rows.words.items()}
        source = file.path + f":{word.get('clip') or 'row'}@{piece[0] + 1}" * (len(pieces) > 1)
        raw = from_grid(grid, piece // step) if grid else to_raw(rows, piece)
        if is_still:  # each pose is named after its first row
            places = piece[np.arange(len(raw.values)) * len(piece) // len(raw.values)]
            raw = raw._replace(frame_numbers=places + 1)
        return raw._replace(
            source=source,
            label=word.get("label") or None,
            subject=word.get("subject") or None,
            split=stated_split(word["split"], source) if "split" in word else None,
            is_picked=rows.table.header is not None,
            is_trimmed="clip" in word and len(pieces) > classes,
            is_still=is_still,
        )

    return file.reading.log.each(raw_of, sorted(pieces, key=lambda piece: piece[0]))


def _are_poses(rows: Rows, runs: list[np.ndarray], file: File) -> bool | None:
    """Whether each row is a sample of its own; None if the table leaves that open."""
    options, expect, _ = file.reading
    if file.whole or rows.clock is not None or rows.codes("clip", "take") or options.rows == FRAMES:
        return False
    if options.rows:
        return True
    labels = rows.words["label"].names if "label" in rows.words else []
    # Rows without a label are what lies between the gestures of one recording.
    if expect or len(labels) < 2 or "" in labels:
        return None
    # So are many short stretches of each class, if they move smoothly.
    typical = sorted(runs, key=len)[len(runs) // 2]
    are_gestures = len(runs) >= _FEWEST_TAKES * len(labels) and len(typical) in _GESTURE_ROWS
    if are_gestures and not are_unrelated([rows.values[run] for run in spread(runs)]):
        return None
    return True


def _are_in_order(rows: Rows, runs: list[np.ndarray]) -> bool:
    rises = np.diff(np.asarray(rows.clock)[np.concatenate(runs)], append=np.inf) > 0
    rises[np.cumsum(list(map(len, runs))) - 1] = True
    return bool(rises.all())


def _label_runs(rows: Rows, group: np.ndarray, step: int) -> list[np.ndarray]:
    labels = rows.codes("label")
    if not labels or ((own := labels[0][group]) == own[0]).all():
        return [group]
    runs = np.split(group, np.flatnonzero(np.diff(own)) + 1)
    shuffled = rows.clock is not None and len(runs) > len(group) * step / 4
    return _grouped(group, labels) if shuffled else runs


def _between_restarts(rows: Rows, run: np.ndarray) -> list[np.ndarray]:
    """Frames that start over are a new clip, unless the rows are merely out of order."""
    if rows.clock is None:
        return [run]
    clock = rows.clock[run]
    restarts = (clock[1:] < clock[:-1]).nonzero()[0] + 1
    if not len(restarts) or len(restarts) > len(run) / 2.5:
        return [run]
    keys = np.stack([clock, *(key[run] for key in rows.codes("joint", "part", "person"))])
    # Clips that start over repeat many frames; a stray repeated row does not make a clip.
    repeats = len(run) - len(np.unique(keys, axis=1).T)
    return [run] if repeats < len(restarts) else np.split(run, restarts)


def _grouped(rows: np.ndarray, keys: list[np.ndarray]) -> list[np.ndarray]:
    """The rows that agree in all keys, group after group."""
    if not keys:
        return [rows]
    table = np.stack([key[rows] for key in keys])
    order = np.lexsort(table)
    return np.split(rows[order], np.flatnonzero(np.diff(table[:, order]).any(axis=0)) + 1)
