"""Qualisys Track Manager's TSV: lines of a key and its values, perhaps a header, then rows."""

import re

from crispgraph.core.errors import InputError
from crispgraph.formats.skeletons.files.raw import File, Raw, timed
from crispgraph.formats.skeletons.files.text_exports import (
    find_header,
    marker_raw,
    next_line,
    rows_below,
)
from crispgraph.formats.tables.numbers import to_number


def read(file: File) -> list[Raw] | None:
    if "no_of_frames" not in file.start:
        return None
    path, text = file.path, file.text
    if not (header := find_header(text, "MARKER_NAMES")):
        raise InputError(f"{path} has no MARKER_NAMES. Export it again as 3D data.")
    names = list(filter(None, header.cells[1:]))
    stated = {row[0].upper(): row[1] for row in header.above if len(row) > 1}
    titles: list[str] = []
    while (line := next_line(text, header)).cells and _is_heading(line.cells[0]):
        header = line
        titles = line.cells if line.cells[0].upper() != "TRAJECTORY_TYPES" else titles
    cells = rows_below(file, header, 3 * len(names))
    # With time data, each row starts with its frame and its time.
    is_wider = cells.width >= 3 * len(names) + 2
    first = 2 if (titles[0].lower() == "frame" if titles else is_wider) else 0
    columns = [at for at, title in enumerate(titles) if re.search("[ _][XYZ]$", title)]
    columns = columns or list(range(first, first + 3 * len(names)))
    if not titles and not all(map(cells.is_blank, range(first + 3 * len(names), cells.width))):
        raise InputError(f"{path}: its rows hold more than its markers. Export it with its header.")
    raw = marker_raw(path, cells, columns, names, "mm")
    if first:
        raw = raw._replace(frame_numbers=cells.numbers([0])[:, 0])
    return [timed(raw, to_number(stated.get("FREQUENCY", "")))]


def _is_heading(cell: str) -> bool:
    return cell[:1].isalpha() and to_number(cell) is None
