"""What the commands for ratings take."""

from pathlib import Path
from typing import Annotated

import typer

Ratings = Annotated[
    Path,
    typer.Argument(metavar="RATINGS", help="A table of user, item, and perhaps rating and time."),
]

KIND = "matrix completer"
