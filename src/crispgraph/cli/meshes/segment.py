"""`crispgraph mesh segment`."""

from pathlib import Path
from typing import Annotated

import typer

from crispgraph.cli.arguments import AsJson, Plot
from crispgraph.cli.meshes.arguments import MeshFile, check_table
from crispgraph.cli.output import draw, note, show
from crispgraph.cli.paths import check_outputs, open_model
from crispgraph.core.file_kinds import MESH, PARTS, PICTURE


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
    from crispgraph.workflows.mesh_files import part_shares, read_surface, write_parts

    check_table(output, "The list of parts")
    coloured = output and output.with_suffix(".ply")
    check_outputs((output, PARTS), (coloured, MESH), (plot, PICTURE), inputs=[mesh])
    surface, segmenter = read_surface(mesh), open_model(model, "shape segmenter")
    chances, names = segmenter.predict_proba(surface), segmenter.classes_.tolist()
    if output:
        write_parts(output, surface, names, chances)
        note(f"Wrote {output} and {coloured}.")
    if plot:
        from crispgraph.report.meshes import parts_figure

        draw(parts_figure(surface, names, chances.argmax(axis=1)), plot, dpi=160)
    shares = part_shares(surface, names, chances)
    lines = (f"{share:6.1%}  {name}" for name, share in shares.items())
    show({"vertices": surface.n_vertices, "shares": shares}, lines, as_json)
