"""Tables of ratings: a user, an item, and perhaps a number and a time. Ids are text."""

import os
from typing import NamedTuple

import numpy as np

from crispgraph.core.writing import PathLike
from crispgraph.formats.ratings.roles import REMEDY, open_ratings
from crispgraph.formats.ratings.times import times_in
from crispgraph.formats.tables.columns import ids_in
from crispgraph.formats.tables.table import Table


class _Triples(NamedTuple):
    rows: np.ndarray
    columns: np.ndarray
    values: np.ndarray


class Ratings(_Triples):
    """What `MatrixCompleter.fit` takes: users and items as arrays of strings, and float ratings.

    It also carries the `times`, if any. In a table that has no values, each row counts as 1.
    """

    times: np.ndarray | None = None
    has_values: bool = True


def read_ratings(path: PathLike, notes: list[str] | None = None) -> Ratings:
    """A table of user, item, rating and time, by name or else in that order; or MovieLens's files.

    The last two are optional. A row whose rating is empty or NA is left out, and a word is an
    error. `notes` gains a remark on whatever was left out or assumed.
    """
    notes = [] if notes is None else notes
    table, columns = open_ratings(os.fspath(path), ("user", "item", "rating"), notes)
    values = _values(table, columns["rating"], notes) if "rating" in columns else None
    given = slice(None) if values is None else ~np.isnan(values)
    ids = (ids_in(table, columns[role]) for role in ("user", "item"))
    users, items = (np.array(names, object)[codes[given]] for names, codes in ids)
    ratings = Ratings(users, items, np.ones(len(users)) if values is None else values[given])
    ratings.has_values = values is not None
    if "time" in columns:
        times = times_in(table, columns["time"])
        for row in np.arange(len(times))[given][np.isnan(times[given])][:1]:
            notes.append(
                f"{path}: not using the times, since {table.body.row(row)[columns['time']]!r} on "
                f"{table.body.place(row)} is not a number or a date like 2024-12-31."
            )
            return ratings
        ratings.times = times[given]
    return ratings


def _values(table: Table, column: int, notes: list[str]) -> np.ndarray:
    values = table.body.numbers([column])[:, 0]
    missing = np.isnan(values)
    if missing.all():
        raise table.error(0, f"column {column + 1} has no ratings. {REMEDY}")
    if not table.header and table.body.width > 3 and np.nanmin(values) > 1e8:
        raise table.error(0, f"column {column + 1} looks like times, not ratings. {REMEDY}")
    if missing.any():
        first = table.body.place(int(missing.argmax()))
        notes.append(
            f"{table.source}: left out {missing.sum():,} rows with no rating, as on {first}."
        )
    return values


def read_pairs(path: PathLike, notes: list[str]) -> tuple[list[str], list[str]]:
    """The users and items of such a table, whatever else it has."""
    table, columns = open_ratings(os.fspath(path), ("user", "item"), notes)
    return ids_in(table, columns["user"]).words(), ids_in(table, columns["item"]).words()
