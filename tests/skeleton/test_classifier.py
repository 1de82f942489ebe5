from dataclasses import replace

import numpy as np
import pytest
import torch
from scipy.spatial.transform import Rotation
from sklearn.model_selection import GridSearchCV, cross_val_score

import crispgraph as cg
from benchmarks.perturbations import AT_TEST_TIME
from benchmarks.protocols import CLIPS_ONLY, PROTOCOLS
from crispgraph.skeleton.learning.connectivity import BASES

TINY = replace(cg.RECIPES["tiny"], spotter_width=0)


def test_five_clips_a_class_are_enough(trained, new_gestures):
    assert trained.score(*new_gestures) >= 0.97


def test_ui_prmd_odd_subjects_against_even(shared_data):
    [(train, test)] = PROTOCOLS["ui-prmd"]()
    model = cg.SkeletonClassifier(CLIPS_ONLY).fit(train.clips, train.labels, train.subjects)
    assert model.score(test.clips, test.labels) >= 0.98


def test_connectivity_is_exactly_crisp(trained):
    operators = trained.connectivity_
    assert operators.shape == (2, 21, 21)
    assert set(np.unique(operators)) == {0, 1}
    assert (operators.sum(axis=1) == 1).all()
    assert cg.nn.orthogonality_error(operators) == 0


@pytest.mark.parametrize("change", AT_TEST_TIME)
def test_changes_at_test_time_cost_little(trained, new_gestures, change):
    clips, labels = new_gestures
    generator = np.random.default_rng(0)
    assert trained.score([AT_TEST_TIME[change](c, generator) for c in clips], labels) >= 0.95


def test_units_and_place_do_not_matter(trained, new_gestures):
    moved = [1000 * clip + 500 for clip in new_gestures[0]]
    expected = trained.predict_proba(new_gestures[0])
    np.testing.assert_allclose(trained.predict_proba(moved), expected, atol=1e-4)


def test_another_up_axis_in_2d_or_3d_trains_as_well(gestures, new_gestures):
    turn = 1000 * Rotation.from_euler("z", 90, degrees=True).as_matrix()
    for matrix in (turn[:, [2, 0, 1]], turn[:, :2]):
        model = cg.SkeletonClassifier(TINY).fit([c @ matrix for c in gestures[0]], gestures[1])
        assert model.score([c @ matrix for c in new_gestures[0]], new_gestures[1]) >= 0.93


def test_mirroring_serves_left_handers(gestures, new_gestures):
    def one_sided(clips, labels):
        return zip(*((c, y) for c, y in zip(clips, labels, strict=True) if "swipe" not in y))  # noqa: B905

    model = cg.SkeletonClassifier(TINY, mirror=True).fit(*one_sided(*gestures[:2]))
    clips, labels = one_sided(*new_gestures)
    assert model.score([clip * [-1, 1, 1] for clip in clips], labels) >= 0.93


def test_the_seed_alone_decides_the_model(gestures, quick):
    def fitted(seed):
        model = cg.SkeletonClassifier(quick, random_state=seed).fit(*gestures)
        return model.recognizer_.to_file().to_bytes()

    before = torch.get_rng_state(), torch.get_num_threads()
    assert fitted(1) == fitted(1) != fitted(2)
    assert torch.equal(torch.get_rng_state(), before[0])
    assert torch.get_num_threads() == before[1]


def test_scikit_learn_drives_it(gestures, quick):
    clips, labels, _ = gestures
    model = cg.SkeletonClassifier(quick)
    assert cross_val_score(model, clips, labels, cv=2).mean() > 0.4
    search = GridSearchCV(model, {"recipe": [replace(quick, epochs=1), quick]}, cv=2)
    assert search.fit(clips, labels).best_params_ == {"recipe": quick}


@pytest.mark.parametrize("connectivity", BASES)
def test_the_papers_network_learns_with_every_connectivity(gestures, connectivity, tmp_path):
    recipe = replace(cg.RECIPES["paper"], connectivity=connectivity, epochs=80, rehearsal=0)
    model = cg.SkeletonClassifier(recipe).fit(*gestures)
    model.save(tmp_path / "m")
    assert (cg.load(tmp_path / "m").predict(gestures[0]) == gestures[1]).mean() > 0.8
    assert cg.nn.is_crisp(model.connectivity_) == (connectivity not in list(BASES)[-3:])


@pytest.mark.parametrize("joints", [1, 2, 3])
def test_few_joints_cap_the_terms(quick, joints):
    generator = np.random.default_rng(0)
    ways = np.tile([1, -1], 10)
    steps = [generator.normal([way, 0], 0.2, (15, 1, 2)).cumsum(axis=0) for way in ways]
    clips = [path + np.arange(joints)[:, None] for path in steps]
    model = cg.SkeletonClassifier(replace(quick, terms=8)).fit(clips, ways)
    assert model.connectivity_.shape == (joints, joints, joints)
    assert model.predict(clips).tolist() == ways.tolist()


def test_one_clip_a_class_trains_without_an_estimate(gestures, quick):
    model = cg.SkeletonClassifier(quick).fit(gestures[0][:3], gestures[1][:3])
    assert model.held_out_ is None
    assert model.predict(gestures[0][:3]).tolist() == gestures[1][:3]


def test_whole_groups_are_held_out(trained, gestures):
    rows, probabilities = trained.held_out_
    performers = np.array(gestures[2])
    assert not set(performers[rows]) & set(np.delete(performers, rows))
    np.testing.assert_allclose(probabilities.sum(axis=1), 1, rtol=1e-5)


@pytest.mark.parametrize(
    ("second", "labels", "message"),
    [
        (np.ones((5, 21, 3)), "aa", "at least two"),
        (np.ones((5, 21, 3)), "abc", "2 clips but 3 labels"),
        (np.ones((5, 21, 3)), ["a", None], "Clip 1 has no label"),
        (np.ones((5, 20, 3)), "ab", "clip 1 has 20 joints"),
        (np.ones((0, 21, 3)), "ab", "at least one frame"),
        (np.ones((5, 63)), "ab", "clip 1 has the shape"),
        (np.full((5, 21, 3), np.inf), "ab", "clip 1 has an infinite value"),
        (np.full((5, 21, 3), np.nan), "ab", "clip 1 has no frame in which a joint is seen"),
    ],
)
def test_bad_training_input_is_named(gestures, second, labels, message):
    with pytest.raises(cg.InputError, match=message):
        cg.SkeletonClassifier().fit([gestures[0][0], second], list(labels))


def test_numbers_may_stand_among_words_and_positions_count_from_the_end(gestures, quick):
    labels = ["wave", 7] * 4
    model = cg.SkeletonClassifier(quick).fit(gestures[0][:8], labels, validation=[-1, -2])
    assert model.classes_.tolist() == ["7", "wave"]
    assert model.held_out_[0].tolist() == [6, 7]


def test_micro_sees_only_the_joints_that_it_chooses(gestures, new_gestures, tmp_path):
    recipe = replace(cg.RECIPES["micro"], steps=600, spotter_width=0)
    cg.SkeletonClassifier(recipe).fit(*gestures).save(tmp_path / "m")
    model = cg.load(tmp_path / "m")
    operators = model.connectivity_
    assert operators.shape == (2, 4, 21)
    assert set(operators.flat) == {0, 1} and (operators.sum(axis=2) == 1).all()
    assert operators.sum(axis=0).max() == 1
    assert np.mean(model.predict(new_gestures[0]) == new_gestures[1]) > 0.9

    signal = np.random.default_rng(0).normal(size=(21, 16, recipe.chunks)).astype(np.float32)
    chosen = operators.any(axis=(0, 1))[:, None, None]
    whole, part, rest = (model.forward.from_signal(signal * k)[1] for k in (1, chosen, ~chosen))
    assert np.array_equal(whole, part) and not np.allclose(whole, rest)
