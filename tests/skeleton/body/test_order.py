"""Who gets which slot in close calls. Each person is a stick of height 1, at some x."""

import numpy as np
import pytest
from numpy import nan

from crispgraph.skeleton.body.order import fresh_order, keep_order

STICK = np.float32([[0, 3], [0, 3.5], [0, 4]])
FOOT, HEAD = np.float32([[0], [0], [nan]]), np.float32([[nan], [nan], [0]])


def at(x, parts=0, height=1):
    return STICK * np.float32([1, height]) + np.float32([x, 3.5 * (1 - height)]) + parts


NOBODY = at(nan)


def followed(*frames):
    """The last frame's x for each slot, or None, and the memory after it."""
    people = len(frames[0])
    memory = fresh_order(1, people, 3 * people, 2)
    for frame in frames:
        found, memory = keep_order(np, memory, np.concatenate(frame)[None], people)
    places = np.fmax.reduce(found[0, :, 0].reshape(people, 3), axis=1).tolist()
    return [None if np.isnan(x) else round(x, 3) for x in places], memory


@pytest.mark.parametrize(("x", "expected"), [(0.52, [0.52, 0.48]), (0.53, [0.47, 0.53])])
def test_the_trackers_order_stands_unless_another_fits_a_tenth_better(x, expected):
    assert followed([at(0), at(1)], [at(x), at(1 - x)])[0] == expected


def test_the_fit_is_a_mean_over_the_joints_that_are_seen():
    """Summed, the three joints of one would outweigh the other's head."""
    assert followed([at(0), at(1)], [at(0.6), at(0.9, HEAD)])[0] == [0.6, 0.9]
    assert followed([at(0), at(1)], [at(0.4), at(0.1, HEAD)])[0] == [0.1, 0.4]


@pytest.mark.parametrize("height", [1, 10])
@pytest.mark.parametrize(("frames", "reach"), [(1, 0.5 - 0.25 * 0.75), (30, 0.5)])
def test_one_who_turns_up_in_an_unused_slot_is_new_unless_near_a_known_one(frames, reach, height):
    past = [[at(0, height=height), NOBODY]] * frames
    near, far = (round(height * (reach + by), 3) for by in (-0.01, 0.01))
    assert followed(*past, [NOBODY, at(near, height=height)])[0] == [near, None]
    assert followed(*past, [NOBODY, at(far, height=height)])[0] == [None, far]


@pytest.mark.parametrize("slot", [0, 1])
def test_one_seen_all_along_is_likelier_than_one_long_gone(slot):
    past = [[at(0), at(1)]] + [[at(0), NOBODY]] * 30
    for x, expected in [(0.62, [0.62, None]), (0.63, [None, 0.63])]:
        assert followed(*past, np.roll([at(x), NOBODY], slot, axis=0))[0] == expected


def test_without_a_joint_in_common_the_centres_decide():
    before = [at(0, FOOT), at(5, FOOT)]
    assert followed(before, [at(4, HEAD), at(1, HEAD)])[0] == [1, 4]
    assert followed(before, [at(2, HEAD), at(3, HEAD)])[0] == [2, 3]


def test_with_no_room_among_the_known_the_nearest_keeps_the_slot_however_far():
    assert followed([at(0), NOBODY], [at(9), at(7)])[0] == [7, 9]
    assert followed([at(0), NOBODY, NOBODY], [NOBODY, at(9), at(7)])[0] == [7, 9, None]


def test_two_pairs_that_gain_alike_are_both_swapped_back():
    four = [at(0), at(2), at(4), at(6)]
    for order in ([1, 0, 3, 2], [1, 2, 3, 0], [2, 3, 0, 1]):
        assert followed(four, [four[one] for one in order])[0] == [0, 2, 4, 6]


def test_speed_and_presence_are_running_means_and_hidden_joints_move_along():
    _, memory = followed([at(0), at(9)], [at(2), at(9)], [at(3, HEAD), NOBODY])
    np.testing.assert_allclose(memory["poses"][0], [at(3), at(9)])
    assert memory["velocities"][0, :, 0].tolist() == [[(2 / 2 + 1) / 2, 0], [0, 0]]
    assert memory["presence"][0] == pytest.approx([1 - 0.75**3, 0.75 * (1 - 0.75**2)])
    # The way that somebody came unseen is no speed.
    assert not followed([at(0), at(9)], [at(0), NOBODY], [at(0), at(8)])[1]["velocities"].any()
