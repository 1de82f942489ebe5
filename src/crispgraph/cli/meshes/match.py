"""`crispgraph mesh match`."""

from pathlib import Path

from crispgraph.cli.meshes.reading import descriptors_of, read_surface
from crispgraph.cli.output import note, show
from crispgraph.cli.paths import check_outputs, check_picture
from crispgraph.core.errors import InputError
from crispgraph.core.file_kinds import MESH, PICTURE, VERTEX_MAP
from crispgraph.core.writing import write_atomically
from crispgraph.formats.meshes.files import write_mesh
from crispgraph.formats.meshes.labels import read_landmarks
from crispgraph.report.colours import position_colours
from crispgraph.shapes.matching import match_meshes


def run(
    model: Path | None,
    source_path: Path,
    target_path: Path,
    output: Path,
    landmarks: Path | None,
    refine: bool | None,
    plot: Path | None,
    as_json: bool,
) -> None:
    if output.suffix.lower() != ".csv":
        raise InputError(f"The map is a table, so {output} must end in .csv.")
    check_picture(plot)
    coloured = [output.with_name(f"{output.stem}-{end}.ply") for end in ("source", "target")]
    check_outputs(
        (output, VERTEX_MAP),
        *((path, MESH) for path in coloured),
        (plot, PICTURE),
        inputs=[source_path, target_path, landmarks],
    )
    source, target = read_surface(source_path), read_surface(target_path)
    pairs, describe = read_landmarks(landmarks) if landmarks else None, descriptors_of(model)
    try:
        matches = match_meshes(source, target, describe, pairs, refine)
    except InputError as error:
        raise InputError(f"{landmarks or source_path}: {error}") from error

    rows = (f"{vertex},{match}\n" for vertex, match in enumerate(matches.tolist()))
    write_atomically(output, "".join(["source,target\n", *rows]).encode(), VERTEX_MAP)
    colours = position_colours(target)
    write_mesh(coloured[0], source, colours[matches])
    write_mesh(coloured[1], target, colours)
    if plot:
        from crispgraph.report.meshes import map_figure
        from crispgraph.report.saving import save_figure

        save_figure(map_figure(source, target, matches), plot, dpi=160)
        note(f"Wrote {plot}.")
    if not (model or landmarks):
        note(
            "Without a model, a limb can land on its mirror image. A few --landmarks prevent that."
        )
    result = {"map": str(output), "coloured": list(map(str, coloured)), "vertices": len(matches)}
    line = f"Matched {len(matches):,} vertices. Wrote {output}, {coloured[0]} and {coloured[1]}."
    show(result, [line], as_json)
