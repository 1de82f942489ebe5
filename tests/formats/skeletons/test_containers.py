"""The same clips in every kind of file that can hold arrays or lists."""

import io
import json
import pickle

import h5py
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.io import savemat

import crispgraph as cg
from tests.formats.skeletons.test_frame_lines import read as read_lines
from tests.formats.skeletons.test_tables import long, wide


def as_json(content):
    return json.dumps(content, default=lambda array: array.tolist())


def marks(pose, **more):
    return [dict(zip("xyz", joint, strict=False), **more) for joint in pose.tolist()]


@pytest.fixture
def save(write):
    def save(suffix, content):
        file = io.BytesIO()
        if suffix == "h5":
            with h5py.File(file, "w") as opened:
                opened.update(content)
        elif suffix == "json":
            file.write(as_json(content).encode())
        else:
            {"pkl": lambda: pickle.dump(content, file), "mat": lambda: savemat(file, content),
             "npz": lambda: np.savez(file, **content)}[suffix]()  # fmt: skip
        return write(f"set.{suffix}", file.getvalue())

    return save


@pytest.mark.parametrize("suffix", ["h5", "json", "pkl", "mat", "npz"])
def test_arrays_by_name(hand, save, suffix):
    clip = cg.read_clip(save(suffix, {"keypoints": hand(), "fps": 25}))
    assert_array_equal(clip, hand())
    assert_allclose(clip.times, np.arange(12) / 25)
    clips = hand().reshape(3, 4, 21, 3)
    for values, expected in [(clips, clips), (hand()[:3].reshape(3, -1), hand()[:3, None])]:
        data = cg.read_dataset(save(suffix, {"data": values, "labels": ["a", "bc", "a"]}))
        assert data.labels == ["a", "bc", "a"]
        assert_array_equal(data.clips, expected)


@pytest.mark.parametrize("suffix", ["json", "pkl"])
def test_clips_of_different_lengths(hand, save, suffix):
    clips, labels = [hand(5), hand(7), hand(6)], ["a", "b", "a"]
    samples = [{"label": label, "frames": clip} for label, clip in zip(labels, clips, strict=True)]
    spelled = [
        {"gesture": one["label"], "landmarks": list(map(marks, one["frames"]))} for one in samples
    ]
    for content in (
        {"X": clips, "y": labels},
        (clips, labels),
        list(zip(clips, labels, strict=True)),
        samples,
        {"samples": spelled},
    ):
        data = cg.read_dataset(save(suffix, content))
        assert data.labels == labels
        np.testing.assert_equal(list(map(np.asarray, data.clips)), clips)


def test_labels_beside_padded_arrays(hand, write, tmp_path):
    clips = np.zeros((2, 8, 2, 21, 3), np.float32)
    clips[0, :5, 0], clips[1, :, 0] = hand(5), hand(8)
    for split in ("train", "test"):
        write(f"{split}_data.npy", clips.transpose(0, 4, 1, 3, 2))
        write(f"{split}_label.pkl", pickle.dumps((["one", "two"], [4, 7])))
    data = cg.read_dataset(tmp_path)
    assert (data.labels, data.splits) == (["4", "7"] * 2, ["test"] * 2 + ["train"] * 2)
    np.testing.assert_equal(list(map(np.asarray, data.clips)), [hand(5), hand(8)] * 2)


FRAMES = {
    "nested": lambda n, pose: pose,
    "flat": lambda n, pose: pose.ravel(),
    "marks": lambda n, pose: marks(pose),
    "numbered": lambda n, pose: {"frame": n, "landmarks": marks(pose, visibility=0)},
    "timed": lambda n, pose: {"time_ms": 40 * n, "keypoints": pose, "scores": [0.9] * 21},
    "tasks": lambda n, pose: {
        "landmarks": [marks(pose)],
        "handedness": [[{"categoryName": "Left"}]],
    },
    "legacy": lambda n, pose: {"multiHandLandmarks": [marks(pose)]},
    "mmpose": lambda n, pose: {
        "frame_id": n,
        "instances": [{"keypoints": pose, "bbox": [[1, 2, 3, 4]]}],
    },
    "row": lambda n, pose: wide(pose[None].astype(float), frame=n).iloc[0].to_dict(),
}


@pytest.mark.parametrize("spelling", FRAMES)
def test_frames_in_json_as_a_file_and_live(hand, write, spelling):
    frames = [FRAMES[spelling](n, pose) for n, pose in enumerate(hand())]
    assert_array_equal([line.frame for line in read_lines(frames)], hand())
    for name, text in [
        ("c.json", as_json(frames)),
        ("c.json", as_json({"fps": 25, "frames": frames})),
        ("c.jsonl", "\r\n".join(map(as_json, frames))),
    ]:
        assert_array_equal(cg.read_clip(write(name, text)), hand())
    for n, frame in enumerate(frames):
        path = write(f"each/{n}.json", as_json(frame))
    assert_array_equal(cg.read_clip(path.parent), hand())


def test_equal_times_are_two_frames_and_equal_sides_two_hands(hand, write):
    frames = [{"time": n // 2, "landmarks": pose} for n, pose in enumerate(hand())]
    assert_array_equal(cg.read_clip(write("c.json", as_json(frames))), hand())
    both = np.hstack([hand(), hand() + 1])
    frames = [
        {"frame": n, "hand": "Left", "landmarks": pose}
        for n, poses in enumerate(both.reshape(12, 2, 21, 3))
        for pose in poses
    ]
    assert_array_equal(cg.read_clip(write("c.json", as_json(frames))), both)


def test_frames_under_their_numbers(hand, write):
    frames = {f"frame_{n}": pose for n, pose in enumerate(hand())}
    assert_array_equal(cg.read_clip(write("c.json", as_json(frames))), hand())


def test_a_damaged_matlab_file_is_refused(hand, save, write):
    content = bytearray(save("mat", {"data": hand()}).read_bytes())
    content[-hand().nbytes - 8] = 99
    with pytest.raises(cg.InputError, match="an element is damaged"):
        cg.read_clip(write("c.mat", bytes(content)))


def test_hands_that_come_and_go(hand, write):
    left, right = hand(), hand(seed=1) + np.float32([0.4, 0, 0])
    seen = [["Right", "Left"], ["Left", "Right"], [], ["Right"]] * 3
    poses = {"Left": left, "Right": right}
    frames = [
        {
            "landmarks": [marks(poses[s][n]) for s in sides],
            "handedness": [[{"categoryName": s}] for s in sides],
        }
        for n, sides in enumerate(seen)
    ]
    path = write("c.json", as_json(frames))
    left[2::4] = left[3::4] = right[2::4] = np.nan
    both = np.hstack([left, right])
    assert_array_equal(cg.read_clip(path), both)
    lines = read_lines(frames, cg.read_clip(path).layout)
    assert_array_equal([both[2] if one.frame is None else one.frame for one in lines], both)


def test_the_parts_of_holistic(hand, write):
    body = np.random.default_rng(0).random((12, 33, 3), np.float32)
    frames = [
        {
            "poseLandmarks": marks(pose),
            "leftHandLandmarks": marks(own) if n % 2 else None,
            "rightHandLandmarks": [marks(own + 1)],
        }
        for n, (pose, own) in enumerate(zip(body, hand(), strict=True))
    ]
    clip, left = cg.read_clip(write("c.json", as_json(frames))), hand()
    left[::2] = np.nan
    assert clip.layout.name == "mediapipe-pose-hands"
    assert_array_equal(clip, np.hstack([body, left, hand() + 1]))


def test_alphapose_in_any_order_with_a_gap(hand, write):
    people = np.stack([hand(), hand() + 1])[..., :2] * 500
    detections = [
        {
            "image_id": f"{n}.jpg",
            "keypoints": np.c_[person[n], np.ones(21)].ravel(),
            "box": [1, 2, 3, 4],
        }
        for n in sorted({*range(12)} - {5}, key=str)
        for person in people
    ]
    people[:, 5] = np.nan
    assert_array_equal(cg.read_clip(write("r.json", as_json(detections))), np.hstack(people))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ({"name": "x"}, 'no "frame"'),
        ({"a": [[[1, 2]] * 5], "b": [[[1, 2]] * 5]}, "could be classes, clips or people"),
        ([], "holds no frames"),
        ([{"frame": n % 2, "landmarks": [[1, 2], [3, 4]]} for n in range(4)], "start over"),
        ([{"image_id": "cat.jpg", "keypoints": [1, 2, 1]}], "no frame number"),
    ],
)
def test_json_that_is_no_recording(write, content, message):
    with pytest.raises(cg.InputError, match=rf"c\.json.*{message}"):
        cg.read_clip(write("c.json", as_json(content)))


def test_a_pickle_of_one_list_many_times_over_is_refused_at_once(write):
    content = [1.0, 2.0]
    for _ in range(40):
        content = [content, content]
    with pytest.raises(cg.InputError, match="the limit is 2 GB"):
        cg.read_clip(write("c.pkl", pickle.dumps(content)))


def test_a_workbook_is_a_table(hand, tmp_path):
    long(hand().astype(float)).to_excel(path := tmp_path / "c.xlsx", index=False, startrow=2)
    assert_array_equal(cg.read_clip(path), hand())


def test_a_twin_in_another_format_is_no_second_clip(hand, write, tmp_path):
    for label in "ab":
        write(f"{label}/1.csv", wide(hand()).to_csv())
        savemat(tmp_path / label / "1.mat", {"data": hand()})
    assert cg.read_dataset(tmp_path).labels == ["a", "b"]
