"""The body of a text table: where its cells lie, and their numbers or words on demand.

NumPy finds the cells and Arrow parses the numbers in place. Arrow's own CSV reader sets up each
column separately, which makes it three times slower than `numpy.loadtxt` on short, wide files.
"""

import csv
import io
import re
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from crispgraph.core.errors import InputError
from crispgraph.formats.tables.arrow import encode_with_arrow, parse_with_arrow
from crispgraph.formats.tables.coded_words import Coded, coded
from crispgraph.formats.tables.numbers import NUMBER_CHARACTERS, to_number

WHITESPACE = " "
MAX_COLUMNS = 20_000
_NEWLINE = ord("\n")
_UNQUOTED = "\x1f"
_BLOCK_CELLS = 1 << 18


def split_line(line: str, separator: str) -> list[str]:
    if '"' not in line:
        return line.split() if separator == WHITESPACE else line.split(separator)
    try:
        return next(csv.reader([line.strip(" ")], delimiter=separator, skipinitialspace=True))
    except csv.Error:
        return [line]


class Cells:
    """Rows of equal width. Blank rows, and comments that start with "# ", are passed over."""

    def __init__(
        self, source: str, text: str, separator: str, first_line: int = 1, width: int | None = None
    ) -> None:
        self.source = source
        self._first_line = first_line
        self.empty_rows = 0
        if "#" in text:
            text = re.sub(r"(?m)^#+( .*)?$", "", text)
        if '"' in text:
            text, separator = self._unquoted(text, separator), _UNQUOTED
        if separator != WHITESPACE and " " in text:
            while separator + " " in text or "\n " in text:
                text = text.replace(separator + " ", separator).replace("\n ", "\n")
        self._has_commas = separator != "," and "," in text
        self._data = (text if text.endswith("\n") else text + "\n").encode()
        self._bounds = self._find_cells(separator, width)
        self.rows, self.width = self._bounds.shape[:2]

    def _unquoted(self, text: str, separator: str) -> str:
        reader = csv.reader(
            io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True
        )
        lines: list[str] = []
        try:
            for row in reader:
                lines.append(_UNQUOTED.join(row).replace("\n", " "))
                lines += [""] * (reader.line_num - len(lines))
        except csv.Error as error:
            raise InputError(
                f"{self.source}, line {self._first_line + len(lines)}: a quotation mark is out "
                "of place. Close or remove it."
            ) from error
        return "\n".join(lines)

    def _find_cells(self, separator: str, width: int | None) -> np.ndarray:
        """The start and end of every cell, as (rows, width, 2)."""
        data = np.frombuffer(self._data, np.uint8)
        spaced = separator == WHITESPACE
        is_end = data <= 32 if spaced else (data == ord(separator)) | (data == _NEWLINE)
        ends = is_end.nonzero()[0]
        del is_end  # as large as the file
        bounds = np.empty((len(ends), 2), np.int32)
        bounds[:, 1] = ends
        bounds[0, 0] = 0
        bounds[1:, 0] = ends[:-1] + 1
        last_cells = (data.take(ends) == _NEWLINE).nonzero()[0]
        widths = last_cells + 1
        widths[1:] -= last_cells[:-1] + 1
        filled = bounds[:, 0] != bounds[:, 1]
        self._has_blanks = not filled.all()
        if self._has_blanks:
            counts = np.add.reduceat(filled, last_cells + 1 - widths, dtype=np.int64)
            bounds = bounds.compress(filled if spaced else np.repeat(counts > 0, widths), axis=0)
            self.empty_rows = 0 if spaced else int(((counts == 0) & (widths > 1)).sum())
            widths = (counts if spaced else widths)[counts > 0]
            self._has_blanks = not spaced and counts.sum() < len(bounds)
        if not len(widths):
            return bounds.reshape(0, width or 0, 2)
        if (widths != widths[0]).any() or widths[0] > MAX_COLUMNS:
            return self._evened(bounds, widths, width)
        return bounds.reshape(len(widths), -1, 2)

    def _evened(self, bounds: np.ndarray, widths: np.ndarray, width: int | None) -> np.ndarray:
        """Rows of different widths are a mistake, unless the surplus cells are empty."""
        if widths.max() > MAX_COLUMNS:
            raise InputError(
                f"{self.source} has a row of {widths.max():,} values, and the limit is "
                f"{MAX_COLUMNS:,}. Write one frame or record a row."
            )
        firsts = np.cumsum(widths) - widths
        columns = np.arange(len(bounds)) - np.repeat(firsts, widths)
        used = np.maximum.reduceat((columns + 1) * (bounds[:, 0] != bounds[:, 1]), firsts)
        width = width or int(used.max() - np.bincount(used)[::-1].argmax())
        for row in np.flatnonzero((widths < width) | (used > width))[:1]:
            raise InputError(
                f"{self.source}, {self._place_of(bounds[firsts[row], 0])}: {widths[row]} values "
                f"where the table has {width}. Complete or remove that line."
            )
        return bounds[columns < width].reshape(len(widths), width, 2)

    def _place_of(self, offset: int) -> str:
        return f"line {self._first_line + self._data.count(_NEWLINE, 0, offset)}"

    def place(self, row: int) -> str:
        return self._place_of(self._bounds[row, 0, 0])

    def is_blank(self, column: int) -> bool:
        return self._has_blanks and not np.diff(self._bounds[:, column]).any()

    def row(self, row: int) -> list[str]:
        return self._texts(self._bounds[row])

    def words(self, column: int) -> list[str]:
        return self._texts(self._bounds[:, column])

    def coded(self, column: int) -> Coded:
        found = encode_with_arrow(self._data, self._bounds[:, column])
        return coded(self.words(column)) if found is None else found.merged(str.strip, rename=True)

    def _texts(self, bounds: np.ndarray) -> list[str]:
        """Gather the cells into one text, a line each: slicing them one by one is far slower."""
        sizes = bounds[:, 1] - bounds[:, 0] + 1
        stops = sizes.cumsum()
        places = np.repeat(bounds[:, 1] + 1 - stops, sizes) + np.arange(sizes.sum())
        gathered = np.frombuffer(self._data, np.uint8).take(places)
        gathered[stops - 1] = _NEWLINE
        text = gathered.tobytes().decode()
        cells = text.split("\n")[:-1]
        return list(map(str.strip, cells)) if re.search(r"[^\S\n]", text) else cells

    def numbers(self, columns: Sequence[int] | None = None) -> np.ndarray:
        """float64 (rows, columns), with NaN for missing values."""
        if columns is None:
            return self._numbers(self._bounds)
        if self._all_numbers is not None:
            return self._all_numbers.take(columns, axis=1)
        ordered, places = np.unique(np.asarray(columns, int), return_inverse=True)
        return self._numbers(self._bounds.take(ordered, axis=1)).take(places, axis=1)

    @cached_property
    def _all_numbers(self) -> np.ndarray | None:
        """In a small table of nothing but numbers, one pass beats one for each request."""
        if not 0 < self.rows * self.width <= _BLOCK_CELLS or self._has_commas:
            return None
        if self._data[: self._bounds[0, -1, 1]].translate(None, NUMBER_CHARACTERS):
            return None
        values = parse_with_arrow(self._data, self._bounds.reshape(-1, 2), self._has_blanks)
        if values is None or np.isinf(values := np.ascontiguousarray(values)).any():
            return None
        return values.reshape(self.rows, -1)

    def _numbers(self, bounds: np.ndarray) -> np.ndarray:
        flat = bounds.reshape(-1, 2)
        data = self._data.replace(b",", b".") if self._has_commas else self._data
        values = np.empty(len(flat))
        for start in range(0, len(flat), _BLOCK_CELLS):
            block = flat[start : start + _BLOCK_CELLS]
            parsed = parse_with_arrow(data, block, self._has_blanks)
            values[start : start + _BLOCK_CELLS] = self._parse(block) if parsed is None else parsed
        if np.isinf(values).any():
            raise self._bad_cell(flat[np.isinf(values).argmax()], "is infinite. Leave it empty")
        table = values.reshape(bounds.shape[:2])
        if self._has_commas:
            self._check_decimal_marks(bounds, table)
        return table

    def _parse(self, bounds: np.ndarray) -> list[float | None]:
        values = list(map(to_number, self._texts(bounds)))
        if None in values:
            raise self._bad_cell(bounds[values.index(None)], "is not a number. Correct it")
        return values

    def _check_decimal_marks(self, bounds: np.ndarray, values: np.ndarray) -> None:
        """Refuse to guess whether 1,234 is a thousand or one, where nothing else tells."""
        data = np.frombuffer(self._data, np.uint8)
        has = {
            mark: np.diff(np.flatnonzero(data == ord(mark)).searchsorted(bounds))[..., 0] > 0
            for mark in ",."
        }
        for mark, other in (",.", ".,"):
            cells = has[mark]
            in_threes = (data[bounds[cells][:, 1] - 4] == ord(mark)) & (abs(values[cells]) >= 1)
            unmarked = (~cells & (abs(values) > 0))[:, cells.any(axis=0)]
            if cells.any() and in_threes.all() and (has[other].any() or unmarked.any()):
                raise self._bad_cell(
                    bounds[cells][0],
                    "could have a decimal mark or a thousands separator. "
                    "Write numbers without thousands separators",
                )

    def _bad_cell(self, cell: np.ndarray, complaint: str) -> InputError:
        row, column = np.argwhere(self._bounds[..., 0] == cell[0])[0]
        text = self._texts(cell[None])[0][:40]
        return InputError(
            f"{self.source}, {self.place(row)}, column {column + 1}: {text!r} {complaint}."
        )
