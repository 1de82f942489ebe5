"""`crispgraph mesh inspect`."""

from crispgraph.cli.arguments import AsJson
from crispgraph.cli.meshes.arguments import MeshFile
from crispgraph.cli.output import note, show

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


def inspect(mesh: MeshFile, as_json: AsJson = False) -> None:
    """Describe a mesh, name its defects, and say how each is handled."""
    from crispgraph.formats.meshes.files import read_mesh
    from crispgraph.workflows.mesh_files import describe_mesh

    result = describe_mesh(read_mesh(mesh), lambda text: note(f"{mesh}: {text}"))
    defects = result["defects"]
    faces = f"{result['faces']:,} triangles" if result["faces"] else "no faces (a point cloud)"
    lines = [
        f"{mesh}: {result['vertices']:,} vertices, {faces}.",
        f"Size {' × '.join(f'{side:.4g}' for side in result['size'])}; area {result['area']:.4g}.",
        "Defects:" if defects else "No defects.",
        *(f"  {name}: {count:,} ({HANDLING[name]})" for name, count in defects.items()),
    ]
    show(result, lines, as_json)
