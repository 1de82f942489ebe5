import numpy as np
from numpy.testing import assert_allclose

import crispgraph as cg
from crispgraph.report.mesh_colours import shared_colours
from crispgraph.shapes.matching.placing import BEARING_WEIGHT, view_costs
from crispgraph.shapes.matching.sketch import sketch_of
from crispgraph.shapes.synthetic import creatures, sphere


def test_a_spheres_distances_are_arcs_and_its_bearings_have_length_one():
    ball = sphere(2000)
    sketch = sketch_of(ball)
    centres = ball.vertices[sketch.centres]
    angles = np.arccos((centres @ centres.T).clip(-1, 1))
    assert_allclose(sketch.distances, angles / np.sqrt(4 * np.pi), atol=0.03)
    assert abs(np.median(abs(sketch.bearings[(angles > 0.5) & (angles < 2.5)])) - 1) < 0.2
    assert_allclose(sketch.areas.sum(), 1, rtol=1e-5)
    assert not sketch.is_rim.any()


def test_view_costs_equal_their_formula():
    sketch, random = sketch_of(sphere(60)), np.random.default_rng(0)
    images, weights = random.integers(60, size=5), random.dirichlet(np.ones(5))
    distances, bearings = random.random(5), np.exp(6j * random.random(5))
    turned = np.exp(1j * np.linspace(0, 7, 2000))[:, None, None] * sketch.bearings[:, images]
    expected = (distances - sketch.distances[:, images]) ** 2 / (distances + 0.15) @ weights
    expected += BEARING_WEIGHT * (abs(bearings - turned) ** 2 @ weights).min(axis=0)
    found = view_costs(distances[None], bearings[None], weights[None], sketch, images)
    assert_allclose(found[0], expected, atol=1e-5)


def test_farthest_points_spread_out_and_own_their_surroundings():
    ball = sphere(1000)
    chosen, nearest = ball.farthest_points(20)
    cosines = ball.vertices @ ball.vertices[chosen].T
    assert cosines[chosen[1], 0] < -0.95 and np.array_equal(nearest[chosen], range(20))
    assert np.mean(nearest == cosines.argmax(axis=1)) > 0.85
    assert sorted(sphere(10).farthest_points(20)[0]) == list(range(10))


def test_a_cloud_does_not_join_two_balls_that_are_near():
    ball = sphere(200).vertices
    triangles = cg.Mesh(np.vstack([ball, ball + np.array([2.4, 0, 0])])).triangles
    assert not np.ptp(triangles // 200, axis=1).any()


def test_a_label_has_one_colour_on_every_mesh():
    meshes, _ = creatures(2, 200, remeshed=False)
    upside_down = cg.Mesh(meshes[1].vertices * [-1, -1, 1], meshes[1].faces)
    first, second = shared_colours([meshes[0], upside_down], [np.arange(200)] * 2)
    assert np.array_equal(first, second) and len(np.unique(first, axis=0)) == 200
