from dataclasses import replace

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from crispgraph.skeleton.body.anatomy import Anatomy
from crispgraph.skeleton.model.resampling import bridged, resample

CHAIN = Anatomy(np.arange(4), np.array([1, 0, 1, 2]), np.arange(0), np.ones(4), np.ones(1))


def means(clip, chunks):
    return bridged([clip], chunks, CHAIN.closeness)[0]


def random_clip(frames):
    return np.random.default_rng(frames).normal(size=(frames, 4, 3))


@given(st.integers(1, 9), st.integers(0, 40))
def test_chunks_are_exact_means_over_equal_stretches_of_time(chunks, more_frames):
    clip = random_clip(chunks + more_frames)
    expected = np.repeat(clip, chunks, axis=0).reshape(chunks, -1, 4, 3).mean(axis=1)
    np.testing.assert_allclose(means(clip, chunks), expected, atol=1e-9)


@given(st.integers(1, 8))
def test_a_clip_shorter_than_the_chunks_is_interpolated(frames):
    clip = random_clip(frames)
    expected = np.interp((np.arange(9) + 0.5) * frames / 9, np.arange(frames) + 0.5, clip[:, 2, 1])
    np.testing.assert_allclose(means(clip, 9)[:, 2, 1], expected, atol=1e-9)


@given(st.integers(1, 700))
def test_the_short_cut_agrees_with_the_general_path(frames):
    clip = random_clip(frames)
    found = resample([clip.astype(np.float32)], CHAIN, 17, str)[0]
    np.testing.assert_allclose(found, means(clip, 17), atol=1e-4)


def test_a_hidden_joint_moves_with_its_neighbours():
    path = np.random.default_rng(0).normal(size=(40, 1, 3)).cumsum(axis=0)
    clip = path + random_clip(1)
    gappy = clip.copy()
    gappy[5:30, 3], gappy[:12, 0, 1] = np.nan, np.nan
    np.testing.assert_allclose(means(gappy, 8), means(clip, 8), atol=1e-6)


def test_lost_frames_are_bridged_nearly_linearly():
    clip = np.arange(60.0)[:, None, None] + random_clip(1)
    gappy = clip.copy()
    gappy[24:36] = np.nan
    np.testing.assert_allclose(means(gappy, 20), means(clip, 20), atol=1.5)


def test_a_joint_never_seen_sits_on_its_neighbour():
    clip = random_clip(12)
    clip[:, 3] = np.nan
    found = means(clip, 4)
    np.testing.assert_allclose(found[:, 3], found[:, 2], atol=0.1)


@given(st.lists(st.integers(2, 600), min_size=1, max_size=9), st.booleans())
def test_a_clip_with_gaps_is_bridged_among_others_as_it_is_alone(lengths, trims):
    clips = [random_clip(frames) for frames in lengths]
    for number, clip in enumerate(clips):
        clip[: len(clip) // 3], clip[len(clip) // 2 :, number % 4] = np.nan, np.nan
    found = resample([one.astype(np.float32) for one in clips], replace(CHAIN, trims=trims), 5, str)
    alone = [bridged([clip], 5, CHAIN.closeness, trims)[0] for clip in clips]
    np.testing.assert_allclose(found, alone, atol=1e-3)


@given(st.integers(1, 600), st.sets(st.integers(0, 3), min_size=1, max_size=3))
def test_the_short_cut_for_absent_joints_agrees(frames, absent):
    clip = random_clip(frames)
    clip[:, list(absent)] = np.nan
    [found] = resample([clip.astype(np.float32)], CHAIN, 5, str)
    np.testing.assert_allclose(found, means(clip, 5), atol=1e-5)
