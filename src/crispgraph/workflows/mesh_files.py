"""Reading meshes that must have a surface, describing one, and writing maps and parts."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple
from warnings import warn

import numpy as np

from crispgraph.core.errors import InputError, blaming
from crispgraph.core.file_kinds import MAP_QUALITY, PARTS, VERTEX_MAP
from crispgraph.core.progress import Progress
from crispgraph.core.writing import PathLike, write_atomically
from crispgraph.formats.meshes.files import read_mesh, write_mesh
from crispgraph.formats.meshes.folders import MeshData, read_meshes
from crispgraph.mesh.mesh import Mesh
from crispgraph.report.mesh_colours import map_colours, part_colours, position_colours
from crispgraph.report.tables import write_csv
from crispgraph.shapes.matching.quality import Correspondence
from crispgraph.workflows.notes import Note


def read_surface(path: PathLike) -> Mesh:
    return _with_a_surface(read_mesh(path), path)


def read_surfaces(folder: PathLike, progress: Progress | None = None) -> MeshData:
    data = read_meshes(folder, progress)
    for mesh, source in zip(data.meshes, data.sources, strict=True):
        _with_a_surface(mesh, source)
    return data


def _with_a_surface(mesh: Mesh, source: PathLike) -> Mesh:
    with blaming(source):
        mesh.surface  # noqa: B018
    return mesh


def describe_mesh(mesh: Mesh, note: Note = warn) -> dict[str, Any]:
    """Its counts, measures and defects, even if it has no surface."""
    try:
        area = mesh.area
    except InputError as error:
        area = 0.0
        note(str(error))
    result = {"vertices": mesh.n_vertices, "faces": len(mesh.faces), "area": area}
    return result | {"size": np.ptp(mesh.vertices, axis=0).tolist(), "defects": mesh.defects()}


class MapFiles(NamedTuple):
    """A map, the quality of each match, and the two meshes in the map's colours."""

    map: Path
    qualities: Path
    source: Path
    target: Path

    @classmethod
    def beside(cls, path: Path) -> "MapFiles":
        endings = ("quality.csv", "source.ply", "target.ply")
        return cls(path, *(path.with_name(f"{path.stem}-{ending}") for ending in endings))


def write_map(path: Path, source: Mesh, target: Mesh, found: Correspondence) -> None:
    """Write all of `MapFiles.beside(path)`."""
    files = MapFiles.beside(path)
    rows = (f"{vertex},{match}\n" for vertex, match in enumerate(found.matches.tolist()))
    write_atomically(path, "".join(["source,target\n", *rows]).encode(), VERTEX_MAP)
    columns = found.vertex_quality.round(3).tolist(), found.has_counterpart.astype(int).tolist()
    scores = zip(range(source.n_vertices), *columns, strict=True)
    write_csv(files.qualities, MAP_QUALITY, ("source", "quality", "counterpart"), scores)
    colours = position_colours(target)
    write_mesh(files.source, source, map_colours(colours, found))
    write_mesh(files.target, target, colours)


def write_parts(path: Path, mesh: Mesh, names: Sequence[Any], chances: np.ndarray) -> None:
    """A table from a segmenter's `classes_` and `predict_proba`, and a coloured .ply beside it."""
    parts = chances.argmax(axis=1)
    best = zip(parts, chances.max(axis=1), strict=True)
    rows = ((vertex, names[part], f"{sure:.3f}") for vertex, (part, sure) in enumerate(best))
    write_csv(path, PARTS, ("vertex", "part", "confidence"), rows)
    write_mesh(path.with_suffix(".ply"), mesh, part_colours(len(names))[parts])


def part_shares(mesh: Mesh, names: Sequence[Any], chances: np.ndarray) -> dict[str, float]:
    """Each part's share of the area."""
    areas = np.bincount(chances.argmax(axis=1), mesh.mass / mesh.area, len(names))
    return dict(zip(map(str, names), areas.tolist(), strict=True))
