"""A root at zero, or a joint that is not seen?"""

from dataclasses import replace

import numpy as np
import pytest

from crispgraph.skeleton.body.layout import Layout
from crispgraph.skeleton.body.origins import find_origins, surrounds_origin
from crispgraph.skeleton.body.unseen import mark_unseen, may_hide_unseen

AROUND = np.float32([[-1, 1], [-1, 2], [2, -1], [3, 3], [1, -4]])
BODY = Layout("body", ("nose", "knee", "pelvis", "neck", "toe"), ((2, 1), (2, 3), (3, 0), (1, 4)))
NUMBERED = Layout.numbered(5)


def zeroed(joints, shift=0):
    pose = AROUND + shift
    pose[joints] = 0
    return pose[None]


@pytest.mark.parametrize(
    ("corner", "expected"),
    [
        ([0.99, 0, 0], True),
        ([1.01, 0, 0], False),
        ([-0.1, 2.99, 0], True),
        ([2.99, -0.1, 0], True),
        ([-0.1, 3.01, 0], False),
        ([0, 0, -2], False),
    ],
)
def test_the_origin_must_be_nearer_if_all_joints_lie_on_one_side_as_in_a_picture(corner, expected):
    """The box has a diagonal of 5, and the third joint is not seen."""
    points = np.float32([[corner, np.add(corner, [3, 4, 0]), [-90, 90, 0]]])
    assert surrounds_origin(np, points, np.array([[True, True, False]])) == expected


@pytest.mark.parametrize(
    ("layout", "joints", "shift", "expected"),
    [
        (BODY, [], 0, ()),
        (BODY, [2], 90, (2,)),
        (BODY, [1], 0, ()),
        (BODY, [0], 0, (0,)),
        (BODY, [0], 90, ()),  # a nose is often hidden
        (BODY, [1, 2, 3], 0, (2, 3)),
        (BODY, [1, 2], 90, ()),
        (NUMBERED, [0], 90, (0,)),
        (NUMBERED, [3], 90, ()),
        (NUMBERED, [3, 4], 0, (3,)),
        (NUMBERED, [0, 1, 2, 3, 4], 0, ()),
    ],
)
def test_a_joint_that_stays_at_zero_is_a_root_by_its_name_or_by_the_others(
    layout, joints, shift, expected
):
    assert find_origins([zeroed(joints, shift)] * 2, layout) == expected


def test_a_root_is_at_zero_in_every_clip_and_surrounded_in_most():
    assert find_origins([zeroed([2]), zeroed([])], BODY) == ()
    for mark in (np.nan, -1):
        assert find_origins([np.where(zeroed([2]) == 0, mark, AROUND)], BODY) == ()
    near, far = zeroed([3]), zeroed([3], 90)
    assert find_origins([near, far], NUMBERED) == ()
    assert find_origins([near, near, far, 0 * far, 0 * far], NUMBERED) == (3,)


@pytest.mark.parametrize(
    ("layout", "origins", "zeros", "unseen"),
    [
        (BODY, (2,), [2, 1], [1]),
        (BODY, (2,), [2, 1, 3], [1, 2, 3]),
        (BODY, (2, 3), [2, 3, 1], [1, 2]),
        (NUMBERED, (2,), [0, 1, 2, 3], [0, 1, 3]),
        (BODY, None, [1, 2], [1]),
        (BODY, None, [1], [1]),
        (NUMBERED, None, [3], []),
        (NUMBERED, None, [0, 3], [3]),
    ],
)
def test_a_root_stays_while_a_joint_next_to_it_is_seen(layout, origins, zeros, unseen):
    found = mark_unseen(np, zeroed(zeros), replace(layout, origins=origins))
    assert np.flatnonzero(np.isnan(found[0, :, 0])).tolist() == unseen


def test_only_all_coordinates_together_mark_a_joint():
    kept = [[-1, -1, 2], [2, -1, -1], [0, 0, 2], [1, -1, 0], [1, 1, 1], [0, 1e-9, 0]]
    frames, layout = np.float32([kept]), replace(Layout.numbered(6), origins=())
    np.testing.assert_array_equal(mark_unseen(np, frames, layout), frames)


def test_the_quick_look_misses_no_mark_in_any_clip():
    plain, rooted = replace(NUMBERED, origins=()), replace(NUMBERED, origins=(2,))
    clean, centred = zeroed([], 9), zeroed([2], 9)
    assert not may_hide_unseen([clean, clean], plain)
    assert not may_hide_unseen([centred], rooted)
    for mark in (0, -1, np.nan):
        marked = centred.copy()
        marked[0, 4] = mark
        assert may_hide_unseen([centred, marked], rooted)
        assert may_hide_unseen([marked[:, [4]]], plain) != np.isnan(mark)
