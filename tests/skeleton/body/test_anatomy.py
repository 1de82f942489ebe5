from dataclasses import replace

import numpy as np
import pytest

from crispgraph.skeleton.body.anatomy import measure_anatomy
from crispgraph.skeleton.body.layout import Layout

CHAIN = replace(Layout.numbered(5), bones=((0, 1), (1, 2), (2, 3), (3, 4)))


def chain(last):
    """One frame of five joints in a row, whose inner bones are 1 long."""
    return np.float32(np.cumsum([0, 1, 1, 1, last])[None, :, None] * [0.6, 0.8])


def test_a_bone_that_stretches_counts_less_toward_the_size():
    anatomy = measure_anatomy([chain(2), chain(6)], CHAIN, 2)
    rigidity = 1 / (1 + (0.5 / 0.25) ** 4)
    assert anatomy.rigidity == pytest.approx([1, 1, 1, 1, rigidity])
    assert anatomy.size == pytest.approx([(4 + 4 * rigidity) / (4 + rigidity)])
    assert anatomy.closeness == pytest.approx((1.0 + abs(np.subtract.outer(*[range(5)] * 2))) ** -8)


def test_anchors_lie_far_apart_and_are_mostly_seen():
    clips = [chain(2), chain(2), chain(2), chain(2)]
    assert measure_anatomy(clips, CHAIN, 3).anchors.tolist() == [0, 4, 2]
    assert sorted(measure_anatomy(clips, CHAIN, 9).anchors) == [0, 1, 2, 3, 4]
    clips[0][0, 4] = np.nan
    assert measure_anatomy(clips, CHAIN, 2).anchors.tolist() == [0, 3]


def test_a_joint_that_is_never_seen_has_no_say():
    anatomy = measure_anatomy([0.1 * chain(np.nan) + 0.4], CHAIN, 0)
    assert (anatomy.rigidity[4], anatomy.size.item()) == (0, pytest.approx(0.1))
    assert anatomy.proportions == pytest.approx([2 * 0.06, 2 * 0.08])


def test_a_single_point_is_measured_by_its_movement_or_else_in_its_own_units():
    clips = [np.float32([[[5, 5]]]), np.float32([[[6, 11]]])]
    assert measure_anatomy(clips, Layout.numbered(1), 0).size == pytest.approx([3])
    assert measure_anatomy(clips[:1], Layout.numbered(1), 0).size == pytest.approx([1])


@pytest.mark.parametrize(
    ("middle", "ends", "is_picture"),
    [
        ([0.5, 0.5, 0], (0.1, 0.1), True),
        ([0.16, 0.84, -0.29], (0.1, 0.1), True),
        ([0.14, 0.5, 0], (0.1, 0.1), False),
        ([0.5, 0.86, 0], (0.1, 0.1), False),
        ([0.5, 0.5, 0.31], (0.1, 0.1), False),
        ([0.5, 0.5, 0], (0.59, 1.49), True),
        ([0.5, 0.5, 0], (0.61, 0.1), False),
        ([0.5, 0.5, 0], (0.1, 1.51), False),
    ],
)
def test_fractions_of_a_picture_are_told_by_their_range(middle, ends, is_picture):
    steps = np.array([-ends[0], -0.01, 0, 0.01, ends[1]])[None, :, None]
    clip = np.float32(middle + steps * [0.1, 1, 0])
    assert (measure_anatomy([clip], CHAIN, 0).proportions is not None) == is_picture
    clip[..., 0] = middle[0]
    assert measure_anatomy([clip], CHAIN, 0).proportions is None
