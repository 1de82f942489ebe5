from collections import Counter

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from crispgraph.core.errors import InputError
from crispgraph.formats.skeletons.read import (
    read_clip,
    read_dataset,
    read_unlabelled,
    read_untrimmed,
)


def test_fpha(hand, write, tmp_path):
    rows = np.column_stack([np.arange(12), hand().reshape(12, -1)]).tolist()
    for name in ("Subject_1/pour/1", "Subject_1/pour/2", "Subject_2/stir/1"):
        write(f"Hand_pose_annotation_v1/{name}/skeleton.txt", rows, separator=" ")
    listing = "\ufeffTraining 1\r\nSubject_1/pour/1 0\r\n\r\nTest 1\r\nSubject_2/stir/1 1\r\n"
    write("data_split_action_recognition.txt", listing)
    for root in (tmp_path, tmp_path / "Hand_pose_annotation_v1"):
        data = read_dataset(root)
        assert (data.labels, data.splits) == (["pour", "stir"], ["train", "test"])
        assert (data.subjects, data.layout.name) == (["Subject_1", "Subject_2"], "fpha")
        assert "pour/2" in data.notes[0]
        assert_array_equal(data.clips[0], hand())
    assert len(read_unlabelled(tmp_path).clips) == 3
    write("Hand_pose_annotation_v1/Subject_1/pour/1/skeleton.txt", "1 2 3\n")
    with pytest.raises(InputError, match="rows of 64"):
        read_dataset(tmp_path)


def test_shrec(write, tmp_path):
    clip = np.random.default_rng(0).random((4, 22, 3), np.float32)
    for gesture, split in ((1, "train"), (12, "test")):
        folder = f"gesture_{gesture}/finger_2/subject_{gesture + 1}/essai_1"
        write(f"{folder}/skeletons_world.txt", clip.reshape(4, -1), separator=" ")
        write(f"{folder}/skeletons_image.txt", clip[..., :2].reshape(4, -1), separator=" ")
        write(f"{split}_gestures.txt", f"{gesture} 2 {gesture + 1} 1 {gesture} {2 * gesture} 4\n")
    data = read_dataset(tmp_path)
    assert (data.labels, data.splits) == (["gesture_1", "gesture_12"], ["train", "test"])
    assert (data.subjects, data.layout.name) == (["subject_2", "subject_13"], "shrec")
    assert_array_equal(data.clips, [clip, clip])


def test_sbu(shared_data):
    data = read_dataset(shared_data / "skeletons/sbu")
    assert (len(data.clips), len(set(data.labels)), len(set(data.subjects))) == (282, 8, 21)
    assert (data.splits, data.layout.people) == (None, 2)
    x, y, z = np.loadtxt(data.sources[0], delimiter=",")[:, 1:].reshape(-1, 30, 3).T
    expected = np.array([1280 - 2560 * x, 960 - 1920 * y, 1280 * z]).T
    assert_allclose(data.clips[0], expected, atol=1e-3)
    assert_array_equal(read_clip(data.sources[0]), data.clips[0])


def test_sbu_with_a_comma_after_each_row(write):
    rows = np.random.default_rng(0).random((4, 91)).tolist()
    plain = read_clip(write("a/skeleton_pos.txt", rows))
    assert_array_equal(read_clip(write("b/skeleton_pos.txt", [[*r, ""] for r in rows])), plain)


def test_msr(shared_data):
    data = read_dataset(shared_data / "skeletons/msr-action3d")
    assert (len(data.clips), len(set(data.labels))) == (557, 20)
    assert set(map(int, data.part("train").subjects)) == {1, 3, 5, 7, 9}
    assert "a13_s09_e02" in data.notes[0]
    assert_allclose(data.clips[0].reshape(-1, 3), np.loadtxt(data.sources[0])[:, :3], rtol=1e-6)


def test_utkinect(shared_data):
    data = read_dataset(shared_data / "skeletons/utkinect")
    recordings = read_untrimmed(shared_data / "skeletons/utkinect")
    assert (data.untrimmed, Counter(data.splits)) == (True, {"train": 100, "test": 99})
    assert (min(map(len, data.clips)), max(map(len, data.clips))) == (5, 174)
    assert sum(len(recording.spans) for recording in recordings) == 199
    rows = np.loadtxt(recordings[0].source)
    walk = rows[(rows[:, 0] >= 252) & (rows[:, 0] <= 390)]
    assert_allclose(data.clips[0].reshape(len(walk), -1), walk[:, 1:], rtol=1e-6)
    assert_allclose(recordings[0].times, rows[:, 0] / 30)
