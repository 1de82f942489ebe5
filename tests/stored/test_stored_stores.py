"""Stores of each released format keep opening, whole. Never replace these files.

Both were made from `write_source`: `1.clips` by release 0.2.0, which kept no whole recordings.
"""

from pathlib import Path

import numpy as np
import pytest

import crispgraph as cg

STORES = Path(__file__).parent / "stores"
FRAMES = 1 + np.arange(2 * 10 * 3 * 2, dtype=np.float32).reshape(2, 10, 3, 2) / 8
TIMES = np.arange(10) / 25
MARKS = [(0, "wave", 1, 3), (0, "clap", 5, 8), (1, "wave", 2, 6)]
JOINTS = ("hip", "knee", "foot")


def write_source(folder):
    header = ",".join(["time", *(f"{joint}_{axis}" for joint in JOINTS for axis in "xy")])
    for number, frames in enumerate(FRAMES):
        rows = np.c_[TIMES, frames.reshape(10, -1)]
        np.savetxt(folder / f"{number}.csv", rows, "%g", ",", header=header, comments="")
    lines = [
        f"{n}.csv,{label},{start},{end},{('ann,train', 'bob,test')[n]}"
        for n, label, start, end in MARKS
    ]
    (folder / "manifest.csv").write_text("\n".join(["path,label,start,end,subject,split", *lines]))


@pytest.mark.parametrize("name", ["1.clips", "2.clips"])
def test_clips(name):
    data = cg.read_dataset(STORES / name)
    np.testing.assert_equal(list(data.clips), [FRAMES[n, a : b + 1] for n, _, a, b in MARKS])
    np.testing.assert_equal(data.times, [TIMES[a : b + 1] for _, _, a, b in MARKS])
    assert data.labels == ["wave", "clap", "wave"]
    assert data.sources == ["0.csv[1-3]", "0.csv[5-8]", "1.csv[2-6]"]
    assert (data.subjects, data.splits) == (["ann", "ann", "bob"], ["train", "train", "test"])
    assert data.layout.joints == data.clips[0].layout.joints == JOINTS


def test_format_1_says_how_to_get_whole_recordings():
    data = cg.read_dataset(STORES / "1.clips")
    assert (data.untrimmed, data.recordings) == (False, [])
    with pytest.raises(cg.InputError, match=r"holds no whole recordings.*crispgraph store"):
        cg.read_untrimmed(STORES / "1.clips")


def test_format_2_has_whole_recordings():
    recordings = cg.read_untrimmed(STORES / "2.clips")
    np.testing.assert_equal([one.frames for one in recordings], list(FRAMES))
    np.testing.assert_equal([one.times for one in recordings], [TIMES, TIMES])
    assert [(one.spans, one.source, one.subject, one.split) for one in recordings] == [
        ([("wave", 1, 3), ("clap", 5, 8)], "0.csv", "ann", "train"),
        ([("wave", 2, 6)], "1.csv", "bob", "test"),
    ]
