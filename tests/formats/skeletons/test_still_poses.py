from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import crispgraph as cg
from crispgraph.formats.skeletons.options import Expectation
from crispgraph.formats.skeletons.read import read_unlabelled
from crispgraph.skeleton.body.layouts import HAND
from tests.formats.skeletons.test_tables import long, wide

LABELS = ["fist"] * 6 + ["flat"] * 6


def rows_of(poses, before=(), after=()):
    columns = [*before, *poses.reshape(len(poses), -1).T, *after]
    return list(zip(*columns, strict=True))


def assert_poses(data, poses, labels):
    assert data.labels == list(map(str, labels))
    assert_array_equal(data.clips, poses[:, None])
    assert data.reading["rows"] == "poses"


@pytest.mark.parametrize("others", [{}, {"sample": range(12)}, {"image": list("abcdefghijkl")}])
@pytest.mark.parametrize("labels", [LABELS, ["a", "b", "c"] * 4])
def test_a_labelled_row_is_a_pose(hand, write, others, labels):
    path = write("t.csv", wide(hand(), label=labels, **others).to_csv())
    data = cg.read_dataset(path)
    assert_poses(data, hand(), labels)
    assert data.sources[7] == f"{path}:row@8"
    assert "--rows frames" in " ".join(data.notes)


def test_a_long_table_of_poses(hand, write):
    table = long(hand(), label=np.repeat(LABELS, 21)).drop(columns="frame")
    assert_poses(cg.read_dataset(write("t.csv", table.to_csv(index=False))), hand(), LABELS)


@pytest.mark.parametrize("labels", [[0] * 6 + [1] * 6, [2, 0, 1] * 4, ["7"] * 8 + ["stop"] * 4])
@pytest.mark.parametrize("end", ["before", "after"])
@pytest.mark.parametrize("kind", ["fractions", "from the wrist", "pixels"])
def test_a_label_without_a_header(hand, write, labels, end, kind):
    poses = hand()[..., :2]
    poses = {"from the wrist": poses - poses[:, :1], "pixels": (poses * 9000).round()}.get(
        kind, poses
    )
    assert_poses(cg.read_dataset(write("t.csv", rows_of(poses, **{end: [labels]}))), poses, labels)


def test_other_spellings_of_a_labelled_row(hand, write):
    numbers = [0] * 6 + [1] * 6
    assert_poses(cg.read_dataset(write("t.npy", rows_of(hand(), after=[numbers]))), hand(), numbers)
    sided = rows_of(hand(), [["a", "b", "c"] * 4, ["Left", "Right"] * 6])
    assert_poses(cg.read_dataset(write("t.csv", sided)), hand(), ["a", "b", "c"] * 4)
    named = wide(hand(), pose_name=LABELS).to_csv(index=False)
    assert_poses(cg.read_dataset(write("t.csv", named)), hand(), LABELS)
    with pytest.raises(cg.InputError, match="line 14: this is a row of totals"):
        cg.read_dataset(write("t.csv", named + "Total" + ",1" * 63))


def test_a_label_file_names_the_classes(hand, write, tmp_path):
    write("keypoint_classifier_label.csv", "\ufefffist\r\nflat\r\n")
    path = write("keypoint.csv", rows_of(hand(), [[0] * 6 + [1] * 6]))
    for given in (path, tmp_path):
        assert_poses(cg.read_dataset(given), hand(), LABELS)


@pytest.mark.parametrize("clock", ["frame", "time"])
def test_a_clock_or_the_option_keeps_frames(hand, write, clock):
    timed = write("a.csv", wide(hand(), label=LABELS, **{clock: np.arange(12) * 2}).to_csv())
    plain = write("b.csv", wide(hand(), label=LABELS).to_csv())
    for data in (cg.read_dataset(timed), cg.read_dataset(plain, rows="frames")):
        assert_array_equal(data.clips, hand().reshape(2, 6, 21, 3))
    assert len(cg.read_dataset(plain, expect=Expectation(HAND, 3)).clips) == 2


def test_a_column_that_numbers_clips_keeps_them(hand, write):
    data = cg.read_dataset(write("t.csv", rows_of(hand(), [LABELS, np.arange(12) // 3])))
    assert_array_equal(data.clips, hand().reshape(4, 3, 21, 3))


def test_gestures_that_take_turns_stay_movements(hand, write):
    clip = hand(120) + np.linspace(0, 2, 120, dtype=np.float32)[:, None, None]
    labels = np.repeat(["a", "b"] * 3, 20)
    data = cg.read_dataset(write("t.csv", wide(clip, label=labels).to_csv()))
    assert_array_equal(data.clips, clip.reshape(6, 20, 21, 3))
    assert "--rows poses" in " ".join(data.notes)


def test_a_file_of_photographs_for_each_class(hand, write, tmp_path):
    poses = hand(24) + np.random.default_rng(0).random((24, 1, 3), np.float32) * [0.3, 0.3, 0]
    poses = poses.astype(np.float32)
    for label, own in zip("ab", poses.reshape(2, 12, 21, 3), strict=True):
        write(f"{label}.csv", rows_of(own, [[f"{label}{n}.jpg" for n in range(12)]]))
    assert_poses(cg.read_dataset(tmp_path), poses, "a" * 12 + "b" * 12)


def test_a_pose_in_which_nothing_is_seen_is_left_out(hand, write):
    poses = hand()
    poses[3] = 0
    data = cg.read_dataset(write("t.csv", wide(poses, label=LABELS).to_csv()))
    assert_poses(data, np.delete(poses, 3, axis=0), LABELS[1:])
    assert "row@4" in " ".join(data.notes)


def test_a_row_may_be_a_whole_clip(hand, write):
    clips = hand(60).reshape(12, 5, 21, 3)
    path = write("t.csv", rows_of(clips, [LABELS]))
    with pytest.raises(cg.InputError, match=r"one pose \(--dimensions.*--rows clips"):
        cg.read_dataset(path)
    data = cg.read_dataset(path, rows="clips", layout="mediapipe-hand")
    assert data.labels == LABELS
    assert_array_equal(data.clips, clips)


def test_poses_train_predict_and_stream(hand, write, tmp_path):
    flat, fist = hand(40), hand(40, seed=1)
    fist[:, 3::4], fist[:, 4::4] = fist[:, 1::4] + 0.01, fist[:, 1::4] - 0.02
    path = write("t.csv", rows_of(np.vstack([fist, flat]), [["fist"] * 40 + ["flat"] * 40]))
    recipe = replace(cg.RECIPES["default"], steps=60)
    cg.SkeletonClassifier(recipe, random_state=0).fit(cg.read_dataset(path)).save(tmp_path / "m")
    model = cg.load(tmp_path / "m")
    unlabelled = write("u.csv", rows_of(np.stack([flat[0], fist[0]])))
    data = read_unlabelled(unlabelled, expect=Expectation(HAND, 3), **model.reading)
    assert model.predict(data.clips).tolist() == ["flat", "fist"]
    stream, events = model.stream(), []
    moving = np.linspace(0, 0.5, 80, dtype=np.float32)[:, None, None] * [1, 0, 0]
    for at, frame in enumerate(np.asarray(model.read(path)) + moving):
        events += stream.push(frame)
        if at % 40 > 10:
            assert stream.current().label == ("fist", "flat")[at // 40]
    assert [event.label for event in events + stream.flush()] == ["fist", "flat"]
