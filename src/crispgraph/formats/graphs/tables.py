"""Tables of edges, and tables of nodes with their features, labels and splits. Ids are text."""

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from crispgraph.core.errors import InputError
from crispgraph.formats.graphs.labels import labels_in
from crispgraph.formats.graphs.totals import names_total, read_above_totals
from crispgraph.formats.tables.coding import Coded, coded
from crispgraph.formats.tables.columns import (
    complete_numbers,
    filled_columns,
    first_rows,
    ids_in,
)
from crispgraph.formats.tables.numbers import to_number
from crispgraph.formats.tables.table import Table
from crispgraph.formats.words import split_named
from crispgraph.skeleton.body.layout import name_key

_ID = r"(node|vertex|paper|user|page)?(id|name)?"
_ROLES = {
    "source": rf"(source|src|from|start|head|citing){_ID}|(node|vertex|user|id)[1a]",
    "target": rf"(target|tgt|dst|dest(ination)?|to|end|tail|cited){_ID}|(node|vertex|user|id)[2b]",
    "weight": r"(edge)?weights?|strength",
    "id": rf"(?=.){_ID}",
    "label": r"(node|class)?labels?|class|category",
    "split": r"split|set|subset",
}


@dataclass(frozen=True)
class EdgeTable:
    table: Table
    sources: Coded
    targets: Coded
    weights: np.ndarray | None
    first_row: int


@dataclass(frozen=True)
class NodeTable:
    table: Table
    ids: list[str]
    features: np.ndarray | None
    feature_names: list[str] | None
    labels: list[str | None] | None
    label_name: str | None
    splits: list[str] | None


def _column(header: Sequence[str] | None, role: str) -> int | None:
    keys = map(name_key, header or ())
    return next((i for i, key in enumerate(keys) if re.fullmatch(_ROLES[role], key)), None)


def _words_over_numbers(cells: Sequence[str], typical: Sequence[str] | None) -> bool:
    pairs = zip(cells, typical or (), strict=False)
    over = [to_number(cell) is None for cell, below in pairs if to_number(below) is not None]
    return 2 * sum(over) > len(over)


def _is_edge_header(cells: Sequence[str], typical: Sequence[str] | None) -> bool:
    if None not in (_column(cells, "source"), _column(cells, "target")):
        return typical is not None or len(cells) < 8
    # Ids may be words and numbers alike, so only a third column can give a header away.
    return _words_over_numbers(cells[2:], typical and typical[2:])


def _is_node_header(cells: Sequence[str], typical: Sequence[str] | None) -> bool:
    if len(cells) < 2:
        return False
    names_id, names_label = _column(cells[:1], "id") == 0, _column(cells, "label") is not None
    if typical is None:
        return names_id and (names_label or cells[0].casefold().endswith("id"))
    return names_id or names_label or not cells[0] or _words_over_numbers(cells[1:], typical[1:])


def read_edges(path: str, known: Collection[str], notes: list[str]) -> EdgeTable:
    """Source, target and perhaps weight: by name, or else in that order. `known` are node ids."""
    table = read_above_totals(path, _is_edge_header, partial(_totals_edges, known), notes)
    header, columns = table.header, filled_columns(table)
    source, target, weight = (_column(header, role) for role in ("source", "target", "weight"))
    if source is None or target is None:
        columns = [column for column in columns if not header or header[column]]
        if len(columns) < 2 or (not header and len(columns) > 3):
            raise table.error(
                0,
                f"{len(columns)} values, where an edge is a source, a target and perhaps a weight. "
                "Keep those columns, or name them source, target and weight in a header.",
            )
        source, target = columns[:2]
        weight = columns[2] if not header and len(columns) == 3 else weight
    if header and (others := [header[c] for c in columns if c not in (source, target, weight)]):
        listed = ", ".join(map(repr, others))
        notes.append(f"{path}: not using {listed}. Weights go in a column named 'weight'.")
    sources, targets = ids_in(table, source), ids_in(table, target)
    weights = None if weight is None else complete_numbers(table, [weight])[:, 0]
    if not header and weights is None and _starts_with_names(table, sources, targets, known):
        notes.append(
            f"{path}: took {sources.names[0]!r} and {targets.names[0]!r} for column names."
        )
        return EdgeTable(table, coded(sources.words()[1:]), coded(targets.words()[1:]), None, 1)
    return EdgeTable(table, sources, targets, weights, 0)


def in_edges(path: str, id: str) -> bool:
    """Whether the rows of a table of edges name this id, which a total below them does not."""
    return _mentions(read_above_totals(path, _is_edge_header, partial(_totals_edges, ()), []), id)


def _ends(table: Table) -> list[int]:
    source, target = _column(table.header, "source"), _column(table.header, "target")
    return filled_columns(table)[:2] if source is None or target is None else [source, target]


def _mentions(edges: Table, id: str) -> bool:
    return any(id in edges.body.words(column) for column in _ends(edges))


def _totals_edges(known: Collection[str], cells: list[str], above: Table) -> bool:
    """A total has that word for one end, and nothing or a number for the other."""
    ends = _ends(above)
    for own, other in zip(ends, ends[::-1], strict=True):
        word, number = cells[own], to_number(cells[other])
        if names_total(word) and number is not None and word not in known:
            among_numbers = to_number(above.body.row(above.body.rows - 1)[own]) is not None
            is_sum = (
                among_numbers or number == above.body.rows or not _mentions(above, cells[other])
            )
            return is_sum and not _mentions(above, word)
    return False


def _starts_with_names(
    table: Table, sources: Coded, targets: Coded, known: Collection[str]
) -> bool:
    """Whether the first row is a header of unfamiliar names: two words that are no one's ids."""
    first = {sources.names[0], targets.names[0]}
    if any(id in known or to_number(id) is not None for id in first):
        return False
    rest = {*sources.words()[1:], *targets.words()[1:]}
    if not rest or first & rest:
        return False
    if all(to_number(id) is not None for id in rest) or (known and all(id in known for id in rest)):
        return True
    raise table.error(
        0,
        f"{sources.names[0]!r} and {targets.names[0]!r} occur nowhere else, so they could be "
        "column names or an edge. Make the first line a header that names the columns source and "
        "target.",
    )


def read_nodes(
    path: str, holds_features: bool, is_node: Callable[[str], bool], notes: list[str]
) -> NodeTable:
    """An id, then features or a label. Columns named label and split are never features."""

    def is_total(cells: list[str], above: Table) -> bool:
        id = cells[_column(above.header, "id") or 0]
        return names_total(id) and not is_node(id)

    table = read_above_totals(path, _is_node_header, is_total, notes)
    header, filled = table.header, filled_columns(table)
    identity = _column(header, "id") or 0
    label, split = _column(header, "label"), _column(header, "split")
    rest = [c for c in filled if c not in (identity, label, split) and (not header or header[c])]
    if label is None and not holds_features:
        if not header and len(rest) == 2:
            split = rest.pop()
        if len(rest) != 1:
            raise InputError(
                f"{path} has {len(rest)} columns that could hold the labels. Give an id and a "
                "label in each row, or name the columns id and label in a header."
            )
        label = rest.pop()
    elif not header and len(rest) > 1 and _text_columns(table, rest[-1:]):
        label = rest.pop()
        notes.append(f"{path}: took the last column, which is text, for the labels.")
    if header and holds_features and (texts := _text_columns(table, rest)):
        rest = [column for column in rest if column not in texts]
        listed = ", ".join(repr(header[column]) for column in texts)
        notes.append(f"{path}: not using {listed}. Features are numbers, and these hold text.")

    ids = ids_in(table, identity).words()
    first_rows(table, ids)
    uses_features = holds_features and rest
    return NodeTable(
        table,
        ids,
        complete_numbers(table, rest) if uses_features else None,
        [header[column] for column in rest] if uses_features and header else None,
        None if label is None else labels_in(table, label, notes),
        header[label] if header and label is not None else None,
        None if split is None else _splits(table, split),
    )


def _text_columns(table: Table, columns: list[int]) -> list[int]:
    """Those with words and no number. A mixture is a mistake, which parsing then reports."""

    def is_text(cells: list[str]) -> bool:
        return all(value is None or value != value for value in map(to_number, cells))

    first = table.body.row(0)
    texts = [c for c in columns if is_text([first[c]]) and is_text(table.body.words(c))]
    return [c for c in texts if None in map(to_number, table.body.words(c))]


def _splits(table: Table, column: int) -> list[str]:
    words = table.body.words(column)
    meanings = {word: split_named(word) if word else "unused" for word in set(words)}
    splits = [meanings[word] or "" for word in words]
    if "" in splits:
        row = splits.index("")
        raise table.error(row, f"{words[row]!r} is not a split. Write train, validation or test.")
    return splits
