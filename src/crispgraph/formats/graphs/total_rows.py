"""Reading a table without the rows such as `Total` that a spreadsheet has below it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from crispgraph.core.names import name_key
from crispgraph.formats.tables.coded_words import Coded, coded
from crispgraph.formats.tables.table import Body, HeaderTest, Table, read_table

_WORDS = {
    *("total", "totals", "grandtotal", "subtotal", "sum", "count", "average", "mean", "median"),
    *("gesamt", "gesamtergebnis", "summe", "totale", "totaal", "totalgénéral", "totalgeneral"),
    *("итого", "合计", "总计", "合計"),
}


def names_total(cell: str) -> bool:
    return name_key(cell) in _WORDS


def read_above_totals(
    path: str, is_header: HeaderTest, is_total: Callable[[list[str], Table], bool], notes: list[str]
) -> Table:
    """`is_total` judges a last row that holds such a word, given the table above it."""
    table = read_table(path, is_header)
    rows = table.body.rows
    while rows > 1:
        cells = table.body.row(rows - 1)
        word = next(filter(names_total, cells), None)
        if not word or not is_total(cells, replace(table, body=_Above(table.body, rows - 1))):
            break
        rows -= 1
        notes.append(f"{path}, {table.body.place(rows)}: left out the row {word!r}.")
    if not (totals := table.body.rows - rows):
        return table
    # A total's numbers, taken for a typical row's, make a first row of words look like a header.
    last = table.body.row(rows - 1)
    table = read_table(path, lambda cells, typical: is_header(cells, typical and last))
    if table.body.rows <= totals:
        raise table.error(0, "there is a total, and no row above it. Add the rows.")
    return replace(table, body=_Above(table.body, table.body.rows - totals))


@dataclass
class _Above:
    """The first rows of a body."""

    body: Body
    rows: int

    def __post_init__(self) -> None:
        self.width, self.empty_rows = self.body.width, self.body.empty_rows

    def numbers(self, columns: Sequence[int] | None = None) -> np.ndarray:
        return self.body.numbers(columns)[: self.rows]

    def words(self, column: int) -> list[str]:
        return self.body.words(column)[: self.rows]

    def coded(self, column: int) -> Coded:
        return coded(self.words(column))

    def row(self, row: int) -> list[str]:
        return self.body.row(row)

    def is_blank(self, column: int) -> bool:
        return not any(self.words(column))

    def place(self, row: int) -> str:
        return self.body.place(row)
