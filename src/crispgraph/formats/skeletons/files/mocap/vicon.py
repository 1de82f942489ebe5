"""Vicon Nexus's export: sections of a title, a rate, names, axes, units and rows."""

import re

from crispgraph.core.errors import InputError
from crispgraph.formats.skeletons.files.raw import File, Raw, timed
from crispgraph.formats.skeletons.files.text_exports import (
    filled_forward,
    find_header,
    marker_raw,
    next_line,
    rows_below,
    with_unseen_markers,
)
from crispgraph.formats.tables.numbers import to_number

_SECTION = r'(?im)^[ "]*({})[ ",;\t]*$'
_ANY_SECTION = re.compile(
    _SECTION.format("trajectories|devices|events|joints|model outputs|segments")
)
_TRAJECTORIES = re.compile(_SECTION.format("trajectories"))


def read(file: File) -> list[Raw] | None:
    if not _ANY_SECTION.search(file.start) or "sub frame" not in file.text.lower():
        return None
    path, text = file.path, file.text
    title = _TRAJECTORIES.search(text)
    header = title and find_header(text, "Frame", title.end())
    if not header or len(header.above) != 2:
        raise InputError(f"{path} has no Trajectories section. Export it again with one.")
    (rate, *_), names = header.above[0], filled_forward(header.above[1], len(header.cells))
    # Markers that nobody has labelled are called *1, *2, …
    columns = [
        at
        for at, axis in enumerate(header.cells)
        if axis.upper() in ("X", "Y", "Z") and names[at][:1] != "*"
    ]
    units, width = next_line(text, header), len(header.cells) - header.cells.count("")
    after = _ANY_SECTION.search(text, units.end)
    rows = text[units.end : after.start() if after else None]
    cells = rows_below(file, units, width, with_unseen_markers(rows, header.separator, width))
    unit = next(filter(None, units.cells), "")
    raw = marker_raw(path, cells, columns, [names[at] for at in columns[::3]], unit)
    return [timed(raw._replace(frame_numbers=cells.numbers([0])[:, 0]), to_number(rate))]
