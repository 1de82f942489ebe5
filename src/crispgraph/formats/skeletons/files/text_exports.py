"""What the text exports of trackers share: a header of several rows, and lengths in some unit."""

import re
from typing import NamedTuple

from crispgraph.core.errors import InputError
from crispgraph.formats.skeletons.clues.joint_names import marker_layout
from crispgraph.formats.skeletons.files.raw import File, Raw
from crispgraph.formats.tables.cells import WHITESPACE, Cells, split_line
from crispgraph.formats.tables.table import FILLED_LINE

_MILLIMETRES = {"mm": 1, "millimeters": 1, "cm": 10, "centimeters": 10, "m": 1000, "meters": 1000}


class Header(NamedTuple):
    """The cells of one line, those of the filled lines above it, and where the line ends."""

    cells: list[str]
    above: list[list[str]]
    separator: str
    end: int


def find_header(text: str, first_cell: str, start: int = 0) -> Header | None:
    """The first line from `start` on whose first cell fits this pattern."""
    pattern = re.compile(rf'(?im)^[ "]*(?:{first_cell})"? *([\t,;| ]).*')
    if not (line := pattern.search(text, start)):
        return None
    lines = [*FILLED_LINE.findall(text, start, line.start()), line[0]]
    *above, cells = ([cell.strip() for cell in split_line(one, line[1])] for one in lines)
    return Header(cells, above, line[1], line.end())


def next_line(text: str, header: Header) -> Header:
    """The filled line below a header's, which has no cells if there is none."""
    line = FILLED_LINE.search(text, header.end)
    cells = [cell.strip() for cell in split_line(line[0] if line else "", header.separator)]
    return header._replace(cells=cells, end=line.end() if line else len(text))


def rows_below(file: File, header: Header, width: int, rows: str | None = None) -> Cells:
    """Rows of at least this width. `rows` is their text, if the caller has evened it out."""
    first_line = file.text.count("\n", 0, header.end) + 1
    rows, stated = (file.text[header.end :], None) if rows is None else (rows, width)
    cells = Cells(file.path, rows, header.separator, first_line, stated)
    if cells.width < width or not cells.rows:
        raise InputError(
            f"{file.path}, line {first_line}: {cells.rows} rows of {cells.width} values follow, "
            f"where the header calls for rows of {width}. Export it again."
        )
    return cells


def with_unseen_markers(rows: str, separator: str, width: int) -> str:
    """Some writers leave out the empty cells at the end of a row of two numbers and markers."""
    if separator == WHITESPACE:
        return rows
    return "\n".join(
        line + separator * (width - 1 - line.count(separator))
        if line.rstrip(separator).count(separator) % 3 == 1
        else line
        for line in rows.split("\n")
    )


def filled_forward(cells: list[str], width: int) -> list[str]:
    """A name stands over the first of its columns, or over all of them."""
    filled = [""]
    for cell in (cells + [""] * width)[:width]:
        filled.append(cell or filled[-1])
    return filled[1:]


def marker_raw(path: str, cells: Cells, columns: list[int], names: list[str], unit: str) -> Raw:
    """`columns` are x, y and z for one marker after another."""
    if len(columns) != 3 * len(names):
        raise InputError(f"{path}: not every marker has an X, a Y and a Z. Export it again.")
    layout = marker_layout(path, names)
    return Raw(path, cells.numbers(columns).reshape(cells.rows, -1, 3) * millimetres(unit), layout)


def millimetres(unit: str) -> float:
    return _MILLIMETRES.get(unit.lower(), 1)


def check_no_totals(file: File) -> None:
    """A spreadsheet's last row of sums would pass for a class, or for an animal."""
    rows, _, last = ("" if file.is_large else file.text).rstrip().rpartition("\n")
    if (word := re.match(r'(?i)"?totals?\b', last)) and "\n" + word[0] not in rows:
        line = rows.count("\n") + 2
        raise InputError(f"{file.path}, line {line}: this is a row of totals. Remove it.")
