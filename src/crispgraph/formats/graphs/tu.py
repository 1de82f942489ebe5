"""The TU text format for sets of graphs (Morris et al. 2020). Nodes and graphs count from 1."""

import os

import numpy as np

from crispgraph.core.errors import InputError
from crispgraph.core.memory import check_memory
from crispgraph.formats.graphs.data import GraphsData
from crispgraph.formats.tables.columns import complete_numbers
from crispgraph.formats.tables.numbers import MISSING, to_number
from crispgraph.formats.tables.table import Table, read_table
from crispgraph.graph.features import NODE_LABEL, NamedFeatures
from crispgraph.graph.graph import Graph


def read_tu(stem: str) -> GraphsData:
    """`stem` is the path up to `_A.txt`. Node labels become one-hot columns, then attributes."""
    indicator = _table(f"{stem}_graph_indicator.txt", width=1)
    nodes = indicator.body.rows
    owners = _positions(indicator, 1, nodes, "graph")[:, 0]
    sizes = np.bincount(owners)
    if not sizes.all():
        raise InputError(
            f"{indicator.source} gives graph {sizes.argmin() + 1} no node. "
            "Number the graphs from 1 without gaps."
        )
    edges = _table(f"{stem}_A.txt", width=2)
    pairs = _positions(edges, 2, nodes, "node")
    for row in np.flatnonzero(owners[pairs[:, 0]] != owners[pairs[:, 1]])[:1]:
        raise edges.error(row, f"this edge joins two graphs. Check it against {indicator.source}.")

    order, stops = np.argsort(owners, kind="stable"), sizes.cumsum()
    whole = Graph.from_edges(np.argsort(order)[pairs], n_nodes=nodes).adjacency
    blocks = [slice(stop - size, stop) for size, stop in zip(sizes, stops, strict=True)]
    features, names = _features(stem, nodes)
    labels = None
    if os.path.exists(path := f"{stem}_graph_labels.txt"):
        labels = _labels(_table(path, width=1, rows=len(sizes)))
    unused = [f"{stem}_edge_{part}.txt" for part in ("labels", "attributes")]
    return GraphsData(
        [Graph(whole[block, block]) for block in blocks],
        [NamedFeatures.of(features[order[block]], names) for block in blocks],
        names,
        labels,
        [f"{path} is not used." for path in unused if os.path.exists(path)],
    )


def _labels(table: Table) -> np.ndarray:
    words = table.body.words(0)
    marks = {word for word in set(words) if word.casefold() in MISSING}
    if marks and all(to_number(word) is not None for word in set(words)):
        row = min(map(words.index, marks))
        raise table.error(row, f"{words[row]!r} is no class. Label this graph, or remove it.")
    return np.array(words)


def _features(stem: str, nodes: int) -> tuple[np.ndarray, list[str]]:
    columns, names = [np.empty((nodes, 0))], []
    if os.path.exists(path := f"{stem}_node_labels.txt"):
        for place, column in enumerate(complete_numbers(_table(path, rows=nodes)).T, start=1):
            values = np.unique(column)
            remedy = "Put measurements in the node attributes instead."
            check_memory(24.0 * nodes * len(values), f"The labels in {path}", remedy)
            columns.append(column[:, None] == values)
            names += [f"{NODE_LABEL}{place} = {value:.15g}" for value in values]
    if os.path.exists(path := f"{stem}_node_attributes.txt"):
        columns.append(complete_numbers(_table(path, rows=nodes)))
        names += [f"attribute {place + 1}" for place in range(columns[-1].shape[1])]
    return np.hstack(columns), names


def _table(path: str, width: int | None = None, rows: int | None = None) -> Table:
    table = read_table(path, is_header=lambda *_: False)
    body = table.body
    if width and not (body.width >= width and all(map(body.is_blank, range(width, body.width)))):
        raise table.error(0, f"{body.width} values, where this file has {width}. Correct it.")
    if rows not in (None, body.rows):
        raise InputError(
            f"{path} has {body.rows:,} lines, and the graph indicator calls for {rows:,}. "
            "Give one line for each, with no header."
        )
    return table


def _positions(table: Table, width: int, most: int, thing: str) -> np.ndarray:
    """Numbers from 1, as positions from 0."""
    values = complete_numbers(table, range(width))
    for row in np.flatnonzero(((values < 1) | (values > most) | (values % 1 != 0)).any(axis=1))[:1]:
        raise table.error(row, f"there is no such {thing}. Use whole numbers from 1 to {most:,}.")
    return values.astype(np.int64) - 1
