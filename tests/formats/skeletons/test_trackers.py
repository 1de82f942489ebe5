import json
import os
import pickle

import numpy as np
import pybvh
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from crispgraph.core.errors import InputError
from crispgraph.formats.skeletons.read import read_clip, read_dataset


def bodies(frames, joints, dimensions):
    """Two people who stand well apart, as (people, frames, joints, dimensions)."""
    points = np.random.default_rng(0).random((2, frames, joints, dimensions), np.float32)
    points[1] += 50
    return points + 1


def test_openpose_people_come_and_go(write, tmp_path):
    points = bodies(4, 25, 2)
    for frame, people in enumerate([(0, 1), (1, 0), (), (1,)]):
        scored = [np.c_[points[person, frame], np.ones(25)].ravel().tolist() for person in people]
        content = {"people": [{"pose_keypoints_2d": numbers} for numbers in scored]}
        write(f"v_{frame:012}_keypoints.json", json.dumps(content))
    points[:, 2] = points[0, 3] = np.nan
    assert_array_equal(read_clip(tmp_path), np.hstack(points))
    write("v_000000000002_keypoints.json", '{"people": [\n{')
    with pytest.raises(InputError, match=r"2_keypoints\.json, line 2"):
        read_clip(tmp_path)


def test_real_openpose(shared_data):
    folder = shared_data / "recordings/openpose"
    with pytest.raises(InputError, match=r"2 clips.*Kick_1"):
        read_clip(folder)
    clip = read_clip(folder / "Kick_1")
    [person] = json.loads((folder / "Kick_1_000000000050_keypoints.json").read_text())["people"]
    points = np.reshape(person["pose_keypoints_2d"], (25, 3))
    assert clip.shape == (90, 25, 2)
    assert_allclose(clip[50], np.where(points[:, 2:] < 0.2, np.nan, points[:, :2]), rtol=1e-6)


def test_ntu(write, tmp_path):
    points = bodies(3, 25, 3)
    lines = ["3"]
    for frame, people in enumerate([(0, 1), (), (1, 0)]):
        lines.append(str(len(people)))
        for person in people:
            lines += [f"7205759403793{person} 0 1 1 1 1 0 0.01 -0.25 2", "25"]
            lines += [f"{x} {y} {z} 1 2 3 4 0 0 0 0 2" for x, y, z in points[person, frame]]
    path = write("S001C002P003R001A058.skeleton", "\r\n".join(lines))
    data = read_dataset(tmp_path)
    points[:, 1] = np.nan
    assert_array_equal(data.clips[0], np.hstack(points))
    assert (data.labels, data.subjects, data.splits) == (["A058"], ["P003"], ["test"])
    for broken, message in [
        (lines[:-3], "ends before"),
        ([*lines[:9], "1 2", *lines[10:]], "line 10"),
    ]:
        with pytest.raises(InputError, match=message):
            read_clip(write(path.name, "\n".join(broken)))


@pytest.mark.parametrize("protocol", [0, 2, 4, 5])
def test_pyskl_sets(tmp_path, protocol):
    points = bodies(5, 17, 2)
    entry = {"keypoint": np.asfortranarray(points), "keypoint_score": np.ones((2, 5, 17), ">f2")}
    content = {
        "split": {"xsub_train": ["a"], "xsub_val": ["b"], "xview_train": ["b"]},
        "annotations": [{**entry, "frame_dir": name, "label": np.int64(3)} for name in "ab"],
    }
    (tmp_path / "set.pkl").write_bytes(pickle.dumps(content, protocol))
    data = read_dataset(tmp_path / "set.pkl")
    assert (data.labels, data.splits, data.layout.name) == (["3"] * 2, ["train", "test"], "coco-17")
    assert_array_equal(data.clips[1], np.hstack(points))


def test_a_pickle_cannot_run_code(tmp_path):
    class MakesFolder:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    (tmp_path / "set.pkl").write_bytes(pickle.dumps({"keypoint": MakesFolder()}))
    with pytest.raises(InputError, match="only plain data"):
        read_clip(tmp_path / "set.pkl")
    assert not (tmp_path / "ran").exists()


def test_real_pyskl(shared_data):
    clip = read_clip(shared_data / "recordings/pyskl/example_UCF101_skeleton.pkl", people=1)
    assert clip.shape == (163, 17, 2)
    assert not np.isnan(clip[:, 0]).any()


@pytest.mark.parametrize("name", ["test_freebvh.bvh", "AV_8Walk_Meredith_HVHA_Rep1.bvh"])
def test_bvh_agrees_with_pybvh(shared_data, name):
    path = shared_data / "recordings/bvh" / name
    peer = pybvh.read_bvh_file(path, world_up="+y")
    assert_allclose(read_clip(path), peer.node_positions(), atol=1e-4)


def test_bvh_with_positions_on_every_joint(write):
    text = (
        "HIERARCHY\nROOT a {\nOFFSET 0 0 0\nCHANNELS 1 Zrotation\nJOINT b\n{\nOFFSET 1 0 0\n"
        "CHANNELS 2 Xposition Zrotation\nEnd Site\n{\nOFFSET 1 0 0\n}\n}\n}\n"
        "MOTION\nFrames: 1\nFrame Time: 0.1\n90 2 90\n"
    )
    assert_allclose(
        read_clip(write("c.BVH", text)), [[[0, 0, 0], [0, 2, 0], [-1, 2, 0]]], atol=1e-6
    )
    with pytest.raises(InputError, match="2 frames of 3 values are announced"):
        read_clip(write("c.bvh", text.replace("Frames: 1", "Frames: 2")))


def test_trc_gaps_stay_with_their_marker(write):
    text = (
        "PathFileType\t4\t(X/Y/Z)\tc.trc\nDataRate\tNumFrames\tUnits\n50\t3\tm\n"
        "Frame#\tTime\tLeft toe\t\t\tHeel\t\t\n\t\tX1\tY1\tZ1\tX2\tY2\tZ2\n\n"
        "1\t0\t1\t2\t3\t4\t5\t6\t\n2\t0.02\t\t\t\t4\t5\t6\n3\t0.04\t1\t2\t3\n"
    )
    expected = np.tile([[1000.0, 2000, 3000], [4000, 5000, 6000]], (3, 1, 1))
    expected[1, 0] = expected[2, 1] = np.nan
    recording = read_clip(write("c.trc", text))
    assert_array_equal(recording, expected)
    assert_allclose(recording.times, [0, 0.02, 0.04])


def test_real_markers(shared_data, tmp_path):
    folder = shared_data / "recordings/c3d"
    assert_allclose(read_clip(folder / "markers.trc")[0, 0], [733.7041, 80.9832, 191.8668])
    data = read_dataset(folder / "markers_analogs.c3d")
    assert (data.clips[0].shape, data.layout.joints[8]) == ((580, 51, 3), "ASISr")
    assert np.isnan(data.clips[0][..., 0]).sum() == 305
    (tmp_path / "cut.c3d").write_bytes((folder / "markers_analogs.c3d").read_bytes()[:200_000])
    with pytest.raises(InputError, match=r"cut\.c3d cannot be read"):
        read_clip(tmp_path / "cut.c3d")
