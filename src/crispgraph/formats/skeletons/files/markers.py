"""Optical motion capture: C3D and TRC."""

import re
import warnings

import numpy as np

from crispgraph.core.errors import InputError
from crispgraph.formats.files import read_text, reading_as
from crispgraph.formats.skeletons.clues.joint_names import marker_layout
from crispgraph.formats.skeletons.files.raw import File, Raw
from crispgraph.formats.skeletons.log import Log
from crispgraph.formats.tables.cells import WHITESPACE, Cells, split_line
from crispgraph.formats.tables.numbers import to_number

_MILLIMETRES = {"mm": 1.0, "cm": 10.0, "m": 1000.0}
# Vicon stores what its models compute among the markers.
_COMPUTED = ("ANGLES", "FORCES", "MOMENTS", "POWERS", "SCALARS")


def read(file: File) -> list[Raw]:
    is_c3d = file.path.lower().endswith(".c3d")
    return read_c3d(file.path) if is_c3d else read_trc(file.path, file.reading.log)


def read_c3d(path: str) -> list[Raw]:
    import c3d

    with reading_as(path, "C3D"), open(path, "rb") as file, warnings.catch_warnings():
        # It warns of absent analogue data, and of a short file, which is checked below.
        warnings.simplefilter("ignore")
        reader = c3d.Reader(file)
        frames = [points[:, :4] for _, points, _ in reader.read_frames()]
        if len(frames) != reader.frame_count:
            raise ValueError(f"it ends after {len(frames)} of {reader.frame_count} frames")
        points = np.stack(frames)

        def words(*keys: str) -> list[str]:
            found = filter(None, (reader.get(f"POINT:{key}") for key in keys))
            return [
                str(word).strip(" \0") for item in found for word in np.ravel(item.string_array)
            ]

        names = words("LABELS", "LABELS2", "LABELS3")[: points.shape[1]]
        names += map(str, range(len(names), points.shape[1]))
        computed = set(words(*_COMPUTED))
        kept = [i for i, name in enumerate(names) if name not in computed and name[:1] != "*"]
        units = reader.get("POINT:UNITS")
        scale = _MILLIMETRES.get(units.string_value.strip(" \0").lower() if units else "", 1.0)
        times = np.arange(len(points)) / float(reader.point_rate)
    values = np.where(points[:, kept, 3:] < 0, np.nan, points[:, kept, :3] * scale)
    return [Raw(path, values, marker_layout(path, [names[i] for i in kept]), times=times)]


def read_trc(path: str, log: Log) -> list[Raw]:
    """A header that names each marker once, over rows of frame, time and x, y, z for each."""
    text = read_text(path)
    header = re.search(r'(?im)^[ "]*Frame#"? *([\t,; ]).*\n\s*.*X\d*\b.*', text)
    if not header:
        raise InputError(f"{path} has no line of markers that starts with Frame#. Export it again.")
    separator = header[1]
    names = [name.strip() for name in split_line(header[0].partition("\n")[0], separator)[2:]]
    layout = marker_layout(path, list(filter(None, names)))
    width = 2 + 3 * len(layout.joints)
    first_line = text.count("\n", 0, header.end()) + 1
    lines = text[header.end() :].split("\n")
    if separator != WHITESPACE:
        # Some writers leave out the empty cells of unseen markers at the end of a row.
        lines = [
            line + separator * (width - 1 - line.count(separator))
            if _ends_whole(line, separator)
            else line
            for line in lines
        ]
    cells = Cells(path, "\n".join(lines), separator, first_line, width)
    stated = _stated(text[: header.start()], separator)
    frames = to_number(stated.get("numframes", "")) or 0
    if cells.width < width or not cells.rows:
        raise InputError(
            f"{path}, line {first_line}: {cells.rows} rows of {cells.width} values follow, where "
            f"the header calls for rows of {width}. Export it again."
        )
    if cells.rows < frames:
        log.notes.append(f"{path} has {cells.rows} frames, though its header says {frames:.0f}.")
    numbers = cells.numbers(range(width))
    values = numbers[:, 2:].reshape(cells.rows, -1, 3) * _MILLIMETRES.get(
        stated.get("units", ""), 1
    )
    return [Raw(path, values, layout, frame_numbers=numbers[:, 0], times=numbers[:, 1])]


def _ends_whole(line: str, separator: str) -> bool:
    return line.rstrip(separator).count(separator) % 3 == 1


def _stated(head: str, separator: str) -> dict[str, str]:
    match = re.search(r"(?m)^(.*datarate.*)\n\s*(.*)", head.lower())
    keys, values = (split_line(line, separator) for line in (match.groups() if match else ("", "")))
    return dict(zip(map(str.strip, keys), map(str.strip, values), strict=False))
