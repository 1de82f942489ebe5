"""A workbook's one sheet, as the text of a table."""

import csv
import io
import zipfile

from python_calamine import CalamineWorkbook

from crispgraph.core.errors import InputError
from crispgraph.core.names import listed
from crispgraph.formats.files import check_size, reading_as


def sheet_as_text(path: str) -> str:
    with reading_as(path, "a workbook"):
        with zipfile.ZipFile(path) as archive:
            check_size(path, sum(member.file_size for member in archive.infolist()))
        with CalamineWorkbook.from_path(path) as book:
            every = (book.get_sheet_by_name(n, load_merged_cells=False) for n in book.sheet_names)
            sheets = [sheet for sheet in every if sheet.height]
            if len(sheets) != 1:
                raise InputError(
                    f"{path} has {len(sheets)} filled sheets ({listed([s.name for s in sheets])}). "
                    "Save each table as a file of its own."
                )
            rows = sheets[0].to_python(skip_empty_area=False)
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(map(_typed, row) for row in rows)
    return text.getvalue()


def _typed(cell: object) -> object:
    """A workbook keeps 3 as 3.0."""
    return int(cell) if isinstance(cell, float) and cell.is_integer() else cell
