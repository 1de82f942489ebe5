import numpy as np

from crispgraph.skeleton.body.anatomy import MOST_JOINTS, measure_anatomy
from crispgraph.skeleton.body.bones import bones_of, infer_bones, spanning_parents
from crispgraph.skeleton.body.layout import Layout
from crispgraph.skeleton.body.layouts import resolve_layout


def test_the_bones_of_a_swinging_chain_are_found_despite_gaps():
    generator = np.random.default_rng(0)
    links = generator.normal(size=(200, 7, 3))
    clip = (links / np.linalg.norm(links, axis=2, keepdims=True)).cumsum(axis=1)
    clip[generator.random((200, 7)) < 0.2] = np.nan
    assert infer_bones([clip]) == tuple((joint, joint + 1) for joint in range(6))


def test_given_bones_win_over_cheaper_links_and_the_rest_is_joined():
    costs = np.abs(np.subtract.outer(np.arange(4.0), np.arange(4.0)))
    bones = bones_of(spanning_parents(costs, [(0, 3), (3, 1)]))
    assert len(bones) == 3
    assert {(0, 3), (1, 3)} < set(bones)


def test_a_face_mesh_does_not_drown_the_hands():
    clip = np.random.default_rng(0).normal(size=(20, 543, 3)).astype(np.float32)
    joints = measure_anatomy([clip], resolve_layout("mediapipe-holistic"), 6).joints
    assert (joints >= 33 + 468).sum() == 42 > len(joints) / 2


def test_very_many_unnamed_joints_are_thinned_where_they_crowd():
    generator = np.random.default_rng(0)
    spread = np.where(np.arange(300) < 40, 1, 0.01)[:, None]
    clip = spread * (generator.normal(size=(300, 3)) + generator.normal(size=(20, 300, 3)) / 10)
    joints = measure_anatomy([clip], Layout.numbered(300), 6).joints
    assert len(joints) == MOST_JOINTS
    assert set(range(40)) < set(joints)
