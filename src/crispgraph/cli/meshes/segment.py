"""`crispgraph mesh segment`."""

from pathlib import Path

import numpy as np

from crispgraph.cli.meshes.reading import check_table, read_surface
from crispgraph.cli.output import note, show
from crispgraph.cli.paths import check_outputs, check_picture, open_model
from crispgraph.core.file_kinds import MESH, PARTS, PICTURE
from crispgraph.formats.meshes.files import write_mesh
from crispgraph.report.mesh_colours import part_colours
from crispgraph.report.tables import write_csv


def run(model: Path, path: Path, output: Path | None, plot: Path | None, as_json: bool) -> None:
    check_table(output, "The list of parts")
    check_picture(plot)
    coloured = output and output.with_suffix(".ply")
    check_outputs((output, PARTS), (coloured, MESH), (plot, PICTURE), inputs=[path])
    mesh, segmenter = read_surface(path), open_model(model, "shape segmenter")
    chances, names = segmenter.predict_proba(mesh), segmenter.classes_.tolist()
    parts = chances.argmax(axis=1)
    if output and coloured:
        best = zip(parts, chances.max(axis=1), strict=True)
        rows = ((vertex, names[part], f"{sure:.3f}") for vertex, (part, sure) in enumerate(best))
        write_csv(output, PARTS, ("vertex", "part", "confidence"), rows)
        write_mesh(coloured, mesh, part_colours(len(names))[parts])
        note(f"Wrote {output} and {coloured}.")
    if plot:
        from crispgraph.report.meshes import parts_figure
        from crispgraph.report.saving import save_figure

        save_figure(parts_figure(mesh, names, parts), plot, dpi=160)
        note(f"Wrote {plot}.")
    areas = np.bincount(parts, mesh.mass / mesh.area, len(names))
    shares = dict(zip(map(str, names), areas.tolist(), strict=True))
    lines = (f"{share:6.1%}  {name}" for name, share in shares.items())
    show({"vertices": mesh.n_vertices, "shares": shares}, lines, as_json)
