"""Repetitions are found where they were put, and nowhere else."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import crispgraph as cg
from crispgraph.skeleton.data.clip import Clip
from crispgraph.skeleton.data.synthetic import synthetic_session

POSE = np.random.default_rng(0).normal(size=(12, 3)) + 10
REACH = np.zeros((12, 3))
REACH[[3, 4, 5]] = [[0.4, 0, 0], [0.9, 0.3, 0], [1.2, 1.6, 0]]  # joint 5 moves by 2


def workout(lengths, rests=0, sizes=1.0, reach=REACH):
    """The frames, and each repetition's first and last."""
    heights, spans = [], []
    for length, rest, size in np.broadcast(lengths, rests, sizes):
        heights += [0] * rest
        spans.append((len(heights), len(heights) + length - 1))
        heights += list(size * np.sin(np.pi * (np.arange(length) + 0.5) / length) ** 2)
    return POSE + np.array(heights)[:, None, None] * reach, np.array(spans)


def spans_of(*recording):
    return np.array([(one.start, one.end) for one in cg.find_repetitions(*recording)])


def turned(frames, angles):
    x, y = (frames - POSE.mean(axis=0))[..., :2].T
    cosine, sine = np.cos(angles), np.sin(angles)
    return np.stack([cosine * x - sine * y, sine * x + cosine * y]).T


@given(st.lists(st.tuples(st.integers(25, 50), st.sampled_from([0, 0, 30, 90])), min_size=3))
def test_each_is_found_through_rests_and_changes_of_pace(plan):
    frames, spans = workout(*zip(*plan, strict=True))
    np.testing.assert_allclose(spans_of(frames), spans, atol=3)


@pytest.mark.parametrize(("length", "count"), [(8, 12), (30, 2), (600, 3)])
def test_any_frame_rate(length, count):
    frames, spans = workout([length] * count)
    np.testing.assert_allclose(spans_of(frames), spans, atol=1 + length / 50)


@pytest.mark.parametrize("unit", [1e-6, 1e6])
def test_any_unit(unit):
    frames, _ = workout([30] * 4, 20)
    np.testing.assert_array_equal(spans_of(frames * unit), spans_of(frames))


@pytest.mark.parametrize("joints", [[5], [0, 5], [3, 4, 5]])
def test_a_few_joints_in_2d(joints):
    frames, spans = workout([30] * 6, 15)
    np.testing.assert_allclose(spans_of(frames[:, joints, :2]), spans, atol=5)


def test_a_movement_of_the_whole_skeleton():
    frames, marks = synthetic_session(["circle"] * 6, seed=0)
    np.testing.assert_allclose(spans_of(frames), [mark[1:] for mark in marks], atol=6)


def test_a_moving_camera_jitter_and_lost_frames():
    frames, spans = workout([40, 35, 50, 45, 30, 40, 40], [30, 0, 0, 150, 0, 60, 0])
    random, sway = np.random.default_rng(0), np.sin(np.arange(len(frames)) / 40)
    frames = turned(frames, 0.1 * sway) * (1 + 0.3 * sway)[:, None, None] + 3 * sway[:, None, None]
    frames += random.normal(0, 0.02, frames.shape)
    frames[random.random(frames.shape[:2]) < 0.1] = np.nan
    frames[random.random(len(frames)) < 0.2] = np.nan
    np.testing.assert_allclose(spans_of(frames), spans, atol=8)


def test_zeros_and_masks_are_unseen():
    frames, _ = workout([30] * 5, 10)
    hidden = np.random.default_rng(0).random((*frames.shape[:2], 1)).repeat(3, axis=2) < 0.2
    expected = cg.find_repetitions(np.where(hidden, np.nan, frames))
    assert len(expected) == 5
    assert cg.find_repetitions(np.where(hidden, 0, frames)) == expected
    assert cg.find_repetitions(np.ma.array(np.where(hidden, 7, frames), mask=hidden)) == expected


def test_one_of_two_people_while_the_other_wanders_and_they_change_slots():
    frames, spans = workout([30] * 6, 15)
    other = POSE + 30 + np.random.default_rng(0).normal(0, 0.1, frames.shape).cumsum(axis=0)
    both = np.concatenate([frames, other], axis=1)
    both[100:170] = np.roll(both[100:170], 12, axis=1)
    two = cg.Layout.numbered(12).repeated(2)
    np.testing.assert_allclose(spans_of(Clip(both, two)), spans, atol=3)
    together = np.concatenate([frames, frames + 30], axis=1)
    np.testing.assert_allclose(spans_of(Clip(together, two)), spans, atol=3)


def test_durations_and_ranges():
    lengths, sizes = np.array([30, 40, 50, 40]), np.array([1, 0.9, 0.6, 0.8])
    frames, _ = workout(lengths, 20, sizes)
    times = 1.7e9 + np.arange(len(frames)) / 25
    panning = np.arange(len(frames))[:, None, None] / 50
    found = cg.find_repetitions(Clip(frames + panning, None, times))
    assert [(one.joint, one.series, one.label) for one in found] == [(5, 0, None)] * 4
    assert [one.range_of_motion for one in found] == pytest.approx(2 * sizes, rel=0.03)
    assert [one.duration for one in found] == pytest.approx(lengths / 25, abs=0.1)
    assert (found[1].start_time, found[1].end_time) == (times[found[1].start], times[found[1].end])
    untimed = cg.find_repetitions(frames)[0]
    assert (untimed.start_time, untimed.duration) == (None, untimed.end - untimed.start + 1)


def test_times_even_out_a_changing_frame_rate_and_a_long_pause():
    frames, spans = workout([120] * 6, 40)
    rows = np.r_[0:480, 480:960:8]
    times = rows / 120 + 1e6 * (rows >= 330)
    np.testing.assert_allclose(rows[spans_of(frames[rows], times)], spans, atol=12)


def test_a_coarse_clock():
    frames, spans = workout([30] * 5, 15)
    np.testing.assert_allclose(spans_of(frames, np.arange(len(frames)) // 10), spans, atol=3)


def test_different_exercises_are_different_series():
    arms, legs = workout([30] * 4)[0], workout([45] * 3, reach=np.roll(REACH, 5, axis=0))[0]
    found = cg.find_repetitions(np.concatenate([arms, legs]))
    assert [(one.series, one.joint) for one in found] == [(0, 5)] * 4 + [(1, 10)] * 3


@pytest.mark.parametrize("seed", range(3))
def test_no_repetition_gives_none(seed):
    noise, still = np.random.default_rng(seed).normal(size=(600, 12, 3)), np.tile(POSE, (600, 1, 1))
    recordings = {
        "still": still,
        "one frame": still[:1],
        "nobody": still * np.nan,
        "jitter": still + 0.1 * noise,
        "each joint's walk": still + 0.05 * noise.cumsum(axis=0),
        "the body's walk": still + 0.2 * noise[:, :1].cumsum(axis=0),
        "a swaying camera": turned(still, 0.1 * np.sin(np.arange(600) / 15)),
        "one movement": synthetic_session(["grab"], seed)[0],
        "different ones": synthetic_session(["grab", "circle", "pinch", "swipe_left"], seed)[0],
    }
    assert [name for name, frames in recordings.items() if cg.find_repetitions(frames)] == []


@given(st.integers(1, 200), st.integers(1, 6), st.floats(0, 0.9), st.integers(0, 99))
def test_whatever_is_found_is_in_order_and_apart(length, joints, lost, seed):
    random = np.random.default_rng(seed)
    swing = np.sin(random.uniform(0, 1, length).cumsum())[:, None, None]
    frames = POSE[:joints] + swing * random.normal(size=(joints, 3))
    frames[random.random((length, joints)) < lost] = np.nan
    found = cg.find_repetitions(frames, random.integers(0, 3, length).cumsum())
    edges = [-1, *(row for one in found for row in (one.start, one.end)), length]
    assert (np.diff(edges) > 0).all()
    assert np.isfinite([(one.duration, one.range_of_motion) for one in found]).all()


def test_bad_input_is_named():
    frames, _ = workout([30] * 2)
    with pytest.raises(cg.InputError, match="shape"):
        cg.find_repetitions(frames[:, 0])
    with pytest.raises(cg.InputError, match="60 frames but 3 times"):
        cg.find_repetitions(frames, [0, 1, 2])
    frames[7, 2, 0] = np.inf
    with pytest.raises(cg.InputError, match="frame 7, joint 2"):
        cg.find_repetitions(frames)


def test_a_stray_label_does_not_split_a_set():
    class Scripted:
        classes_ = np.array(["curl", "press"])

        def predict_proba(self, clips):
            assert [len(clip.times) for clip in clips] == pytest.approx([30] * 8, abs=1)
            return np.eye(2)[[1, 0, 0, 1, 0, 0, 1, 1]]

    found = cg.find_repetitions(workout([30] * 8)[0], np.arange(240), model=Scripted())
    assert [one.label for one in found] == ["curl"] * 6 + ["press"] * 2
    assert [one.confidence for one in found] == [0, 1, 1, 0, 1, 1, 1, 1]
