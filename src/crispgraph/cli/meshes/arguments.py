"""What the mesh commands take."""

from pathlib import Path
from typing import Annotated

import typer

from crispgraph.core.errors import InputError

FOLDER = (
    "A folder of meshes. Beside cat.ply, cat.txt has a template index for each vertex, from 0, or "
    "-1; meshes that share their faces need none. Or it has the name of each vertex's part."
)
MeshFile = Annotated[Path, typer.Argument(metavar="MESH", help="An OBJ, OFF, PLY or STL file.")]
Refine = Annotated[
    bool | None,
    typer.Option(
        "--refine/--no-refine",
        help="Fit the map closely to the two surfaces.",
        show_default="unless a model's own map is sound",
    ),
]


def after_a_model(paths: list[Path], *names: str) -> tuple[Path | None, list[Path]]:
    if len(paths) - len(names) not in (0, 1):
        raise InputError(f"Give [MODEL] {' '.join(names)}, not {' '.join(map(str, paths))}.")
    return (paths[0] if len(paths) > len(names) else None), paths[-len(names) :]


def check_table(output: Path | None, what: str) -> None:
    if output and output.suffix.lower() != ".csv":
        raise InputError(f"{what} is a table, so {output} must end in .csv.")
