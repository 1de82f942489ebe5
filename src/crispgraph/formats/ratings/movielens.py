"""Those of MovieLens's files that are not ordinary tables. GroupLens's READMEs give the columns."""

import os

from crispgraph.core.errors import InputError
from crispgraph.formats.files import read_text, reading_as
from crispgraph.formats.tables.cells import Cells
from crispgraph.formats.tables.table import Table

# The separator and the columns; those without a name are not used.
_DESCRIPTIONS = {
    "u.user": ("|", ("id", "age", "gender", "occupation", "")),
    "u.item": ("|", ("id", "", "", "", "", *(f"genre {number}" for number in range(19)))),
    "users.dat": ("::", ("id", "gender", "age", "occupation", "")),
    "movies.dat": ("::", ("id", "", "genres")),
}
_MOVIES_HEADER = "movieId,title,genres"
CODED_CATEGORIES = {"users.dat": "occupation"}


def read_movielens(path: str) -> Table | None:
    """The file as a table, or None if it is not one of these."""
    with reading_as(path, "a table"), open(path, encoding="latin-1") as file:
        first = file.readline(1000).strip()
        separator, header = _DESCRIPTIONS.get(os.path.basename(path), ("", ()))
        if header and first.count(separator) == len(header) - 1:
            # Only titles, which are not used, hold quotation marks or letters beyond ASCII.
            text = f"{first}\n{file.read()}".replace('"', "").replace("\t", " ")
            return _table(path, header, text.replace(separator, "\t"), "\t")
    if first == _MOVIES_HEADER:
        # The bars between a film's genres outnumber the commas.
        return _table(path, ("id", "", "genres"), read_text(path).removeprefix(first), ",")
    if first.count("::") in (1, 2, 3) and not set(first) & set(",;|\t "):
        return _table(path, None, read_text(path).replace("::", "\t"), "\t")
    return None


def _table(path: str, header: tuple[str, ...] | None, text: str, separator: str) -> Table:
    body = Cells(path, text, separator, width=len(header) if header else None)
    if not body.rows or (header and body.width != len(header)):
        raise InputError(f"{path} is not complete. Download it again.")
    return Table(path, header, body)
