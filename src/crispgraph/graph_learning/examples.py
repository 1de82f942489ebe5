"""Whole graphs with their features, as the graph classifier takes them."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor

from crispgraph.core.errors import InputError
from crispgraph.graph.batch import GraphBatch
from crispgraph.graph.graph import Graph, check_graph
from crispgraph.graph_learning.copies import graph_digests
from crispgraph.graph_learning.features import as_features, dense
from crispgraph.graph_learning.inputs import Reading, columns_of, names_of

Example = tuple[Graph, np.ndarray]
Batch = tuple[Tensor, GraphBatch]


def examples_of(
    graphs: Sequence[Graph], features: Any, reading: Reading, width: int, notes: list[str]
) -> list[Example]:
    """Each graph with its features and, as a last column, the logarithm of its degrees."""
    if isinstance(graphs, Graph) or not len(graphs):
        raise InputError("Give a list of one or more graphs.")
    if features is not None and len(features) != len(graphs):
        raise InputError(
            f"There are {len(graphs):,} graphs and {len(features):,} arrays of features. "
            "Give one array (nodes, channels) for each graph, or None."
        )
    examples: list[Example] = []
    remarks: list[str] = []
    if features is not None:
        # In training, the first graph's columns set the order for all.
        reading = reading or {"feature_names": names_of(features[0])}
        features = [columns_of(reading, width, own, remarks) for own in features]
    notes += dict.fromkeys(remarks)
    for index, graph in enumerate(graphs):
        check_graph(graph)
        whose = f"The features of graph {index}"
        own = [] if features is None else [as_features(features[index], graph.n_nodes, whose)]
        values = np.column_stack([*map(dense, own), np.log1p(abs(graph.degrees))])
        if examples and values.shape[1] != examples[0][1].shape[1]:
            raise InputError(f"{whose} differ in number from graph 0's. Give all the same columns.")
        examples.append((graph, values))
    return examples


def digests_of(examples: list[Example]) -> np.ndarray:
    # The degrees say nothing new, and their logarithms may round differently on another machine.
    graphs, values = zip(*examples, strict=True)
    return graph_digests(graphs, [own[:, :-1] for own in values])


def batch_of(examples: list[Example], rows: np.ndarray, device: torch.device | str) -> Batch:
    graphs, values = zip(*(examples[row] for row in rows), strict=True)
    return torch.from_numpy(np.concatenate(values)).to(device), GraphBatch(graphs)
