import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation
from sklearn.base import clone

import crispgraph as cg
from crispgraph.shapes.evaluation import geodesic_errors
from crispgraph.shapes.learning.trainer import SAMPLE, priority_sample
from crispgraph.shapes.nearest import nearest
from crispgraph.shapes.synthetic import creatures, sphere
from crispgraph.training import checkpoint


@pytest.fixture(scope="module")
def matcher(herd):
    return cg.ShapeMatcher(steps=120).fit(*herd)


def disguise(mesh):
    """The mesh moved and renumbered, and the old number of each vertex."""
    random = np.random.default_rng(0)
    order = random.permutation(mesh.n_vertices)
    points = 100 * Rotation.random(random_state=random).apply(mesh.vertices) + 5
    return cg.Mesh(points[order], np.argsort(order)[mesh.faces]), order


def test_default_matches_new_triangulations(matcher, strangers):
    assert matcher.evaluate(*strangers)["mean_error"] < 0.05
    assert matcher.evaluate(*strangers, refine=True)["mean_error"] < 0.06
    mesh, labels = strangers[0][0], strangers[1][0]
    assert geodesic_errors(sphere(300), matcher.predict(mesh), labels).mean() < 0.04


@pytest.mark.parametrize("is_cloud", [False, True])
def test_default_matches_finer_meshes_and_point_clouds(matcher, is_cloud):
    (fine,), _ = creatures(1, 1500, seed=3, remeshed=False)
    (coarse,), _ = creatures(1, 300, seed=3, remeshed=False)
    found = matcher.match(cg.Mesh(fine.vertices) if is_cloud else fine, coarse)
    assert geodesic_errors(coarse, found, nearest(fine.vertices, coarse.vertices)).mean() < 0.1


def test_siamese_descriptors_beat_the_signatures(herd, strangers):
    model = cg.ShapeMatcher(objective="siamese", steps=120).fit(*herd)
    (source, target, _), (labels, target_labels, _) = strangers
    truth = nearest(sphere(300).vertices[labels], sphere(300).vertices[target_labels])

    def error(describe):
        return geodesic_errors(target, nearest(describe(source), describe(target)), truth).mean()

    signatures = min(error(cg.Mesh.heat_signature), error(cg.Mesh.wave_signature))
    assert error(model.transform) < 0.7 * signatures
    with pytest.raises(cg.InputError, match="no template"):
        model.predict(source)


@pytest.mark.parametrize("architecture", ["monet", "geodesic"])
def test_patch_networks_find_exact_vertices_whatever_the_pose_and_numbering(architecture):
    meshes, _ = creatures(7, 200, remeshed=False)
    model = cg.ShapeMatcher(architecture, steps=100).fit(meshes[:6])
    moved, order = disguise(meshes[6])
    assert np.mean(model.predict(moved) == order) > 0.85
    assert np.mean(model.match(moved, meshes[0]) == order) > 0.85
    assert_allclose(model.transform(moved), model.transform(meshes[6])[order], atol=1e-3)


def test_default_is_intrinsic(matcher, strangers):
    moved, order = disguise(mesh := strangers[0][0])
    assert_allclose(matcher.transform(moved), matcher.transform(mesh)[order], atol=1e-4)
    assert np.array_equal(matcher.match(moved, mesh), order)


def test_a_few_labels_with_any_numbers_are_enough(herd, strangers):
    def few(labels):
        return [np.where(some % 5 == 0, 1000 * some, -1) for some in labels]

    model = cg.ShapeMatcher(steps=100).fit(herd[0], few(herd[1]))
    assert set(model.predict(strangers[0][0])) <= set(range(0, 300_000, 5000))
    assert model.score(strangers[0], few(strangers[1])) > -0.07


@pytest.mark.parametrize("objective", ["labelling", "siamese"])
def test_resumed_training_equals_unbroken(objective, herd, tmp_path, monkeypatch):
    monkeypatch.setattr(checkpoint, "SECONDS_BETWEEN_SAVES", 0)
    model, path, seen = cg.ShapeMatcher(objective=objective, steps=6), tmp_path / "state", []

    def interrupt(done, total):
        if done == total - 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        clone(model).fit(*herd, checkpoint=path, progress=interrupt)
    with pytest.raises(cg.InputError):
        clone(model).fit(herd[0][1:], herd[1][1:], checkpoint=path)
    resumed = clone(model).fit(*herd, checkpoint=path, progress=lambda done, _: seen.append(done))
    assert seen[6:] == [10, 11, 12] and not path.exists()
    assert np.array_equal(resumed.transform(herd[0][0]), model.fit(*herd).transform(herd[0][0]))


def test_samples_favour_labels_and_estimate_areas_without_bias():
    random = np.random.default_rng(0)
    sizes, wanted = random.exponential(size=20_000), np.arange(20_000) < 2000
    samples = [priority_sample(sizes, wanted, 1 - random.random(20_000)) for _ in range(30)]
    assert {len(set(vertices)) for vertices, _ in samples} == {SAMPLE}
    assert 0.4 < np.mean([wanted[vertices] for vertices, _ in samples]) < 0.55
    totals = [weights[wanted[vertices]].sum() for vertices, weights in samples]
    assert np.mean(totals) == pytest.approx(sizes[wanted].sum(), rel=0.02)


def test_bad_training_input_is_named(herd):
    meshes, labels = herd
    for settings, arguments, message in [
        ({}, (meshes, [*labels[:5], labels[5][1:]]), r"Mesh 5 has 300 vertices, .* \(299,\)"),
        ({}, (meshes, labels[1:]), "6 meshes but 5"),
        ({}, (meshes, [some - 2 for some in labels]), "labels of mesh . have the index -2"),
        ({}, (meshes, [0 * some - 1 for some in labels]), "fewer than two"),
        ({}, ([sphere(20), sphere(30)],), "need labels"),
        ({}, ([], []), "at least one Mesh"),
        ({}, (["cat.ply"], [[0]]), "A Mesh is needed"),
        ({"objective": "siamese"}, (meshes[:1], labels[:1]), "two meshes"),
        ({"architecture": "gcn"}, herd, "Choose from diffusion"),
        ({"steps": 0}, herd, "at least 1"),
    ]:
        with pytest.raises(cg.InputError, match=message):
            cg.ShapeMatcher(**settings).fit(*arguments)


def test_held_out_meshes_are_scored_and_never_train(herd):
    model = cg.ShapeMatcher(steps=2).fit(*herd, validation=[1, 4])
    assert np.flatnonzero(~model.trained_on(herd[0])).tolist() == [1, 4]
    assert model.validation_score_ == model.score(herd[0][1::3], herd[1][1::3])
    with pytest.raises(cg.InputError, match="at least 2 of the held-out"):
        model.fit(*herd, validation=[1])


def test_meshes_that_trained_are_not_scored(matcher, herd, strangers, tmp_path):
    matcher.save(tmp_path / "model")
    meshes, labels = [herd[0][0], *strangers[0]], [herd[1][0], *strangers[1]]
    assert cg.load(tmp_path / "model").trained_on(meshes).tolist() == [True, False, False, False]
    counts = {"copies": 1, "left_out": 1}
    assert matcher.evaluate(meshes, labels) == matcher.evaluate(*strangers) | counts


@pytest.mark.parametrize("setting", [{"steps": 0}, {"random_state": -1}, {"architecture": []}])
def test_settings_out_of_range_are_named(herd, setting):
    with pytest.raises(cg.InputError, match=next(iter(setting))):
        cg.ShapeMatcher(**setting).fit(*herd)
