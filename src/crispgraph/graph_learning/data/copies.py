"""Digests that are equal for copies of a graph or a node. Model files hold them, so they stay."""

import hashlib
from collections.abc import Sequence

import numpy as np
from scipy import sparse

from crispgraph.graph.batch import GraphBatch
from crispgraph.graph.graph import Graph
from crispgraph.graph_learning.data.features import Features
from crispgraph.graph_learning.data.inputs import Reading

ROUNDS = 10
GRAPHS_AT_ONCE = 256


def graph_digests(graphs: Sequence[Graph], features: Sequence[np.ndarray]) -> np.ndarray:
    """Weisfeiler–Lehman hashes of edges, weights and features, whatever the nodes' order.

    The rare graphs that differ and yet share one also look the same to the networks.
    """
    digests = []
    for start in range(0, len(graphs), GRAPHS_AT_ONCE):
        part = slice(start, start + GRAPHS_AT_ONCE)
        batch, colours = GraphBatch(graphs[part]), _of_rows(np.concatenate(features[part]))
        ways = batch.adjacency, batch.adjacency.T.tocsr()
        for _ in range(ROUNDS):
            for way in ways:
                colours = _mixed(_mixed(colours) + _row_sums(way, colours))
        digests.append(_sums(colours, np.append(0, batch.sizes.cumsum())))
    return np.concatenate(digests).view(np.int64)


def node_digests(ids: Sequence[str], features: Features) -> np.ndarray:
    """Of each node's id and features. Its edges may come and go."""
    hashes = b"".join([hashlib.blake2b(id.encode(), digest_size=8).digest() for id in ids])
    return (np.frombuffer(hashes, "<u8") ^ _of_rows(features)).view(np.int64)


def digests_of_nodes(
    reading: Reading, graph: Graph, matrix: Features, nodes: np.ndarray
) -> np.ndarray:
    """Without features, a node's row already tells which it is. Without ids, its position does."""
    if "ids" in reading:
        ids = [""] * len(nodes)
    else:
        names = graph.ids or range(graph.n_nodes)
        ids = [str(names[node]) for node in nodes.tolist()]
    return node_digests(ids, matrix[nodes])


def _of_rows(features: Features) -> np.ndarray:
    columns = _mixed(np.arange(features.shape[1], dtype=np.uint64))
    return _row_sums(sparse.csr_array(features), columns)


def _row_sums(matrix: sparse.csr_array, columns: np.ndarray) -> np.ndarray:
    """Over each row, the sum of a hash of every value together with its column's."""
    bits = matrix.data.astype(np.float32).view(np.uint32)
    return _sums(_mixed(columns[matrix.indices] ^ bits), matrix.indptr)


def _sums(hashes: np.ndarray, bounds: np.ndarray) -> np.ndarray:
    # Unsigned sums wrap round, and so are exact in any order.
    return np.diff(np.append(np.uint64(0), hashes.cumsum())[bounds])


def _mixed(values: np.ndarray) -> np.ndarray:
    """SplitMix64."""
    values = values + np.uint64(0x9E3779B97F4A7C15)
    values = (values ^ values >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    values = (values ^ values >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return values ^ values >> np.uint64(31)
