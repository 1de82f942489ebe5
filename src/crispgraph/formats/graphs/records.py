"""A table of records from a file that is not one, so that one set of rules reads them all."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from crispgraph.core.errors import InputError
from crispgraph.core.memory import check_memory
from crispgraph.formats.tables.coded_words import Coded, coded
from crispgraph.formats.tables.numbers import to_number
from crispgraph.formats.tables.table import Table


def table_of(path: str, records: Sequence[Mapping[str, str]], thing: str) -> Table:
    """A column for each key. Messages name a record as the `thing` with its number."""
    if not records:
        raise InputError(f"{path} has no {thing}. Save the graph again.")
    header = tuple(dict.fromkeys(key for record in records for key in record))
    check_memory(24.0 * len(header) * len(records), f"The attributes in {path}", "Remove some.")
    columns = [[record.get(key, "").strip() for record in records] for key in header]
    return Table(path, header, Records(path, thing, columns, len(records), len(header)))


@dataclass
class Records:
    """A table's `Body`."""

    source: str
    thing: str
    columns: list[list[str]]
    rows: int
    width: int
    empty_rows: int = 0

    def numbers(self, columns: Sequence[int] | None = None) -> np.ndarray:
        chosen = self.columns if columns is None else [self.columns[c] for c in columns]
        values = [list(map(to_number, cells)) for cells in chosen]
        for cells, own in zip(chosen, values, strict=True):
            for row in (row for row, value in enumerate(own) if value is None or np.isinf(value)):
                raise InputError(
                    f"{self.source}, {self.place(row)}: {cells[row][:40]!r} is not a finite "
                    "number. Correct it."
                )
        return np.array(values, float).T

    def words(self, column: int) -> list[str]:
        return self.columns[column]

    def coded(self, column: int) -> Coded:
        return coded(self.columns[column])

    def row(self, row: int) -> list[str]:
        return [cells[row] for cells in self.columns]

    def is_blank(self, column: int) -> bool:
        return not any(self.columns[column])

    def place(self, row: int) -> str:
        return f"{self.thing} {row + 1}"
