import ntpath
import os
from pathlib import PureWindowsPath

import numpy as np
import pytest

from crispgraph.core.errors import InputError
from crispgraph.formats.skeletons.finding.benchmarks import benchmark_entries
from crispgraph.formats.skeletons.finding.folders import folder_entries
from crispgraph.formats.skeletons.finding.frame_files import series
from crispgraph.formats.skeletons.finding.name_words import label_from_name
from crispgraph.formats.skeletons.log import Log
from crispgraph.formats.skeletons.read import read_dataset
from tests.formats.skeletons.test_tables import wide


@pytest.fixture
def read(hand, tmp_path):
    def read(names, folders=None, **columns):
        for name in names.split():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            wide(hand(), **columns).to_csv(tmp_path / f"{name}.csv", index=False)
        return read_dataset(tmp_path, folders=folders)

    return read


@pytest.mark.parametrize(
    "names",
    [
        "ann/wave/1 ann/clap/1 bob/wave/1 bob/clap/1",
        "train/ann/wave/1 train/ann/clap/1 train/bob/Wave/1 test/ann/wave/2",
        "ann/sign_1/1 ann/sign_2/1 bob/sign_1/1 bob/sign_2/1",
        "ann/wave_01 ann/clap_01 bob/wave_01 bob/clap_01",
        "ann/ann_wave_1 ann/ann_clap_1 bob/bob_wave_1 bob/bob_clap_1",
    ],
)
def test_people_and_classes_that_could_change_places_are_refused(read, names):
    with pytest.raises(InputError, match=r"outer folders .*--folders subject/class.*class/subj"):
        read(names)


@pytest.mark.parametrize(
    "form", ["{0}/{1}/1", "{0}/{1}_01", "{0}/{0}_{1}_1", "all/train/{0}/{1}/1"]
)
@pytest.mark.parametrize("folders", ["subject/class", "class/subject", "class"])
def test_the_option_says_which_level_is_which(read, form, folders):
    outer, inner = ["a", "a", "b", "b"], ["x", "y", "x", "y"]
    data = read(" ".join(map(form.format, outer, inner)), folders)
    wanted = {"subject/class": (inner, outer), "class/subject": (outer, inner)}
    assert (data.labels, data.subjects) == wanted.get(folders, (outer, None))
    assert data.reading == {}


@pytest.mark.parametrize(
    ("names", "folders", "labels"),
    [
        ("wave/1 clap/1", "subject/class", "clap wave"),
        ("eve/wave/1 eve/clap/1", "subject/class", "clap wave"),
        ("wave/ann/1 wave/bob/1", "class/subject", "wave wave"),
        ("p1/ann/1 p2/ann/1", "class/subject", "p1 p2"),
    ],
)
def test_the_option_suits_a_small_test_set_too(read, names, folders, labels):
    assert read(names, folders).labels == labels.split()


@pytest.mark.parametrize(
    ("names", "folders", "message"),
    [
        ("a/1 b/1", "people", "--folders must be"),
        ("ann/wave/1 bob/1", "subject/class", "in no class's"),
        ("ann/wave_1 ann/clap_1 bob/7", "subject/class", "7.csv names no class"),
    ],
)
def test_what_the_option_does_not_fit_is_refused(read, names, folders, message):
    with pytest.raises(InputError, match=message):
        read(names, folders)


def test_files_of_several_classes_leave_no_doubt(read):
    data = read(
        "ann/mon ann/tue bob/mon bob/tue", label=["wave"] * 6 + ["clap"] * 6, frame=range(12)
    )
    assert data.labels == ["wave", "clap"] * 4


@pytest.mark.parametrize(
    "names", ["wave count_1 count_2 count_3", "wave_1 count_1_1 count_1_2 count2_1"]
)
def test_numbers_that_could_be_classes_are_refused(read, names):
    with pytest.raises(InputError, match=r"takes of 'count', or a class each.*folder"):
        read(names)


@pytest.mark.parametrize(
    ("names", "labels", "subjects"),
    [
        ("subject_ann/a/1 subject_ann/b/1 subject_bob/a/1", "a b a", 2),
        ("a/subject_ann/1 a/subject_bob/1 b/subject_ann/1", "a a b", 2),
        ("ann/class_1/1 ann/class_2/1 bob/class_1/1", "class_1 class_2 class_1", 2),
        ("sign_1/ann/1 sign_1/bob/1 sign_2/ann/1", "sign_1 sign_1 sign_2", 0),
        ("train/ann/a/1 train/ann/b/1 train/bob/a/1 test/eve/a/1", "a a b a", 3),
        ("train/a/ann/1 train/a/bob/1 train/b/ann/1 test/a/eve/1", "a a a b", 0),
        ("s1/wave_01 s1/clap_01 s2/wave_01 s2/clap_01", "clap wave clap wave", 2),
        ("wave/take_01 clap/take_01", "clap wave", 0),
        ("wave/wave_01 clap/clap_01", "clap wave", 0),
        ("a/IMG_1 a/VID_1 b/IMG_2 b/VID_2", "a a b b", 0),
        ("a/S1C1A1 a/S2C1A1 b/S1C1A2 b/S2C1A2", "a a b b", 0),
        ("day1/a/1 day1/b/1 day2/a/1", "a b a", 0),
        ("a/vid1/1 a/vid2/1 b/vid1/1 b/vid2/1", "a a b b", 0),
        ("a/a_1/1 a/a_2/1 b/b_1/1", "a a b", 0),
        ("s1/a/fast/1 s1/a/slow/1 s2/b/fast/1", "a a b", 2),
        ("wave_01 wave_02 clap_01", "clap wave wave", 0),
        ("wave wave_1 wave_2 clap", "clap wave wave wave", 0),
        ("wave_01 wave_02 clap_01 clap_02 idle", "clap clap idle wave wave", 0),
        ("wave_take1 wave_take2 clap_s1 clap_s2 idle", "clap clap idle wave wave", 0),
        ("wave_1627646273 wave_1627646274 idle", "idle wave wave", 0),
        ("wave/wave count_1/count_1 count_2/count_2", "count_1 count_2 wave", 0),
    ],
)
def test_arrangements_that_leave_no_doubt(read, names, labels, subjects):
    data = read(names)
    assert data.labels == labels.split()
    assert len(set(data.subjects or ())) == subjects


def test_names_do_not_matter_where_tables_hold_their_labels(read):
    assert read("wave count_1 count_2", label="own").labels == ["own"] * 3


@pytest.mark.parametrize(
    "empty", ["subject", "split", "start", "start,end", "start_time,end_time", "subject,split,end"]
)
def test_a_manifests_empty_optional_column_is_as_good_as_absent(hand, write, tmp_path, empty):
    np.save(tmp_path / "a.npy", hand())
    blanks = "," * len(empty.split(","))
    data = read_dataset(write("test.csv", f"path,label,{empty}\na.npy,x{blanks}\na.npy,y{blanks}"))
    assert (data.labels, data.subjects, data.splits) == (["x", "y"], None, ["test"] * 2)


@pytest.mark.parametrize("spell", [str, lambda path: str(PureWindowsPath(path))])
def test_windows_takes_either_slash(monkeypatch, spell):
    with monkeypatch.context() as patch:
        patch.setattr(os, "path", ntpath)
        patch.setattr(os, "sep", "\\")
        label = label_from_name(spell("data/wave_01.csv"))
        groups = series([spell("data/a/1.npy"), spell("data/a/2.npy"), spell("data/b/1.npy")])
        entries = folder_entries(
            spell("my/data"), [spell(f"my/data/s{n}/wave/1.npy") for n in (1, 2)], Log()
        )
        sbu = benchmark_entries("C:/", [spell("C:/s01s02/03/001/skeleton_pos.txt")], Log())
    assert label == "wave"
    assert list(map(len, groups)) == [2, 1]
    assert [(one.label, one.subject) for one in entries[:1] + sbu] == [
        ("wave", "s1"),
        ("03", "s01s02"),
    ]


def test_a_manifests_other_columns_are_ignored(hand, write):
    write("a.npy", hand())
    header = "path,label,start,end,confidence,start_time,end_time,duration,track"
    data = read_dataset(write("bouts.csv", f"{header}\na.npy,x,2,4,0.9,7.5,9.5,2.0,\n"))
    np.testing.assert_array_equal(data.clips, [hand()[2:5]])
