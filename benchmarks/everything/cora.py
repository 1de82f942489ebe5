"""The graph races on Cora, whose Planetoid folder CRISPGRAPH_PLANETOID names."""

import os

import numpy as np
from scipy.sparse.csgraph import connected_components

import crispgraph as cg
from benchmarks.everything import classifiers, graphs


def cases(folder):
    if "CRISPGRAPH_PLANETOID" not in os.environ:
        raise SystemExit("Set CRISPGRAPH_PLANETOID to the folder with ind.cora.graph.")
    data = cg.read_graph(os.environ["CRISPGRAPH_PLANETOID"])
    labels, validation = np.full(data.graph.n_nodes, -1), data.labelled("validation")
    for rows in (data.labelled("train"), validation):
        labels[rows] = data.labels[rows].astype(int)
    yield from classifiers.nodes(data.graph, data.features, labels, validation, 200)
    component = connected_components(data.graph.adjacency)[1]
    inside = np.flatnonzero(component == np.bincount(component).argmax())
    largest = data.graph.adjacency[inside][:, inside]
    yield graphs.spectrum("the largest component", largest, ["PyGSP", "eigsh"])
