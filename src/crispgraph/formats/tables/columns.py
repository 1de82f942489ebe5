"""Finding a table's columns by name, and taking them as ids, words or numbers."""

import re
import unicodedata
from collections.abc import Sequence

import numpy as np

from crispgraph.core.names import name_key
from crispgraph.formats.tables.coded_words import Coded
from crispgraph.formats.tables.table import Table

_FLOAT = re.compile(r"-?\d+\.0+|-?\d(\.\d+)?[eE]\+\d\d")
_NO_ID = {"", "-", "NaN", "nan", "n/a", "N/A", "#N/A"}


def find_roles(header: Sequence[str], roles: dict[str, tuple[str, ...]]) -> dict[str, list[int]]:
    """The columns that could fill each role, best first. No column fills two."""
    keys = dict(enumerate(map(name_key, header)))
    found: dict[str, list[int]] = {}
    for role, patterns in roles.items():
        for pattern in map(re.compile, patterns):
            for column in [column for column, key in keys.items() if pattern.fullmatch(key)]:
                found.setdefault(role, []).append(column)
                del keys[column]
    return found


def filled_columns(table: Table) -> list[int]:
    return [column for column in range(table.body.width) if not table.body.is_blank(column)]


def _one_spelling(word: str) -> str:
    """For accents, and for whole numbers that a program wrote as floats."""
    if "." not in word and "+" not in word and word.isascii():
        return word
    if _FLOAT.fullmatch(word) and abs(float(word)) < 1e11 and float(word).is_integer():
        return str(int(float(word)))
    return unicodedata.normalize("NFC", word)


def words_in(table: Table, column: int) -> Coded:
    return table.body.coded(column).merged(_one_spelling, rename=True)


def ids_in(table: Table, column: int) -> Coded:
    ids = words_in(table, column)
    if marks := _NO_ID.intersection(ids.names):
        row = min(map(ids.words().index, marks))
        raise table.error(row, "an id is missing. Fill it in, or remove the row.")
    return ids


def complete_numbers(table: Table, columns: Sequence[int] | None = None) -> np.ndarray:
    """These columns, or all that are not empty, with no value missing."""
    columns = filled_columns(table) if columns is None else columns
    values = table.body.numbers(columns)
    for row, place in np.argwhere(~np.isfinite(values))[:1]:
        raise table.error(row, f"column {columns[place] + 1} has no number. Fill it in.")
    return values


def first_rows(table: Table, ids: Sequence[str]) -> dict[str, int]:
    """Each id's row. It may have further rows only if they are the same."""
    rows: dict[str, int] = {}
    for row, id in enumerate(ids):
        if rows.setdefault(id, row) != row and table.body.row(row) != table.body.row(rows[id]):
            earlier = table.body.place(rows[id])
            raise table.error(row, f"{id!r} has other values on {earlier}. Keep one of the two.")
    return rows
