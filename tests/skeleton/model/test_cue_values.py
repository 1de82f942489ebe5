from dataclasses import replace

import numpy as np
import pytest

from crispgraph.skeleton.model.cues import CUES, Cues, checked_choices, cue_values

SOUND = Cues(np.array([0, 0, -1]), np.zeros((3, 4)), np.eye(4)[[0, 1, 3]], np.c_[[0, 0.5, 1]])


def test_the_cues_are_the_logs_of_duration_and_size_and_the_place_in_usual_bones():
    bone = np.float32([[1, 4], [2, 6]])  # coordinates by joints, 5 long
    chunks = np.stack([bone, bone + 2], axis=2)[..., None]
    anatomy = {"size": np.float32([2]), "parents": np.array([1, 0]), "rigidity": np.ones(2)}
    found = cue_values(np, chunks, anatomy, np.float32([3]))
    assert found[:, 0] == pytest.approx([np.log(3), np.log(5 / 2), 3.5 / 2, 5 / 2])


def test_each_cue_counts_for_the_classes_that_have_a_gain_in_its_rows():
    assert np.array_equal([SOUND.classes_of(name) for name in CUES], np.eye(3))
    assert checked_choices({"speed": None, "size": False}) == {"size": False}


def test_the_first_class_may_head_a_family_and_the_others_come_back_without_one():
    found = Cues.restore(SOUND.arrays(), 3)
    np.testing.assert_equal(vars(found), vars(replace(SOUND, gains=SOUND.gains * [[1], [1], [0]])))
    shares = found.weigh(np, np.c_[[0.1, 0.3, 0.6]], np.zeros((4, 1)))
    assert shares[:, 0] == pytest.approx([0.4 / (1 + 0.3**0.5), 0.4 / (1 + 0.3**-0.5), 0.6], 1e-4)


def test_cues_that_do_not_fit_are_refused():
    SOUND.check(3, 2)
    for damage in (
        {"trust": SOUND.trust + 0.1},
        {"trust": SOUND.trust - 0.1},
        {"gains": SOUND.gains[:, 1:]},
        {"centres": SOUND.centres + np.nan},
    ):
        with pytest.raises(ValueError, match="do not fit"):
            replace(SOUND, **damage).check(3, 2)
