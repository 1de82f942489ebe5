"""Tables of edges, with their weights and features. Ids are text."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from crispgraph.formats.graphs.column_kinds import (
    features_in,
    holds_times,
    not_numbers,
    word_columns,
)
from crispgraph.formats.graphs.roles import column_for, words_over_numbers
from crispgraph.formats.graphs.total_rows import names_total, read_above_totals
from crispgraph.formats.tables.coded_words import Coded, coded
from crispgraph.formats.tables.columns import (
    complete_numbers,
    filled_columns,
    ids_in,
)
from crispgraph.formats.tables.numbers import to_number
from crispgraph.formats.tables.table import Table
from crispgraph.graph.features import NamedFeatures


@dataclass(frozen=True)
class EdgeTable:
    table: Table
    sources: Coded
    targets: Coded
    weights: np.ndarray | None
    first_row: int = 0
    features: NamedFeatures | None = None
    directed: bool | None = None
    """What the file itself says, if anything."""


def _is_edge_header(cells: Sequence[str], typical: Sequence[str] | None) -> bool:
    if None not in (column_for(cells, "source"), column_for(cells, "target")):
        return typical is not None or len(cells) < 8
    # Ids may be words and numbers alike, so only a third column can give a header away.
    return words_over_numbers(cells[2:], typical and typical[2:])


def read_edges(
    path: str, known: Collection[str], notes: list[str], with_features: bool = False
) -> EdgeTable:
    """Source, target and perhaps weight: by name, or else in that order. `known` are node ids."""
    table = read_above_totals(path, _is_edge_header, partial(_totals_edges, known), notes)
    return edges_in(table, known, notes, with_features)


def edges_in(
    table: Table, known: Collection[str], notes: list[str], with_features: bool
) -> EdgeTable:
    """Further columns are the edges' features, unless they hold times or ids."""
    path, header = table.source, table.header
    columns = [column for column in filled_columns(table) if not header or header[column]]
    source, target, weight = (column_for(header, role) for role in ("source", "target", "weight"))
    ends = columns[:2] if source is None or target is None else [source, target]
    others = [column for column in columns if column not in (*ends, weight)]
    unused = [
        column
        for column in others
        if (header and (not with_features or column_for([header[column]], "no feature") == 0))
        or holds_times(table, column)
    ]
    used = [column for column in others if column not in unused]
    if len(ends) < 2 or (not header and len(used) > 1):
        raise table.error(
            0,
            f"{len(columns)} values, where an edge is a source, a target and perhaps a weight. "
            "Keep those columns, or name them source, target and weight in a header.",
        )
    if not header and used and not (with_features and word_columns(table, used)):
        weight = used.pop()
    for column in unused + used:
        name = repr(header[column]) if header else f"column {column + 1}"
        fate = "describes the edges" if column in used else "is not used"
        why = "" if header or column in used else ", as it holds times"
        notes.append(f"{path}: {name} {fate}{why}. Weights go in a column named 'weight'.")
    sources, targets = (ids_in(table, end) for end in ends)
    weights = None if weight is None else complete_numbers(table, [weight])[:, 0]
    features = features_in(table, used, not_numbers(table, used), notes)
    if not header and weights is None and _starts_with_names(table, sources, targets, known):
        notes.append(
            f"{path}: took {sources.names[0]!r} and {targets.names[0]!r} for column names."
        )
        sources, targets = coded(sources.words()[1:]), coded(targets.words()[1:])
        if features is not None:
            features = NamedFeatures.of(features[1:], features.names)
        return EdgeTable(table, sources, targets, None, 1, features)
    return EdgeTable(table, sources, targets, weights, 0, features)


def in_edges(path: str, id: str) -> bool:
    """Whether the rows of a table of edges name this id, which a total below them does not."""
    return _mentions(read_above_totals(path, _is_edge_header, partial(_totals_edges, ()), []), id)


def _ends(table: Table) -> list[int]:
    source, target = column_for(table.header, "source"), column_for(table.header, "target")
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
