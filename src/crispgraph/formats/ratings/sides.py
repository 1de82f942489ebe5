"""What is known of users or items besides their ratings: edges between them, and features."""

import os
from collections import Counter
from collections.abc import Collection, Sequence

import numpy as np

from crispgraph.core.errors import InputError
from crispgraph.core.writing import PathLike
from crispgraph.formats.graphs.edge_tables import read_edges
from crispgraph.formats.graphs.total_rows import names_total, read_above_totals
from crispgraph.formats.ratings.movielens import CODED_CATEGORIES, read_movielens
from crispgraph.formats.ratings.roles import ROLES
from crispgraph.formats.tables.columns import (
    filled_columns,
    find_roles,
    first_rows,
    ids_in,
    words_in,
)
from crispgraph.formats.tables.numbers import to_number
from crispgraph.formats.tables.table import Table
from crispgraph.graph.graph import Graph

MOST_CATEGORIES = 100


def read_side_graph(
    path: PathLike, rated: Collection[str], notes: list[str]
) -> tuple[list[str], Graph]:
    """Ids and their graph. Repeats add up, and an edge in both directions has their mean weight."""
    edges = read_edges(os.fspath(path), rated, notes)
    if edges.weights is not None and (edges.weights < 0).any():
        row = int((edges.weights < 0).argmax())
        raise edges.table.error(row, "the weight is negative. Join only nodes that are alike.")
    ids = sorted({*edges.sources.names, *edges.targets.names})
    _compare(path, ids, rated, notes)
    number = {id: position for position, id in enumerate(ids)}
    ends = np.stack([edges.sources.numbered(number), edges.targets.numbered(number)])
    return ids, Graph.from_edge_index(ends, edges.weights, len(ids)).undirected()


def read_side_features(
    path: PathLike, rated: Collection[str], notes: list[str]
) -> tuple[list[str], np.ndarray]:
    """Ids, and a row of numbers each. A column of words, or of words|between|bars, gives flags."""

    def is_header(cells: Sequence[str], typical: Sequence[str] | None) -> bool:
        if len(cells) < 2 or cells[0] in rated:
            return False
        pairs = zip(cells, typical or (), strict=False)
        if any(to_number(cell) is None and _is_number(below) for cell, below in pairs):
            return True
        return _id_column(cells) is not None and to_number(cells[0] or "unnamed") is None

    def is_total(cells: list[str], above: Table) -> bool:
        id = cells[_id_column(above.header or ()) or 0]
        return names_total(id) and id not in rated

    path = os.fspath(path)
    table = read_movielens(path) or read_above_totals(path, is_header, is_total, notes)
    header, filled = table.header, filled_columns(table)
    columns = [c for c in filled if not header or header[c]]
    # Of the likely columns, the ids are in the one that the ratings know best.
    likely = dict.fromkeys([_id_column(header or ()) or 0, *filled[:1]])
    identity = max(likely, key=lambda c: sum(word in rated for word in table.body.words(c)))
    ids = ids_in(table, identity).words()
    _compare(path, ids, rated, notes)

    rows = first_rows(table, ids)
    parts = [_coded(table, column, notes) for column in columns if column != identity]
    if not sum(part.shape[1] for part in parts):
        raise InputError(f"{path} has no features. Give numbers or categories beside each id.")
    return list(rows), np.concatenate(parts, axis=1)[list(rows.values())]


def _is_number(cell: str) -> bool:
    """Neither a word nor the mark of a missing value."""
    return (value := to_number(cell)) is not None and value == value


def _id_column(header: Sequence[str]) -> int | None:
    found = find_roles(header, {"id": ("id", *ROLES["user"], *ROLES["item"][:2])})
    return min(found["id"]) if found else None


def _coded(table: Table, column: int, notes: list[str]) -> np.ndarray:
    name = table.header[column] if table.header else f"column {column + 1}"
    words = words_in(table, column).words()
    values = Counter(words)
    texts = sum(count for word, count in values.items() if to_number(word) is None)
    numbers = sum(count for word, count in values.items() if _is_number(word))
    # A few words among numbers are mistakes, which parsing reports.
    if texts <= numbers and CODED_CATEGORIES.get(os.path.basename(table.source)) != name:
        return table.body.numbers([column])
    tags = {word: {tag.strip().casefold() for tag in word.split("|")} - {""} for word in values}
    counts = Counter(tag for word in words for tag in tags[word])
    shared = sorted((tag for tag in counts if counts[tag] > 1), key=lambda tag: (-counts[tag], tag))
    if 2 * sum(counts[tag] for tag in shared[:MOST_CATEGORIES]) < counts.total():
        notes.append(f"{table.source}: not using {name!r}, whose values are seldom repeated.")
        shared = []
    flags = {word: [tag in tags[word] for tag in shared[:MOST_CATEGORIES]] for word in values}
    return np.array([flags[word] for word in words], float)


def _compare(path: PathLike, ids: list[str], rated: Collection[str], notes: list[str]) -> None:
    unrated = [id for id in ids if id not in rated]
    if len(unrated) == len(ids):
        raise InputError(
            f"{path} has ids such as {ids[0]!r}, and none is among the ratings', such as "
            f"{min(rated)!r}. Use the same ids in both, and check which is of users or of items."
        )
    if unrated:
        notes.append(
            f"{path}: {len(set(unrated)):,} ids have no ratings, such as {unrated[0]!r}. "
            "They are predicted through their neighbours."
        )
