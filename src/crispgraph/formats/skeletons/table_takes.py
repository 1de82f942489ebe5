"""From a skeleton table, wide or long, to its clips."""

from functools import cached_property
from itertools import pairwise

import numpy as np

from crispgraph.core.errors import InputError
from crispgraph.formats.skeletons.headers import Columns, understand
from crispgraph.formats.skeletons.options import ReadOptions, chosen_columns, listed
from crispgraph.formats.skeletons.pivot import Rows, to_take
from crispgraph.formats.skeletons.table_columns import frame_numbers, joint_values, seconds
from crispgraph.formats.skeletons.take import Log, Take
from crispgraph.formats.tables.coding import Coded
from crispgraph.formats.tables.numbers import to_number
from crispgraph.formats.tables.table import Table, read_table
from crispgraph.formats.words import stated_split, word_key


def read_table_takes(
    path: str, options: ReadOptions, log: Log, whole: bool, for_model: bool
) -> list[Take]:
    """The clips of a table. With `whole`, a change of label does not start a new clip."""
    table = read_table(path)
    if table.body.empty_rows:
        log.note_once("Rows with no values at all are skipped, not read as unseen frames", path)
    if table.header is None:
        columns = _unnamed_columns(table)
        if columns is None:
            return [Take(table.source, table.body.numbers(), has_channels=True)]
    else:
        columns = _named_columns(table, table.header, options, for_model)
        if columns.joints == ("",) and "joint" not in columns.roles:
            # One joint a row, in order.
            rows = table.body.numbers(
                [c for c in columns.coordinates + columns.confidences if c >= 0]
            )
            return [Take(table.source, rows, has_channels=True, is_picked=True)]
    return _Splitter(table, columns, whole).takes(log)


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


def _named_columns(
    table: Table, header: tuple[str, ...], options: ReadOptions, for_model: bool
) -> Columns:
    try:
        chosen = chosen_columns(options, header, for_model)
        columns = understand(header, chosen, options.dimensions == 2)
    except InputError as error:
        raise InputError(f"{table.source}, header: {error}") from error
    if (
        columns.joints == ("",)
        and "joint" not in columns.roles
        and columns.roles.keys() - {"label"}
    ):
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


class _Splitter:
    """Finds which rows of a table belong together."""

    def __init__(self, table: Table, columns: Columns, whole: bool) -> None:
        self.table, self.columns, self.whole = table, columns, whole
        self.roles = dict(columns.roles)
        self.words: dict[str, Coded] = {
            role: _coded(table, self.roles[role], role)
            for role in ("clip", "take", "subject", "split", "label", "person", "part", "id")
            if role in self.roles
        }
        if columns.joints == ("",):
            self.words["joint"] = _coded(table, self.roles["joint"], "joint")
        self.numbers = frame_numbers(table, self.roles.get("frame"))
        self.times = seconds(table, self.roles.get("time"))
        self._settle_roles()

    @cached_property
    def clock(self) -> np.ndarray | None:
        """What tells one frame from the next."""
        if self.numbers is None and self.times is None and "time" in self.roles:
            stamps = self.table.body.coded(self.roles["time"])
            return stamps.codes if any(stamps.names) else None
        return self.times if self.numbers is None else self.numbers

    def _settle_roles(self) -> None:
        words = self.words
        # A bare "id" that rows share names a clip; one that differs in every row names the row.
        identifier = words.pop("id", None)
        if identifier and "clip" not in words and len(identifier.names) * 2 <= self.table.body.rows:
            words["clip"] = identifier
        # Nor is it a clip if it changes with every frame, as the name of an image does.
        if "clip" in words and len(words["clip"].names) > 1:
            rows = self.table.body.rows
            if len(words["clip"].names) == rows or self._names_frames(words["clip"]):
                del words["clip"]
        if "person" in words and "subject" not in words and self._names_performers(words["person"]):
            words["subject"] = words.pop("person")

    def _names_performers(self, people: Coded) -> bool:
        """Whether a "person" column tells who performed, rather than who is who in a frame."""
        name = (self.table.header or ())[self.roles["person"]]
        if not name.casefold().startswith("person") or not {"clip", "label"} & set(self.words):
            return False
        if "clip" in self.words and len(people.names) > 2:
            clips = self.words["clip"]
            if len(np.unique(clips.codes * len(people.names) + people.codes)) == len(clips.names):
                return True
        has_names = not any(name.isdigit() or not name for name in people.names)
        in_blocks = int(np.count_nonzero(np.diff(people.codes))) < len(people.names) * 8
        return in_blocks and (has_names or (self.clock is None and "joint" not in self.words))

    def _names_frames(self, column: Coded) -> bool:
        clock = self.clock
        return clock is not None and np.array_equal(np.diff(clock) != 0, np.diff(column.codes) != 0)

    def takes(self, log: Log) -> list[Take]:
        values, confidence = joint_values(self.table, self.columns)
        rows = Rows(
            self.table, self.columns.joints, values, confidence,
            self.clock, self.numbers, self.times, self.words,
        )  # fmt: skip
        pieces = [
            piece
            for group in self._groups()
            for run in self._label_runs(group)
            for piece in self._between_restarts(run)
        ]

        classes = len(self.words["label"].names) if "label" in self.words else 1
        pieces.sort(key=lambda piece: piece[0])

        def take_of(piece: np.ndarray) -> Take:
            take = to_take(rows, piece)
            word = {role: names[codes[piece[0]]] for role, (names, codes) in self.words.items()}
            take.is_picked = self.table.header is not None
            take.label, take.subject = word.get("label") or None, word.get("subject") or None
            take.is_trimmed = "clip" in word and len(pieces) > classes
            if len(pieces) > 1:
                take.source += f":{word.get('clip') or 'row'}@{piece[0] + 1}"
            if word.get("split"):
                take.split = stated_split(word["split"], take.source)
            return take

        return log.each(take_of, pieces)

    def _groups(self) -> list[np.ndarray]:
        everything = np.arange(self.table.body.rows)
        keys = [
            self.words[r].codes for r in ("clip", "take", "subject", "split") if r in self.words
        ]
        return _grouped(everything, keys)

    def _label_runs(self, group: np.ndarray) -> list[np.ndarray]:
        if "label" not in self.words or self.whole:
            return [group]
        labels = self.words["label"].codes
        if not (changes := np.diff(labels[group])).any():
            return [group]
        runs = np.split(group, np.flatnonzero(changes) + 1)
        shuffled = self.clock is not None and len(runs) > len(group) / 4
        return _grouped(group, [labels]) if shuffled else runs

    def _between_restarts(self, run: np.ndarray) -> list[np.ndarray]:
        """Frames that start over are a new clip, unless the rows are merely out of order."""
        if self.clock is None:
            return [run]
        clock = self.clock[run]
        restarts = (clock[1:] < clock[:-1]).nonzero()[0] + 1
        if not len(restarts) or len(restarts) > len(run) / 2.5:
            return [run]
        keys = [self.words[r].codes for r in ("joint", "part", "person") if r in self.words]
        distinct = len(np.unique(np.stack([key[run] for key in (self.clock, *keys)]), axis=1).T)
        # Clips that start over repeat many frames; a stray repeated row does not make a clip.
        if len(run) - distinct < len(restarts):
            return [run]
        return [run[a:b] for a, b in pairwise([0, *restarts, len(run)])]


def _coded(table: Table, column: int, role: str) -> Coded:
    words = table.body.coded(column)
    if role in ("joint", "part", "person"):
        return words.merged(lambda word: word_key(word).casefold(), rename=True)
    return words.merged(word_key) if role in ("label", "subject", "split") else words


def _grouped(rows: np.ndarray, keys: list[np.ndarray]) -> list[np.ndarray]:
    """The rows that agree in all keys, group after group."""
    if not keys:
        return [rows]
    table = np.stack([key[rows] for key in keys])
    order = np.lexsort(table)
    return np.split(rows[order], np.flatnonzero(np.diff(table[:, order]).any(axis=0)) + 1)
