"""The rows of a Parquet file, behind the same interface as the cells of a text table."""

from collections.abc import Sequence

import numpy as np
import pyarrow
import pyarrow.parquet

from crispgraph.core.errors import InputError
from crispgraph.formats.files import check_size, reading_as
from crispgraph.formats.tables.coded_words import Coded, coded


def read_names(path: str) -> tuple[str, ...]:
    with reading_as(path, "Parquet"):
        return tuple(pyarrow.parquet.read_schema(path).names)


class ParquetBody:
    empty_rows = 0

    def __init__(self, path: str) -> None:
        self._source = path
        with reading_as(path, "Parquet"), pyarrow.parquet.ParquetFile(path) as file:
            check_size(path, file.metadata.num_rows * file.metadata.num_columns * 4)
            self._table = file.read(use_threads=False)
            self._table.validate(full=True)
        self.header = tuple(self._table.column_names)
        self.rows, self.width = self._table.shape

    def numbers(self, columns: Sequence[int] | None = None) -> np.ndarray:
        chosen = range(self.width) if columns is None else columns
        values = np.empty((self.rows, len(chosen)))
        for place, column in enumerate(chosen):
            try:
                numbers = self._table.column(column).cast("float64", safe=False)
            except pyarrow.ArrowException as error:
                raise InputError(
                    f"{self._source}, column {self.header[column]!r}: it holds "
                    f"{self._table.column(column).type}. Store one number a cell."
                ) from error
            # `to_numpy` on a column would import pandas; on a tensor it does not.
            batch = pyarrow.RecordBatch.from_arrays([numbers.combine_chunks()], ["numbers"])
            values[:, place] = batch.to_tensor(null_to_nan=True).to_numpy()[:, 0]
        return values

    def words(self, column: int) -> list[str]:
        return _as_words(self._table.column(column))

    def coded(self, column: int) -> Coded:
        cells = self._table.column(column)
        if pyarrow.types.is_nested(cells.type) or pyarrow.types.is_dictionary(cells.type):
            return coded(_as_words(cells))
        encoded = cells.combine_chunks().dictionary_encode(null_encoding="encode")
        codes = np.frombuffer(encoded.indices.buffers()[1], np.int32, self.rows).astype(np.int64)
        return Coded(_as_words(encoded.dictionary), codes).merged(str)

    def row(self, row: int) -> list[str]:
        return [_as_words(column[row : row + 1])[0] for column in self._table.columns]

    def is_blank(self, column: int) -> bool:
        return self._table.column(column).null_count == self.rows

    def place(self, row: int) -> str:
        return f"row {row + 1}"


def _as_words(column: pyarrow.ChunkedArray) -> list[str]:
    if not (pyarrow.types.is_nested(column.type) or pyarrow.types.is_binary(column.type)):
        column = column.cast("string")
    return ["" if cell is None else str(cell).strip() for cell in column.to_pylist()]
