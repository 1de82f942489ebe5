import numpy as np
import pytest
from numpy.testing import assert_allclose

import crispgraph as cg
from crispgraph.cli.meshes.inspect import HANDLING
from crispgraph.formats.meshes.files import MESH_SUFFIXES
from crispgraph.shapes.synthetic import sphere

BALL = sphere(60)
POINTS, FACES = BALL.vertices, BALL.faces


@pytest.mark.parametrize(
    ("vertices", "faces", "defects"),
    [
        (POINTS, FACES, {}),
        (np.vstack([POINTS, [9, 9, 9]]), FACES, {"unused vertices": 1}),
        (POINTS, np.vstack([FACES, [0, 0, 1]]), {"faces without area": 1}),
        (POINTS, np.vstack([FACES, FACES[:3, ::-1]]), {"repeated faces": 3}),
        (POINTS, np.vstack([FACES[:5, ::-1], FACES[5:]]), {"flipped faces": 5}),
        (POINTS, FACES[:, ::-1], {"inside-out parts": 1}),
        (
            np.vstack([POINTS, POINTS[FACES.ravel()]]),
            60 + np.arange(FACES.size).reshape(-1, 3),
            {"unused vertices": 60, "vertices split at seams": FACES.size - 60},
        ),
    ],
)
def test_defects_are_named_and_change_no_result(vertices, faces, defects):
    mesh = cg.Mesh(vertices, faces)
    assert mesh.defects() == defects and set(defects) <= set(HANDLING)
    assert_allclose(mesh.spectrum(10).eigenvalues, BALL.spectrum(10).eigenvalues, atol=1e-9)
    assert_allclose(mesh.heat_signature()[:60], BALL.heat_signature())
    assert_allclose(mesh.frames[:60, 2], BALL.frames[:, 2])
    assert_allclose(mesh.geodesic_distance(3)[:60], BALL.geodesic_distance(3))


def test_topological_defects(sheet):
    assert cg.Mesh(POINTS, FACES[1:]).defects() == {"boundaries": 1}
    tie = cg.Mesh([[0, 0], [1, 1], [1, -1], [-1, 1], [-1, -1]], [[0, 1, 2], [0, 3, 4]])
    assert tie.defects() == {"boundaries": 1, "non-manifold vertices": 1}
    fin = cg.Mesh([*np.eye(3), [0, 0, 0], [1, 1, 1]], [[0, 1, 2], [0, 1, 3], [0, 1, 4]])
    assert fin.defects() == {"boundaries": 1, "non-manifold edges": 1}
    band = cg.Mesh(sphere(5).vertices, (np.arange(5)[:, None] + [0, 1, 2]) % 5)
    assert band.defects()["one-sided parts"] == 1
    assert cg.Mesh([[0, 0], [1, 0], [0.5, 0.001]], [[0, 1, 2]]).defects()["slivers"] == 1
    assert cg.Mesh(np.vstack([POINTS, POINTS[:4]])).defects() == {"repeated points": 4}


def test_a_sheet_keeps_the_side_that_its_file_gives(sheet):
    points = sheet(6).vertices
    points[:, 2] = (points**2).sum(axis=1) / 4
    assert (cg.Mesh(points, sheet(6).faces).frames[:, 2, 2] > 0).all()
    assert (cg.Mesh(points, sheet(6).faces[:, ::-1]).frames[:, 2, 2] < 0).all()


def test_small_parts_can_be_set_aside():
    specked = cg.Mesh(np.vstack([POINTS, POINTS / 20 + 2]), np.vstack([FACES, FACES + 60]))
    assert specked.defects() == {"extra parts": 1}
    assert specked.spectrum(3).eigenvalues[1] == 0
    assert_allclose(specked.without_small_parts().heat_signature()[:60], BALL.heat_signature())
    assert BALL.without_small_parts() is BALL


def test_every_real_mesh_works_with_default_settings(shared_data):
    paths = [p for p in (shared_data / "meshes").iterdir() if p.suffix.lower() in MESH_SUFFIXES]
    assert len(paths) >= 14
    for path in paths:
        mesh = cg.read_mesh(path)
        k = 8 if mesh.n_vertices > 5000 else 100
        values, vectors = (s := mesh.spectrum_up_to(k)).eigenvalues, s.eigenvectors
        assert (values == 0).sum() == 1 + mesh.defects().get("extra parts", 0), path
        assert_allclose(mesh.dirichlet_energy(vectors), values, rtol=1e-6, atol=1e-6 * values[-1])
        assert (mesh.heat_signature(k=k) > 0).all() and np.isfinite(mesh.wave_signature(k=k)).all()
        polar, points = mesh.polar_coordinates(), mesh.vertices[mesh.surface.stand_ins]
        chords = np.linalg.norm(points[polar.centres] - points[polar.neighbours], axis=1)
        assert (polar.rho >= chords * (1 - 1e-9)).all() and np.isfinite(polar.theta).all(), path
