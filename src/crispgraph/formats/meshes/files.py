"""Mesh files. Labels refer to vertices by number, so the file's vertices are kept as they are."""

import os

import numpy as np
from numpy.typing import ArrayLike

from crispgraph.core.errors import InputError, blaming
from crispgraph.core.file_kinds import MESH
from crispgraph.core.writing import PathLike, write_atomically
from crispgraph.formats.files import read_bytes, split_name
from crispgraph.formats.meshes.obj import read_obj
from crispgraph.formats.meshes.off import read_off
from crispgraph.formats.meshes.ply import ply_bytes, read_ply
from crispgraph.formats.meshes.polygons import triangulate
from crispgraph.formats.meshes.stl import read_stl
from crispgraph.mesh.mesh import Mesh

_READERS = {".obj": read_obj, ".off": read_off, ".ply": read_ply, ".stl": read_stl}
MESH_SUFFIXES = tuple(_READERS)


def read_mesh(path: PathLike) -> Mesh:
    """Read an OBJ, OFF, PLY or STL file, keeping the order and number of its vertices.

    Polygons are cut into triangles, and a file without faces is a point cloud. STL has no
    vertices of its own: its corners are welded, and numbered in order of first use.
    """
    path = os.fspath(path)
    data = read_bytes(path)
    if (reader := _READERS.get(split_name(path)[1])) is None:
        raise InputError(f"{path} is not named as a mesh. Give an .obj, .off, .ply or .stl file.")
    polygons = reader(path, data)
    if not len(polygons.vertices):
        raise InputError(f"{path} has no vertices, so the mesh is empty. Export it again.")
    faces = triangulate(path, polygons)
    with blaming(path):
        return Mesh(polygons.vertices, faces)


def write_mesh(path: PathLike, mesh: Mesh, colours: ArrayLike | None = None) -> None:
    """Write a binary PLY file that reads back exactly. `colours` is uint8 (vertices, 3), RGB."""
    if split_name(os.fspath(path))[1] != ".ply":
        raise InputError(f"{path}: meshes are written as PLY. Give a name that ends in .ply.")
    if colours is not None:
        colours = np.asarray(colours)
        if colours.dtype != np.uint8 or colours.shape != mesh.vertices.shape:
            raise InputError(
                f"The colours are {colours.dtype} of shape {colours.shape}. "
                f"Give uint8 of shape {mesh.vertices.shape}: red, green and blue for each vertex."
            )
    write_atomically(path, ply_bytes(mesh.vertices, mesh.faces, colours), MESH)
