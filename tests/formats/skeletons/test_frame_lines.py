import io
import json

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from crispgraph.formats.skeletons.lines.frames import read_frame_lines
from crispgraph.formats.skeletons.options import Expectation
from crispgraph.skeleton.body.layouts import BUILT_IN, HAND

LEFT, RIGHT = np.random.default_rng(0).random((2, 21, 3), dtype=np.float32)
NOBODY = LEFT * np.nan


def read(entries, layout=HAND, axes=3, **options):
    def refuse(number, error):
        raise error

    text = "\n".join(json.dumps(entry, default=np.ndarray.tolist) for entry in entries)
    expect = Expectation(layout, axes)
    return list(read_frame_lines(io.BytesIO(text.encode()), expect, refuse, **options))


def test_confidences_hide_joints_in_every_form():
    sureness = np.where(np.arange(21) == 4, 0.3, 0.9)
    points = np.column_stack([LEFT, sureness])
    rows = [dict(zip(("x", "y", "z", "visibility"), one, strict=True)) for one in points.tolist()]
    named = dict(zip(HAND.joints, rows, strict=True))
    entries = [
        points,
        points.ravel(),
        {"landmarks": rows},
        {"keypoints": LEFT, "scores": sureness},
        {"joints": dict(reversed(named.items()))},
        {"joints": [row | {"name": name} for name, row in reversed(named.items())]},
        {f"{name}_{key}": value for name, row in named.items() for key, value in row.items()},
    ]
    assert_array_equal([one.frame for one in read(entries)], [LEFT] * len(entries))
    hidden = np.where(sureness[:, None] < 0.5, np.nan, LEFT)
    found = [one.frame for one in read(entries, min_confidence=0.5)]
    assert_array_equal(found, [hidden] * len(entries))


def test_a_visibility_that_is_always_zero_hides_nothing():
    never, scored = (np.column_stack([LEFT, np.full(21, value)]) for value in (0, 1))
    assert_array_equal([one.frame for one in read([never, scored, never])], [LEFT, LEFT, NOBODY])


def test_reading_options_apply():
    for one in read([3 * LEFT, 3 * LEFT.ravel()], HAND.subset([8, 4]), 2, dimensions=2):
        assert_array_equal(one.frame, 3 * LEFT[[8, 4], :2])
    [one] = read([[7, *LEFT.T.ravel().tolist()]], columns="1-63", planar=True)
    assert_array_equal(one.frame, LEFT)
    assert [one.time for one in read([LEFT] * 3, fps=10)] == [0, 0.1, 0.2]


@pytest.mark.parametrize(
    ("key", "start", "scale"),
    [("time", 0, 1), ("t_ms", 0, 1e3), ("Timestamp", 5, 1e3), ("ts", 1.8e9, 1e6), ("t", 1.8e9, 1)],
)
def test_times_become_seconds(key, start, scale):
    seconds = start + np.arange(20) / 30
    found = read([{"frame": LEFT, key: time * scale} for time in seconds.tolist()])
    assert_allclose([one.time for one in found], seconds, rtol=1e-12)


def test_skipped_frame_numbers_are_a_gap():
    found = read([{"frame": number, "landmarks": LEFT} for number in (0, 2, 4, 10)])
    assert [one.frame is None for one in found] == [False, False, False, True, True, False]


def hands(key, left, right):
    seen = [(0, right, RIGHT), (0, left, LEFT), (1, right, RIGHT), (2, left, LEFT)]
    return [{"timestamp": time / 30, key: who, "landmarks": hand} for time, who, hand in seen]


@pytest.mark.parametrize("names", [("hand", "Left", "Right"), ("track_id", 3, 7)])
def test_two_hands_are_two_tracks_for_a_model_of_one(names):
    found = read(hands(*names))
    assert [one.track for one in found] == [names[2], names[1]] * 2
    assert_array_equal([one.frame for one in found], [RIGHT, LEFT] * 2)


@pytest.mark.parametrize("layout", [HAND.repeated(2), BUILT_IN["mediapipe-hands"]])
def test_two_hands_are_one_frame_for_a_model_of_two(layout):
    found = read(hands("handedness", "Left", "Right"), layout)
    assert [(one.time, one.track) for one in found] == [(time / 30, None) for time in range(3)]
    expected = [(LEFT, RIGHT), (NOBODY, RIGHT), (LEFT, NOBODY)]
    assert_array_equal([one.frame for one in found], [np.vstack(pair) for pair in expected])
    both_left = read(hands("handedness", "Left", "Left")[:2], layout)
    assert_array_equal([one.frame for one in both_left], [np.vstack([RIGHT, LEFT])])


def test_whole_frames_of_two_hands_keep_their_tracks():
    both = np.vstack([LEFT, RIGHT])
    entries = [{"frame": frame, "track": who} for frame in (both, LEFT) for who in "ab"]
    assert [one.track for one in read(entries, HAND.repeated(2))] == list("abab")
