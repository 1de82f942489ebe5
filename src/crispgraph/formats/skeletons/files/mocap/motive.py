"""OptiTrack Motive's export: settings, then rows with each column's type, name and axis."""

from collections import defaultdict

from crispgraph.core.errors import InputError
from crispgraph.formats.skeletons.files.raw import File, Raw
from crispgraph.formats.skeletons.files.text_exports import (
    filled_forward,
    find_header,
    marker_raw,
    rows_below,
)

# A file may hold the same performer in several ways. The first of these that it has is read.
_TYPES = ("bone", "marker", "bone marker", "rigid body marker", "rigid body")


def read(file: File) -> list[Raw] | None:
    if "format version" not in file.start:
        return None
    path, text = file.path, file.text
    if not (settings := find_header(text, "Format Version")):
        return None
    pairs = zip(settings.cells[::2], settings.cells[1::2], strict=False)
    stated = {key.lower(): value.lower() for key, value in pairs}
    header = find_header(text, "Frame", settings.end)
    if not header or len(header.above) < 3:
        raise InputError(f"{path} lacks the rows that name Motive's columns. Export it with them.")
    rows = (*header.above[:2], header.above[-1])
    types, names, quantities = (filled_forward(row, len(header.cells)) for row in rows)
    found: dict[str, list[int]] = defaultdict(list)
    for at, axis in enumerate(header.cells):
        is_position = quantities[at].lower() == "position" and axis.upper() in ("X", "Y", "Z")
        if is_position and not names[at].lower().startswith("unlabeled"):
            found[types[at].lower()].append(at)
    if stated.get("coordinate space") == "local":  # each bone is then relative to its parent
        found.pop("bone", None)
    if not (kind := next((kind for kind in _TYPES if kind in found), None)):
        raise InputError(
            f"{path} holds no positions of labelled markers or of bones. Export it again with "
            "them, in global coordinates."
        )
    if len(found) > 1:
        file.reading.log.note_once(
            f"Of Motive's columns, those of the type {kind!r} are read", path
        )
    columns = found[kind]
    cells = rows_below(file, header, columns[-1] + 1)
    unit = stated.get("length units", "")
    raw = marker_raw(path, cells, columns, [names[at] for at in columns[::3]], unit)
    numbers, times = cells.numbers([0, 1]).T
    return [raw._replace(frame_numbers=numbers, times=times)]
