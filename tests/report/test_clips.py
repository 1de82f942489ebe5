import io

import numpy as np
import pytest
from matplotlib.figure import Figure
from PIL import Image
from scipy.spatial.transform import Rotation

from crispgraph.report.clips import clip_animation, draw_pose
from crispgraph.report.palette import BLUE, ORANGE
from crispgraph.report.poses import joint_colours, upright_view
from crispgraph.skeleton.body.layout import Layout

BODY = Layout("body", ("hip", "head", "left_hand", "right_hand"), ((0, 1), (1, 2), (1, 3)))
POSE = np.array([[0, 0, 0], [0, 2, 0], [-1, 1, 0], [1, 1, 0]], float)


@pytest.mark.parametrize("angles", [(0, 0, 0), (90, 0, 0), (180, 40, 0), (0, 90, 0), (45, 0, 45)])
def test_a_body_is_seen_upright_and_from_the_front(angles):
    turned = Rotation.from_euler("xyz", angles, degrees=True).apply(POSE)
    np.testing.assert_allclose(
        abs(upright_view(turned[None], BODY)[0]), abs(POSE[:, :2]), atol=1e-9
    )
    assert upright_view(turned[None], BODY)[0, 1, 1] > 0


def test_image_coordinates_are_flipped():
    np.testing.assert_array_equal(upright_view(POSE[None, :, :2] * [1, -1], BODY)[0], POSE[:, :2])


def test_bones_of_unseen_joints_are_left_out():
    pose, axes = POSE[:, :2].copy(), Figure().add_subplot()
    pose[2] = np.nan
    draw_pose(axes, pose, BODY.bones, joint_colours(BODY))
    np.testing.assert_array_equal(axes.collections[0].get_segments(), pose[[[0, 1], [1, 3]]])
    assert joint_colours(BODY)[2:] == [BLUE, ORANGE]


def test_animation_has_every_frame():
    clip = np.array([POSE, POSE * np.nan, POSE + 1])
    assert Image.open(io.BytesIO(clip_animation(clip, BODY, BODY.bones, "$a_$"))).n_frames == 3
