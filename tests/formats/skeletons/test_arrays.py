import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from crispgraph.core.errors import InputError
from crispgraph.formats.skeletons.options import Expectation
from crispgraph.formats.skeletons.read import read_clip, read_dataset
from crispgraph.skeleton.body.layout import Layout


def flat(clip):
    return clip.reshape(len(clip), -1)


def noise(*shape):
    return np.random.default_rng(0).normal(size=shape).astype(np.float32)


@pytest.mark.parametrize("frames", [1, 2, 12])
@pytest.mark.parametrize(
    ("before", "after"), [("", ""), ("f", ""), ("t", ""), ("ft", "l"), ("l", ""), ("", "0")]
)
def test_extra_columns_are_never_coordinates(hand, write, frames, before, after):
    clip = hand(frames)
    steps = np.arange(frames)
    extras = {"f": steps + 3, "t": 5.01 + steps / 30, "l": steps * 0 + 2, "0": steps * 0}
    rows = np.column_stack([*map(extras.get, before), flat(clip), *map(extras.get, after)])
    assert_array_equal(read_clip(write("c.txt", rows.tolist(), separator=" ")), clip)


def test_clock_columns_give_times(hand, write):
    rows = np.column_stack([np.arange(12) * 2, flat(hand())])
    assert_allclose(read_clip(write("c.npy", rows), fps=20).times, np.arange(12) / 10)


def test_an_ambiguous_width_names_the_option(write):
    rows = noise(9, 60)
    path = write("c.npy", rows)
    with pytest.raises(InputError, match=r"c\.npy.*20 × 3 or 30 × 2.*--dimensions"):
        read_clip(path)
    assert_array_equal(read_clip(path, dimensions=2), rows.reshape(9, 30, 2))
    assert_array_equal(read_clip(path, layout="Kinect V1"), rows.reshape(9, 20, 3))
    assert read_clip(path, expect=Expectation(Layout.numbered(30), 2)).shape == (9, 30, 2)


def test_mediapipe_widths_are_told_by_their_bones(hand, write):
    both = np.hstack([hand(), hand(seed=1) + 0.3])
    with_visibility = np.dstack([hand(), np.zeros((12, 21, 1))])
    for stored, clip in [
        (both, both),
        (both[..., :2],) * 2,
        (hand()[..., :2],) * 2,
        (with_visibility, hand()),
    ]:
        assert_array_equal(read_clip(write("c.npy", flat(stored))), clip)


def test_all_x_before_all_y(hand, write):
    data = read_dataset(write("c.npy", flat(hand().swapaxes(1, 2))))
    assert_array_equal(data.clips[0], hand())
    assert data.reading == {"planar": True}
    ramp = np.arange(1.0, 631).reshape(10, 63)
    assert_array_equal(read_clip(write("c.npy", ramp)), ramp.reshape(10, 21, 3))


def test_a_third_channel_of_scores_is_not_depth(write):
    points = np.dstack([noise(6, 17, 2) * 50 + 300, np.full((6, 17, 1), 0.9, np.float32)])
    points[2, 3, 2] = 0.01
    expected = points[..., :2].copy()
    expected[2, 3] = np.nan
    for stored in (points, flat(points)):
        assert_array_equal(read_clip(write("c.npy", stored)), expected)
    assert_array_equal(read_clip(write("c.npy", points), dimensions=3), points)


def test_people_on_an_axis_of_their_own(hand, write):
    people = np.stack([hand(), hand(seed=1) + 0.3])
    for stored in (people, people.swapaxes(0, 1)):
        assert_array_equal(read_clip(write("c.npy", stored)), np.hstack(people))


def test_one_joint_a_row(hand, write):
    path = write("c.txt", hand().reshape(-1, 3).tolist())
    assert_array_equal(read_clip(path, layout="mediapipe-hand"), hand())
    with pytest.raises(InputError, match="--layout"):
        read_clip(path)


def test_archives(hand, tmp_path):
    path, clips = tmp_path / "a.npz", [hand(5), hand(5, seed=1)]
    np.savez(path, clips[0])
    assert_array_equal(read_clip(path), clips[0])
    for arrays in (
        {"X": clips, "y": ["a", "b"]},
        {"frames": np.vstack(clips), "lengths": [5, 5], "labels": ["a", "b"]},
    ):
        np.savez(path, **arrays)
        assert read_dataset(path).labels == ["a", "b"]
        assert_array_equal(read_dataset(path).clips, clips)
    np.savez(path, first=clips[0], second=clips[1])
    with pytest.raises(InputError, match="first, second"):
        read_clip(path)


@pytest.mark.parametrize(
    ("array", "message"),
    [
        (np.array([{}], object), "cannot be read"),
        (np.array(["a"]), "Save numbers"),
        (np.zeros((0, 21, 3)), "no frames"),
        (np.zeros((4, 21, 3)), "no joint is seen"),
        (np.full((4, 21, 3), np.nan), "no joint is seen"),
        (np.full((4, 21, 3), np.inf), "frame 0.*infinite"),
        (np.full((4, 21, 3), 1e300), "frame 0.*infinite"),
        (noise(4, 3, 21), "--columns"),
        (noise(4, 21, 4), "--columns"),
        (noise(4, 64), "one more column"),
        (noise(4, 61), "do not divide"),
        (noise(2, 2001, 3), "limit of 2,000"),
    ],
)
def test_faults(write, array, message):
    with pytest.raises(InputError, match=rf"c\.npy.*{message}"):
        read_clip(write("c.npy", array))


def test_real_rows_that_hold_more(shared_data):
    folder = shared_data / "recordings/mediapipe-hands-npy"
    path = folder / "dataset/raw_away_1627646273.npy"
    with pytest.raises(InputError, match="--columns 0-83"):
        read_clip(path)
    expected = np.load(path)[:, :84].reshape(-1, 21, 4)[..., :3]
    assert_allclose(read_clip(path, columns="0:84"), expected, rtol=1e-6)
    data = read_dataset(folder, columns="0-83")
    assert (sorted(set(data.labels)), data.layout.name) == (
        ["away", "come", "spin"],
        "mediapipe-hand",
    )


def test_real_holistic_frames(shared_data):
    folder = shared_data / "recordings/mediapipe-holistic"
    data = read_dataset(folder)
    assert data.labels == ["hello", "hello", "thanks", "thanks"]
    assert len(data.layout.key_joints) == 58
    rows = np.array([np.load(folder / f"hello/0/{frame}.npy") for frame in range(30)])
    hands = rows[:, -126:].reshape(30, 42, 3)
    assert_allclose(data.clips[0][:, -42:], np.where(hands == 0, np.nan, hands), rtol=1e-6)
    assert_allclose(data.clips[0][:, 11], rows[:, 44:47], rtol=1e-6)
