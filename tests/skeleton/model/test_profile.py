from dataclasses import replace

import numpy as np
import pytest

from crispgraph.skeleton.model.profile import (
    GestureProfile,
    duration_of,
    held_classes,
    measure_profile,
)

SOUND = GestureProfile([1, 8], [1, 9], [0, 0.5], [0.9, 0.9], [1, 1], None)


def test_each_class_gets_the_quantiles_of_its_own_clips():
    steps = np.arange(21) / 20
    lengths, movements = np.r_[20 + 100 * steps, 9, 9], np.r_[1 + steps, 0, 5]
    scores, familiarities = np.r_[0.6 + steps / 5, 0.1, 0.9], np.r_[1 + steps, 0.1, 2]
    given = lengths, movements, scores, familiarities, np.array([False, False, True])
    assert measure_profile(*given, np.r_[[0] * 21, 1, 2], None) == GestureProfile(
        [25, 9, 9], [115, 9, 9], [1.05 / 2, 0.01, 0], [0.7, 0.5, 0.9], [1.5, 0.5, 2], None
    )


def test_lengths_are_at_the_usual_frame_rate():
    times = [7 + np.arange(11) / rate for rate in (10, 20, 80)] + [np.zeros(11)]
    given = np.full(4, 11), *np.ones((3, 4)), np.zeros(4, bool), np.arange(4)
    profile = measure_profile(*given, times)
    assert (profile.period, *profile.longest) == pytest.approx([1 / 20, 21, 11, 3.5, 11])
    assert measure_profile(*given, times[3:] * 4).period == 1 / 30


def test_the_last_frame_lasts_as_long_as_the_others():
    assert duration_of(3, np.array([7, 7.5, 9]), 0.25) == 3
    assert duration_of(3, None, 0.25) == duration_of(3, np.ones(3), 0.25) == 0.75


def test_a_class_is_held_if_it_hardly_moves_or_only_into_its_pose_and_out():
    wholes, middles = np.array([[0.2, 0.21, 2, 2, 0.4, 0.4], [0.2, 0.2, 0.35, 0.36, 0.27, 0.29]])
    assert held_classes(wholes, middles, np.arange(6)).tolist() == [True, False] * 3


@pytest.mark.parametrize(
    "damage",
    [{name: [0, 1]} for name in ("shortest", "usual_score", "usual_familiarity")]
    + [{"least_movement": [value, 1]} for value in (-1, 1e7, np.nan)]
    + [{"frame_rate": value} for value in (0, np.inf)]
    + [{"longest": [1, 7]}],
    ids=str,
)
def test_a_profile_that_no_stream_could_use_is_refused(damage):
    SOUND.check(2), replace(SOUND, frame_rate=0.5).check(2)
    for profile, classes in [(replace(SOUND, **damage), 2), (SOUND, 3)]:
        with pytest.raises(ValueError, match="out of range"):
            profile.check(classes)
