"""`crispgraph graph`: the arguments. The work is imported on use, so other commands start fast."""

from pathlib import Path
from typing import Annotated

import typer

from crispgraph.cli.arguments import AsJson, Checkpoint, Device, Model, Output, Seed, checkpoint_for

app = typer.Typer(help="Classify nodes or whole graphs, or plot a spectrum.", no_args_is_help=True)

Data = Annotated[
    Path,
    typer.Argument(
        metavar="DATA",
        help="A table of edges; or a folder of edges.csv, features.csv and labels.csv, of "
        "Planetoid files or of TU files.",
    ),
]
Features = Annotated[
    Path | None, typer.Option(metavar="TABLE", help="A node's id and its numbers in each row.")
]


@app.command()
def train(
    data: Data,
    output: Output,
    features: Features = None,
    labels: Annotated[
        Path | None,
        typer.Option(metavar="TABLE", help="A node's id, label and perhaps split in each row."),
    ] = None,
    directed: Annotated[
        bool, typer.Option("--directed", help="Edges lead from source to target only.")
    ] = False,
    architecture: Annotated[
        str | None,
        typer.Option(help="powers, gcn, chebnet or monet; for nodes also diffusion and auto."),
    ] = None,
    seed: Seed = 0,
    device: Device = "cpu",
    checkpoint: Checkpoint = None,
    as_json: AsJson = False,
) -> None:
    """Train a classifier of nodes or, from a TU folder, of whole graphs."""
    from crispgraph.cli.graph_train import run

    settings = {"random_state": seed, "device": device}
    settings |= {"architecture": architecture} if architecture else {}
    run(
        data,
        features,
        labels,
        directed,
        output,
        checkpoint_for(output, checkpoint),
        settings,
        as_json,
    )


@app.command()
def predict(
    model_path: Model,
    data: Data,
    features: Features = None,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FILE.csv", help="Write a table instead."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Print each node's or graph's id, likeliest class and its probability, separated by tabs."""
    from crispgraph.cli.graph_predict import run

    run(model_path, data, features, output, as_json)


@app.command()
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
    plot: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Draw it, as .png, .svg or .pdf.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Print the Laplacian's lowest eigenvalues, and draw them with their eigenvectors."""
    from crispgraph.cli.graph_spectrum import run

    run(data, k, kind, graph, plot, as_json)
