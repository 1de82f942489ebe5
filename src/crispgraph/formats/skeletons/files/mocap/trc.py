"""TRC: a header that names each marker once, over rows of frame, time and x, y, z for each."""

import re
from itertools import pairwise

from crispgraph.core.errors import InputError
from crispgraph.formats.skeletons.files.raw import File, Raw
from crispgraph.formats.skeletons.files.text_exports import (
    find_header,
    marker_raw,
    next_line,
    rows_below,
    with_unseen_markers,
)
from crispgraph.formats.tables.cells import WHITESPACE
from crispgraph.formats.tables.numbers import to_number


def read(file: File) -> list[Raw]:
    path, text = file.path, file.text
    header = find_header(text, "Frame#")
    axes = header and next_line(text, header)
    if not (header and axes and any(re.fullmatch(r"(?i)x\d*", cell) for cell in axes.cells)):
        raise InputError(f"{path} has no line of markers that starts with Frame#. Export it again.")
    names, separator = list(filter(None, header.cells[2:])), header.separator
    width = 2 + 3 * len(names)
    lines = (_named_markers(line, separator, width) for line in text[axes.end :].split("\n"))
    cells = rows_below(file, axes, width, with_unseen_markers("\n".join(lines), separator, width))
    stated = {
        key.lower(): value
        for keys, values in pairwise(header.above)
        if "datarate" in map(str.lower, keys)
        for key, value in zip(keys, values, strict=False)
    }
    if cells.rows < (frames := to_number(stated.get("numframes", "")) or 0):
        note = f"{path} has {cells.rows} frames, though its header says {frames:.0f}."
        file.reading.log.notes.append(note)
    raw = marker_raw(path, cells, list(range(2, width)), names, stated.get("units", ""))
    numbers, times = cells.numbers([0, 1]).T
    return [raw._replace(frame_numbers=numbers, times=times)]


def _named_markers(line: str, separator: str, width: int) -> str:
    """Cortex lets any markers that it could not name follow the others."""
    cells = (
        line.split() if separator == WHITESPACE else line.rstrip(separator + " ").split(separator)
    )
    has_more = len(cells) > width and (len(cells) - width) % 3 == 0
    return separator.join(cells[:width]) if has_more else line
