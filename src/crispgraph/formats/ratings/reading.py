"""Tables of ratings: a user, an item and a number in each row. Ids are text."""

import os
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from crispgraph.core.writing import PathLike
from crispgraph.formats.ratings.movielens import read_movielens
from crispgraph.formats.tables.columns import filled_columns, find_roles, ids_in
from crispgraph.formats.tables.numbers import to_number
from crispgraph.formats.tables.table import Table, read_table

_ID = "(id|idx|index|no|nr|number|name|key|code)?"
# Where several columns could fill a role, the earlier pattern wins.
ROLES = {
    "user": ("userid|uid", f"(user|customer|member|reviewer|reader|viewer|person|row){_ID}"),
    "item": (
        "(item|movie|product|book)id|iid|isbn|asin|sku",
        f"(item|movie|film|product|book|song|track|artist|game|business|col|column){_ID}",
        "title",
    ),
    "rating": ("(user|item|movie|book)?ratings?", "stars?|score|overall|grade|value"),
    "other": (r"|id|index|unnamed\d*|indexlevel\d+|.*(time|timestamp|date)|ts",),
}
_REMEDY = "Name the columns user, item and rating in a header."


class Ratings(NamedTuple):
    """What `MatrixCompleter.fit` takes: users and items as arrays of strings, and float ratings."""

    rows: np.ndarray
    columns: np.ndarray
    values: np.ndarray


def read_ratings(path: PathLike, notes: list[str] | None = None) -> Ratings:
    """A table of user, item and rating, by name or else in that order; also MovieLens's files.

    A row whose rating is empty or NA is left out, and a word is an error. `notes` gains a remark
    on whatever was left out or assumed.
    """
    notes = [] if notes is None else notes
    table, columns = _open(os.fspath(path), ("user", "item", "rating"), notes)
    values = table.body.numbers(columns[2:])[:, 0]
    given = ~np.isnan(values)
    if not given.any():
        raise table.error(0, f"column {columns[2] + 1} has no ratings. {_REMEDY}")
    if not table.header and table.body.width > 3 and values[given].min() > 1e8:
        raise table.error(0, f"column {columns[2] + 1} looks like times, not ratings. {_REMEDY}")
    if not given.all():
        first = table.body.place(int(given.argmin()))
        notes.append(f"{path}: left out {(~given).sum():,} rows with no rating, as on {first}.")
    ids = (ids_in(table, column) for column in columns[:2])
    users, items = (np.array(names, object)[codes[given]] for names, codes in ids)
    return Ratings(users, items, values[given])


def read_pairs(path: PathLike, notes: list[str]) -> tuple[list[str], list[str]]:
    """The users and items of such a table, which need have no ratings."""
    table, (user, item) = _open(os.fspath(path), ("user", "item"), notes)
    return ids_in(table, user).words(), ids_in(table, item).words()


def _is_header(cells: Sequence[str], typical: Sequence[str] | None) -> bool:
    named = find_roles(cells, ROLES).keys() - {"other"}
    if len(named) > 1 and all(to_number(cell) is None for cell in cells if cell):
        return True
    # Ids may be words and numbers alike, so only the ratings can give another header away.
    pairs = zip(cells[2:], (typical or ())[2:], strict=False)
    over = [to_number(cell) is None for cell, below in pairs if to_number(below) is not None]
    return bool(over) and all(over) and all(to_number(cell) is None for cell in cells[:2] if cell)


def _open(path: str, roles: tuple[str, ...], notes: list[str]) -> tuple[Table, list[int]]:
    table = read_movielens(path) or read_table(path, _is_header)
    if table.header is None:
        return table, _by_position(table, roles)
    header, found = table.header, find_roles(table.header, ROLES)
    named = {column for columns in found.values() for column in columns}
    rest = [column for column in filled_columns(table) if column not in named]
    missing = [role for role in roles if role not in found]
    spare = "rating" not in roles and "rating" not in found  # ratings of another name may follow
    if missing and not len(missing) <= len(rest) <= len(missing) + spare:
        listed = ", ".join(map(repr, header[:8])) + "…" * (len(header) > 8)
        raise table.error(0, f"none of the columns {listed} is clearly the {missing[0]}. {_REMEDY}")
    columns = [found[role][0] if role in found else rest.pop(0) for role in roles]
    if len(missing) == len(roles):
        for column in columns[:2]:
            if header[column] in table.body.words(column):
                raise table.error(
                    0,
                    f"the row above starts {header[column]!r}, which is also an id, and its rating "
                    f"is not a number. Correct that rating. Or, if it is a header: {_REMEDY}",
                )
    if missing or any(len(found[role]) > 1 for role in roles):
        taken = (f"{header[c]!r} for the {role}" for role, c in zip(roles, columns, strict=True))
        notes.append(f"{path}: took {', '.join(taken)}.")
    return table, columns


def _by_position(table: Table, roles: tuple[str, ...]) -> list[int]:
    """A fourth column is taken for a time, as in MovieLens."""
    columns = filled_columns(table)
    if not len(roles) <= len(columns) <= 4:
        raise table.error(
            0,
            f"{len(columns)} values, where a row holds {', '.join(roles)} and perhaps a time. "
            + _REMEDY,
        )
    if len(columns) == 4 and table.body.rows > 2:
        firsts = [to_number(table.body.row(row)[columns[0]]) for row in (0, table.body.rows - 1)]
        last = to_number(table.body.row(0)[columns[3]])
        counts_rows = firsts in ([0, table.body.rows - 1], [1, table.body.rows])
        if counts_rows and last is not None and last < 1e7:
            raise table.error(0, f"the first column could be the user or a row number. {_REMEDY}")
    return columns[: len(roles)]
