"""`crispgraph mesh match`."""

from collections.abc import Iterator
from pathlib import Path

from crispgraph.cli.meshes.reading import check_table, descriptors_of, read_surface
from crispgraph.cli.output import note, show
from crispgraph.cli.paths import check_outputs, check_picture
from crispgraph.core.errors import InputError
from crispgraph.core.file_kinds import MAP_QUALITY, MESH, PICTURE, VERTEX_MAP
from crispgraph.core.writing import write_atomically
from crispgraph.formats.meshes.files import write_mesh
from crispgraph.formats.meshes.labels import read_landmarks
from crispgraph.report.mesh_colours import map_colours, position_colours
from crispgraph.report.tables import write_csv
from crispgraph.shapes.matching.correspondence import correspondence
from crispgraph.shapes.matching.quality import Correspondence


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
    check_table(output, "The map")
    check_picture(plot)
    coloured = [output.with_name(f"{output.stem}-{end}.ply") for end in ("source", "target")]
    scores = output.with_name(f"{output.stem}-quality.csv")
    check_outputs(
        (output, VERTEX_MAP),
        (scores, MAP_QUALITY),
        *((path, MESH) for path in coloured),
        (plot, PICTURE),
        inputs=[source_path, target_path, landmarks],
    )
    source, target = read_surface(source_path), read_surface(target_path)
    pairs, describe = read_landmarks(landmarks) if landmarks else None, descriptors_of(model)
    try:
        found = correspondence(source, target, describe, pairs, refine)
    except InputError as error:
        raise InputError(f"{landmarks or source_path}: {error}") from error

    rows = (f"{vertex},{match}\n" for vertex, match in enumerate(found.matches.tolist()))
    write_atomically(output, "".join(["source,target\n", *rows]).encode(), VERTEX_MAP)
    columns = found.vertex_quality.round(3).tolist(), found.has_counterpart.astype(int).tolist()
    header = "source", "quality", "counterpart"
    write_csv(scores, MAP_QUALITY, header, zip(range(source.n_vertices), *columns, strict=True))
    colours = position_colours(target)
    write_mesh(coloured[0], source, map_colours(colours, found))
    write_mesh(coloured[1], target, colours)
    if plot:
        from crispgraph.report.meshes import map_figure
        from crispgraph.report.saving import save_figure

        save_figure(map_figure(source, target, found, colours), plot, dpi=160)
        note(f"Wrote {plot}.")
    if model and found.method != "model":
        note(f"The map comes from the shapes' geometry, which fitted better than {model}'s own.")
    result = {
        "map": str(output),
        "qualities": str(scores),
        "coloured": list(map(str, coloured)),
        "vertices": source.n_vertices,
        "without_counterpart": int((~found.has_counterpart).sum()),
        "quality": found.quality,
        "poor": found.is_poor,
        "method": found.method,
    }
    written = f"Wrote {output}, {scores}, {coloured[0]} and {coloured[1]}."
    show(result, [*_verdict(found), written], as_json)


def _verdict(found: Correspondence) -> Iterator[str]:
    yield f"Matched {len(found.matches):,} vertices. Quality: {found.quality:.2f} out of 1."
    if lacking := (~found.has_counterpart).sum():
        yield f"{lacking:,} of them have no counterpart, as the target has a hole or a cut there."
    if found.is_poor:
        yield (
            "This map is poor: do not rely on it. If the meshes are the same kind of shape, give "
            "a few --landmarks, or train a model on that kind."
        )
