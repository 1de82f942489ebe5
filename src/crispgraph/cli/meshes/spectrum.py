"""`crispgraph mesh spectrum`."""

from pathlib import Path

from crispgraph.cli.meshes.reading import read_surface
from crispgraph.cli.output import note, show
from crispgraph.cli.paths import check_outputs, check_picture
from crispgraph.core.file_kinds import PICTURE


def run(path: Path, k: int, plot: Path | None, as_json: bool) -> None:
    check_picture(plot)
    check_outputs((plot, PICTURE))
    mesh = read_surface(path)
    eigenvalues = mesh.spectrum_up_to(k).eigenvalues
    note(f"{mesh.n_vertices:,} vertices, {len(mesh.faces):,} faces.")
    if (eigenvalues[1:] == 0).any():
        note("Each separate part of the mesh has an eigenvalue 0.")
    if plot:
        from crispgraph.report.meshes import spectrum_figure
        from crispgraph.report.saving import save_figure

        save_figure(spectrum_figure(mesh, len(eigenvalues)), plot)
        note(f"Wrote {plot}.")
    result = {"vertices": mesh.n_vertices, "area": mesh.area, "eigenvalues": eigenvalues.tolist()}
    show(result, (f"{value:.8g}" for value in eigenvalues), as_json)
