"""From the ids of ratings and graphs to positions in one matrix."""

from typing import Any

import numpy as np

from crispgraph.completion.data.entries import Entries, unpacked
from crispgraph.completion.data.ids import Ids
from crispgraph.completion.data.side_graphs import named_graph
from crispgraph.completion.data.values import as_times
from crispgraph.core.memory import check_memory
from crispgraph.graph.graph import Graph

SideGraphs = dict[str, tuple[int, Graph]]
"""The side and the graph, by the name of the argument that gave it."""


def indexed(
    ratings: Any, given: dict[str, Any], times: Any = None
) -> tuple[Entries, tuple[Ids, Ids], SideGraphs]:
    """Number every id. Each side gets one node more, which stands for any id that is unknown."""
    rows, columns, values, shape = unpacked(ratings)
    found, graphs = [], SideGraphs()
    for side, (word, rated) in enumerate([("row", rows), ("column", columns)]):
        named = [named_graph(name, g, rated) for name, g in given.items() if name.startswith(word)]
        for graph in named:
            graph.check_fits(rated, shape and shape[side])
        if shape:
            check_memory(1000.0 * shape[side], f"{shape[side]:,} {word}s", "Drop the empty ones.")
        own = np.arange(shape[side]) if shape else rated
        ids = Ids.union([own, *(graph.node_ids() for graph in named)])
        graphs |= {graph.name: (side, graph.over(ids, len(ids) + 1)) for graph in named}
        found.append(ids)
    row_ids, column_ids = found
    size = len(row_ids) + 1, len(column_ids) + 1
    times = as_times(getattr(ratings, "times", None) if times is None else times, len(values))
    entries = Entries.merged(row_ids.find(rows), column_ids.find(columns), values, size, times)
    return entries, (row_ids, column_ids), graphs
