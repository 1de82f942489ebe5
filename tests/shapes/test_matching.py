from types import SimpleNamespace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

import crispgraph as cg
from crispgraph.shapes import evaluation, nearest
from crispgraph.shapes.evaluation import PairResult, geodesic_errors
from crispgraph.shapes.labels import label_centres
from crispgraph.shapes.matching.correspondence import correspondence
from crispgraph.shapes.synthetic import creatures, sphere


def test_untrained_matching_tells_left_from_right():
    assert cg.ShapeMatcher().evaluate(*creatures(3, 800))["mean_error"] < 0.025


def test_landmarks_decide_among_symmetries():
    ball = cg.Mesh(sphere(600).vertices * [1, 1.5, 2.2], sphere(600).faces)
    turned = KDTree(ball.vertices).query(ball.vertices * [-1, 1, -1])[1]
    marks = [0, 150, 301, 450, 599]
    for truth in (np.arange(600), turned):
        found = cg.ShapeMatcher().match(ball, ball, landmarks=np.c_[marks, truth[marks]])
        assert np.array_equal(found[marks], truth[marks])
        assert geodesic_errors(ball, found, truth).mean() < 0.04


def test_refinement_repairs_a_noisy_map():
    (source, target), _ = creatures(2, 600, remeshed=False)
    random, truth = np.random.default_rng(0), np.arange(600)
    noisy = np.where(random.random(600) < 0.4, random.integers(600, size=600), truth)
    rows = {source: target.vertices[noisy], target: target.vertices}
    assert np.array_equal(correspondence(source, target, rows.get, refine=False).matches, noisy)
    found = correspondence(source, target, rows.get)
    assert found.method == "geometry"
    assert geodesic_errors(target, found.matches, truth).mean() < 0.02


def test_a_sound_map_from_a_model_is_kept():
    (source, target), _ = creatures(2, 600, remeshed=False)
    found = correspondence(source, target, lambda mesh: target.vertices)
    assert found.method == "model" and np.array_equal(found.matches, np.arange(600))


def test_a_moved_and_renumbered_copy_is_matched_exactly():
    (mesh,), random = creatures(1, 600)[0], np.random.default_rng(0)
    order = random.permutation(600)
    points = 1e3 * Rotation.random(random_state=random).apply(mesh.vertices) + 7
    found = correspondence(cg.Mesh(points[order], np.argsort(order)[mesh.faces]), mesh)
    assert np.array_equal(found.matches, order) and found.quality > 0.99


@pytest.fixture(scope="module")
def amputee():
    """A creature without a leg and at another size, a whole one, and the vertices that remain."""
    (first, whole), _ = creatures(2, 1500, remeshed=False)
    is_kept = first.vertices @ [0.55, -1, 0.2] < 1.1
    faces = first.faces[is_kept[first.faces].all(axis=1)]
    kept = np.unique(faces)
    return cg.Mesh(5 * first.vertices[kept], np.searchsorted(kept, faces)), whole, kept


def test_a_part_finds_its_place_on_the_whole(amputee):
    part, whole, kept = amputee
    found = correspondence(part, whole)
    assert geodesic_errors(whole, found.matches, kept).mean() < 0.02
    assert found.has_counterpart.all() and found.quality > 0.8


def test_what_the_target_lacks_is_marked_and_still_matched(amputee):
    part, whole, kept = amputee
    found, is_gone = correspondence(whole, part), ~np.isin(np.arange(1500), kept)
    assert geodesic_errors(part, found.matches[kept], np.arange(len(kept))).mean() < 0.02
    assert np.average(found.has_counterpart, weights=whole.mass * is_gone) < 0.15
    assert found.has_counterpart[kept].mean() > 0.98 and found.matches.max() < len(kept)
    assert not found.vertex_quality[~found.has_counterpart].any() and not found.is_poor


def test_unlike_shapes_give_a_poor_map():
    creature, ball = creatures(1, 600)[0][0], sphere(600)
    rod = cg.Mesh(ball.vertices * [1, 1, 12], ball.faces)
    assert correspondence(creature, rod).is_poor and correspondence(ball, creature).is_poor


def test_quality_falls_with_the_error_and_where_it_is():
    (source, target), _ = creatures(2, 600, remeshed=False)
    offsets = np.random.default_rng(0).normal(size=(600, 3))

    def shaken(by):
        rows = {source: target.vertices + by * offsets, target: target.vertices}
        return correspondence(source, target, rows.get, refine=False)

    assert (np.diff([shaken(by).quality for by in (0, 0.1, 0.2, 0.4, 0.8)]) < 0).all()
    is_shaken = source.vertices[:, 0] > 1
    qualities = shaken(0.8 * is_shaken[:, None]).vertex_quality
    assert np.median(qualities[is_shaken]) < 0.3 < 0.9 < np.median(qualities[~is_shaken])


def test_every_vertex_is_matched_and_only_to_the_surface():
    ball = sphere(40)
    strays = cg.Mesh(np.vstack([ball.vertices, 2 * ball.vertices]) * [1, 2, 3], ball.faces)
    found = cg.ShapeMatcher().match(strays, strays)
    assert len(found) == 80 and found.max() < 40
    triangle = cg.Mesh(np.eye(3), [[0, 1, 2]])
    assert set(cg.ShapeMatcher().match(strays, triangle)) <= {0, 1, 2}


@pytest.mark.parametrize(
    ("landmarks", "message"),
    [
        ([1, 2], "shape"),
        ([[0, 40]], "target landmarks .* out of range"),
        ([[3, 1], [3, 2]], "vertex 3 to two places"),
    ],
)
def test_bad_landmarks(landmarks, message):
    with pytest.raises(cg.InputError, match=message):
        cg.ShapeMatcher().match(sphere(50), sphere(40), landmarks)


def test_nearest_equals_a_tree_and_nearly_so_by_cells(monkeypatch):
    random = np.random.default_rng(0)
    keys = np.sin(sphere(3000).vertices @ random.normal(size=(3, 20))) + 1000
    queries = keys[::3] + random.normal(0, 0.02, (1000, 20))
    truth = KDTree(keys).query(queries)[1]
    assert np.mean(nearest.nearest(queries, keys) == truth) > 0.998
    monkeypatch.setattr(nearest, "MOST_EXACT_PAIRS", 0)
    assert np.mean(nearest.nearest(queries, keys) == truth) > 0.99


def test_errors_are_geodesic_and_free_of_scale():
    ball = cg.Mesh(50 * sphere(1500).vertices, sphere(1500).faces)
    angle = np.arccos(ball.vertices[0] @ ball.vertices[700] / 2500)
    expected = [0, angle / np.sqrt(4 * np.pi)]
    assert_allclose(geodesic_errors(ball, [5, 700], [5, 0]), expected, rtol=0.005)


def test_the_curve_weighs_pairs_equally():
    found = SimpleNamespace(quality=1.0)
    pairs = [PairResult(0, 1, found, None, np.array(e)) for e in ([0, 0.049, 0.3, 0.051], [0.0])]
    summary = evaluation.summary_of(pairs)
    assert (summary["exact"], summary["mean_error"]) == (0.625, pytest.approx(0.05))
    curve = dict(zip(*summary["curve"].values(), strict=True))
    assert (curve[0.05], curve[0.25]) == (0.75, 0.875)


def test_a_label_on_many_vertices_stands_at_their_middle():
    line = cg.Mesh(np.outer(range(6), [1, 0]))
    known, vertices = label_centres(line, np.array([7, 7, 7, -1, 2, -1]))
    assert (known.tolist(), vertices.tolist()) == ([2, 7], [4, 1])
