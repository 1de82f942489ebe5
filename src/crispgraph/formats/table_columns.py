"""The values in a skeleton table's columns: coordinates, frame numbers, times and names."""

import re
from typing import NamedTuple

import numpy as np

from crispgraph.core.errors import InputError
from crispgraph.formats.headers import Columns
from crispgraph.formats.table import Table
from crispgraph.skeleton.layout import name_key

_UNITS = {"ms|millis.*": 1e-3, "us": 1e-6, "ns": 1e-9, "s|secs?|seconds": 1.0}


class Coded(NamedTuple):
    """A column of words: the distinct ones in order of appearance, and an index for each row."""

    names: list[str]
    codes: np.ndarray


def coded(words: list[str], fold: bool = False) -> Coded:
    """With `fold`, letter case does not matter, and 3.0 is 3."""
    names: dict[str, int] = {}
    codes = {}
    for word in dict.fromkeys(words):
        name = re.sub(r"[.,]0+$", "", word.casefold()) if fold else word
        codes[word] = names.setdefault(name, len(names))
    return Coded(list(names), np.fromiter(map(codes.__getitem__, words), np.int64, len(words)))


def joint_values(table: Table, columns: Columns) -> tuple[np.ndarray, np.ndarray | None]:
    """(rows, joints, coordinates) and confidences; (rows, numbers) if the joints have no names."""
    body = table.body
    if not columns.joints:
        return body.numbers(columns.rest), None
    values = body.numbers(columns.coordinates).reshape(body.rows, len(columns.joints), -1)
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
    if np.isnan(numbers).any():
        row = int(np.isnan(numbers).argmax())
        raise table.error(row, "the frame number is missing. Fill it in, or remove the row.")
    return numbers


def seconds(table: Table, column: int | None) -> np.ndarray | None:
    """The time of each row, or None where the column does not tell it."""
    if column is None or table.header is None:
        return None
    try:
        times = table.body.numbers([column])[:, 0]
    except InputError:
        return _clock_seconds(table.body.words(column))
    if np.isnan(times).any():
        return None
    name = re.sub("^(elapsed)?(timestamp|time|ts|t)?(in)?", "", name_key(table.header[column]))
    unit = next((unit for words, unit in _UNITS.items() if re.fullmatch(words, name)), None)
    return in_seconds(times, unit)


def in_seconds(times: np.ndarray, unit: float | None = None) -> np.ndarray:
    """Without a unit, take the one that puts frames between 2 ms and 2 s apart."""
    if unit is None:
        steps = np.diff(times)
        steps = np.sort(steps[steps > 0])
        step = steps[len(steps) // 2] if len(steps) else 0
        unit = next((unit for unit in (1.0, 1e-3, 1e-6) if step * unit < 2), 1e-9)
    return times * unit


def _clock_seconds(words: list[str]) -> np.ndarray | None:
    """Times of day such as 2024-05-01T10:15:02.033. The date, in any spelling, is not needed."""
    names, codes = coded(words)
    found = [re.search(r"(?:(\d+):)?(\d+):(\d\d(?:[.,]\d+)?)", name) for name in names]
    if not all(found):
        return None
    parts = [[float(part.replace(",", ".")) for part in m.groups("0")] for m in found if m]
    return np.unwrap(np.array(parts) @ [3600, 60, 1], period=86400)[codes]
