import numpy as np

from crispgraph.skeleton.data.copies import (
    digest_of,
    equal_clips,
    originals,
    usual_size,
    without_copies,
)
from crispgraph.skeleton.data.dataset import Dataset

# Its size is 10.
CLIP = np.float32([[0, 0], [6, 8]]) + np.arange(1, 21, dtype=np.float32)[:, None, None]


def nudged(by):
    clip = CLIP.copy()
    clip[7, 1, 0] += by
    return clip


def test_a_copy_differs_by_a_thousandth_of_the_size_at_most_and_has_the_same_gaps():
    for other in (nudged(0.009), CLIP + 0.009):
        assert equal_clips([other, CLIP]) == [[0, 1]]
    for other in (nudged(-0.011), nudged(np.nan), CLIP + 0.011, CLIP[::-1], CLIP[:-1]):
        assert equal_clips([other, CLIP]) == []
    assert equal_clips([CLIP[:, :1], CLIP[:, :1]]) == equal_clips([nudged(np.nan)] * 2) == [[0, 1]]


def test_copies_are_found_among_many_clips_with_the_same_mean():
    others = [np.roll(CLIP, shift, axis=0) for shift in range(1, 20)]
    assert originals([CLIP + 1, CLIP, *others, CLIP, CLIP + 1]).tolist() == [*range(21), 1, 0]


def test_the_size_is_that_of_the_frames_that_have_one():
    clip = CLIP[:15] / 100
    clip[:9, 0], clip[14, 0] = np.nan, 50
    assert (round(usual_size(clip), 4), usual_size(clip[:9])) == (0.1, 0)


def test_a_digest_stays_what_saved_models_hold():
    assert digest_of(np.float32([[[1, np.nan]]])) == "Q0smBCr/"


def test_a_window_is_a_copy_if_most_of_its_seen_frames_were_trained_on():
    def dataset(clips, **reading):
        return Dataset(clips, [*map(str, range(len(clips)))], [""] * len(clips), reading=reading)

    gapped = CLIP[7:17].copy()
    gapped[4:] = np.nan
    test = dataset([CLIP[4:14], CLIP[5:15], gapped, CLIP[:10], CLIP[5:15]])
    for reading, kept in [({}, ["0", "1", "2", "4"]), ({"window": 10}, ["1", "4"])]:
        found, count = without_copies(test, dataset([CLIP[:10]], **reading))
        assert (found.labels, count) == (kept, 5 - len(kept))
