"""Reading whatever the graph commands take, and a graph's spectrum. Neither needs torch."""

from typing import Any
from warnings import warn

from scipy.sparse.csgraph import connected_components

from crispgraph.core.errors import InputError
from crispgraph.core.writing import PathLike
from crispgraph.formats.graphs.data import GraphsData, NodeData
from crispgraph.formats.graphs.reading import holds_many_graphs, read_graph, read_graphs
from crispgraph.graph.graph import Graph
from crispgraph.workflows.notes import Note

NONZERO_BY_DEFAULT = 15
MOST_BY_DEFAULT = 128

GraphData = NodeData | GraphsData


def read_graph_data(
    path: PathLike,
    features: PathLike | None = None,
    labels: PathLike | None = None,
    directed: bool = False,
    measured: bool = False,
    note: Note = warn,
) -> GraphData:
    """`read_graphs` for a TU folder, and otherwise `read_graph`."""
    data: GraphData
    if not holds_many_graphs(path):
        data = read_graph(path, features, labels, directed, measured=measured)
    elif features or labels or directed:
        raise InputError(f"{path} is a TU folder, which is complete. Give only the folder.")
    else:
        data = read_graphs(path, measured=measured)
    for text in data.notes:
        note(text)
    return data


def read_undirected(path: PathLike, number: int | None = None, note: Note = warn) -> Graph:
    """The one graph, or that of a TU folder with this number, counted from 1."""
    data = read_graph_data(path, note=note)
    graphs = [data.graph] if isinstance(data, NodeData) else data.graphs
    if (number or 1) > len(graphs) or (number is None and len(graphs) > 1):
        raise InputError(f"{path} has graphs 1 to {len(graphs):,}. Choose one with --graph.")
    graph = graphs[(number or 1) - 1]
    if graph.is_directed:
        note("The Laplacian takes each edge in both directions.")
    return graph.undirected() if graph.is_directed else graph


def describe_spectrum(
    graph: Graph, k: int | None = None, kind: str = "symmetric"
) -> dict[str, Any]:
    """The lowest `k` eigenvalues: by default, the zeros and 15 more."""
    components = connected_components(graph.adjacency, return_labels=False)
    k = k or min(components + NONZERO_BY_DEFAULT, MOST_BY_DEFAULT)
    eigenvalues = graph.spectrum(min(k, graph.n_nodes), kind).eigenvalues
    result = {"nodes": graph.n_nodes, "edges": graph.n_edges, "components": components}
    return result | {"kind": kind, "eigenvalues": eigenvalues.tolist()}
