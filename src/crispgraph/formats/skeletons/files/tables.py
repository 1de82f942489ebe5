"""From a skeleton table, wide or long, to its clips."""

import numpy as np

from crispgraph.core.errors import InputError
from crispgraph.formats.skeletons.clues.headers import Columns, understand
from crispgraph.formats.skeletons.files.pivot import to_raw
from crispgraph.formats.skeletons.files.raw import File, Raw
from crispgraph.formats.skeletons.files.table_columns import Rows
from crispgraph.formats.skeletons.options import Reading
from crispgraph.formats.tables.numbers import to_number
from crispgraph.formats.tables.table import Table, read_table
from crispgraph.formats.words import stated_split
from crispgraph.skeleton.body.layout import listed


def read(file: File) -> list[Raw]:
    table, log = read_table(file.path), file.reading.log
    if table.body.empty_rows:
        log.note_once(
            "Rows with no values at all are skipped, not read as unseen frames", file.path
        )
    if table.header is None:
        columns = _unnamed_columns(table)
        if columns is None:
            return [Raw(table.source, table.body.numbers(), has_channels=True)]
    else:
        columns = _named_columns(table, table.header, file.reading)
        if columns.joints == ("",) and "joint" not in columns.roles:
            # One joint a row, in order.
            used = [c for c in columns.coordinates + columns.confidences if c >= 0]
            return [Raw(table.source, table.body.numbers(used), has_channels=True, is_picked=True)]
    return _clips(Rows(table, columns), file)


def _unnamed_columns(table: Table) -> Columns | None:
    """Without a header, a column of words is the label, unless it changes with every row."""
    body = table.body
    words: list[int] = []
    if table.has_words:
        ends = zip(body.row(0), body.row(body.rows // 2), body.row(body.rows - 1), strict=True)
        words = [i for i, cells in enumerate(ends) if all(to_number(c) is None for c in cells)]
    width = body.width
    if width > 1 and body.is_blank(width - 1) and not body.is_blank(width - 2):
        width -= 1
    if not words and width == body.width:
        return None
    repeating = [i for i in words if len(set(body.words(i))) * 2 <= max(body.rows, 2)]
    repeating.sort(key=lambda column: len(set(body.words(column))))
    roles = dict(zip(("label", "clip", "take"), repeating, strict=False))
    return Columns(roles, (), [], [], [column for column in range(width) if column not in words])


def _named_columns(table: Table, header: tuple[str, ...], reading: Reading) -> Columns:
    try:
        chosen = reading.chosen_columns(header)
        columns = understand(header, chosen, reading.options.dimensions == 2)
    except InputError as error:
        raise InputError(f"{table.source}, header: {error}") from error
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
    groups = _grouped(np.arange(len(rows.values)), rows.codes("clip", "take", "subject", "split"))
    runs = groups if file.whole else [run for one in groups for run in _label_runs(rows, one)]
    pieces = [piece for run in runs for piece in _between_restarts(rows, run)]
    classes = len(rows.words["label"].names) if "label" in rows.words else 1

    def raw_of(piece: np.ndarray) -> Raw:
        word = {role: names[codes[piece[0]]] for role, (names, codes) in rows.words.items()}
        source = file.path + f":{word.get('clip') or 'row'}@{piece[0] + 1}" * (len(pieces) > 1)
        return to_raw(rows, piece)._replace(
            source=source,
            label=word.get("label") or None,
            subject=word.get("subject") or None,
            split=stated_split(word["split"], source) if "split" in word else None,
            is_picked=rows.table.header is not None,
            is_trimmed="clip" in word and len(pieces) > classes,
        )

    return file.reading.log.each(raw_of, sorted(pieces, key=lambda piece: piece[0]))


def _label_runs(rows: Rows, group: np.ndarray) -> list[np.ndarray]:
    labels = rows.codes("label")
    if not labels or not (changes := np.diff(labels[0][group])).any():
        return [group]
    runs = np.split(group, np.flatnonzero(changes) + 1)
    shuffled = rows.clock is not None and len(runs) > len(group) / 4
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
