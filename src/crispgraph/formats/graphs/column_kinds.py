"""What a column of a graph's table holds: numbers, categories, free text or times."""

import re
from collections.abc import Sequence

import numpy as np

from crispgraph.formats.tables.numbers import to_number
from crispgraph.formats.tables.table import Table
from crispgraph.graph.features import NamedFeatures, category_of, encoded

_WRITTEN_TIME = re.compile(r"\d{4}-\d\d-\d\d|\d\d?[/.-]\d\d?[/.-]\d{2,4}|\d{4}/\d|\d\d?:\d\d")
# Years; dates such as 20240131; and Unix times from 1979, in seconds down to nanoseconds.
_CALENDAR = [(1900, 2100), (19000101, 21001231)]
_UNIX = [(3e8 * unit, 4.2e9 * unit) for unit in (1, 1e3, 1e6, 1e9)]


def word_columns(table: Table, columns: Sequence[int]) -> list[int]:
    """Those with more words than numbers. In others a word is a mistake, which parsing reports."""

    def could_be(cell: str) -> bool:
        return (value := to_number(cell)) is None or value != value

    def is_words(cells: list[str]) -> bool:
        values = list(map(to_number, cells))
        return values.count(None) > sum(value is not None and value == value for value in values)

    # A look at a few rows spares reading the many columns of plain numbers as text.
    rows = [table.body.row(row) for row in {table.body.rows * n // 8 for n in range(8)}]
    likely = [column for column in columns if any(could_be(row[column]) for row in rows)]
    return [column for column in likely if is_words(table.body.words(column))]


def not_numbers(table: Table, columns: Sequence[int]) -> list[int]:
    """Those with any word."""
    return [c for c in columns if None in map(to_number, table.body.coded(c).names)]


def holds_times(table: Table, column: int) -> bool:
    words = [word for word in table.body.coded(column).names if word]
    if all(map(_WRITTEN_TIME.match, words)):
        return True
    return _could_be_times(words[:1]) and _could_be_times(words)


def _could_be_times(words: list[str]) -> bool:
    values = np.array(list(map(to_number, words)), float)
    ranges = _UNIX + _CALENDAR * bool((values == values.round()).all())
    return any(first <= values.min() and values.max() <= last for first, last in ranges)


def features_in(
    table: Table, columns: Sequence[int], words: Sequence[int], notes: list[str]
) -> NamedFeatures | None:
    """With NaN for an empty number, and the columns of `words` as categories."""
    numeric = [column for column in columns if column not in words]
    numbers = table.body.numbers(numeric) if numeric else np.empty((table.body.rows, 0))
    if gaps := int(np.isnan(numbers).sum()):
        notes.append(f"{table.source}: empty numbers, taken for their column's mean: {gaps:,}.")
    if not words:
        names = [table.header[column] for column in columns] if table.header else None
        return NamedFeatures.of(numbers, names) if columns else None
    by_column = dict(zip(numeric, numbers.T, strict=True))
    features, texts = encoded(
        [
            (
                table.header[column] if table.header else f"column {column + 1}",
                by_column[column] if column in by_column else table.body.words(column),
            )
            for column in columns
        ]
    )
    if taken := list(dict.fromkeys(filter(None, map(category_of, features.names or ())))):
        notes.append(f"{table.source}: took {', '.join(map(repr, taken))} for categories.")
    if texts:
        listed = ", ".join(map(repr, texts))
        notes.append(f"{table.source}: not using {listed}: too many different words.")
    return features if features.shape[1] else None
