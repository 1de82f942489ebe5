"""Tables of a sample a row, whose cells hold lists: a whole pose, or one coordinate over time."""

import re

import numpy as np

from crispgraph.formats.skeletons.clues.headers import understand
from crispgraph.formats.skeletons.files.raw import File, Raw, with_names
from crispgraph.formats.skeletons.options import POSES
from crispgraph.formats.tables.columns import words_in
from crispgraph.formats.tables.table import Table
from crispgraph.formats.words import stated_split

_LIST = re.compile(r"\[[-+.,\d\s\[\]eEna]*\]")


def with_lists_on_one_line(text: str) -> str:
    """NumPy prints a long array over several lines."""
    return (
        re.sub(r'"\[[^"]*"', lambda cell: cell[0].replace("\n", " "), text) if "[" in text else text
    )


def read_lists_in_cells(file: File, table: Table) -> list[Raw] | None:
    """None if the table has no such cells."""
    if "[" not in file.head or table.header is None:
        return None
    header, body = table.header, table.body
    lists = [at for at, cell in enumerate(body.row(0)) if _LIST.fullmatch(cell)]
    columns = understand(header, None, file.reading.options.dimensions == 2)
    if not lists or not set(columns.coordinates) <= set(lists):
        return None
    are_samples = "label" in columns.roles or file.reading.options.rows == POSES
    if not columns.joints and (
        len(lists) > 1 or not are_samples or {"frame", "time"} & set(columns.roles)
    ):
        raise table.error(0, "cells hold lists. Give every coordinate a column, like x0, y0, z0.")
    cells = list(zip(*map(body.words, columns.coordinates or lists), strict=True))
    words = {role: words_in(table, at).words() for role, at in columns.roles.items()}

    def raw_of(row: int) -> Raw:
        source, word = f"{file.path}:row@{row + 1}", {role: own[row] for role, own in words.items()}
        try:
            values = np.array([re.findall(r"[^][,\s]+", cell) for cell in cells[row]], float)
        except ValueError:
            raise table.error(
                row, "its lists are not numbers, or differ in length. Correct them."
            ) from None
        raw = Raw(source, values, has_channels=True, is_still=True)
        if columns.joints:
            points = values.T.reshape(
                values.shape[1], len(columns.joints), len(values) // len(columns.joints)
            )
            raw = with_names(Raw(source, points, is_trimmed=True), columns.joints)
        split = stated_split(word.get("split", ""), source)
        return raw._replace(
            label=word.get("label"), subject=word.get("subject") or None, split=split
        )

    return list(map(raw_of, range(body.rows)))
