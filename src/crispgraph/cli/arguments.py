"""Arguments that several commands share, so that they are named and explained alike."""

from pathlib import Path
from typing import Annotated

import typer

Model = Annotated[Path, typer.Argument(metavar="MODEL", help="A saved model.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
Report = Annotated[
    Path | None, typer.Option(metavar="FILE.html", help="Write a self-contained report.")
]
Output = Annotated[
    Path, typer.Option("--output", "-o", metavar="MODEL", help="The model file to write.")
]
Seed = Annotated[
    int, typer.Option(metavar="N", min=0, max=2**32 - 1, help="Same seed, same model.")
]
Device = Annotated[
    str, typer.Option(help="Where torch trains: cpu, cuda, or auto for CUDA when it should gain.")
]
Checkpoint = Annotated[
    Path | None,
    typer.Option(
        metavar="FILE",
        help="Where long training keeps its state, so that the same command resumes after a kill.",
        show_default="MODEL.checkpoint",
    ),
]
Table = Annotated[
    Path | None,
    typer.Option("--output", "-o", metavar="FILE.csv", help="Write a table instead of printing."),
]
Plot = Annotated[Path | None, typer.Option(metavar="FILE", help="Draw it, as .png, .svg or .pdf.")]
Split = Annotated[
    str | None,
    typer.Option(
        metavar="NAME",
        help="What to score: train, validation, test or all.",
        show_default="test if DATA has it, or all",
    ),
]
