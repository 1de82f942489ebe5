import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from crispgraph.core.errors import InputError
from crispgraph.formats.skeletons.read import read_clip, read_dataset, read_unlabelled
from tests.formats.skeletons.test_tables import long, wide

KEPT = [0, 1, 2, 3, 7, 8, 10, 11]


def without_the_rest(clip):
    return np.where(np.isin(np.arange(len(clip)), KEPT)[:, None, None], clip, np.nan)


def text_of(shape, clip, numbers):
    if shape == "long":
        return long(clip, frame=np.repeat(numbers, 21)).to_csv(index=False)
    table = wide(clip)
    table.insert(0, "frame", numbers)
    return table.to_csv(index=False, header=shape == "wide")


@pytest.mark.parametrize("shape", ["wide", "long", "no header"])
class TestEveryShapeOfTable:
    @pytest.mark.parametrize("step", [1, 2, 5])
    def test_skipped_frames_are_unseen(self, hand, write, shape, step):
        clip = hand()
        path = write("t.csv", text_of(shape, clip[KEPT], 100 + step * np.array(KEPT)))
        data = read_unlabelled(path, fps=10)
        assert_array_equal(data.clips[0], without_the_rest(clip))
        assert_allclose(np.diff(data.times[0]), step / 10)

    @pytest.mark.parametrize(
        "steps", [[2], [3], [2, 3], [2] * 8 + [1, 3], [33, 34, 70], [1] * 11 + [9999]]
    )
    def test_other_numberings_leave_no_gaps(self, hand, write, shape, steps):
        clip = hand()
        path = write("t.csv", text_of(shape, clip, np.resize(steps, 12).cumsum()))
        assert_array_equal(read_clip(path), clip)

    def test_marks_land_on_their_frames(self, hand, write, shape):
        clip = hand()
        write("t.csv", text_of(shape, clip[KEPT], 100 + np.array(KEPT)))
        data = read_dataset(
            write("m.csv", "path,label,start,end\nt.csv,a,102,108\nt.csv,b,110,111")
        )
        assert_array_equal(data.clips[0], without_the_rest(clip)[2:9])
        assert_array_equal(data.clips[1], clip[10:])


def test_missing_files_of_frames_are_unseen_and_marks_count_the_files(hand, write, tmp_path):
    clip = hand()
    (tmp_path / "take").mkdir()
    for frame in KEPT:
        np.save(tmp_path / "take" / f"{frame}.npy", clip[frame])
    assert_array_equal(read_clip(tmp_path / "take"), without_the_rest(clip))
    data = read_dataset(write("m.csv", "path,label,start,end\ntake,a,4,5"))
    assert_array_equal(data.clips[0], clip[7:9])


@pytest.mark.parametrize("column", ["frame", "time"])
@pytest.mark.parametrize("table", [wide, long])
def test_an_empty_clock_is_as_good_as_none(hand, write, table, column):
    clip = hand()
    rows = table(clip).drop(columns="frame", errors="ignore").assign(**{column: np.nan})
    assert_array_equal(read_clip(write("t.csv", rows.to_csv(index=False))), clip)


def test_a_new_joint_on_every_row_is_refused_before_an_array_is_made(write, monkeypatch):
    text = "frame,joint,x,y\n" + "".join(f"{n},j{n},1,2\n" for n in range(3000))
    monkeypatch.setattr(np, "ravel_multi_index", None)
    with pytest.raises(InputError, match="3,000 joints in 3,000 frames"):
        read_clip(write("t.csv", text))
