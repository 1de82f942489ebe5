"""What animal trackers, motion capture systems and Ultralytics write."""

import io
import json
import pickle
import warnings

import c3d
import h5py
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import crispgraph as cg
from crispgraph.skeleton.body.layouts import HAND

POINTS = np.arange(1, 37, dtype=np.float32).reshape(6, 2, 3)
NAMES = ("Left toe", "Heel")
ROWS = POINTS.reshape(6, -1).tolist()
TITLES = [f"{name} {axis}" for name in NAMES for axis in "XYZ"]
QUALISYS = [["NO_OF_FRAMES", 6], ["FREQUENCY", 50], ["MARKER_NAMES", *NAMES]]
NUMBERED = [[n + 1, n / 50, *row] for n, row in enumerate(ROWS)]
CAPTURES = {
    "vicon": [
        ["Devices"], [1000], ["", "", "Plate"], ["Frame", "Sub Frame", "Fx"], ["", "", "N"],
        [1, 0, 9], [],
        ["Trajectories"], [50], ["", "", "Ann:Left toe", "", "", "Ann:Heel", "", "", "*3"],
        ["Frame", "Sub Frame", *"XYZ" * 3], ["", "", *["mm"] * 9],
        *([n + 1, 0, *row] for n, row in enumerate(ROWS)), [], ["Joints"], [50],
    ],
    "motive": [
        ["Format Version", 1.23, "Length Units", "Centimeters"], [],
        ["", "Type", *["Marker"] * 9], ["", "Name", *np.repeat([*NAMES, "Unlabeled 7"], 3)],
        ["", "ID", *range(9)], ["", "", *["Position"] * 9], ["Frame", "Time (Seconds)", *"XYZ" * 3],
        *([n, n / 50, *(v / 10 for v in row), "", "", ""] for n, row in enumerate(ROWS)),
    ],
    "qualisys": [*QUALISYS, ["TRAJECTORY_TYPES", "Measured", "Measured"], *ROWS],
    "qualisys with times": [*QUALISYS, *NUMBERED],
    "qualisys with a header": [*QUALISYS, ["Frame", "Time", *TITLES], *NUMBERED],
    "trc": [
        ["DataRate", "Units"], [50, "mm"], ["Frame#", "Time", NAMES[0], "", "", NAMES[1]],
        ["", "", "X1", "Y1", "Z1", "X2", "Y2", "Z2"],
        *(row + [7, 8, 9] * (row[0] % 3) for row in NUMBERED),
    ],
}  # fmt: skip


@pytest.mark.parametrize("separator", [",", "\t", ";"])
@pytest.mark.parametrize("system", CAPTURES)
def test_motion_capture(write, system, separator):
    clip = cg.read_clip(
        write("c.trc" if system == "trc" else "c.csv", CAPTURES[system], None, separator)
    )
    assert_allclose(clip, POINTS, rtol=1e-6)
    assert clip.layout.joints == NAMES
    assert_allclose(np.diff(clip.times), 0.02)


def test_bvh_with_a_spare_row_and_an_end_site_on_one_line(write):
    text = (
        "HIERARCHY\nROOT a\n{ OFFSET 0 0 0 CHANNELS 1 Zrotation\nEnd Site { OFFSET 1 0 0 } }\n"
        "MOTION\nFrames: 1\nFrame Time: 0.1\n90\n180\n"
    )
    assert_allclose(cg.read_clip(write("c.bvh", text))[:, 1], [[0, 1, 0], [-1, 0, 0]], atol=1e-6)


def test_c3d_with_a_repeated_parameter_and_more_frames_than_it_can_count(write, monkeypatch):
    monkeypatch.setattr("crispgraph.formats.skeletons.files.mocap.c3d_files._LARGEST_COUNT", 6)
    writer, file = c3d.Writer(point_rate=50), io.BytesIO()
    writer.add_frames([(np.c_[pose, np.zeros((2, 2))], np.empty((0, 0))) for pose in POINTS])
    writer.set_point_labels(NAMES)
    for name in ("MASSA", "MASSB"):
        writer.point_group.add(name, "", 4, "<f", 70.0)
    with warnings.catch_warnings(action="ignore"):
        writer.write(file)
    content = file.getvalue().replace(b"MASSB", b"MASSA")
    frames = np.concatenate([POINTS, np.zeros((6, 2, 1), np.float32)], axis=2).tobytes()
    content = content.replace(frames + bytes(len(frames)), frames * 2)
    assert_array_equal(cg.read_clip(write("c.c3d", content)), np.vstack([POINTS] * 2))


ANIMALS = np.stack([POINTS[..., :2], POINTS[..., :2] + 500], axis=1)
SCORED = np.concatenate([ANIMALS, np.ones((6, 2, 2, 1), np.float32)], axis=-1)
SCORED[2, 1, 0, 2] = 0.01
SEEN = np.where(SCORED[..., 2:] < 0.2, np.nan, ANIMALS).reshape(6, 4, 2)
COLUMNS = [
    ("net", who, part, axis) for who in "ab" for part in NAMES for axis in ("x", "y", "likelihood")
]


def deeplabcut(write, name):
    levels = zip(("scorer", "individuals", "bodyparts", "coords"), *COLUMNS, strict=True)
    return write(name, [*levels, *([n, *row.ravel()] for n, row in enumerate(SCORED))])


def test_animals(write, tmp_path):
    header = ["track", "frame_idx", "instance.score"]
    header += [f"{name}.{axis}" for name in NAMES for axis in ("x", "y", "score")]
    rows = [[f"track_{m}", n, 1, *SCORED[n, m].ravel()] for m in (1, 0) for n in range(6)]
    with h5py.File(tmp_path / "sleap.h5", "w") as file:
        file.update(tracks=ANIMALS.transpose(1, 3, 2, 0), node_names=NAMES, edge_inds=[[0, 1]])
        file["point_scores"] = SCORED[..., 2].transpose(1, 2, 0)
    with h5py.File(tmp_path / "dlc.h5", "w") as file:
        table = np.zeros(6, [("index", int), ("values_block_0", float, 12)])
        table["index"], table["values_block_0"] = range(6), SCORED.reshape(6, -1)
        file["df_with_missing/table"] = table
        file["df_with_missing/table"].attrs["values_block_0_kind"] = np.bytes_(
            pickle.dumps(COLUMNS, 0)
        )
    deeplabcut(write, "dlc.csv"), write("sleap.csv", rows, header)
    for path in tmp_path.iterdir():
        clip = cg.read_clip(path)
        assert_array_equal(clip, SEEN)
        assert clip.layout.one_person().joints == NAMES
    assert cg.read_clip(tmp_path / "sleap.h5").layout.bones == ((0, 1), (2, 3))


TABULAR = [
    ["Observation id", "one", *[""] * 4], [],
    ["Time", "Media file path", "FPS", "Subject", "Behavior", "Status"],
    *([time, r"C:\videos\cage1.avi", 10, "a", label, status] for time, label, status in [
        (0.1, "sniff", "START"), (0.2, "run", "START"), (0.3, "sniff", "STOP"),
        (0.4, "bite", "POINT"), (0.5, "run", "STOP"),
    ]),
]  # fmt: skip
AGGREGATED = [
    ["Observation id", "Source", "FPS (frame/s)", "Behavior", "Behavior type",
     "Start (s)", "Stop (s)"],
    ["one", "player #1:/v/cage1.avi", 10, "sniff", "STATE", 0.1, 0.3],
    ["one", "player #1:/v/cage1.avi", 10, "run", "STATE", 0.2, 0.5],
]  # fmt: skip


@pytest.mark.parametrize("events", [TABULAR, AGGREGATED])
def test_boris_marks_the_recording_of_its_video(write, tmp_path, events):
    deeplabcut(write, "dlc/cage1DLC_net.csv"), deeplabcut(write, "dlc/cage10DLC_net.csv")
    path = write("events.csv", events)
    for given in (tmp_path, path):
        [recording] = cg.read_untrimmed(given)
        assert recording.source.endswith("cage1DLC_net.csv")
        assert recording.spans == [("sniff", 1, 3), ("run", 2, 5)]
        assert_allclose(recording.times, np.arange(6) / 10)


def test_a_behaviour_that_never_stops(write, tmp_path):
    deeplabcut(write, "cage1DLC_net.csv"), write("events.csv", TABULAR[:-1])
    with pytest.raises(cg.InputError, match=r"events\.csv, line 5: run never stops"):
        cg.read_dataset(tmp_path)


@pytest.mark.parametrize("after", [[], [0.9], [3], [0.9, 3]])
@pytest.mark.parametrize("scored", [True, False])
@pytest.mark.parametrize("joints", [21, 17, 12])
def test_ultralytics(hand, write, tmp_path, after, scored, joints):
    clip = hand()[:, :joints, :2].copy()
    for n, pose in enumerate(clip):
        box = [*(pose.max(0) + pose.min(0)) / 2, *np.ptp(pose, axis=0)]
        points = np.c_[pose, np.full(joints, 0.9)] if scored else pose
        if n != 4:
            write(f"v_{n + 1}.txt", [[0, *box, *points.ravel(), *after]], separator=" ")
    clip[4] = np.nan
    assert_array_equal(cg.read_clip(tmp_path), clip)


def body_25b():
    side = [(2, -2), (5, 0), (16, 20), (22, 45), (24, 70), (10, 75), (11, 115), (12, 155)]
    pairs = [(sign * x, y) for x, y in side for sign in (1, -1)]
    feet = [(sign * x, y) for sign in (1, -1) for x, y in [(16, 168), (20, 166), (11, 160)]]
    return np.float32([(0, 1), *pairs, (0, 12), (0, -12), *feet]) + 200


def test_openpose_with_the_other_body_and_with_frames_that_lack_3d(write, tmp_path):
    pose = np.c_[body_25b(), np.full(25, 5, np.float32)]
    for n in range(4):
        person = {"pose_keypoints_2d": np.c_[pose[:, :2], np.ones(25)].ravel().tolist()}
        person["pose_keypoints_3d"] = [np.c_[pose, np.ones(25)].ravel().tolist(), [], [0] * 100][
            n % 3
        ]
        write(f"v_{n}_keypoints.json", json.dumps({"people": [person]}))
    clip = cg.read_clip(tmp_path)
    assert clip.layout.name == "body-25b"
    assert_array_equal(clip, [pose, pose * np.nan, pose * np.nan, pose])


def test_holistic_with_irises(write):
    row = np.random.default_rng(0).random((3, 1692), np.float32)
    clip = cg.read_clip(write("c.npy", row), min_confidence=0)
    assert (clip.shape, len(clip.layout.key_joints)) == ((3, 553, 3), 58)
    assert_array_equal(clip[:, -21:].reshape(3, -1), row[:, -63:])


def test_ntu_in_two_folders_with_a_stray_body(write, tmp_path):
    def body(place):
        return ["1 0 1 1 1 1 0 0 0 2", "25", *(f"{place} {n + 1} 3" for n in range(25))]

    for name, bodies in [
        ("nturgb+d_skeletons/S001C001P001R001A050", 3),
        ("nturgb+d_skeletons120/S018C001P003R001A061", 1),
    ]:
        frame = [str(bodies), *(line for at in range(bodies) for line in body(100 * at + 1))]
        write(f"{name}.skeleton", "\n".join(["2", *frame, *frame]))
    data = cg.read_dataset(tmp_path)
    assert (data.labels, data.splits, data.layout.people) == (
        ["A050", "A061"],
        ["train", "test"],
        2,
    )


def test_a_third_person_in_one_clip_of_many_is_a_stray(hand, write, tmp_path):
    for n in range(60):
        write(f"a/{n}.npy", np.stack([hand(4) + m for m in range(2 if n else 3)], axis=1))
    assert cg.read_dataset(tmp_path).layout == HAND.repeated(2)
