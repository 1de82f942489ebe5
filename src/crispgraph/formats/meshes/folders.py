"""A folder of meshes, each with a file of labels unless all share one triangulation."""

import os
from dataclasses import dataclass

import numpy as np

from crispgraph.core.errors import InputError
from crispgraph.core.progress import Progress
from crispgraph.core.writing import PathLike
from crispgraph.formats.files import TABLE_SUFFIXES, split_name
from crispgraph.formats.meshes.files import MESH_SUFFIXES, read_mesh
from crispgraph.formats.meshes.labels import read_vertex_labels
from crispgraph.formats.meshes.parts import names_parts, read_vertex_parts, spelled_alike
from crispgraph.formats.walking import walk
from crispgraph.mesh.mesh import Mesh
from crispgraph.shapes.labels import are_registered

LABEL_SUFFIXES = (*TABLE_SUFFIXES, ".npy", ".vts")


@dataclass(frozen=True)
class MeshData:
    """`labels` has a number or −1 for each vertex of each mesh; or a part's name, or no text."""

    meshes: list[Mesh]
    labels: list[np.ndarray]
    sources: list[str]

    @property
    def has_names(self) -> bool:
        return self.labels[0].dtype.kind == "U"


def mesh_files(path: PathLike) -> dict[str, str | None]:
    """Each mesh below the folder, with the file of labels that has its name, if there is one."""
    if not os.path.isdir(path):
        raise InputError(f"{path} is not a folder. Give a folder of meshes.")
    files = walk(os.fspath(path))
    tables: dict[str, list[str]] = {}
    for file in files:
        if split_name(file)[1] in LABEL_SUFFIXES:
            tables.setdefault(_name(file), []).append(file)
    found: dict[str, str | None] = {}
    for mesh in (file for file in files if split_name(file)[1] in MESH_SUFFIXES):
        named = tables.get(_name(mesh), [])
        named = [file for file in named if os.path.dirname(file) == os.path.dirname(mesh)] or named
        if len(named) > 1:
            raise InputError(f"{named[0]} and {named[1]} could both label {mesh}. Keep one.")
        if named and named[0] in found.values():
            raise InputError(
                f"{named[0]} could label {mesh} or a mesh of the same name. Rename one."
            )
        found[mesh] = named[0] if named else None
    if not found:
        raise InputError(f"{path} holds no meshes. Add files ending in {', '.join(MESH_SUFFIXES)}.")
    return found


def read_meshes(path: PathLike, progress: Progress | None = None) -> MeshData:
    """Read the meshes below a folder, and their labels from files such as `cat.txt` for `cat.ply`.

    Meshes that share their faces need no labels: each vertex is then its own.
    """
    files = mesh_files(path)
    unlabelled = [mesh for mesh, labels in files.items() if labels is None]
    if 0 < len(unlabelled) < len(files):
        raise InputError(
            f"{unlabelled[0]} has no labels, though other meshes do. Add "
            f"{os.path.splitext(unlabelled[0])[0]}.txt, or move the mesh out of {path}."
        )
    meshes, labels = [], []
    first = next(iter(files.values()))
    has_names = first is not None and names_parts(first)
    read_labels = read_vertex_parts if has_names else read_vertex_labels
    for source, table in files.items():
        meshes.append(mesh := read_mesh(source))
        count = mesh.n_vertices
        labels.append(read_labels(table, count) if table else np.arange(count))
        if unlabelled and not are_registered([meshes[0], mesh]):
            raise InputError(
                f"{source} does not have the faces of {unlabelled[0]}, so the meshes need labels. "
                "Beside each, put a .txt file of its name with a template index for each vertex."
            )
        if progress:
            progress(len(meshes), len(files))
    return MeshData(meshes, spelled_alike(labels) if has_names else labels, list(files))


def _name(file: str) -> str:
    return os.path.splitext(os.path.basename(file))[0].casefold()
