import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from crispgraph.core.errors import InputError
from crispgraph.formats.skeletons.options import Expectation
from crispgraph.formats.skeletons.read import read_clip, read_dataset
from crispgraph.skeleton.body.layouts import HAND

XYZ = [f"{axis}{joint}" for joint in range(21) for axis in "xyz"]
LIMB = [f"{joint}_{axis}" for joint in ("hip", "knee", "index") for axis in "xyz"]


def wide(clip, names=XYZ, **others):
    return pd.DataFrame(clip.reshape(len(clip), -1), columns=names).assign(**others)


def long(clip, first=0, **others):
    frames, joints = np.indices(clip.shape[:2]).reshape(2, -1)
    x, y, z = clip.reshape(-1, 3).T
    columns = {"frame": frames + first, "landmark": joints, "x": x, "y": y, "z": z}
    return pd.DataFrame(columns).assign(**others)


@pytest.fixture
def save(write):
    return lambda *tables, name="t.csv": write(name, pd.concat(tables).to_csv(index=False))


@pytest.mark.parametrize(
    "spelling",
    ["{a}{j}", "{A}_{j}", "{j}.{a}", "lm{j}{a}", "{n}_{a}", "{n}{A}", "{N} {A} (mm)",
     "{a}_{n}", "{n}.position.{a}", "pt_{a}_{j}"],
)  # fmt: skip
def test_headers_in_any_order(hand, save, spelling):
    clip = hand()
    names = [
        spelling.format(a=axis, A=axis.upper(), j=joint, n=name, N=name.upper())
        for joint, name in enumerate(HAND.joints)
        for axis in "xyz"
    ]
    table = wide(clip, names, Frame=range(12), index=range(12), label=3, confidence=0.9, t=0.5)
    assert_array_equal(read_clip(save(table[sorted(table.columns)])), clip)


def test_pandas_defaults_and_parquet(hand, write, tmp_path):
    clip = hand()
    assert_array_equal(read_clip(write("a.csv", wide(clip, None).to_csv())), clip)
    assert_array_equal(read_clip(write("b.csv", wide(clip).to_csv())), clip)
    repeated = write("r.csv", wide(clip, list("xyz") * 21).to_csv(index=False))
    assert_array_equal(read_clip(repeated), clip)
    assert_array_equal(read_clip(write("s.csv", pd.read_csv(repeated).to_csv())), clip)
    long(clip).to_parquet(tmp_path / "c.parquet")
    assert_array_equal(read_clip(tmp_path / "c.parquet"), clip)


def test_low_confidence_and_other_columns(hand, save):
    clip = hand()[:, :3]
    scores = np.where(np.arange(12) == 5, 0.05, 0.9)
    extras = {f"{name}_{axis}": 7.0 for name in ("bbox", "hip_rot") for axis in "xy"}
    read = read_clip(save(wide(clip, LIMB, knee_visibility=scores, **extras)))
    clip[5, 1] = np.nan
    assert_array_equal(read, clip)


@pytest.mark.parametrize(
    ("name", "scale"), [("time", 1), ("Timestamp", 1000), ("time (ms)", 1000), ("t_ns", 1e9)]
)
def test_times_become_seconds(hand, save, name, scale):
    seconds = 1.7e6 + np.arange(12) / 25
    assert_allclose(
        read_clip(save(wide(hand(), **{name: seconds * scale}))).times,
        seconds,
        atol=1e-5,
        rtol=0,
    )


def test_times_of_day(hand, save):
    stamps = pd.date_range("2024-05-01 23:59:59.8", periods=12, freq="40ms")
    assert_allclose(np.diff(read_clip(save(wide(hand(), timestamp=stamps))).times), 0.04)


def test_long_rows_in_any_order_with_lost_frames(hand, save):
    clip = hand()
    table = long(clip, visibility=0.0).query("frame not in (4, 5)")
    clip[4:6] = np.nan
    for rows in (table, table.sample(frac=1, random_state=0), table.sort_values("landmark")):
        assert_array_equal(read_clip(save(rows)), clip)


def test_long_without_frame_numbers_and_with_names(hand, save):
    table = long(hand()).drop(columns="frame")
    table["landmark"] = [HAND.joints[joint].upper() for joint in table["landmark"]]
    assert_array_equal(read_clip(save(table)), hand())


def test_a_joint_that_one_long_table_never_lists(hand, save, tmp_path):
    save(long(hand()), name="a/1.csv")
    save(long(hand()).query("landmark != 0"), name="b/1.csv")
    data = read_dataset(tmp_path)
    assert data.layout == HAND
    assert np.isnan(data.clips[1][:, 0]).all()
    assert_array_equal(data.clips[1][:, 1:], hand()[:, 1:])


@pytest.mark.parametrize("shape", [long, wide])
def test_numbered_hands_keep_their_identity(hand, save, shape):
    first, second = hand(), hand(seed=1) + np.float32([0.4, 0, 0])
    tables = [
        shape(clip) if shape is long else wide(clip, frame=range(12)) for clip in (first, second)
    ]
    tables[0] = tables[0].assign(hand=tables[0].frame % 2).query("frame != 6")
    tables[1] = tables[1].assign(hand=(1 - tables[1].frame % 2) * (tables[1].frame != 6))
    first[6] = np.nan
    assert_array_equal(read_clip(save(*tables)), np.hstack([first, second]))


def test_named_hands_keep_their_side(hand, save, tmp_path):
    save(long(hand(), hand="Right"), name="a/1.csv")
    save(long(hand(), hand="RIGHT"), long(hand(seed=1), hand="left"), name="b/1.csv")
    save(long(hand(), hand="Left"), name="c/1.csv")
    data = read_dataset(tmp_path)
    absent = np.full_like(hand(), np.nan)
    assert (data.layout.name, data.layout.people) == ("mediapipe-hands", 1)
    sides = [(absent, hand()), (hand(seed=1), hand()), (hand(), absent)]
    assert_array_equal(data.clips, [np.hstack(pair) for pair in sides])


def test_a_lone_hand_whose_side_flickers(hand, save):
    sides = ["Right"] * 5 + ["Left"] * 2 + ["Right"] * 5
    read = read_clip(save(wide(hand(), frame=range(12), handedness=sides)))
    assert_array_equal(read, np.hstack([hand() * np.nan, hand()]))


def test_a_name_for_each_frame_is_not_a_clip(hand, save):
    assert_array_equal(read_clip(save(wide(hand(), sample=range(12)))), hand())
    table = long(hand())
    assert_array_equal(read_clip(save(table.assign(file=table.frame.map("{}.jpg".format)))), hand())


def test_holistic_parts_in_a_long_table(save):
    rng = np.random.default_rng(0)
    sizes = {"face": 468, "left_hand": 21, "pose": 33, "right_hand": 21}
    parts = {part: rng.random((2, size, 3), np.float32) for part, size in sizes.items()}
    data = read_dataset(save(*(long(clip, type=part) for part, clip in parts.items())))
    assert data.layout.name == "mediapipe-holistic"
    order = ("pose", "face", "left_hand", "right_hand")
    assert_array_equal(data.clips[0], np.hstack([parts[part] for part in order]))


def test_people_in_wide_columns(hand, save):
    names = [f"p{person}_{name}" for person in (1, 2) for name in LIMB]
    data = read_dataset(save(wide(np.hstack([hand()[:, :3], hand()[:, :3] + 1]), names)))
    assert (data.layout.people, data.layout.joints[3]) == (2, "hip#2")


@pytest.mark.parametrize("shape", [long, lambda clip, **rest: wide(clip, frame=range(12), **rest)])
@pytest.mark.parametrize("keys", [[0, 1, 2], [1, 2, 1], None])
def test_many_clips_in_one_table(hand, save, shape, keys):
    labels = ["wave", "Wave", "clap"] if keys is None else ["wave", "wave", "clap"]
    clips = [hand(seed=seed) for seed in range(3)]
    tables = [
        shape(clip, label=label, subject="ann") for clip, label in zip(clips, labels, strict=True)
    ]
    if keys:
        tables = [table.assign(clip_id=key) for table, key in zip(tables, keys, strict=True)]
    data = read_dataset(save(*tables))
    assert (data.labels, data.subjects) == (["wave", "wave", "clap"], ["ann"] * 3)
    assert len(set(data.sources)) == 3
    assert_array_equal(data.clips, clips)
    with pytest.raises(InputError, match="holds 3 clips"):
        read_clip(save(*tables))


def test_person_may_name_the_performer(hand, save):
    tables = [wide(hand(), frame=range(12), video=n, label="a", person=n // 2) for n in range(6)]
    data = read_dataset(save(*tables))
    assert (data.subjects, data.layout.people) == (list("001122"), 1)


def test_rows_without_values_are_noted(hand, save):
    clip = hand()
    clip[3] = np.nan
    data = read_dataset(save(wide(clip)))
    assert len(data.clips[0]) == 11
    assert "no values" in data.notes[0]


def test_a_label_for_each_frame(hand, save):
    path = save(wide(hand(), label=["a"] * 4 + [""] * 3 + ["b"] * 5))
    data = read_dataset(path)
    assert (data.labels, [len(clip) for clip in data.clips]) == (["a", "b"], [4, 5])
    assert "no label" in " ".join(data.notes)
    assert_array_equal(read_clip(path), hand())


def test_words_in_a_table_without_header(hand, write):
    rows = [["ab"[frame // 6], *pose.ravel()] for frame, pose in enumerate(hand())]
    data = read_dataset(write("t.csv", rows), rows="frames")
    assert data.labels == ["a", "b"]
    assert_array_equal(np.vstack(data.clips), hand())


def test_columns_are_matched_to_a_model_by_name(hand, save):
    clip = hand()[:, :3]
    expect = Expectation(read_dataset(save(wide(clip, LIMB))).layout, 3)
    table = wide(clip, LIMB, toe_x=1.0, toe_y=2.0, toe_z=3.0).rename(columns=str.upper)
    assert_array_equal(read_clip(save(table[table.columns[::-1]]), expect=expect), clip)
    with pytest.raises(InputError, match=r"t\.csv.*lacks.*knee"):
        read_clip(save(table.drop(columns=["KNEE_X", "KNEE_Y", "KNEE_Z"])), expect=expect)


def test_columns_that_a_model_remembers_may_be_absent(hand, save):
    path = save(wide(hand()))
    assert_array_equal(read_clip(path, columns="0-83", expect=Expectation(HAND, 3)), hand())
    assert_array_equal(read_clip(path, columns="0-8"), hand()[:, :3])
    with pytest.raises(InputError, match="Correct --columns"):
        read_clip(path, columns="0-83")


def test_faults(hand, save):
    for table, message in [
        (wide(hand()).drop(columns="y4"), "'x4' has no x or y"),
        (wide(hand()).drop(columns="z4"), "no z column for 4"),
        (long(hand()).iloc[[*range(50), 49, *range(50, 252)]], "line 52: this frame already has"),
        (long(hand()).drop(columns="landmark"), "which joint"),
        (wide(hand(), split="tset"), "'tset' is not a split"),
        (pd.DataFrame({"name": ["a"], "age": [3]}), "no coordinates"),
    ]:
        with pytest.raises(InputError, match=message):
            read_dataset(save(table))


def test_real_long_table(shared_data):
    path = shared_data / "recordings/mediapipe-hands-csv/hand_landmarks.csv"
    expected = pd.read_csv(path)[["x", "y", "z"]].to_numpy().reshape(-1, 42, 3)
    assert_allclose(read_clip(path), expected, rtol=1e-6)
