"""`crispgraph graph spectrum`."""

from typing import Annotated

import typer

from crispgraph.cli.arguments import AsJson, Plot
from crispgraph.cli.graphs.arguments import Data
from crispgraph.cli.output import draw, note, show
from crispgraph.cli.paths import check_outputs
from crispgraph.core.errors import blaming
from crispgraph.core.file_kinds import PICTURE


def spectrum(
    data: Data,
    k: Annotated[
        int | None, typer.Option("-k", min=1, help="How many; by default, the zeros and 15 more.")
    ] = None,
    kind: Annotated[
        str, typer.Option(help="unnormalised, symmetric or random_walk.")
    ] = "symmetric",
    graph: Annotated[
        int | None, typer.Option(min=1, help="Which graph of a TU folder, counted from 1.")
    ] = None,
    plot: Plot = None,
    as_json: AsJson = False,
) -> None:
    """Print the Laplacian's lowest eigenvalues, and draw them with their eigenvectors."""
    from crispgraph.graph.laplacians import kind_named
    from crispgraph.workflows.graph_data import describe_spectrum, read_undirected

    kind = kind_named(kind)
    check_outputs((plot, PICTURE))
    chosen = read_undirected(data, graph, note)
    with blaming(data):
        result = describe_spectrum(chosen, k, kind)
    note(f"{result['nodes']:,} nodes, {result['edges']:,} edges; the {kind} Laplacian.")
    if result["components"] > 1:
        note(f"Each of the {result['components']:,} connected components has an eigenvalue 0.")
    if plot:
        from crispgraph.report.graphs import spectrum_figure

        draw(spectrum_figure(chosen, len(result["eigenvalues"]), kind), plot)
    show(result, (f"{value:.8g}" for value in result["eigenvalues"]), as_json)
