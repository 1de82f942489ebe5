"""`crispgraph mesh inspect`."""

from pathlib import Path

import numpy as np

from crispgraph.cli.output import note, show
from crispgraph.core.errors import InputError
from crispgraph.formats.meshes.files import read_mesh

HANDLING = {
    "repeated points": "each gets the results of the first at its place",
    "unused vertices": "they keep their numbers, and get the nearest used vertex's results",
    "vertices split at seams": "the seams are closed, and the numbers kept",
    "faces without area": "they are left out",
    "repeated faces": "each counts once",
    "slivers": "they are kept, and make derivatives less accurate nearby",
    "extra parts": "each has an eigenvalue 0; small ones are matched by the nearest large one",
    "boundaries": "holes or open ends, across which no heat flows",
    "non-manifold edges": "all the faces that meet there count",
    "non-manifold vertices": "the surface is joined at these points",
    "flipped faces": "they are turned to agree with their neighbours",
    "inside-out parts": "they are turned right side out",
    "one-sided parts": "left and right cannot be told apart on them",
}


def run(path: Path, as_json: bool) -> None:
    mesh = read_mesh(path)
    try:
        area = mesh.area
    except InputError as error:
        area = 0.0
        note(f"{path}: {error}")
    defects, size = mesh.defects(), np.ptp(mesh.vertices, axis=0).tolist()
    result = {"vertices": mesh.n_vertices, "faces": len(mesh.faces), "area": area, "size": size}
    faces = f"{len(mesh.faces):,} triangles" if len(mesh.faces) else "no faces (a point cloud)"
    lines = [
        f"{path}: {mesh.n_vertices:,} vertices, {faces}.",
        f"Size {' × '.join(f'{side:.4g}' for side in size)}; area {area:.4g}.",
        "Defects:" if defects else "No defects.",
        *(f"  {name}: {count:,} ({HANDLING[name]})" for name, count in defects.items()),
    ]
    show(result | {"defects": defects}, lines, as_json)
