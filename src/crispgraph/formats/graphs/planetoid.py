"""The Planetoid files `ind.NAME.*` of Yang, Cohen and Salakhutdinov 2016."""

import numpy as np
from scipy import sparse

from crispgraph.formats.files import read_text, reading_as
from crispgraph.formats.graphs.data import NodeData
from crispgraph.formats.pickles import as_array, load_plain
from crispgraph.graph.graph import Graph

VALIDATION_NODES = 500


def read_planetoid(stem: str) -> NodeData:
    """`stem` is the path up to and including `ind.NAME`.

    The first nodes train, the next 500 validate, and `test.index` says where the test nodes go.
    """
    known, tested = _features(f"{stem}.allx"), _features(f"{stem}.tx")
    taught, *answers = (_classes(f"{stem}.{part}") for part in ("y", "ally", "ty"))
    with reading_as(f"{stem}.test.index", "a list of node numbers"):
        test = np.array(read_text(f"{stem}.test.index").split(), dtype=np.int64)
    with reading_as(f"{stem}.graph", "the neighbour lists of these Planetoid files"):
        neighbours = load_plain(f"{stem}.graph")
        # The lists repeat some neighbours, which does not mean a heavier edge.
        pairs = {(node, other) for node, others in neighbours.items() for other in others}
        places = np.append(np.arange(known.shape[0]), test)
        nodes = max(len(neighbours), int(places.max()) + 1)
        if nodes > len(neighbours) + 2 * len(places):
            raise ValueError(f"test.index names node {nodes - 1}, far beyond the others")
        if not all(0 <= node < nodes for pair in pairs for node in pair):
            raise ValueError(f"a neighbour is not among the {nodes:,} nodes")
        ids = list(map(str, range(nodes)))
        graph = Graph(Graph.from_edges(sorted(pairs), n_nodes=nodes).adjacency, ids)
        # CiteSeer's test nodes have gaps, which are left with no features and no label.
        placing = (np.ones(len(places)), (places, np.arange(len(places))))
        features = sparse.csr_array(placing, (nodes, len(places))) @ sparse.vstack([known, tested])
        labels = np.full(nodes, None, dtype=object)
        labels[places] = answers[0] + answers[1]

    splits = np.full(nodes, "unused", dtype=object)
    splits[: len(taught) + VALIDATION_NODES] = "validation"
    splits[: len(taught)], splits[test] = "train", "test"
    return NodeData(graph, ids, features, None, labels, splits)


def _features(path: str) -> sparse.csr_array:
    with reading_as(path, "a pickled sparse matrix"):
        state = load_plain(path).state
        arrays = tuple(as_array(state[name]).copy() for name in ("data", "indices", "indptr"))
        matrix = sparse.csr_array(arrays, state["_shape"])
        matrix.check_format()
        return matrix


def _classes(path: str) -> list[str | None]:
    with reading_as(path, "a pickled array of one-hot labels"):
        rows = as_array(load_plain(path))
        return [str(row.argmax()) if row.any() else None for row in rows]
