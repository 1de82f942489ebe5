"""Tables of nodes, with their features, labels and splits. Ids are text."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from crispgraph.core.errors import InputError
from crispgraph.formats.graphs.column_kinds import features_in, word_columns
from crispgraph.formats.graphs.labels import labels_in
from crispgraph.formats.graphs.roles import column_for, words_over_numbers
from crispgraph.formats.graphs.total_rows import names_total, read_above_totals
from crispgraph.formats.tables.columns import (
    filled_columns,
    first_rows,
    ids_in,
)
from crispgraph.formats.tables.table import Table
from crispgraph.formats.words import split_named
from crispgraph.graph.features import NamedFeatures


@dataclass(frozen=True)
class NodeTable:
    table: Table
    ids: list[str]
    features: NamedFeatures | None = None
    labels: list[str | None] | None = None
    label_name: str | None = None
    splits: list[str] | None = None


def _is_node_header(cells: Sequence[str], typical: Sequence[str] | None) -> bool:
    if len(cells) < 2:
        return False
    names_id, names_label = column_for(cells[:1], "id") == 0, column_for(cells, "label") is not None
    if typical is None:
        return names_id and (names_label or cells[0].casefold().endswith("id"))
    return names_id or names_label or not cells[0] or words_over_numbers(cells[1:], typical[1:])


def read_nodes(
    path: str, holds_features: bool, is_node: Callable[[str], bool], notes: list[str]
) -> NodeTable:
    """An id, then features or a label. Columns named label and split are never features."""

    def is_total(cells: list[str], above: Table) -> bool:
        id = cells[column_for(above.header, "id") or 0]
        return names_total(id) and not is_node(id)

    return nodes_in(
        read_above_totals(path, _is_node_header, is_total, notes), holds_features, notes
    )


def nodes_in(table: Table, holds_features: bool, notes: list[str]) -> NodeTable:
    path, header, filled = table.source, table.header, filled_columns(table)
    identity = column_for(header, "id") or 0
    label, split = column_for(header, "label"), column_for(header, "split")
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
    elif not header and len(rest) > 1 and word_columns(table, rest[-1:]):
        label = rest.pop()
        notes.append(f"{path}: took the last column, which is text, for the labels.")

    ids = ids_in(table, identity).words()
    first_rows(table, ids)
    return NodeTable(
        table,
        ids,
        features_in(table, rest, word_columns(table, rest), notes) if holds_features else None,
        None if label is None else labels_in(table, label, notes),
        header[label] if header and label is not None else None,
        None if split is None else _splits(table, split),
    )


def _splits(table: Table, column: int) -> list[str]:
    words = table.body.words(column)
    meanings = {word: split_named(word) if word else "unused" for word in set(words)}
    splits = [meanings[word] or "" for word in words]
    if "" in splits:
        row = splits.index("")
        raise table.error(row, f"{words[row]!r} is not a split. Write train, validation or test.")
    return splits
