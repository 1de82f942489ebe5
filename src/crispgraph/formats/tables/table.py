"""The one table reader: it settles the separator, the title rows and the header.

It knows nothing of what the columns mean.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from typing import Protocol

import numpy as np

from crispgraph.core.errors import InputError
from crispgraph.formats.files import read_text, split_name
from crispgraph.formats.tables.cells import WHITESPACE, Cells, split_line
from crispgraph.formats.tables.coded_words import Coded
from crispgraph.formats.tables.numbers import NUMBER_CHARACTERS, to_number

MAX_TITLE_LINES = 100
_HEADER_SAMPLE_BYTES = 1 << 20
_DATE = re.compile(r"\d-\d|\.\d\d?\.\d")
FILLED_LINE = re.compile(r"^.*?[^\s,;|\"].*", re.MULTILINE)

HeaderTest = Callable[[Sequence[str], Sequence[str] | None], bool]
"""Takes a line's cells and, for the first line that is as wide as the table, a typical row's."""


class Body(Protocol):
    """The rows below the header. Rows and columns count from 0.

    `empty_rows` counts the rows of nothing but separators that were passed over.
    """

    rows: int
    width: int
    empty_rows: int

    def numbers(self, columns: Sequence[int] | None = None) -> np.ndarray: ...
    def words(self, column: int) -> list[str]: ...
    def coded(self, column: int) -> Coded: ...
    def row(self, row: int) -> list[str]: ...
    def is_blank(self, column: int) -> bool: ...
    def place(self, row: int) -> str: ...


@dataclass(frozen=True)
class Table:
    """`header` has a name for each column, or is None; `has_words` is False for plain numbers."""

    source: str
    header: tuple[str, ...] | None
    body: Body
    has_words: bool = True

    def error(self, row: int, message: str) -> InputError:
        return InputError(f"{self.source}, {self.body.place(row)}: {message}")


def read_table(path: str, is_header: HeaderTest | None = None) -> Table:
    """Read Parquet, a workbook, or text separated by commas, semicolons, tabs, bars or spaces.

    Where rows may be all words, as with ids, a header looks like any row, and `is_header` decides.
    """
    if split_name(path)[1] == ".parquet":
        from crispgraph.formats.tables.parquet import ParquetBody

        body = ParquetBody(path)
        return _with_rows(Table(path, body.header, body))
    return parse_table(path, table_text(path), is_header)


def parse_table(source: str, text: str, is_header: HeaderTest | None = None) -> Table:
    return _with_rows(_parse(source, text, is_header))


def table_text(path: str, about: int | None = None) -> str:
    """A text file, or `about` so many bytes of it; or the sheet of a workbook."""
    if not path.lower().endswith(".xlsx"):
        return read_text(path, about)
    from crispgraph.formats.tables.workbook import sheet_as_text

    return sheet_as_text(path)


def _with_rows(table: Table) -> Table:
    if not table.body.rows:
        raise InputError(f"{table.source} has no rows of data. Record it again, or remove it.")
    return table


def read_header(path: str) -> tuple[str, ...] | None:
    """The header that `read_table` would find, without the cost of the rows, or their faults."""
    if split_name(path)[1] == ".parquet":
        from crispgraph.formats.tables.parquet import read_names

        return read_names(path)
    text = table_text(path, about=_HEADER_SAMPLE_BYTES)
    sample, separator = _typical_row(text)
    header = _find_header(path, text, sample, separator)[0]
    return None if header is None else _header_names(header, separator)[0]


def _parse(source: str, text: str, is_header: HeaderTest | None = None) -> Table:
    sample, separator = _typical_row(text)
    first = FILLED_LINE.search(text)
    if first is None or (not is_header and _is_plain_numbers(first[0], separator)):
        return Table(source, None, Cells(source, text, separator), has_words=False)
    if is_header:
        header, start = _ask_for_header(text, sample, separator, is_header)
    else:
        header, start = _find_header(source, text, sample, separator)
    rows = text[start:]
    if header is not None and header + "\n" in rows:
        # Recorders that append to a file write the header again.
        rows = re.sub(f"(?m)^{re.escape(header)}$", "", rows)
    names = None if header is None else _header_names(header, separator)[0]
    first_line = text.count("\n", 0, start) + 1
    body = Cells(source, rows, separator, first_line, len(names) if names else None)
    if names is None or not body.rows:
        return Table(source, names, body)
    if len(names) > body.width or not all(map(body.is_blank, range(len(names), body.width))):
        raise InputError(
            f"{source}, {body.place(0)}: {body.width} values under a header of {len(names)} "
            "names. Give every column one name."
        )
    return Table(source, names + ("",) * (body.width - len(names)), body)


def _typical_row(text: str) -> tuple[str, str]:
    """A row and its separator, taken from well below any title and above any footer."""
    best = (-1.0, "", ",")
    for position in (len(text) - 2, len(text) * 2 // 3):
        start = text.rfind("\n", 0, position) + 1
        while not (line := FILLED_LINE.search(text, start)) and start:
            start = text.rfind("\n", 0, start // 2) + 1
        if line and not line[0].startswith("#"):
            separator = _separator(line[0])
            # Spaces also part the words of a title or a footer, so they count for less.
            count = line[0].count(separator) / (8 if separator == WHITESPACE else 1)
            if count > best[0]:
                best = (count, line[0], separator)
    _, row, separator = best
    return row, _bar_or_its_rival(text, row) if separator == "|" else separator


def _bar_or_its_rival(text: str, row: str) -> str:
    """Bars also part the words in a cell, as in Drama|War. A separator is in the header too."""
    lines = [line[0] for line in islice(FILLED_LINE.finditer(text), MAX_TITLE_LINES)]
    sample, *others = (re.sub(r'"[^"]*"', "0", line) for line in (row, *lines))
    return max(
        (mark for mark in "|\t;," if mark in sample),
        key=lambda mark: sum(line.count(mark) == sample.count(mark) for line in others),
    )


def _separator(line: str) -> str:
    bare = re.sub(r'"[^"]*"', "0", line) if '"' in line else line
    marks = [mark for mark in "\t;|," if mark in bare]
    if not marks:
        return WHITESPACE
    # Decimal commas come one to a cell at most, so a true separator is nearly as frequent.
    mark = max(marks, key=lambda mark: bare.count(mark) + (mark != ","))
    if mark in "\t," and " " in bare and not re.search(r",\s|\s,", bare):
        words = bare.split()
        spaced = len(words) > bare.count("\t") + 1 and sum(map(_is_word, words)) * 4 < len(words)
        return WHITESPACE if spaced else mark
    return mark


def _is_word(cell: str) -> bool:
    return to_number(cell) is None


def _is_plain_numbers(line: str, separator: str) -> bool:
    if line.encode().translate(None, NUMBER_CHARACTERS) or _DATE.search(line, 0, 40):
        return False
    return "." in line or not _counts_columns(split_line(line, separator))


def _counts_columns(cells: Sequence[str]) -> bool:
    """Whether this is the header 0,1,2… that pandas writes for columns without names."""
    digits = [cell for cell in map(str.strip, cells) if cell and not _is_word(cell)]
    return len(digits) > 5 and digits == list(map(str, range(len(digits))))


@lru_cache(maxsize=64)
def _header_names(line: str, separator: str) -> tuple[tuple[str, ...], tuple[bool, ...]]:
    """A line's cells, without the empty ones at its end, and which of them are words."""
    cells = [cell.strip() for cell in split_line(line.lstrip("#"), separator)]
    while cells and not cells[-1]:
        cells.pop()
    return tuple(cells), tuple(map(_is_word, cells))


def _find_header(source: str, text: str, sample: str, separator: str) -> tuple[str | None, int]:
    """The header line, if there is one, and where the rows start."""
    typical = split_line(sample, separator)
    width = len(split_line(sample.rstrip(separator + " "), separator))
    header: re.Match[str] | None = None
    for line in islice(FILLED_LINE.finditer(text), MAX_TITLE_LINES):
        cells, words = _header_names(line[0], separator)
        filled = len(cells) - cells.count("")
        is_comment = line[0].startswith("# ")
        if is_comment and len(cells) != len(typical):
            continue
        if any(words) and filled * 2 <= width:
            if header is None:
                continue
            break
        if not (sum(words) == filled or _names_numbers(words, typical) or _counts_columns(cells)):
            if header is None:
                return None, line.start()
            break
        # A title can have as many words as the table has columns, but a header comes after it.
        header = line
        if _is_sure_header(line[0], separator, typical):
            break
    if header is None:
        raise InputError(
            f"{source} has no table in its first {MAX_TITLE_LINES} lines. "
            "Write one frame or record a row, or remove the file."
        )
    end = header.end()
    below = FILLED_LINE.search(text, end)
    if below and "." not in below[0]:
        cells, words = _header_names(below[0], separator)
        # A row of units has a dash where a column has none.
        units = [word or cell == "-" for cell, word in zip(cells, words, strict=True)]
        if _names_numbers(units, typical) and not any(map(str.isdigit, cells)):
            end = below.end()
    return header[0], end + 1


def _ask_for_header(
    text: str, sample: str, separator: str, is_header: HeaderTest
) -> tuple[str | None, int]:
    """Only comments are passed over unless a header follows, so no row is taken for a title."""
    typical = _header_names(sample, separator)[0]
    header, start, wide_lines = None, None, 0
    for line in islice(FILLED_LINE.finditer(text), MAX_TITLE_LINES):
        cells = _header_names(line[0], separator)[0]
        if re.match(r"[#%]+(\s|$)|sep=.$", line[0]):
            if len(cells) == len(typical) and is_header(cells, None):
                header = line
            continue
        start = line.start() if start is None else start
        is_wide = len(cells) >= max(len(typical), 2)
        if is_header(cells, typical if is_wide and not wide_lines else None):
            header = line
        # One wide line may be a title, or the upper row of a header; further on are only rows.
        wide_lines += is_wide
        if wide_lines == 2:
            break
    return (header[0], header.end() + 1) if header else (None, start or 0)


def _is_sure_header(line: str, separator: str, typical: list[str]) -> bool:
    if not any(cell.strip() and not _is_word(cell) for cell in typical[::-1]):
        return len(split_line(line, separator)) >= len(typical)
    fits = len(typical) in (
        len(split_line(line, separator)),
        len(_header_names(line, separator)[0]),
    )
    return fits and not line.startswith("#") and (separator != WHITESPACE or len(typical) > 20)


def _names_numbers(words: Sequence[bool], typical: list[str]) -> bool:
    """Whether a line has words in most columns where the rows have numbers."""
    over_numbers = [word for word, cell in zip(words, typical, strict=False) if not _is_word(cell)]
    return sum(over_numbers) * 2 > len(over_numbers)
