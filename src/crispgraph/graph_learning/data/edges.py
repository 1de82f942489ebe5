"""Edge features: matched to those of training, and summed at the nodes that the edges join."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from crispgraph.core.errors import InputError
from crispgraph.graph.features import names_of
from crispgraph.graph.graph import Graph
from crispgraph.graph_learning.data.inputs import Reading, columns_of

MOST_PRODUCTS = 128
"""Of the numbers of edge and node features, for `messages` to pair them."""


def edge_reading(graphs: Sequence[Graph]) -> Reading:
    """What a model that trains on these must remember of their edge features."""
    for graph in graphs:
        if (edges := graph.edge_features) is not None and len(edges):
            return {"edge_features": edges.shape[1], "edge_names": names_of(edges)}
    return {}


def edges_of(reading: Reading, graphs: Sequence[Graph], notes: list[str]) -> np.ndarray:
    """The graphs' edge features, end to end, in the columns of training."""
    width, wanted = reading["edge_features"], {"feature_names": reading["edge_names"]}
    parts, remarks = [np.empty((0, width))], list[str]()
    for graph in graphs:
        own = graph.edge_features
        if own is None and not graph.n_edges:
            continue
        if own is None or (own := columns_of(wanted, width, own, remarks)).shape[1] != width:
            raise InputError(
                f"The model takes {width:,} features for each edge, and a graph has "
                f"{'none' if own is None else own.shape[1]}. Give all graphs the same."
            )
        parts.append(own)
    notes += dict.fromkeys(remarks)
    return np.concatenate(parts)


def blank_graph(reading: Reading) -> Graph:
    """One node, with a loop that has the edge features of training."""
    width = reading.get("edge_features")
    return Graph([[1]], edge_features=np.zeros((1, width)) if width else None)


def messages(graph: Graph, edges: np.ndarray, features: np.ndarray, both_ways: bool) -> np.ndarray:
    """For each node i, Σⱼ eⱼᵢ ⊗ [1, xⱼ]: its edges of each kind, and whom they come from.

    With `both_ways`, the same follows for the edges that leave it.
    """
    ones, adjacency = np.ones((graph.n_nodes, 1), edges.dtype), graph.adjacency
    is_narrow = edges.shape[1] * features.shape[1] <= MOST_PRODUCTS
    sent = np.hstack([ones, features]) if is_narrow else ones
    kinds = [
        sparse.csr_array((column, adjacency.indices, adjacency.indptr), adjacency.shape)
        for column in np.ascontiguousarray(edges.T)
    ]
    return np.hstack([kind @ sent for kind in [kind.T for kind in kinds] + kinds * both_ways])
