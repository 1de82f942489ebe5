"""`crispgraph mesh spectrum`."""

from typing import Annotated

import typer

from crispgraph.cli.arguments import AsJson, Plot
from crispgraph.cli.meshes.arguments import MeshFile
from crispgraph.cli.output import draw, note, show
from crispgraph.cli.paths import check_outputs
from crispgraph.core.file_kinds import PICTURE


def spectrum(
    mesh: MeshFile,
    k: Annotated[int, typer.Option("-k", min=1, help="How many.")] = 16,
    plot: Plot = None,
    as_json: AsJson = False,
) -> None:
    """Print the lowest Laplace–Beltrami eigenvalues, and draw them with their eigenfunctions."""
    from crispgraph.workflows.mesh_files import read_surface

    check_outputs((plot, PICTURE))
    surface = read_surface(mesh)
    eigenvalues = surface.spectrum_up_to(k).eigenvalues
    note(f"{surface.n_vertices:,} vertices, {len(surface.faces):,} faces.")
    if (eigenvalues[1:] == 0).any():
        note("Each separate part of the mesh has an eigenvalue 0.")
    if plot:
        from crispgraph.report.meshes import spectrum_figure

        draw(spectrum_figure(surface, len(eigenvalues)), plot)
    result = {"vertices": surface.n_vertices, "area": surface.area}
    lines = (f"{value:.8g}" for value in eigenvalues)
    show(result | {"eigenvalues": eigenvalues.tolist()}, lines, as_json)
