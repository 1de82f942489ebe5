from dataclasses import replace

import numpy as np
import pytest
from sklearn import model_selection

import crispgraph as cg
from crispgraph.skeleton.data.dataset import Dataset
from crispgraph.skeleton.validation import cross_validate, make_folds


@pytest.fixture
def windows(tmp_path):
    """One long recording a class; every frame has its own number as a coordinate."""
    for number, label in enumerate("ab"):
        frames = 1.0 + 1000 * number + np.arange(300)[:, None, None] + np.zeros((4, 3))
        (tmp_path / label).mkdir()
        np.save(
            tmp_path / label / "long.npy",
            frames * [1, 0, 0] + np.eye(4, 3, -1) * [0, 1, 1] + [0, 5, 5],
        )
    return cg.read_dataset(tmp_path)


def frames_in(data, rows):
    return {frame for row in rows for frame in data.clips[row][:, 0, 0].tolist()}


def test_no_frame_is_on_both_sides_of_a_fold(windows):
    folds = list(make_folds(windows, 5, np.random.default_rng(0)))
    assert sorted(np.concatenate([test for _, test in folds])) == list(range(len(windows.clips)))
    for training, testing in folds:
        assert len(training) > len(testing)
        assert not frames_in(windows, training) & frames_in(windows, testing)


def test_the_rehearsal_holds_out_the_later_block(windows, quick):
    model = cg.SkeletonClassifier(quick)
    model.fit(windows)
    assert min(frame % 1000 for frame in frames_in(windows, model.held_out_[0])) > 220


def test_folds_never_mix_subjects(gestures):
    clips, labels, performers = gestures
    data = Dataset(clips, labels, labels, list(map(str, performers)))
    for training, testing in make_folds(data, 3, np.random.default_rng(0)):
        assert not set(data.select(training).subjects) & set(data.select(testing).subjects)


def test_folds_and_seeds_in_other_processes_give_the_same_results(gestures, quick):
    clips, labels, performers = gestures
    data = Dataset(clips, labels, labels, list(map(str, performers)))
    model = cg.SkeletonClassifier(replace(quick, epochs=5))
    here, there = (cross_validate(model, data, 2, [3, 4], jobs) for jobs in (1, 2))
    assert not np.allclose(here[0].probabilities, here[1].probabilities)
    for own, other in zip(here, there, strict=True):
        np.testing.assert_allclose(own.probabilities, other.probabilities, atol=1e-6)
    here, there = (
        model_selection.cross_validate(model, clips, labels, cv=2, n_jobs=jobs)["test_score"]
        for jobs in (1, 2)
    )
    assert here.tolist() == there.tolist()


@pytest.mark.parametrize("split_by", ["class", "subject", "marks"])
def test_copies_stay_on_one_side(gestures, quick, split_by):
    random = np.random.default_rng(0)
    labels = random.choice(["a", "b"], 40).tolist() * 3
    clips = [*gestures[0], *gestures[0], *(clip.round(5) for clip in gestures[0])]
    subjects = random.choice(list("pqrs"), 120).tolist() if split_by == "subject" else None
    marks = np.where((np.arange(120) % 40 < 8) | (np.arange(120) > 100), "validation", "train")
    data = Dataset(
        clips, labels, labels, subjects, splits=[*marks] if split_by == "marks" else None
    )
    model = cg.SkeletonClassifier(replace(quick, epochs=2)).fit(data)
    for rows in (model.held_out_[0], *(testing for _, testing in make_folds(data, 4, random))):
        assert set(np.bincount(rows % 40, minlength=40)) == {0, 3}
