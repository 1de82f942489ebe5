"""The body of a text table: where its cells lie, and their numbers or words on demand.

NumPy finds the cells and Arrow parses the numbers in place. Arrow's own CSV reader sets up each
column separately, which makes it three times slower than `numpy.loadtxt` on short, wide files.
"""

import csv
import io
import re
from collections.abc import Sequence

import numpy as np

from crispgraph.core.errors import InputError

WHITESPACE = " "
MISSING = frozenset({"", "nan", "-nan", "na", "n/a", "#n/a", "<na>", "null", "none", "-", "?"})
MAX_COLUMNS = 20_000
_NEWLINE = ord("\n")
_UNQUOTED = "\x1f"
_BLOCK_CELLS = 1 << 18
# Importing Arrow takes as long as parsing this many cells without it.
_cells_before_arrow = 150_000


def split_line(line: str, separator: str) -> list[str]:
    if '"' not in line:
        return line.split() if separator == WHITESPACE else line.split(separator)
    try:
        return next(csv.reader([line.strip(" ")], delimiter=separator, skipinitialspace=True))
    except csv.Error:
        return [line]


def to_number(cell: str) -> float | None:
    """The cell's value, NaN if it marks a missing one, or None if it is not a number."""
    try:
        return float(cell.replace(",", ".").replace("−", "-")) if "_" not in cell else None
    except ValueError:
        return np.nan if cell.strip().casefold() in MISSING else None


class Cells:
    """Rows of equal width. Blank rows, and comments that start with "# ", are passed over."""

    def __init__(
        self, source: str, text: str, separator: str, first_line: int = 1, width: int | None = None
    ) -> None:
        self.source = source
        self._first_line = first_line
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
        ends = (data <= 32 if spaced else (data == ord(separator)) | (data == _NEWLINE)).nonzero()[
            0
        ]
        bounds = np.empty((len(ends), 2), np.int32)
        bounds[:, 1] = ends
        bounds[0, 0] = 0
        np.add(bounds[:-1, 1], 1, out=bounds[1:, 0])
        last_cells = (data.take(ends) == _NEWLINE).nonzero()[0]
        widths = last_cells + 1
        widths[1:] -= last_cells[:-1] + 1
        filled = bounds[:, 0] != bounds[:, 1]
        self._has_blanks = not filled.all()
        if self._has_blanks:
            counts = np.add.reduceat(filled, last_cells + 1 - widths, dtype=np.int64)
            bounds = bounds.compress(filled if spaced else np.repeat(counts > 0, widths), axis=0)
            widths = (counts if spaced else widths)[counts > 0]
            self._has_blanks = not spaced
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

    def _texts(self, bounds: np.ndarray) -> list[str]:
        starts, ends = bounds.T.tolist()
        return [self._data[a:b].decode().strip() for a, b in zip(starts, ends, strict=True)]

    def numbers(self, columns: Sequence[int] | None = None) -> np.ndarray:
        """float64 (rows, columns), with NaN for missing values."""
        ordered = None if columns is None else sorted(set(columns))
        bounds = self._bounds if ordered is None else self._bounds.take(ordered, axis=1)
        flat = bounds.reshape(-1, 2)
        data = self._data.replace(b",", b".") if self._has_commas else self._data
        values = np.empty(len(flat))
        for start in range(0, len(flat), _BLOCK_CELLS):
            block = flat[start : start + _BLOCK_CELLS]
            parsed = _parse_with_arrow(data, block, self._has_blanks)
            values[start : start + _BLOCK_CELLS] = self._parse(block) if parsed is None else parsed
        if np.isinf(values).any():
            raise self._bad_cell(flat[np.isinf(values).argmax()], "is infinite. Leave it empty")
        table = values.reshape(bounds.shape[:2])
        if self._has_commas:
            self._check_decimal_marks(bounds, table)
        if ordered is None or ordered == columns:
            return table
        return table[:, np.searchsorted(ordered, np.asarray(columns))]

    def _parse(self, bounds: np.ndarray) -> list[float | None]:
        values = list(map(to_number, self._texts(bounds)))
        if None in values:
            raise self._bad_cell(bounds[values.index(None)], "is not a number. Correct it")
        return values

    def _check_decimal_marks(self, bounds: np.ndarray, values: np.ndarray) -> None:
        """Refuse to guess whether 1,234 is a thousand or one."""
        data = np.frombuffer(self._data, np.uint8)
        commas, points = (
            np.diff(np.flatnonzero(data == ord(mark)).searchsorted(bounds))[..., 0] > 0
            for mark in ",."
        )
        in_threes = (data[bounds[commas][:, 1] - 4] == ord(",")) & (abs(values[commas]) >= 1)
        whole = ~commas & (abs(values) > 0)
        if commas.any() and (points.any() or (in_threes.all() and whole[:, commas.any(0)].any())):
            raise self._bad_cell(
                bounds[commas][0],
                "could have a decimal comma or a thousands separator. "
                "Write all numbers with one decimal mark and no thousands separator",
            )

    def _bad_cell(self, cell: np.ndarray, complaint: str) -> InputError:
        row, column = np.argwhere(self._bounds[..., 0] == cell[0])[0]
        text = self._texts(cell[None])[0][:40]
        return InputError(
            f"{self.source}, {self.place(row)}, column {column + 1}: {text!r} {complaint}."
        )


def _parse_with_arrow(data: bytes, bounds: np.ndarray, has_blanks: bool) -> np.ndarray | None:
    """The cells' numbers, or None where Arrow is not worth importing or cannot read one."""
    global _cells_before_arrow
    _cells_before_arrow -= len(bounds)
    if _cells_before_arrow > 0:
        return None
    import pyarrow

    # The cells and the gaps between them form one array of strings in which every gap is null.
    length = 2 * len(bounds) - 1
    valid: bytes | np.ndarray = b"\x55" * (length // 8 + 1)
    if has_blanks:
        blank = bounds[:, 0] == bounds[:, 1]
        valid = np.packbits((~blank).astype("<u2").view(np.uint8), bitorder="little")
    buffers = [pyarrow.py_buffer(buffer) for buffer in (valid, bounds, data)]
    try:
        parsed = pyarrow.Array.from_buffers(pyarrow.string(), length, buffers).cast("float64")
    except pyarrow.ArrowInvalid:
        return None
    values = np.frombuffer(parsed.buffers()[1], np.float64, length)[::2]
    return np.where(blank, np.nan, values) if has_blanks else values
