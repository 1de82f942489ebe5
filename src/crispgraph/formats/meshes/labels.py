"""Files that number a mesh's vertices: labels, template points and landmarks."""

import os
import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from crispgraph.core.errors import InputError
from crispgraph.core.writing import PathLike
from crispgraph.formats.files import load_npy, split_name
from crispgraph.formats.tables.columns import filled_columns
from crispgraph.formats.tables.numbers import to_number
from crispgraph.formats.tables.table import HeaderTest, read_table

UNKNOWN = -1
MAX_INDEX = 2**31 - 1
_FIRST = re.compile(r"source|src|from|^(vertex|vertices|node|point|index|id)[\W_]*(id|index)?$")
_SECOND = re.compile(r"target|tgt|label|template|^to$|^part")


class Indices(NamedTuple):
    """One or two columns of whole numbers, with NaN where a cell is empty."""

    source: str
    values: np.ndarray
    place: Callable[[int], str]

    def column(self, column: int, what: str, lowest: int, highest: int = MAX_INDEX) -> np.ndarray:
        values = self.values[:, column]
        if lowest == UNKNOWN:
            values = np.where(np.isnan(values), UNKNOWN, values)
        is_good = (values >= lowest) & (values <= highest) & (values == values.round())
        for row in np.flatnonzero(~is_good)[:1]:
            found = "nothing" if np.isnan(values[row]) else f"{values[row]:.12g}"
            span = f"from {lowest}" + (f" to {highest}" if highest < MAX_INDEX else " up")
            raise InputError(
                f"{self.source}, {self.place(row)}: found {found}, where {what} is a whole "
                f"number {span}. Correct it, or check that the file belongs to this mesh."
            )
        return values.astype(np.int64)

    def spread(self, given: np.ndarray, unknown: int | str, n_vertices: int) -> np.ndarray:
        """A label for every vertex, from those `given` to the vertices in the first column."""
        vertices = self.column(0, "a vertex", 0, n_vertices - 1)
        labels = np.full(n_vertices, unknown, given.dtype)
        labels[vertices] = given
        for row in np.flatnonzero(labels[vertices] != given)[:1]:
            raise InputError(
                f"{self.source}, {self.place(row)}: vertex {vertices[row]} has another label "
                "further on. Keep one of the two."
            )
        return labels


def read_vertex_labels(path: PathLike, n_vertices: int) -> np.ndarray:
    """The template index of each vertex, from 0, or −1 where it is unknown.

    The file has a label for every vertex, or pairs of a vertex and its label, or is a .vts file.
    A vertex that a .vts file gives several template points takes the first of them.
    """
    if split_name(os.fspath(path))[1] == ".vts":
        labels = np.full(n_vertices, UNKNOWN, np.int64)
        vertices, points = np.unique(read_vts(path, n_vertices), return_index=True)
        labels[vertices] = points
        return labels
    rows = _read_indices(path, (1, 2), "one label a row, or a vertex and its label")
    given = rows.column(-1, "a label", UNKNOWN)
    if rows.values.shape[1] == 1:
        if len(given) != n_vertices:
            raise InputError(
                f"{path} has {len(given):,} labels for a mesh of {n_vertices:,} vertices. "
                "Give one label a vertex, in the mesh file's order, with -1 where it is unknown."
            )
        return given
    return rows.spread(given, UNKNOWN, n_vertices)


def read_vts(path: PathLike, n_vertices: int) -> np.ndarray:
    """The vertex of each template point, from 0. The file counts from 1."""
    rows = _read_indices(path, (1,), "one vertex a row")
    return rows.column(0, "a vertex", 1, n_vertices) - 1


def read_landmarks(path: PathLike) -> np.ndarray:
    """(pairs, 2): a vertex of the source and the same place's vertex on the target, from 0."""
    rows = _read_indices(path, (2,), "a source vertex and a target vertex in each row")
    return np.stack([rows.column(column, "a vertex", 0) for column in (0, 1)], axis=1)


def _read_indices(path: PathLike, widths: tuple[int, ...], remedy: str) -> Indices:
    path = os.fspath(path)
    if split_name(path)[1] == ".npy":
        array = load_npy(path)
        if array.dtype.kind not in "fiu" or array.ndim not in (1, 2) or not array.size:
            raise InputError(f"{path} holds {array.dtype} of shape {array.shape}. Give {remedy}.")
        values = array.reshape(len(array), -1).astype(float)
        rows = Indices(path, values, lambda row: f"row {row}")
    else:
        table = read_table(path, _words_above_all_numbers())
        values = table.body.numbers(_named(table.header) or filled_columns(table))
        rows = Indices(path, values, table.body.place)
    if values.shape[1] not in widths:
        raise InputError(f"{path} has {values.shape[1]} values in a row. Give {remedy}.")
    return rows


def _words_above_all_numbers() -> HeaderTest:
    """Further down, a word is a mistake: taking it for the header would lose the rows above."""
    has_started = False

    def is_header(cells: Sequence[str], typical: Sequence[str] | None) -> bool:
        nonlocal has_started
        are_words = [to_number(cell) is None for cell in cells if cell]
        has_started |= not any(are_words)
        return all(are_words) and not has_started

    return is_header


def _named(header: Sequence[str] | None) -> list[int]:
    """The two columns in the order of their meaning, where their names tell it."""
    names = [name.casefold() for name in header or ()]
    second = [column for column, name in enumerate(names) if _SECOND.search(name)]
    first = [c for c, name in enumerate(names) if _FIRST.search(name) and c not in second]
    return first + second if len(first) == len(second) == 1 else []
