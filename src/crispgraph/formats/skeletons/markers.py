"""Optical motion capture: C3D and TRC."""

import re
import warnings
from collections import Counter
from collections.abc import Sequence

import numpy as np

from crispgraph.core.errors import InputError
from crispgraph.formats.files import read_text, reading_as
from crispgraph.formats.skeletons.naming import FROM_FILE
from crispgraph.formats.skeletons.take import Log, Take
from crispgraph.formats.tables.cells import WHITESPACE, Cells, split_line
from crispgraph.formats.tables.numbers import to_number
from crispgraph.skeleton.body.layout import Layout, name_key

_MILLIMETRES = {"mm": 1.0, "cm": 10.0, "m": 1000.0}
# Vicon stores what its models compute among the markers.
_COMPUTED = ("ANGLES", "FORCES", "MOMENTS", "POWERS", "SCALARS")


def marker_layout(path: str, names: Sequence[str], bones: Sequence[tuple[int, int]] = ()) -> Layout:
    """Names lose a prefix such as "Anna:", which changes with the performer, where they can."""
    if not names:
        raise InputError(f"{path} has no markers. Export it again with its marker positions.")
    short = [name.rpartition(":")[2] for name in names]
    counts = Counter(map(name_key, short))
    seen: Counter[str] = Counter()
    joints = []
    for name, bare in zip(names, short, strict=True):
        joint = bare if counts[name_key(bare)] == 1 else name
        seen[name_key(joint)] += 1
        repeat = seen[name_key(joint)]
        joints.append(joint if repeat == 1 else f"{joint}_again_{repeat}")
    return Layout(FROM_FILE, tuple(joints), tuple(bones), named=True)


def read_c3d(path: str) -> list[Take]:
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
    return [Take(path, values, marker_layout(path, [names[i] for i in kept]), times=times)]


def read_trc(path: str, log: Log) -> list[Take]:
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
    return [Take(path, values, layout, frame_numbers=numbers[:, 0], times=numbers[:, 1])]


def _ends_whole(line: str, separator: str) -> bool:
    return line.rstrip(separator).count(separator) % 3 == 1


def _stated(head: str, separator: str) -> dict[str, str]:
    match = re.search(r"(?m)^(.*datarate.*)\n\s*(.*)", head.lower())
    keys, values = (split_line(line, separator) for line in (match.groups() if match else ("", "")))
    return dict(zip(map(str.strip, keys), map(str.strip, values), strict=False))
