"""CSV files in which users' text stays text."""

import csv
import io
import math
import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from crispgraph.core.errors import InputError
from crispgraph.core.file_kinds import MANIFEST, FileKind, sealed
from crispgraph.core.writing import PathLike, write_atomically
from crispgraph.skeleton.data.dataset import Dataset, Span

_NEGATIVE = r"-\d+(\.\d*)?(e[-+]\d+)?"


def write_csv(
    path: PathLike, kind: FileKind, header: Iterable[str], rows: Iterable[Iterable[Any]]
) -> None:
    write_atomically(path, _encoded([header, *rows]), kind)


def write_manifest(
    path: PathLike,
    data: Dataset,
    more: Sequence[str],
    marks: Iterable[tuple[int, Span, Sequence[Any]]],
) -> None:
    """A manifest that `train` takes, with `more` columns.

    Args:
        marks: for each row, the position of a clip of `data`, a span of it, and the further cells.
    """
    folder, rows = Path(path).resolve().parent, []
    numbers = data.frame_numbers or [np.arange(len(clip)) for clip in data.clips]
    for clip, (label, start, end), cells in marks:
        ends = math.ceil(numbers[clip][start]), math.floor(numbers[clip][end])
        rows.append([_listed(data.sources[clip], folder), str(label), *ends, *cells, ""])
    table = _encoded([["path", "label", "start", "end", *more, "checksum"], *rows])
    # With no row, a last cell stands in the header.
    write_atomically(path, sealed(table.removesuffix(b"\r\n") + b"_" * (not rows)), MANIFEST)


def _listed(source: str, folder: Path) -> str:
    if not Path(source).exists():
        raise InputError(
            f"{source} is one of several clips in a file, so a manifest cannot name it. "
            "Use --json instead of -o, or save each recording in a file of its own."
        )
    path = Path(os.path.relpath(Path(source).resolve(), folder)).as_posix()
    return "./" * (path[0] in "-+=@") + path  # which a spreadsheet would take for a formula


def _encoded(rows: Iterable[Iterable[Any]]) -> bytes:
    table = io.StringIO()
    csv.writer(table).writerows(
        [_as_text(one) if isinstance(one, str) else one for one in row] for row in rows
    )
    return table.getvalue().encode(errors="replace")


def _as_text(cell: str) -> str:
    """With a leading apostrophe where a spreadsheet would run the cell as a formula."""
    is_formula = re.match(r"\s*[-+=@]|[\t\r]", cell) and not re.fullmatch(_NEGATIVE, cell)
    return f"'{cell}" if is_formula else cell
