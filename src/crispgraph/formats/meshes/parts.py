"""Files that name the part of each vertex of a mesh: a plain list, or a table with the vertices."""

import os
import re
from collections.abc import Sequence
from itertools import chain

import numpy as np

from crispgraph.core.errors import InputError
from crispgraph.core.writing import PathLike
from crispgraph.formats.files import TABLE_SUFFIXES, read_text, split_name
from crispgraph.formats.meshes.labels import Indices
from crispgraph.formats.tables.columns import filled_columns, words_in
from crispgraph.formats.tables.numbers import MISSING, to_number
from crispgraph.formats.tables.table import read_table
from crispgraph.formats.words import usual_spellings

_HEADER = re.compile(r"(part|label|name|segment|class|region)s?([\W_]*name)?", re.IGNORECASE)
_WHOLE = r"\d+(\.0+|(\.\d+)?[eE]\+\d+)?"
_WITH_A_VERTEX = re.compile(rf'{_WHOLE}"?[\s,;|].*|.*[\t,;|]\s*"?{_WHOLE}')
_UNKNOWN = MISSING - {"none"} | {"-1"}


def names_parts(path: PathLike) -> bool:
    """Whether the labels are words, which no template index is. A few words are a slip."""
    if split_name(os.fspath(path))[1] not in set(TABLE_SUFFIXES) - {".parquet"}:
        return False
    lines = _lines(path)
    rows = (re.split(r'[\s,;|"]+', line.casefold()) for line in lines[:: 1 + len(lines) // 1000])
    known = [row for row in rows if row[-1] not in _UNKNOWN]
    return 2 * sum(any(map(_is_name, row)) for row in known) > len(known)


def read_vertex_parts(path: PathLike, n_vertices: int) -> np.ndarray:
    """The name of each vertex's part, or "" where it is unknown."""
    lines = _lines(path)
    if 2 * sum(map(bool, map(_WITH_A_VERTEX.fullmatch, lines))) > sum(map(bool, lines)):
        return _from_table(os.fspath(path), n_vertices)
    # Empty lines are unknown parts if the count needs them, and a header if the count has room.
    for rows in (lines, [line for line in lines if line and not line.startswith("#")]):
        surplus = len(rows) - n_vertices
        if surplus == 0 or (surplus > 0 and _HEADER.fullmatch(rows[surplus - 1])):
            return _names(rows[surplus:])
    raise InputError(
        f"{path} has {len(rows):,} parts for a mesh of {n_vertices:,} vertices. Give one a "
        "vertex, in the mesh file's order, with -1 where it is unknown."
    )


def spelled_alike(parts: Sequence[np.ndarray]) -> list[np.ndarray]:
    """The names of several meshes' parts, where `Leg.` and `leg` are the commoner of the two."""
    names = [own.tolist() for own in parts]
    spelling = usual_spellings(chain(*names))
    return [np.array([spelling[name] for name in own]) for own in names]


def _lines(path: PathLike) -> list[str]:
    return [line.strip(' \t",;|') for line in read_text(os.fspath(path)).splitlines()]


def _from_table(path: str, n_vertices: int) -> np.ndarray:
    table = read_table(path, _is_header)
    columns = filled_columns(table)
    words = {column: words_in(table, column) for column in columns}
    numbered = [c for c in columns if not any(map(_is_name, words[c].names))]
    named = [c for c in columns if c not in numbered] or columns[-1:]
    if header := table.header:  # such as beside a column of remarks
        named = [c for c in named if _HEADER.fullmatch(header[c])] or named
    if not numbered or len(named) > 1:
        raise InputError(
            f"{path} needs a vertex and the name of its part in each row, with a comma between."
        )
    vertices = Indices(path, table.body.numbers(numbered[:1]), table.body.place)
    return vertices.spread(_names(words[named[0]].words()), "", n_vertices)


def _names(cells: Sequence[str]) -> np.ndarray:
    return np.array(["" if cell.casefold() in _UNKNOWN else cell.strip() for cell in cells])


def _is_name(cell: str) -> bool:
    return to_number(cell) is None and cell.casefold() not in _UNKNOWN


def _is_header(cells: Sequence[str], typical: Sequence[str] | None) -> bool:
    return all(map(_is_name, filter(None, cells)))
