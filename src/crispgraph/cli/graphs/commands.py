"""`crispgraph graph`: the arguments. The work is imported on use, so other commands start fast."""

from pathlib import Path
from typing import Annotated

import typer

from crispgraph.cli.arguments import (
    AsJson,
    Checkpoint,
    Device,
    Model,
    Output,
    Plot,
    Seed,
    Split,
    Table,
)
from crispgraph.cli.group import group_of
from crispgraph.cli.paths import checkpoint_for

Data = Annotated[
    Path,
    typer.Argument(
        metavar="DATA",
        help="A table of edges, as source,target; a GraphML or Matrix Market file; or a folder of "
        "edges.csv, features.csv and labels.csv, of Planetoid files or of TU files.",
    ),
]
Features = Annotated[
    Path | None, typer.Option(metavar="TABLE", help="A node's id and its features in each row.")
]
Labels = Annotated[
    Path | None,
    typer.Option(metavar="TABLE", help="A node's id, label and perhaps split in each row."),
]


def train(
    data: Data,
    output: Output,
    features: Features = None,
    labels: Labels = None,
    directed: Annotated[
        bool, typer.Option("--directed", help="Edges lead from source to target only.")
    ] = False,
    architecture: Annotated[
        str | None,
        typer.Option(
            help="auto, linear, features, structure, powers, gcn, chebnet or monet; for nodes also "
            "graph, degrees and diffusion."
        ),
    ] = None,
    regress: Annotated[
        bool,
        typer.Option(
            "--regress", help="The labels are measurements, even if they look like classes."
        ),
    ] = False,
    seed: Seed = 0,
    device: Device = "cpu",
    checkpoint: Checkpoint = None,
    as_json: AsJson = False,
) -> None:
    """Learn a class or a measurement for nodes or, from a TU folder, for whole graphs."""
    from crispgraph.cli.graphs.train import run

    settings = {"random_state": seed, "device": device}
    settings |= {"architecture": architecture} if architecture else {}
    run(
        data,
        features,
        labels,
        directed,
        regress,
        output,
        checkpoint_for(output, checkpoint),
        settings,
        as_json,
    )


def evaluate(
    model_path: Model,
    data: Data,
    features: Features = None,
    labels: Labels = None,
    split: Split = None,
    as_json: AsJson = False,
) -> None:
    """Score a model on labelled nodes or graphs."""
    from crispgraph.cli.graphs.evaluate import run

    run(model_path, data, features, labels, split, as_json)


def predict(
    model_path: Model,
    data: Data,
    features: Features = None,
    output: Table = None,
    as_json: AsJson = False,
) -> None:
    """Print each node's or graph's id, then its class and probability or its value, with tabs."""
    from crispgraph.cli.graphs.predict import run

    run(model_path, data, features, output, as_json)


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
    from crispgraph.cli.graphs.spectrum import run

    run(data, k, kind, graph, plot, as_json)


app = group_of(
    "Label nodes or whole graphs, or plot a spectrum.",
    [train, evaluate, predict, spectrum],
    [
        "crispgraph graph train edges.csv --features nodes.csv --labels labels.csv -o MODEL",
        "crispgraph graph predict MODEL edges.csv --features nodes.csv -o predictions.csv",
    ],
)
