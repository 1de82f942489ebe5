"""Operators on meshes. Each side starts from the vertices and faces."""

from functools import partial

import numpy as np
import potpourri3d
import robust_laplacian
from scipy import sparse
from scipy.sparse.linalg import eigsh

import crispgraph as cg
from benchmarks.everything import inputs
from benchmarks.everything.graphs import EIGENPAIRS, eigenvector_work
from benchmarks.everything.table import Case, Work
from benchmarks.everything.timing import Cost, elapsed, shared

SOURCES, SAMPLED_VERTICES, LARGE_PATCH, BYTES_AN_ENTRY = 10, 30, 100, 28


def operators(points, faces):
    new, count = partial(cg.Mesh, points, faces), len(points)
    case = partial(Case, size=count, unit="vertices")
    sources = np.arange(SOURCES) * (count // SOURCES)

    def cotangents():
        areas = sparse.diags_array(potpourri3d.vertex_areas(points, faces))
        return potpourri3d.cotan_laplacian(points, faces), areas

    def their_spectrum():
        stiffness, mass = cotangents()
        return eigsh(stiffness.tocsc(), EIGENPAIRS, mass, sigma=-1e-6)

    def heat_method():
        solver = potpourri3d.MeshHeatMethodDistanceSolver(points, faces, use_robust=False)
        return [solver.compute_distance(source) for source in sources]

    def calculus():
        mesh = new()
        return mesh.divergence(mesh.gradient(points))

    robust = partial(robust_laplacian.mesh_laplacian, points, faces)
    yield case(
        "`laplacian`",
        ours=lambda: new().laplacian(),
        peers={"potpourri3d": cotangents, "robust_laplacian": robust},
        work=Work(bytes_moved=points.nbytes + faces.nbytes + 12 * 7 * count),
    )
    laplacian = {"potpourri3d's Laplacian": cotangents}
    yield case("`gradient` and `divergence`", ours=calculus, peers=laplacian)
    yield case("`defects`", ours=lambda: new().defects(), peers=laplacian)
    yield case(
        "`laplacian` of a point cloud",
        ours=lambda: cg.Mesh(points).laplacian(),
        peers={"robust_laplacian": partial(robust_laplacian.point_cloud_laplacian, points)},
    )
    yield case(
        f"`spectrum({EIGENPAIRS})`",
        ours=lambda: new().spectrum(EIGENPAIRS),
        peers={"potpourri3d and `eigsh`, shift-invert": their_spectrum},
        work=eigenvector_work(count, EIGENPAIRS),
    )
    yield case(
        f"`geodesic_distance`, {SOURCES} sources",
        ours=lambda: new().geodesic_distance(sources),
        peers={"potpourri3d's heat method": heat_method},
        work=Work(bytes_moved=SOURCES * (points.nbytes + faces.nbytes)),
    )


def log_maps(points, faces):
    """The cost of a log map from every vertex, at the pace of a sample. The set-up is free."""
    solver = potpourri3d.MeshVectorHeatSolver(points, faces)
    solver.compute_log_map(0)
    sample = np.linspace(0, len(points) - 1, SAMPLED_VERTICES).astype(int)
    taken = elapsed(lambda: [solver.compute_log_map(vertex) for vertex in sample])
    return Cost(taken * len(points) / len(sample))


def polar(job, points, faces, radius, peers):
    entries = []
    return Case(
        f"`polar_coordinates`, {job}",
        len(points),
        "vertices",
        lambda: entries.append(len(cg.Mesh(points, faces).polar_coordinates(radius).rho)),
        peers,
        note=lambda: f"{entries[-1] / len(points):.0f} vertices a patch",
    )


def cases(folder):
    inputs.warm_large_spectra()
    for count in inputs.VERTICES:
        [mesh], _ = inputs.bodies(1, count)
        yield from operators(mesh.vertices, mesh.faces.copy())
    [mesh], _ = inputs.bodies(1, inputs.VERTICES[0])
    arrays, usual = (mesh.vertices, mesh.faces.copy()), mesh.polar_coordinates()
    wider = usual.radii * np.sqrt(LARGE_PATCH * mesh.n_vertices / len(usual.rho))
    peers = {"potpourri3d's log map from each vertex": shared(partial(log_maps, *arrays))}
    for job, radii in {"default": None, "wide": wider}.items():
        case = polar(job, *arrays, radii, peers)
        case.work = Work(bytes_moved=BYTES_AN_ENTRY * len(mesh.polar_coordinates(radii).rho))
        yield case
    for count in (10**4, 10**5, 10**6):
        yield polar("default, on a torus", *inputs.torus(count), None, {})
