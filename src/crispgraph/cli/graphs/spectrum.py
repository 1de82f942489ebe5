"""`crispgraph graph spectrum`."""

from pathlib import Path

from scipy.sparse.csgraph import connected_components

from crispgraph.cli.graphs.reading import read_data
from crispgraph.cli.output import note, show
from crispgraph.cli.paths import check_outputs, check_picture
from crispgraph.core.errors import InputError
from crispgraph.core.file_kinds import PICTURE
from crispgraph.formats.graphs.data import NodeData
from crispgraph.graph.graph import Graph
from crispgraph.graph.laplacians import kind_named

NONZERO_BY_DEFAULT = 15
MOST_BY_DEFAULT = 128


def run(
    path: Path, k: int | None, kind: str, number: int | None, plot: Path | None, as_json: bool
) -> None:
    kind = kind_named(kind)
    check_picture(plot)
    check_outputs((plot, PICTURE))
    graph = _chosen_graph(path, number)
    components = connected_components(graph.adjacency, return_labels=False)
    k = k or min(components + NONZERO_BY_DEFAULT, MOST_BY_DEFAULT)
    try:
        eigenvalues = graph.spectrum(min(k, graph.n_nodes), kind).eigenvalues
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    note(f"{graph.n_nodes:,} nodes, {graph.n_edges:,} edges; the {kind} Laplacian.")
    if components > 1:
        note(f"Each of the {components:,} connected components has an eigenvalue 0.")
    if plot:
        from crispgraph.report.graphs import spectrum_figure
        from crispgraph.report.saving import save_figure

        save_figure(spectrum_figure(graph, len(eigenvalues), kind), plot)
        note(f"Wrote {plot}.")
    result = {"nodes": graph.n_nodes, "edges": graph.n_edges, "components": components}
    result |= {"kind": kind, "eigenvalues": eigenvalues.tolist()}
    show(result, (f"{value:.8g}" for value in eigenvalues), as_json)


def _chosen_graph(path: Path, number: int | None) -> Graph:
    data = read_data(path)
    graphs = [data.graph] if isinstance(data, NodeData) else data.graphs
    if (number or 1) > len(graphs) or (number is None and len(graphs) > 1):
        raise InputError(f"{path} has graphs 1 to {len(graphs):,}. Choose one with --graph.")
    graph = graphs[(number or 1) - 1]
    if graph.is_directed:
        note("The Laplacian takes each edge in both directions.")
    return graph.undirected() if graph.is_directed else graph
