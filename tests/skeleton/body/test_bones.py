import numpy as np
import pytest

from crispgraph.skeleton.body.anatomy import MOST_JOINTS, measure_anatomy
from crispgraph.skeleton.body.bones import (
    bones_of,
    infer_bones,
    link_costs,
    sample_poses,
    spanning_parents,
)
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
    spread = np.where(np.arange(120) < 40, 1, 0.01)[:, None]
    clip = spread * (generator.normal(size=(120, 3)) + generator.normal(size=(20, 120, 3)) / 10)
    joints = measure_anatomy([clip], Layout.numbered(120), 6).joints
    assert len(joints) == MOST_JOINTS
    assert set(range(40)) < set(joints)


def test_poses_are_sampled_from_all_over_the_clips_and_their_frames():
    frames = np.arange(10)[:, None, None] * [1, 0]
    for count, used in [(3, 3), (600, 600), (601, 301)]:
        times, clips = sample_poses([np.add(frames, [0, n]) for n in range(count)])[:, 0].T
        assert (len(set(clips)), clips.max()) == (used, count - 1)
        assert np.bincount(times) == pytest.approx([60] * 10, abs=2)


def test_a_link_costs_its_length_and_twice_its_spread_and_more_if_never_seen():
    poses = np.float32([[[0, 0], [0, 1], [np.nan] * 2], [[0, 0], [3, 0], [np.nan] * 2]])
    assert link_costs(poses).tolist() == [[0, 4, 8], [4, 0, 8], [8, 8, 8]]


def test_the_root_is_central_and_a_ring_of_bones_loses_its_dearest():
    places = np.float32([0, 100, 200, 300, 400])
    costs = abs(places[:, None] - places)
    for bones in ([], [(0, 1), (1, 2), (2, 3), (3, 4), (4, 0)]):
        assert spanning_parents(costs, bones).tolist() in ([1, 2, 1, 2, 3], [1, 2, 3, 2, 3])
    assert spanning_parents(np.zeros((1, 1))).tolist() == [0]
    assert bones_of(np.array([0])) == ()
