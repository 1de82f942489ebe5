"""The TU text format for sets of graphs (Morris et al. 2020). Nodes and graphs count from 1."""

import os
from collections.abc import Iterator

import numpy as np

from crispgraph.core.errors import InputError
from crispgraph.core.memory import check_memory
from crispgraph.formats.graphs.data import GraphsData
from crispgraph.formats.tables.columns import complete_numbers
from crispgraph.formats.tables.numbers import MISSING, to_number
from crispgraph.formats.tables.table import Table, read_table
from crispgraph.graph.features import CATEGORY, NamedFeatures
from crispgraph.graph.graph import Graph

NODE_LABEL = "node label "
"""How the name of a node's one-hot column starts."""


def read_tu(stem: str, measured: bool) -> GraphsData:
    """`stem` is the path up to `_A.txt`. Nodes and edges have their labels, then attributes."""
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
    pairs, notes = np.argsort(order)[pairs], list[str]()
    whole = Graph.from_edges(pairs, n_nodes=nodes)
    if (edge_features := _features(stem, "edge", len(pairs))).shape[1]:
        whole = whole.with_edge_features(pairs, edge_features)
    blocks = [slice(stop - size, stop) for size, stop in zip(sizes, stops, strict=True)]
    features = _features(stem, "node", nodes)
    return GraphsData(
        list(_parts(whole, blocks)),
        [NamedFeatures.of(features[order[block]], features.names) for block in blocks],
        features.names or [],
        _graph_labels(stem, len(sizes), measured, notes),
        notes,
    )


def _parts(whole: Graph, blocks: list[slice]) -> Iterator[Graph]:
    adjacency, edges = whole.adjacency, whole.edge_features
    for block in blocks:
        entries = slice(adjacency.indptr[block.start], adjacency.indptr[block.stop])
        own = None if edges is None else NamedFeatures.of(edges[entries], edges.names)
        yield Graph(adjacency[block, block], edge_features=own)


def _graph_labels(stem: str, graphs: int, measured: bool, notes: list[str]) -> np.ndarray | None:
    classes, numbers = (f"{stem}_graph_{part}.txt" for part in ("labels", "attributes"))
    if os.path.exists(numbers) and (measured or not os.path.exists(classes)):
        table = _table(numbers, rows=graphs)
        if table.body.width > 1:
            notes.append(f"{numbers}: took the first of {table.body.width} columns for the labels.")
        return _labels(table)
    return _labels(_table(classes, width=1, rows=graphs)) if os.path.exists(classes) else None


def _labels(table: Table) -> np.ndarray:
    words = table.body.words(0)
    marks = {word for word in set(words) if word.casefold() in MISSING}
    if marks and all(to_number(word) is not None for word in set(words)):
        row = min(map(words.index, marks))
        raise table.error(row, f"{words[row]!r} is no class. Label this graph, or remove it.")
    return np.array(words)


def _features(stem: str, part: str, rows: int) -> NamedFeatures:
    columns, names = [np.empty((rows, 0))], []
    if os.path.exists(path := f"{stem}_{part}_labels.txt"):
        for place, column in enumerate(complete_numbers(_table(path, rows=rows)).T, start=1):
            values = np.unique(column)
            remedy = f"Put measurements in the {part} attributes instead."
            check_memory(24.0 * rows * len(values), f"The labels in {path}", remedy)
            columns.append(column[:, None] == values)
            names += [f"{part} label {place}{CATEGORY}{value:.15g}" for value in values]
    if os.path.exists(path := f"{stem}_{part}_attributes.txt"):
        columns.append(complete_numbers(_table(path, rows=rows)))
        names += [f"attribute {place + 1}" for place in range(columns[-1].shape[1])]
    return NamedFeatures.of(np.hstack(columns), names)


def _table(path: str, width: int | None = None, rows: int | None = None) -> Table:
    table = read_table(path, is_header=lambda *_: False)
    body = table.body
    if width and not (body.width >= width and all(map(body.is_blank, range(width, body.width)))):
        raise table.error(0, f"{body.width} values, where this file has {width}. Correct it.")
    if rows not in (None, body.rows):
        raise InputError(
            f"{path} has {body.rows:,} lines, and the set calls for {rows:,}. "
            "Give one line for each, with no header."
        )
    return table


def _positions(table: Table, width: int, most: int, thing: str) -> np.ndarray:
    """Numbers from 1, as positions from 0."""
    values = complete_numbers(table, range(width))
    for row in np.flatnonzero(((values < 1) | (values > most) | (values % 1 != 0)).any(axis=1))[:1]:
        raise table.error(row, f"there is no such {thing}. Use whole numbers from 1 to {most:,}.")
    return values.astype(np.int64) - 1
