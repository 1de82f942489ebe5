"""CSV files in which users' text stays text."""

import csv
import io
import re
from collections.abc import Iterable
from typing import Any

from crispgraph.core.file_kinds import FileKind
from crispgraph.core.writing import PathLike, write_atomically

_NEGATIVE = r"-\d+(\.\d*)?(e[-+]\d+)?"


def write_csv(
    path: PathLike, kind: FileKind, header: Iterable[str], rows: Iterable[Iterable[Any]]
) -> None:
    table = io.StringIO()
    writer = csv.writer(table)
    writer.writerow(header)
    writer.writerows(
        [_as_text(one) if isinstance(one, str) else one for one in row] for row in rows
    )
    write_atomically(path, table.getvalue().encode(errors="replace"), kind)


def _as_text(cell: str) -> str:
    """With a leading apostrophe where a spreadsheet would run the cell as a formula."""
    is_formula = re.match(r"\s*[-+=@]|[\t\r]", cell) and not re.fullmatch(_NEGATIVE, cell)
    return f"'{cell}" if is_formula else cell
