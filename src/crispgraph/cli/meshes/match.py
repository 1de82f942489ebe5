"""`crispgraph mesh match`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

import typer

from crispgraph.cli.arguments import AsJson, Plot
from crispgraph.cli.meshes.arguments import Refine, after_a_model, check_table
from crispgraph.cli.output import draw, note, show
from crispgraph.cli.paths import check_outputs, open_model
from crispgraph.core.errors import blaming
from crispgraph.core.file_kinds import MAP_QUALITY, MESH, PICTURE, VERTEX_MAP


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
    from crispgraph.formats.meshes.labels import read_landmarks
    from crispgraph.shapes.matching.correspondence import correspondence
    from crispgraph.workflows.mesh_files import MapFiles, read_surface, write_map

    model, meshes = after_a_model(paths, "SOURCE", "TARGET")
    check_table(output, "The map")
    files = MapFiles.beside(output)
    outputs = zip(files, (VERTEX_MAP, MAP_QUALITY, MESH, MESH), strict=True)
    check_outputs(*outputs, (plot, PICTURE), inputs=[*meshes, landmarks])
    source, target = map(read_surface, meshes)
    pairs = read_landmarks(landmarks) if landmarks else None
    describe = open_model(model, "shape matcher").describe if model else None
    with blaming(landmarks or meshes[0]):
        found = correspondence(source, target, describe, pairs, refine)

    write_map(output, source, target, found)
    if plot:
        from crispgraph.report.mesh_colours import position_colours
        from crispgraph.report.meshes import map_figure

        draw(map_figure(source, target, found, position_colours(target)), plot, dpi=160)
    if model and found.method != "model":
        note(f"The map comes from the shapes' geometry, which fitted better than {model}'s own.")
    result = {
        "map": str(output),
        "qualities": str(files.qualities),
        "coloured": [str(files.source), str(files.target)],
        "vertices": source.n_vertices,
        "without_counterpart": int((~found.has_counterpart).sum()),
        "quality": found.quality,
        "poor": found.is_poor,
        "method": found.method,
    }
    written = f"Wrote {output}, {files.qualities}, {files.source} and {files.target}."
    show(result, [*_verdict(result), written], as_json)


def _verdict(result: dict[str, Any]) -> Iterator[str]:
    yield f"Matched {result['vertices']:,} vertices. Quality: {result['quality']:.2f} out of 1."
    if lacking := result["without_counterpart"]:
        yield f"{lacking:,} of them have no counterpart, as the target has a hole or a cut there."
    if result["poor"]:
        yield (
            "This map is poor: do not rely on it. If the meshes are the same kind of shape, give "
            "a few --landmarks, or train a model on that kind."
        )
