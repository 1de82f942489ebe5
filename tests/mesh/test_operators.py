import pickle

import numpy as np
import potpourri3d
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import crispgraph as cg
from crispgraph.shapes.synthetic import creatures, sphere

SPHERE_EIGENVALUES = np.repeat([0, 2, 6, 12], [1, 3, 5, 7])


@pytest.fixture(scope="module", params=["mesh", "cloud"])
def creature(request):
    mesh = creatures(1, 400)[0][0]
    return mesh if request.param == "mesh" else cg.Mesh(mesh.vertices)


@pytest.mark.parametrize("is_cloud", [False, True])
def test_sphere_eigenvalues_converge_to_l_times_l_plus_one(is_cloud):
    errors = []
    for count in (300, 1200, 4800):
        mesh = cg.Mesh(sphere(count).vertices) if is_cloud else sphere(count)
        errors.append(abs(mesh.spectrum(16).eigenvalues - SPHERE_EIGENVALUES).max())
    assert errors[2] < 0.05
    # A cloud's triangles overlap by chance, so its steps are uneven.
    assert errors[0] > 2.5 * errors[1] > 2.5**2 * errors[2]
    assert errors[0] > 12 * errors[2]


def test_square_has_the_neumann_eigenvalues(sheet):
    found = sheet(40, shake=0.2).spectrum(6).eigenvalues
    assert_allclose(found, np.pi**2 * np.array([0, 1, 1, 2, 4, 4]), rtol=0.005, atol=1e-9)


def test_stiffness_and_mass_equal_the_peers():
    mesh = creatures(1, 400)[0][0]
    theirs = potpourri3d.cotan_laplacian(mesh.vertices, mesh.faces)
    assert_allclose(mesh.stiffness().toarray(), theirs.toarray(), atol=1e-10)
    assert_allclose(mesh.mass, potpourri3d.vertex_areas(mesh.vertices, mesh.faces))


@given(seed=st.integers(0, 1000), batch=st.sampled_from([None, (), (2,)]))
def test_calculus_identities(creature, seed, batch):
    random, mesh = np.random.default_rng(seed), creature

    def draw(*shape):
        return random.normal(size=shape if batch is None else (*batch, *shape, 3))

    f, g, field = draw(mesh.n_vertices), draw(mesh.n_vertices), draw(len(mesh.triangles), 3)
    assert_allclose(
        mesh.vector_inner(field, mesh.gradient(f)), mesh.inner(-mesh.divergence(field), f)
    )
    delta_f, delta_g = (-mesh.divergence(mesh.gradient(h)) for h in (f, g))
    assert_allclose(delta_f, mesh.laplacian().toarray() @ f, atol=1e-8)
    assert_allclose(mesh.inner(delta_f, g), mesh.inner(f, delta_g))
    assert_allclose(mesh.dirichlet_energy(f), mesh.inner(f, delta_f))


def test_gradient_of_a_linear_function_is_exact(sheet):
    mesh = sheet(7, shake=0.3)
    signal, slope = mesh.vertices @ [2, -3, 0], np.array([2, -3, 0])
    assert_allclose(mesh.gradient(signal) - slope, 0, atol=1e-12)
    assert_allclose(mesh.vertex_gradient(signal), mesh.frames[:, :2] @ slope, atol=1e-12)
    assert mesh.dirichlet_energy(signal) == pytest.approx(13)


@pytest.mark.parametrize("is_cloud", [False, True])
def test_frames_are_rotations_with_outward_normals(is_cloud):
    mesh = cg.Mesh(sphere(900).vertices) if is_cloud else sphere(900)
    assert_allclose(mesh.frames @ mesh.frames.mT - np.eye(3), 0, atol=1e-12)
    assert_allclose(np.linalg.det(mesh.frames), 1)
    assert_allclose(mesh.frames[:, 2], mesh.vertices, atol=0.03)


def test_eigenvectors_are_orthonormal_in_the_mass(creature):
    values, vectors = creature.spectrum(12).eigenvalues, creature.spectrum(12).eigenvectors
    assert_allclose((vectors.T * creature.mass) @ vectors, np.eye(12), atol=1e-9)
    assert_allclose(creature.laplacian() @ vectors, vectors * values, atol=1e-7)


def test_heat_signature_is_the_heat_kernels_diagonal():
    from scipy.linalg import expm

    mesh = creatures(1, 80)[0][0]
    kernel = expm(-0.3 * mesh.laplacian().toarray()) / mesh.mass
    assert_allclose(mesh.heat_signature([0.3])[:, 0], kernel.diagonal())


def test_wave_signatures_are_probability_densities(creature):
    assert_allclose(creature.mass @ creature.wave_signature(20, k=40), 1)
    assert_allclose(sphere(2000).wave_signature(5, k=16), 1 / (4 * np.pi), rtol=0.02)


def test_signatures_need_positive_times_and_counts():
    for times in (0, [], [-1.0], "soon"):
        with pytest.raises(cg.InputError, match="positive times"):
            sphere(50).heat_signature(times)
    with pytest.raises(cg.InputError, match="at least 1"):
        sphere(50).wave_signature(0)


def test_a_mesh_is_immutable_and_pickles():
    points = sphere(50).vertices
    mesh = cg.Mesh(points, sphere(50).faces)
    points[:] = mesh.vertices[:] = 0
    assert pickle.loads(pickle.dumps(mesh)).area == pytest.approx(sphere(50).area)


@pytest.mark.parametrize(
    ("vertices", "faces", "message"),
    [
        ([], None, "empty"),
        ([[0, 0, 0], [1, np.nan, 0], [0, 1, 0]], [[0, 1, 2]], "Vertex 1 .* NaN"),
        (np.eye(3), [[0, 1, 3]], "index 3 in row 0, which is out of range"),
        (np.eye(3), [[0, 1, -1]], "out of range"),
        (np.eye(3), [[0, 1, 1.5]], "whole numbers"),
        (np.eye(4, 3), [[0, 1, 2, 3]], "three vertex indices"),
        (np.eye(4, 3), [[0, 1, 2], [0, 1]], "different lengths"),
        (np.eye(4), None, "x, y and z"),
        (np.zeros((3, 3)), [[0, 1, 2]], "No face .* has an area"),
        (np.eye(3), None, "at least 31"),
        (np.outer(range(50), [1, 2, 3]), None, "not all in a line"),
    ],
)
def test_bad_meshes_are_named(vertices, faces, message):
    with pytest.raises(cg.InputError, match=message):
        cg.Mesh(vertices, faces).spectrum(2)


def test_fields_of_the_wrong_shape_are_named():
    mesh = sphere(50)
    with pytest.raises(cg.InputError, match="each vertex"):
        mesh.gradient(np.ones(49))
    with pytest.raises(cg.InputError, match=r"each of mesh\.triangles"):
        mesh.divergence(np.ones((50, 3)))
    with pytest.raises(cg.InputError, match="different shapes"):
        mesh.inner(np.ones(50), np.ones((50, 1)))
