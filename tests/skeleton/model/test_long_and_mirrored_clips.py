from dataclasses import replace

import numpy as np
import pytest

import crispgraph as cg
from crispgraph.skeleton.model.long_clips import in_windows
from crispgraph.skeleton.model.mirror import mirror_images, opposite_joints
from crispgraph.skeleton.model.resampling import resample


@pytest.mark.parametrize(
    ("frames", "lengths"), [(19, [19]), (20, [10, 10]), (24, [12, 12]), (26, [9, 9, 8])]
)
def test_a_clip_twice_as_long_as_a_window_is_cut_evenly(frames, lengths):
    assert list(map(len, in_windows(np.ones((frames, 2, 2)), 10, [0]))) == lengths


def test_windows_that_show_no_used_joint_are_left_out_unless_all_are():
    clip = np.ones((30, 2, 2))
    clip[:, 1] = clip[10:20, 0] = np.nan
    assert [list(map(len, in_windows(clip, 10, [used]))) for used in (0, 1)] == [[10, 10], [30]]


@pytest.mark.parametrize("each", [1, 30, 400])
@pytest.mark.parametrize("hidden", [False, True])
def test_chunks_are_plain_means_however_long_the_clip(micro, each, hidden):
    anatomy = micro.network.anatomy
    clip = np.random.default_rng(0).normal(100, 1, (21 * each, 21, 3)).astype(np.float32)
    expected = clip.reshape(21, each, 21, 3).mean(axis=1, dtype=float)
    if hidden:
        clip[:, 8] = np.nan
        near = np.delete(anatomy.closeness[8], 8)
        expected[:, 8] = near @ np.delete(expected, 8, axis=1) / near.sum()
    np.testing.assert_allclose(resample([clip], anatomy, 21, str)[0], expected, atol=2e-3)


def test_a_mirror_flips_x_and_may_swap_the_sides_that_are_both_in_use(micro):
    layout = cg.Layout("own", ("left_eye", "right_eye", "left_toe", "nose", "right_toe"))
    order = opposite_joints(layout, replace(micro.network.anatomy, joints=np.array([1, 2, 4])))
    pose = np.float32([[1, 2, 3], [4, 5, 6], [7, 8, 9]])
    flipped = pose * [-1, 1, 1]
    np.testing.assert_array_equal(mirror_images(pose, order), [flipped, flipped[[0, 2, 1]]])
    np.testing.assert_array_equal(mirror_images(pose[:, :2], np.arange(3)), [flipped[:, :2]])
