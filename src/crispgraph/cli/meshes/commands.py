"""`crispgraph mesh`: the arguments. The work is imported on use, so other commands start fast."""

from pathlib import Path
from typing import Annotated

import typer

from crispgraph.cli.arguments import AsJson, Checkpoint, Device, Output, Plot, Report, Seed
from crispgraph.cli.group import group_of
from crispgraph.cli.paths import checkpoint_for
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


def train(
    data: Annotated[Path, typer.Argument(metavar="DATA", help=FOLDER)],
    output: Output,
    test: Annotated[
        Path | None, typer.Option(metavar="DATA", help="Other meshes, on which to score the model.")
    ] = None,
    parts: Annotated[
        bool, typer.Option("--parts", help="The labels are parts, though they are numbers.")
    ] = False,
    architecture: Annotated[
        str,
        typer.Option(
            help="diffusion for any triangulation; monet or geodesic for exact matches on meshes "
            "that all share one."
        ),
    ] = "diffusion",
    objective: Annotated[str, typer.Option(help="labelling or siamese.")] = "labelling",
    steps: Annotated[
        int | None,
        typer.Option(
            min=1, help="How many steps to train.", show_default="by the number of meshes"
        ),
    ] = None,
    report: Report = None,
    seed: Seed = 0,
    device: Device = "cpu",
    checkpoint: Checkpoint = None,
    as_json: AsJson = False,
) -> None:
    """Learn to match meshes, or to name their parts, from labelled ones."""
    from crispgraph.cli.meshes.train import run

    settings = {"architecture": architecture, "objective": objective, "steps": steps}
    settings |= {"random_state": seed, "device": device}
    run(data, output, test, report, checkpoint_for(output, checkpoint), parts, settings, as_json)


def match(
    paths: Annotated[
        list[Path],
        typer.Argument(
            metavar="[MODEL] SOURCE TARGET",
            help="Two meshes. Without a model, they are matched by their geometry alone.",
        ),
    ],
    output: Annotated[
        Path,
        typer.Option(
            "--output",
            "-o",
            metavar="MAP.csv",
            help="The map to write. MAP-quality.csv scores each match, and MAP-source.ply and "
            "MAP-target.ply show the map in colour.",
        ),
    ],
    landmarks: Annotated[
        Path | None,
        typer.Option(metavar="TABLE", help="A source vertex and its target in each row, from 0."),
    ] = None,
    refine: Refine = None,
    plot: Plot = None,
    as_json: AsJson = False,
) -> None:
    """Find, for each vertex of SOURCE, the same place on TARGET, and say how good the map is."""
    from crispgraph.cli.meshes.match import run

    model, (source, target) = _after_a_model(paths, "SOURCE", "TARGET")
    run(model, source, target, output, landmarks, refine, plot, as_json)


def segment(
    model: Annotated[Path, typer.Argument(metavar="MODEL", help="One that was trained on parts.")],
    mesh: MeshFile,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output",
            "-o",
            metavar="PARTS.csv",
            help="Write each vertex's part. PARTS.ply shows them in colour.",
        ),
    ] = None,
    plot: Plot = None,
    as_json: AsJson = False,
) -> None:
    """Name the part that each vertex belongs to, and print the parts' shares of the area."""
    from crispgraph.cli.meshes.segment import run

    run(model, mesh, output, plot, as_json)


def evaluate(
    paths: Annotated[list[Path], typer.Argument(metavar="[MODEL] DATA", help=FOLDER)],
    refine: Refine = None,
    report: Report = None,
    as_json: AsJson = False,
) -> None:
    """Match pairs of labelled meshes and measure the errors, or score a model of parts."""
    from crispgraph.cli.meshes.evaluate import run

    model, (data,) = _after_a_model(paths, "DATA")
    run(model, data, refine, report, as_json)


def inspect(mesh: MeshFile, as_json: AsJson = False) -> None:
    """Describe a mesh, name its defects, and say how each is handled."""
    from crispgraph.cli.meshes.inspect import run

    run(mesh, as_json)


def spectrum(
    mesh: MeshFile,
    k: Annotated[int, typer.Option("-k", min=1, help="How many.")] = 16,
    plot: Plot = None,
    as_json: AsJson = False,
) -> None:
    """Print the lowest Laplace–Beltrami eigenvalues, and draw them with their eigenfunctions."""
    from crispgraph.cli.meshes.spectrum import run

    run(mesh, k, plot, as_json)


def _after_a_model(paths: list[Path], *names: str) -> tuple[Path | None, list[Path]]:
    if len(paths) - len(names) not in (0, 1):
        raise InputError(f"Give [MODEL] {' '.join(names)}, not {' '.join(map(str, paths))}.")
    return (paths[0] if len(paths) > len(names) else None), paths[-len(names) :]


app = group_of(
    "Match surfaces, name their parts, check them, or plot a spectrum.",
    [train, match, segment, evaluate, inspect, spectrum],
    [
        "crispgraph mesh match sitting.obj standing.ply -o map.csv --plot map.png",
        "crispgraph mesh train scans -o MODEL",
        "crispgraph mesh match MODEL sitting.obj standing.ply -o map.csv",
        "crispgraph mesh segment MODEL sitting.obj -o parts.csv --plot parts.png",
    ],
)
