import re
import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from crispgraph.core.errors import InputError
from crispgraph.formats.skeletons.options import Expectation
from crispgraph.formats.skeletons.read import (
    read_clip,
    read_dataset,
    read_unlabelled,
    read_untrimmed,
)
from crispgraph.skeleton.data.dataset import Span


def test_class_folders_with_stray_files(hand, write, tmp_path):
    for seed, name in enumerate(["clap/2.npy", "clap/10.npy", "wave/x.npy"]):
        write(name, hand(seed=seed))
    for name in (
        ".DS_Store",
        "README.txt",
        "clap/._2.csv",
        "__MACOSX/clap/2.csv",
        "clap/todo.txt",
        "wave/x.mp4",
    ):
        write(name, "Record some more of these.")
    (tmp_path / "wave/loop").symlink_to(tmp_path)
    calls = []
    data = read_dataset(tmp_path, progress=lambda *call: calls.append(call))
    assert data.labels == ["clap", "clap", "wave"]
    assert_array_equal(data.clips, [hand(seed=seed) for seed in range(3)])
    assert calls == [(1, 3), (2, 3), (3, 3)]
    assert all(name in " ".join(data.notes) for name in ("x.mp4", "todo.txt"))


@pytest.mark.parametrize(
    ("pattern", "subjects", "splits"),
    [
        ("{split}/{label}/1.npy", None, ["test", "train"]),
        ("{subject}/{label}/1.npy", ["s1", "s2"], None),
        ("{label}/{subject}/1.npy", ["s1", "s2"], None),
        ("My set/{label}/1.npy", None, None),
        ("raw_{label}_017.npy", None, None),
    ],
)
def test_folder_levels(hand, write, tmp_path, pattern, subjects, splits):
    for label, subject, split in [("clap", "s1", "Test"), ("wave", "s2", "Training")]:
        write(pattern.format(label=label, subject=subject, split=split), hand())
    data = read_dataset(tmp_path)
    assert (data.labels, data.subjects, data.splits) == (["clap", "wave"], subjects, splits)


@pytest.mark.parametrize("name", ["{}.npy", "frame_{}.npy", "{}.csv"])
@pytest.mark.parametrize("shape", [(21, 3), (63,)])
def test_one_file_a_frame(hand, write, tmp_path, name, shape):
    for frame, pose in enumerate(hand()):
        pose = pose.reshape(shape)
        write("wave/0/" + name.format(frame), pose if "npy" in name else np.atleast_2d(pose))
    assert_array_equal(read_clip(tmp_path / "wave/0"), hand())
    data = read_dataset(tmp_path)
    assert (data.labels, data.sources) == (["wave"], [str(tmp_path / "wave/0")])
    assert_array_equal(read_unlabelled([tmp_path]).clips, [hand()])


def test_broken_clips_are_listed_together(hand, write, tmp_path):
    write("a/1.npy", hand())
    write("a/2.npy", hand())
    write("a/short.npy", hand()[:, :20])
    write("a/blank.npy", hand() * 0)
    write("b/text.csv", "1,2,3\n4,five,6\n7,8,9\n")
    cut = write("b/cut.npy", hand())
    cut.write_bytes(cut.read_bytes()[:500])
    with pytest.raises(InputError, match="4 clips") as caught:
        read_dataset(tmp_path)
    for part in (
        "short.npy: it has 20 joints",
        "blank.npy: no joint",
        "text.csv, line 2",
        "cut.npy",
    ):
        assert part in str(caught.value)
    data = read_dataset(tmp_path, skip_broken=True)
    assert (len(data.clips), sum("Left out" in note for note in data.notes)) == (2, 4)


def test_a_class_may_have_any_name(hand, write, tmp_path):
    for label in ("license", "test", "train"):
        write(f"{label}/{label}.npy", hand())
    write("metadata.csv", "video,label\none.mp4,license\n")
    assert read_dataset(tmp_path).labels == ["license", "test", "train"]


def test_nothing_to_read(tmp_path):
    with pytest.raises(InputError, match="holds no recordings"):
        read_dataset(tmp_path)
    for read in (read_dataset, read_clip, read_unlabelled, read_untrimmed):
        with pytest.raises(InputError, match=r"absent.*Check the path"):
            read(tmp_path / "absent")


def test_manifest(hand, write, tmp_path):
    write("files/a.npy", hand())
    write("files/b.npy", hand(seed=1))
    write("files/c.npy", hand(seed=2))
    path = write(
        "list.csv", "File;Class;Subject;Split\nfiles\\b.npy;007;1;Val\nfiles/a.npy;x;2;train\n"
    )
    for data in (read_dataset(path), read_dataset(tmp_path)):
        assert (data.labels, data.subjects) == (["007", "x"], ["1", "2"])
        assert_array_equal(data.part("validation").clips, [hand(seed=1)])
        assert not data.untrimmed
    assert "c.npy" in " ".join(data.notes)
    assert len(read_unlabelled(tmp_path).clips) == 3


@pytest.mark.parametrize(
    ("ends", "spans"),
    [("start,end", ("106,111", "101,103")), ("start_time,end_time", ("0.6,1.1", "0.1,0.3"))],
)
def test_spans(hand, write, ends, spans):
    write("r.txt", np.column_stack([np.arange(100, 112), hand().reshape(12, -1)]).tolist())
    path = write("m.csv", f"path,label,{ends}\nr.txt,b,{spans[0]}\nr.txt,a,{spans[1]}\n")
    [recording] = read_untrimmed(path, fps=10)
    assert recording.spans == [Span("a", 1, 3), Span("b", 6, 11)]
    data = read_dataset(path, fps=10)
    assert (data.untrimmed, data.labels) == (True, ["a", "b"])
    assert_array_equal(data.clips[0], hand()[1:4])


def test_faults_in_a_manifest(hand, write):
    write("r.npy", hand())
    rows = [
        "r.npy,a,0,5",
        "gone.npy,a,0,5",
        "r.npy,,0,5",
        "r.npy,a,5,40",
        "r.npy,a,5,2",
        "r.npy,a,0.5,2",
        "r.npy,a,3,",
    ]
    with pytest.raises(InputError) as caught:
        read_dataset(write("m.csv", "\n".join(["path,label,start,end", *rows])))
    assert sorted(re.findall(r"m\.csv, line (\d)", str(caught.value))) == list("345678")


def test_windows_never_cross_the_boundary(hand, write, tmp_path):
    recordings = {label: hand(frames, seed=frames) for label, frames in [("a", 200), ("b", 333)]}
    for label, frames in recordings.items():
        write(f"{label}/all.npy", frames)
    data = read_dataset(tmp_path)
    for label, frames in recordings.items():
        rows = {"train": set(), "validation": set()}
        for index in np.flatnonzero(np.equal(data.labels, label)):
            start, end = map(int, re.search(r"\[(\d+)-(\d+)", data.sources[index]).groups())
            assert_array_equal(data.clips[index], frames[start : start + 30])
            rows[data.splits[index]].update(range(start, end + 1))
        assert max(rows["train"]) < min(rows["validation"])
        assert rows["train"] | rows["validation"] == set(range(len(frames)))
    assert len(read_dataset(tmp_path, window=0).clips) == 2
    expect = Expectation(data.layout, 3)
    assert len(read_dataset(tmp_path, expect=expect).clips) == 2
    assert {len(c) for c in read_dataset(tmp_path, expect=expect, **data.reading).clips} == {30}


def test_a_small_file_needs_no_heavy_library(hand, write):
    paths = [str(write("c.npy", hand())), str(write("c.csv", hand().reshape(12, -1)))]
    script = (
        "import sys; from crispgraph.formats.skeletons.read import read_unlabelled;"
        f"read_unlabelled({paths!r}); print(*sys.modules)"
    )
    modules = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"torch", "scipy", "pandas", "pyarrow", "matplotlib", "numpy.ma"} & set(modules)
