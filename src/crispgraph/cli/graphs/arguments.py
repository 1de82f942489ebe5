"""What the graph commands take."""

from pathlib import Path
from typing import Annotated

import typer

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

KINDS = ("node classifier", "graph classifier", "node regressor", "graph regressor")
