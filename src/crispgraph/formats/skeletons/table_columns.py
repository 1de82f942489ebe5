"""The values in a skeleton table's columns: coordinates, frame numbers, times and names."""

import re

import numpy as np

from crispgraph.core.errors import InputError
from crispgraph.formats.skeletons.evidence import in_seconds
from crispgraph.formats.skeletons.headers import Columns, time_unit
from crispgraph.formats.tables.coding import coded
from crispgraph.formats.tables.numbers import to_number
from crispgraph.formats.tables.table import Table


def joint_values(table: Table, columns: Columns) -> tuple[np.ndarray, np.ndarray | None]:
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


def frame_numbers(table: Table, column: int | None) -> np.ndarray | None:
    if column is None:
        return None
    try:
        numbers = table.body.numbers([column])[:, 0]
    except InputError:
        # Frames are often named after their images, such as frame_0012.jpg.
        found = [re.search(r"(\d+)\D*$", word) for word in table.body.words(column)]
        if not all(found) or any(word.isdigit() for word in table.body.words(column)):
            raise
        numbers = np.array([float(match[1]) for match in found if match])
    if np.isnan(numbers).all():
        return None
    _check_filled(table, numbers, "frame number")
    return numbers


def _check_filled(table: Table, column: np.ndarray, what: str) -> None:
    if np.isnan(column).any():
        row = int(np.isnan(column).argmax())
        raise table.error(row, f"the {what} is missing. Fill it in, or remove the row.")


def seconds(table: Table, column: int | None) -> np.ndarray | None:
    """The time of each row, or None where the column does not tell it."""
    if column is None or table.header is None:
        return None
    try:
        times = table.body.numbers([column])[:, 0]
    except InputError:
        words = table.body.words(column)
        if any(word and to_number(word) is not None for word in (words[0], words[-1])):
            raise
        return _clock_seconds(words)
    if np.isnan(times).all():
        return None
    _check_filled(table, times, "time")
    return in_seconds(times, time_unit(table.header[column]))


def _clock_seconds(words: list[str]) -> np.ndarray | None:
    """Times of day such as 2024-05-01T10:15:02.033. The date, in any spelling, is not needed."""
    names, codes = coded(words)
    found = [re.search(r"(?:(\d+):)?(\d+):(\d\d(?:[.,]\d+)?)", name) for name in names]
    if not all(found):
        return None
    parts = [[float(part.replace(",", ".")) for part in m.groups("0")] for m in found if m]
    return np.unwrap(np.array(parts) @ [3600, 60, 1], period=86400)[codes]
