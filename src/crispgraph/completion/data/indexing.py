"""From the ids of ratings and graphs to positions in one matrix."""

from typing import Any, NamedTuple

import numpy as np

from crispgraph.completion.data.entries import Entries, unpacked
from crispgraph.completion.data.ids import Ids
from crispgraph.completion.data.side_graphs import named_graph
from crispgraph.completion.data.values import as_times
from crispgraph.core.errors import InputError
from crispgraph.core.memory import check_memory
from crispgraph.graph.graph import Graph
from crispgraph.training.protocol import HeldOut, held_out_of

FEWEST_TO_VALIDATE = 100
SideGraphs = dict[str, tuple[int, Graph]]
"""The side and the graph, by the name of the argument that gave it."""


class Problem(NamedTuple):
    """The arguments of `fit`, in positions. A mask in `held_out` is over the entries."""

    entries: Entries
    ids: tuple[Ids, Ids]
    graphs: SideGraphs
    held_out: HeldOut


def indexed(
    ratings: Any, given: dict[str, Any], times: Any = None, validation: Any = None, usual: float = 0
) -> Problem:
    """Number every id. Each side gets one node more, which stands for any id that is unknown."""
    rows, columns, values, shape = unpacked(ratings)
    share, marked = held_out_of(validation, len(values), usual)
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
    rows, columns = row_ids.find(rows), column_ids.find(columns)
    entries = Entries.merged(rows, columns, values, size, times)
    if marked is not None:
        # A repeated pair is one entry, and is held out whole.
        keys = entries.rows * np.int64(size[1]) + entries.columns
        marked = np.isin(keys, rows[marked] * size[1] + columns[marked])
        if marked.all():
            raise InputError("Every pair is in the validation set. Leave some to train on.")
    held_out = HeldOut(share if len(entries) >= FEWEST_TO_VALIDATE else 0, marked)
    return Problem(entries, (row_ids, column_ids), graphs, held_out)
