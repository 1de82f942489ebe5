"""The values in a skeleton table's columns: coordinates, frame numbers, times and names."""

import re

import numpy as np

from crispgraph.core.errors import InputError
from crispgraph.formats.skeletons.clues.clocks import in_seconds, time_unit
from crispgraph.formats.skeletons.clues.headers import Columns
from crispgraph.formats.tables.coded_words import Coded, coded
from crispgraph.formats.tables.numbers import to_number
from crispgraph.formats.tables.table import Table
from crispgraph.formats.words import word_key

_WORDS = ("clip", "take", "subject", "split", "label", "person", "part", "id")


class Rows:
    """A whole table, column by column.

    Attributes:
        joints: the names of those in one row, as in `Columns`.
        words: the columns of words, by their role.
        clock: what tells one frame from the next.
    """

    def __init__(self, table: Table, columns: Columns) -> None:
        self.table, self.joints, roles = table, columns.joints, columns.roles
        wanted = (*_WORDS, "joint") if self.joints == ("",) else _WORDS
        self.words = {role: _coded(table, roles[role], role) for role in wanted if role in roles}
        self.numbers = _frame_numbers(table, roles["frame"]) if "frame" in roles else None
        self.times = _seconds(table, roles["time"]) if "time" in roles else None
        self.clock = self.times if self.numbers is None else self.numbers
        if self.clock is None and "time" in roles:
            stamps = table.body.coded(roles["time"])
            self.clock = stamps.codes if any(stamps.names) else None
        self._settle_clips()
        if "person" in roles and self._names_performers((table.header or ())[roles["person"]]):
            self.words["subject"] = self.words.pop("person")
        self.values, self.confidence = _joint_values(table, columns)

    def codes(self, *roles: str) -> list[np.ndarray]:
        return [self.words[role].codes for role in roles if role in self.words]

    def _settle_clips(self) -> None:
        # A bare "id" that rows share names a clip; one that differs in every row names the row.
        identifier, rows = self.words.pop("id", None), self.table.body.rows
        if identifier and len(identifier.names) * 2 <= rows:
            self.words.setdefault("clip", identifier)
        # Nor is it a clip if it changes with every frame, as the name of an image does.
        if (clips := self.words.get("clip")) and len(clips.names) > 1:
            ticks = None if self.clock is None else np.diff(self.clock) != 0
            is_frame = ticks is not None and np.array_equal(ticks, np.diff(clips.codes) != 0)
            if len(clips.names) == rows or is_frame:
                del self.words["clip"]

    def _names_performers(self, name: str) -> bool:
        """Whether a "person" column tells who performed, rather than who is who in a frame."""
        (names, codes), clips = self.words["person"], self.words.get("clip")
        is_open = "subject" not in self.words and (clips or "label" in self.words)
        if not (is_open and name.casefold().startswith("person")):
            return False
        pairs = np.unique(clips.codes * len(names) + codes) if clips else ()
        if clips and len(names) > 2 and len(pairs) == len(clips.names):
            return True
        has_names = not any(name.isdigit() or not name for name in names)
        in_blocks = int(np.count_nonzero(np.diff(codes))) < len(names) * 8
        return in_blocks and (has_names or (self.clock is None and "joint" not in self.words))


def _coded(table: Table, column: int, role: str) -> Coded:
    words = table.body.coded(column)
    if role in ("joint", "part", "person"):
        return words.merged(lambda word: word_key(word).casefold(), rename=True)
    return words.merged(word_key) if role in ("label", "subject", "split") else words


def _joint_values(table: Table, columns: Columns) -> tuple[np.ndarray, np.ndarray | None]:
    """(rows, joints, coordinates) and confidences; (rows, numbers) if the joints have no names."""
    body = table.body
    if not columns.joints:
        return body.numbers(columns.rest), None
    with np.errstate(over="ignore"):
        values = body.numbers(columns.coordinates).astype(np.float32)
    values = values.reshape(body.rows, len(columns.joints), -1)
    if values.shape[2] == 3 and body.is_blank(columns.coordinates[2]):
        z_is_blank = np.isnan(values[..., 2]).all() and not np.isnan(values).all()
        values = values[..., :2] if z_is_blank else values
    if max(columns.confidences) < 0:
        return values, None
    given = np.array(columns.confidences)
    confidence = np.full(values.shape[:2], np.nan)
    confidence[:, given >= 0] = body.numbers(given[given >= 0].tolist())
    return values, confidence


def _frame_numbers(table: Table, column: int) -> np.ndarray | None:
    try:
        numbers = table.body.numbers([column])[:, 0]
    except InputError:
        # Frames are often named after their images, such as frame_0012.jpg.
        words = table.body.words(column)
        found = [re.search(r"(\d+)\D*$", word) for word in words]
        if not all(found) or any(map(str.isdigit, words)):
            raise
        numbers = np.array([float(match[1]) for match in found if match])
    return numbers if _is_filled(table, numbers, "frame number") else None


def _is_filled(table: Table, column: np.ndarray, what: str) -> bool:
    if (blank := np.isnan(column)).any() and not blank.all():
        raise table.error(
            int(blank.argmax()), f"the {what} is missing. Fill it in, or remove the row."
        )
    return not blank.any()


def _seconds(table: Table, column: int) -> np.ndarray | None:
    """The time of each row, or None where the column does not tell it."""
    try:
        times = table.body.numbers([column])[:, 0]
    except InputError:
        words = table.body.words(column)
        if any(word and to_number(word) is not None for word in (words[0], words[-1])):
            raise
        return _clock_seconds(words)
    unit = time_unit((table.header or ())[column])
    return in_seconds(times, unit) if _is_filled(table, times, "time") else None


def _clock_seconds(words: list[str]) -> np.ndarray | None:
    """Times of day such as 2024-05-01T10:15:02.033. The date, in any spelling, is not needed."""
    names, codes = coded(words)
    found = [re.search(r"(?:(\d+):)?(\d+):(\d\d(?:[.,]\d+)?)", name) for name in names]
    if not all(found):
        return None
    parts = [[float(part.replace(",", ".")) for part in m.groups("0")] for m in found if m]
    return np.unwrap(np.array(parts) @ [3600, 60, 1], period=86400)[codes]
