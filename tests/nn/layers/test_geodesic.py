import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose
from scipy.spatial import ConvexHull
from scipy.spatial.transform import Rotation

import crispgraph as cg
from crispgraph.mesh.alignment import aligned_patches
from crispgraph.nn.layers import geodesic
from crispgraph.shapes.synthetic import creatures, sphere

LAYERS = [cg.nn.GeodesicConv, cg.nn.GeodesicMoNetConv]


def symmetric_ball():
    """Full of ties: mirror planes, equal eigenvalues, and points with no uphill."""
    cube = np.stack(np.mgrid[-3:4, -3:4, -3:4], axis=-1).reshape(-1, 3)
    points = cube[abs(cube).sum(axis=1) == 3] * 1.0
    points /= np.linalg.norm(points, axis=1, keepdims=True)
    return cg.Mesh(points, ConvexHull(points).simplices)


MESHES = {
    "creature": creatures(1, 200)[0][0],
    "symmetric": symmetric_ball(),
    "open": cg.Mesh(sphere(150).vertices * [1, 2, 3], sphere(150).faces[20:]),
}


def inputs(layer_type, mesh, **options):
    generator = torch.Generator().manual_seed(0)
    signal = torch.randn(mesh.n_vertices, 3, generator=generator, dtype=torch.float64)
    return layer_type(3, 4, generator=generator, **options).double(), signal


@pytest.mark.parametrize("layer_type", LAYERS)
@pytest.mark.parametrize("name", MESHES)
@pytest.mark.parametrize("radius", [None, 0.3])
def test_rigid_motion_scale_and_renumbering_change_nothing(layer_type, name, radius):
    mesh, random = MESHES[name], np.random.default_rng(1)
    layer, signal = inputs(layer_type, mesh, radius=radius)
    order = random.permutation(mesh.n_vertices)
    points = 40 * Rotation.random(random_state=random).apply(mesh.vertices) + 7
    faces = np.roll(random.permutation(np.argsort(order)[mesh.faces]), 1, axis=1)
    moved = layer(signal[order], cg.Mesh(points[order], faces))
    assert_allclose(moved.detach(), layer(signal, mesh)[order].detach(), atol=1e-5)


@pytest.mark.parametrize("layer_type", LAYERS)
def test_a_mirror_does_change_the_output(layer_type):
    mesh = MESHES["creature"]
    layer, signal = inputs(layer_type, mesh)
    mirrored = layer(signal, cg.Mesh(mesh.vertices * [-1, 1, 1], mesh.faces))
    assert (mirrored - layer(signal, mesh)).abs().mean() > 0.05


def test_monet_equals_its_formula():
    mesh = MESHES["creature"]
    layer, signal = inputs(cg.nn.GeodesicMoNetConv, mesh, terms=3)
    layer.gaussians.whitening.data += torch.tensor([[0, 0.7], [-0.2, 0]])
    weights = {name: value.numpy() for name, value in layer.state_dict().items()}
    patches, expected = aligned_patches(mesh, None), signal.numpy() @ weights["root"].T
    u = np.column_stack(
        [(patches.rho * patches.bearings).real, (patches.rho * patches.bearings).imag]
    )
    for k, (mean, root) in enumerate(
        zip(weights["gaussians.means"], weights["gaussians.whitening"], strict=True)
    ):
        operator = patches.weights.copy()
        operator.data *= 3 * np.exp(
            -0.5 * np.einsum("ei,ij,ej->e", u - mean, root @ root.T, u - mean)
        )
        expected += operator @ signal.numpy() @ weights["weight"][:, k].T
    assert_allclose(layer(signal, mesh).detach(), expected, atol=1e-9)


def test_geodesic_cnn_equals_its_formula():
    mesh = MESHES["creature"]
    layer, signal = inputs(cg.nn.GeodesicConv, mesh, rings=2, sectors=4)
    patches = aligned_patches(mesh, None)
    bins, integrals = geodesic.polar_bins(patches, 2, 4), []
    assert_allclose(bins.sum(axis=1), 1)
    for column in bins.T:
        operator = patches.weights.copy()
        operator.data *= 8 * column
        integrals.append(operator @ signal.numpy())
    filters = layer.weight.detach().numpy().reshape(4, 2, 4, 3)
    integrals = np.reshape(integrals, (2, 4, -1, 3))
    turned = [np.einsum("rtvi,orti->vo", np.roll(integrals, s, axis=1), filters) for s in range(4)]
    assert_allclose(layer(signal, mesh).detach(), np.max(turned, axis=0), atol=1e-9)


def test_bins_hold_their_own_centres():
    rho, bearings = np.array([0.25, 0.75, 0.75, 0]), np.array([1, 1j, -1j, 0])
    bins = geodesic.polar_bins(geodesic.AlignedPatches(None, rho, bearings), 2, 4)
    assert_allclose(bins, [*np.eye(8)[[0, 5, 7]], [0.25] * 4 + [0] * 4], atol=1e-12)


@pytest.mark.parametrize("layer_type", LAYERS)
def test_gradients_and_batches(layer_type):
    mesh = sphere(12)
    layer, signal = inputs(layer_type, cg.Mesh(mesh.vertices * [1, 2, 3], mesh.faces))
    mesh = cg.Mesh(mesh.vertices * [1, 2, 3], mesh.faces)
    names, values = zip(*layer.named_parameters(), strict=True)

    def output(signal, *weights):
        return torch.func.functional_call(
            layer, dict(zip(names, weights, strict=True)), (signal, mesh)
        )

    assert torch.autograd.gradcheck(output, (signal.requires_grad_(), *values), fast_mode=True)
    batch = layer(torch.stack([signal, 2 * signal]), mesh)
    assert_allclose(batch[1].detach(), layer(2 * signal, mesh).detach())


@pytest.mark.parametrize("layer_type", LAYERS)
def test_wrong_arguments_are_named(layer_type):
    with pytest.raises(cg.InputError, match="a row for each vertex"):
        layer_type(3, 4)(torch.ones(11, 3), sphere(12))
    with pytest.raises(cg.InputError, match="A Mesh is needed"):
        layer_type(3, 4)(torch.ones(2, 3), cg.Graph.from_edges([(0, 1)]))
