import numpy as np
import potpourri3d
import pytest
from numpy.testing import assert_allclose

import crispgraph as cg
from crispgraph.mesh import polar as polar_module
from crispgraph.shapes.synthetic import creatures, sphere


def offsets_in_frames(mesh, polar, vectors):
    x, y = np.einsum("etd,ed->te", mesh.frames[polar.centres, :2], vectors)
    return x + 1j * y


@pytest.mark.parametrize("shake", [0, 0.3])
def test_plane_is_exact(sheet, shake):
    mesh = sheet(15, shake)
    polar, points = mesh.polar_coordinates(0.3), mesh.vertices
    expected = offsets_in_frames(mesh, polar, points[polar.neighbours] - points[polar.centres])
    assert_allclose(polar.rho * np.exp(1j * polar.theta), expected, atol=1e-5)
    distances = np.linalg.norm(points[:, None] - points, axis=2)
    assert len(polar.rho) == (distances <= 0.3).sum()
    assert_allclose(mesh.geodesic_distance([0, 100]), distances[[0, 100]], atol=1e-7)


def test_cylinder_has_the_coordinates_of_the_sheet_it_unrolls_to(sheet):
    flat, side = sheet(25), 25
    around, along = 2 * np.pi * flat.vertices[:, 0], flat.vertices[:, 1]
    radius = 1 / (2 * (side - 1) * np.sin(np.pi / (side - 1)))
    points = np.column_stack([radius * np.cos(around), radius * np.sin(around), along])
    tube = cg.Mesh(points.round(12), flat.faces)
    assert tube.defects() == {"vertices split at seams": side, "boundaries": 2}
    polar = tube.polar_coordinates(0.2)
    for vertex in (12, 3 * side, 11 * side + 5):
        neighbours, rho, theta = polar.patch(vertex)
        x, y, _ = (flat.vertices[neighbours] - flat.vertices[vertex]).T
        expected, found = x - x.round() + 1j * y, rho * np.exp(1j * theta)
        assert_allclose(found * (expected[1] / found[1]), expected, atol=1e-5)
        assert_allclose(rho, abs(expected), atol=1e-7)


def test_sphere_converges_to_its_logarithmic_map():
    errors = []
    for count in (500, 2000):
        mesh = sphere(count)
        polar, points = mesh.polar_coordinates(0.5), mesh.vertices
        ends = points[polar.centres], points[polar.neighbours]
        rho = np.arccos(np.clip((ends[0] * ends[1]).sum(axis=1), -1, 1))
        theta = np.angle(offsets_in_frames(mesh, polar, ends[1] - ends[0]))
        errors.append(abs(polar.rho * polar.bearings - rho * np.exp(1j * theta)).mean())
    assert errors[1] < 1e-3 and errors[1] < errors[0] / 2
    far = np.arccos(np.clip(points @ points[7], -1, 1))
    assert abs(mesh.geodesic_distance(7) - far).mean() < 0.015
    assert abs(cg.Mesh(points).geodesic_distance(7) - far).mean() < 0.015


def test_agrees_with_the_vector_heat_methods_log_map():
    mesh = creatures(1, 3000)[0][0]
    polar = mesh.polar_coordinates(0.4)
    solver = potpourri3d.MeshVectorHeatSolver(mesh.vertices, mesh.faces)
    errors = []
    for vertex in range(0, 3000, 250):
        neighbours, rho, theta = polar.patch(vertex)
        ours, theirs = (
            rho * np.exp(1j * theta),
            solver.compute_log_map(vertex)[neighbours] @ [1, 1j],
        )
        turn = np.exp(1j * np.angle(theirs @ ours.conj()))
        errors.append(abs(ours * turn - theirs).mean() / 0.4)
    assert np.mean(errors) < 0.02


def test_paths_go_round_a_hole(sheet):
    full = sheet(21)
    middles = full.vertices[full.faces].mean(axis=1)
    corner = cg.Mesh(full.vertices, full.faces[(middles[:, :2] < 0.5).any(axis=1)])
    assert corner.geodesic_distance(20 * 21 + 10, 10 * 21 + 20) == pytest.approx(1, rel=0.03)


def test_pairs_equal_whole_rows_and_parts_are_infinitely_far():
    mesh, random = creatures(1, 500)[0][0], np.random.default_rng(0)
    sources, targets = random.integers(20, size=60), random.integers(500, size=60)
    rows = mesh.geodesic_distance(np.arange(20))
    assert_allclose(mesh.geodesic_distance(sources, targets), rows[sources, targets], rtol=1e-3)
    two = cg.Mesh(np.vstack([np.eye(3), np.eye(3) + 5]), [[0, 1, 2], [3, 4, 5]])
    assert two.geodesic_distance(0, [0, 1, 4]).tolist() == [0, np.sqrt(2), np.inf]


def test_pieces_join_up(monkeypatch):
    whole = sphere(200).polar_coordinates()
    monkeypatch.setattr(polar_module, "ENTRIES_AT_ONCE", 100)
    pieces = sphere(200).polar_coordinates()
    for name in ("starts", "neighbours", "rho", "bearings"):
        assert np.array_equal(getattr(whole, name), getattr(pieces, name))


@pytest.mark.parametrize("radius", [0, -1, np.nan, [1, 2], "wide"])
def test_bad_radius(radius):
    with pytest.raises(cg.InputError, match="positive number"):
        sphere(50).polar_coordinates(radius)


def test_bad_vertices():
    with pytest.raises(cg.InputError, match="out of range"):
        sphere(50).geodesic_distance(50)
    with pytest.raises(cg.InputError, match="cannot pair"):
        sphere(50).geodesic_distance([1, 2], [1, 2, 3])
