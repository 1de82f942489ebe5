"""DeepLabCut's and Lightning Pose's tables: each column has an animal, a body part and an axis."""

import math
import re
from collections.abc import Sequence

import numpy as np

from crispgraph.formats.files import check_size
from crispgraph.formats.pickles import parse_plain
from crispgraph.formats.skeletons.clues.joint_names import marker_layout
from crispgraph.formats.skeletons.files.arrays.hdf5 import datasets_in, is_hdf5, open_hdf5
from crispgraph.formats.skeletons.files.raw import File, Raw
from crispgraph.formats.skeletons.files.text_exports import filled_forward, find_header, rows_below
from crispgraph.formats.tables.coded_words import coded
from crispgraph.formats.tables.numbers import to_number

_AXES = ("x", "y", "z", "likelihood")


def read(file: File) -> list[Raw] | None:
    if is_hdf5(file.path):
        return _read_hdf5(file)
    header = find_header(file.text, "coords") if re.search("scorer|bodyparts", file.start) else None
    rows = {row[0].lower(): row for row in header.above} if header else {}
    if not (header and "bodyparts" in rows):
        return None
    width = len(header.cells)
    animals, parts = (
        filled_forward(rows.get(key, []), width) for key in ("individuals", "bodyparts")
    )
    used = [at for at, axis in enumerate(header.cells) if axis.lower() in _AXES]
    cells = rows_below(file, header, max(used, default=0) + 1)
    raw = _animals(
        file, [(animals[at], parts[at], header.cells[at]) for at in used], cells.numbers(used)
    )
    # Frames that were labelled by hand are named after their pictures instead.
    is_counted = to_number(cells.row(0)[0]) is not None
    return [raw._replace(frame_numbers=cells.numbers([0])[:, 0]) if is_counted else raw]


def _read_hdf5(file: File) -> list[Raw] | None:
    """A table as pandas writes it, whose columns' names are a pickle."""
    with open_hdf5(file.path) as content:
        for name, table in datasets_in(file.path, content).items():
            if name.endswith("/table") and "values_block_0_kind" in table.attrs:
                columns = parse_plain(bytes(table.attrs["values_block_0_kind"]))
                if all(isinstance(one, tuple) and len(one) in (3, 4) for one in columns):
                    rows = table[()]
                    names = [(one[1] * (len(one) == 4), *one[-2:]) for one in columns]
                    raw = _animals(file, names, rows["values_block_0"])
                    is_counted = rows["index"].dtype.kind == "i"
                    return [raw._replace(frame_numbers=rows["index"]) if is_counted else raw]
    return None


def _animals(file: File, columns: Sequence[tuple[str, ...]], numbers: np.ndarray) -> Raw:
    used = {at: one for at, one in enumerate(columns) if one[2].lower() in _AXES}
    # "single" holds the points that belong to no animal, such as the corners of a cage.
    if {"single"} < {animal for animal, _, _ in used.values()}:
        used = {at: one for at, one in used.items() if one[0] != "single"}
        file.reading.log.note_once("Points that belong to no animal are left out", file.path)
    animals, parts = (coded([one[level] for one in used.values()]) for level in (0, 1))
    axes = [_AXES.index(axis.lower()) for _, _, axis in used.values()]
    layout = marker_layout(file.path, parts.names)
    shape = (len(numbers), len(animals.names), len(parts.names), len(_AXES))
    check_size(file.path, 4 * math.prod(shape))
    values = np.full(shape, np.nan, np.float32)
    values[:, animals.codes, parts.codes, axes] = numbers[:, list(used)]
    return Raw(file.path, values[..., : 3 if 2 in axes else 2], layout, confidence=values[..., 3])
