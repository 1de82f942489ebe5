"""What the mesh commands read."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from crispgraph.cli.output import progress_bar
from crispgraph.cli.paths import open_model
from crispgraph.core.errors import InputError
from crispgraph.formats.meshes.files import read_mesh
from crispgraph.formats.meshes.folders import MeshData, read_meshes
from crispgraph.mesh.mesh import Mesh

Describe = Callable[[Mesh], np.ndarray]


def read_surface(path: Path) -> Mesh:
    return _with_a_surface(read_mesh(path), path)


def read_folder(path: Path) -> MeshData:
    with progress_bar("Reading") as progress:
        data = read_meshes(path, progress)
    for mesh, source in zip(data.meshes, data.sources, strict=True):
        _with_a_surface(mesh, source)
    return data


def check_table(output: Path | None, what: str) -> None:
    if output and output.suffix.lower() != ".csv":
        raise InputError(f"{what} is a table, so {output} must end in .csv.")


def descriptors_of(model: Path | None) -> Describe | None:
    """Without a model, torch is not imported."""
    return open_model(model, "shape matcher").describe if model else None


def _with_a_surface(mesh: Mesh, source: Path | str) -> Mesh:
    try:
        mesh.surface  # noqa: B018
    except InputError as error:
        raise InputError(f"{source}: {error}") from error
    return mesh
