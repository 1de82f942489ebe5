"""Whole graphs with their features, as the estimators of graphs take them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from torch import Tensor

from crispgraph.core.errors import InputError
from crispgraph.graph.batch import GraphBatch
from crispgraph.graph.graph import Graph
from crispgraph.graph_learning.data.copies import graph_digests
from crispgraph.graph_learning.data.edges import edges_of, messages
from crispgraph.graph_learning.data.features import as_features, dense
from crispgraph.graph_learning.data.inputs import Reading, columns_of
from crispgraph.nn.transfer import on_device

Batch = tuple[Tensor, GraphBatch]


@dataclass(frozen=True)
class Examples:
    """`nodes` and `edges` hold the features of all the graphs, end to end."""

    union: GraphBatch
    nodes: np.ndarray
    edges: np.ndarray | None

    def __len__(self) -> int:
        return len(self.union.graphs)

    @cached_property
    def starts(self) -> np.ndarray:
        """Each graph's first node."""
        return self.union.sizes.cumsum() - self.union.sizes

    def with_degrees(self) -> np.ndarray:
        return np.column_stack([self.nodes, np.log1p(abs(self.union.degrees))])

    def digests(self) -> np.ndarray:
        nodes = self.nodes
        if self.edges is not None:
            nodes = np.hstack([nodes, messages(self.union, self.edges, nodes[:, :0], False)])
        return graph_digests(self.union.graphs, np.split(nodes, self.starts[1:]))

    def batch(self, signal: Tensor, rows: np.ndarray) -> Batch:
        """Some graphs as one, with their part of a signal on all nodes."""
        batch = GraphBatch(self.union.graphs[row] for row in rows.tolist())
        shifts = self.starts[rows] - (batch.sizes.cumsum() - batch.sizes)
        nodes = np.arange(batch.n_nodes) + shifts[batch.membership]
        return signal.index_select(0, on_device(nodes, signal.device)), batch


def union_of(graphs: Sequence[Graph], features: Any) -> GraphBatch:
    if isinstance(graphs, Graph) or not len(graphs):
        raise InputError("Give a list of one or more graphs.")
    if features is not None and len(features) != len(graphs):
        raise InputError(
            f"There are {len(graphs):,} graphs and {len(features):,} arrays of features. "
            "Give one array (nodes, channels) for each graph, or None."
        )
    return GraphBatch(graphs)


def examples_of(
    union: GraphBatch, features: Any, reading: Reading, width: int, notes: list[str]
) -> Examples:
    """With the columns that `reading` names."""
    parts, remarks = [], list[str]()
    for index, own in enumerate(() if features is None else features):
        whose, own = f"The features of graph {index}", columns_of(reading, width, own, remarks)
        parts.append(dense(as_features(own, union.graphs[index].n_nodes, whose)))
        if parts[-1].shape[1] != parts[0].shape[1]:
            raise InputError(f"{whose} differ in number from graph 0's. Give all the same columns.")
    notes += dict.fromkeys(remarks)
    nodes = np.concatenate(parts) if parts else np.empty((union.n_nodes, 0))
    edges = edges_of(reading, union.graphs, notes) if "edge_features" in reading else None
    return Examples(union, nodes, edges)
