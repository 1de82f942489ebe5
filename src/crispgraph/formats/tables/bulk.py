"""Much plain comma-separated text, parsed by Arrow's own reader on all cores.

It only ever gives what `Cells` would. Whatever is not plain is left to that.
"""

from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np
import pyarrow
import pyarrow.csv

from crispgraph.formats.tables.coded_words import Coded
from crispgraph.formats.tables.numbers import to_number
from crispgraph.formats.tables.table import Body

_WORDS = pyarrow.dictionary(pyarrow.int32(), pyarrow.string())


def parse_in_bulk(
    rows: bytes | str, are_numbers: Sequence[bool], skip: int = 0
) -> pyarrow.Table | None:
    """Rows, or the path of a file of them, as float64 and coded words; None if they are not so."""
    names = list(map(str, range(len(are_numbers))))
    types = {
        n: pyarrow.float64() if own else _WORDS for n, own in zip(names, are_numbers, strict=True)
    }
    try:
        return pyarrow.csv.read_csv(
            pyarrow.BufferReader(rows) if isinstance(rows, bytes) else pyarrow.OSFile(rows),
            pyarrow.csv.ReadOptions(column_names=names, skip_rows=skip),
            pyarrow.csv.ParseOptions(ignore_empty_lines=False),
            pyarrow.csv.ConvertOptions(column_types=types, null_values=[""]),
        )
    except pyarrow.ArrowException:
        return None


def as_matrix(table: pyarrow.Table) -> np.ndarray:
    """`to_numpy` on a column would import pandas; on a tensor it does not."""
    return np.concatenate([b.to_tensor(null_to_nan=True).to_numpy() for b in table.to_batches()])


class BulkBody:
    """`cells` makes the same rows the slow way, for what Arrow has not kept."""

    empty_rows = 0

    def __init__(self, table: pyarrow.Table, cells: Callable[[], Body]) -> None:
        self._table, self._make_cells = table.unify_dictionaries(), cells
        self.rows, self.width = table.shape

    @cached_property
    def _cells(self) -> Body:
        return self._make_cells()

    def numbers(self, columns: Sequence[int] | None = None) -> np.ndarray:
        chosen = list(range(self.width) if columns is None else columns)
        table = self._table.select(chosen)
        if _WORDS not in table.schema.types:
            values = as_matrix(table)
        elif len(chosen) > 1:
            values = np.hstack([self.numbers([column]) for column in chosen])
        else:
            names, codes = self.coded(chosen[0])
            if any("," in name or to_number(name) is None for name in names):
                return self._cells.numbers(columns)
            values = np.array(list(map(to_number, names)))[codes, None]
        return self._cells.numbers(columns) if np.isinf(values).any() else values

    def coded(self, column: int) -> Coded:
        cells = self._table.column(column)
        if cells.type != _WORDS:
            return self._cells.coded(column)
        codes = [np.frombuffer(c.indices.buffers()[1], np.int32, len(c)) for c in cells.chunks]
        found = Coded(cells.chunks[0].dictionary.to_pylist(), np.concatenate(codes, dtype=np.int64))
        return found.merged(str.strip, rename=True)

    def words(self, column: int) -> list[str]:
        return self.coded(column).words()

    def is_blank(self, column: int) -> bool:
        cells = self._table.column(column)
        return cells.null_count == self.rows or (
            cells.type == _WORDS and self.coded(column).names == [""]
        )

    def has_blank_start(self) -> bool:
        """Whether some row has no first cell, and so may be empty, or is a comment."""
        if (cells := self._table.column(0)).type != _WORDS:
            return cells.null_count > 0
        return any(name.strip()[:1] in "#" for name in cells.chunks[0].dictionary.to_pylist())

    def row(self, row: int) -> list[str]:
        return self._cells.row(row)

    def place(self, row: int) -> str:
        return self._cells.place(row)
