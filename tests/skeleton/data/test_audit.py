import numpy as np
import pytest

from crispgraph.skeleton.data.audit import audit
from crispgraph.skeleton.data.dataset import Dataset


def clips(count):
    rng = np.random.default_rng(0)
    return list(rng.random((1, 1, 6, 3)) + rng.normal(0, 0.02, (count, 40, 6, 3)))


def dataset(clips, **known):
    return Dataset(clips, known.pop("labels", ["a"] * len(clips)), [""] * len(clips), **known)


def test_copies_leaks_and_conflicts():
    a, b, c, d = clips(4)
    data = dataset(
        [a, b, c, a.copy(), d, b.round(4), c[::-1]],
        labels=list("xxxyxxx"),
        splits=["train"] * 4 + ["test"] * 3,
        subjects=list("1122233"),
    )
    found = audit(data)
    assert (found.duplicates, found.leaks, found.conflicts) == ([[0, 3]], [[1, 5]], [[0, 3]])
    assert (found.shared_subjects, found.odd) == (["2"], {})
    assert data.part("test").subjects == list("233")


def test_odd_clips():
    some = clips(12)
    some[0] = some[0][:2]
    some[1] = some[1] * 1000
    some[2] = some[2][[0] * 40]
    some[3][17:] += 10
    some[4][3:] = np.nan
    odd = audit(dataset(some)).odd
    assert list(odd) == [0, 1, 2, 3, 4]
    for index, words in enumerate(["2 frames", "units", "never moves", "frame 17", "92%"]):
        assert words in odd[index][0]


def stick(frames=40, size=2, jump=0, seen=None):
    clip = size * (np.arange(frames)[:, None, None] / 1000 + np.float32([[0, 0], [0.6, 0.8]]))
    clip[frames // 2 :, :, 0] += size * jump
    clip[seen or frames :] = np.nan
    return clip


@pytest.mark.parametrize(
    ("usual", "odd", "reason"),
    [
        ({"frames": 5}, {"frames": 4}, "has 4 frames, where its class usually has 40"),
        ({"frames": 320}, {"frames": 321}, "has 321 frames, where its class usually has 40"),
        ({"size": 9.9}, {"size": 10.2}, "is 5.1 times the usual size: other units?"),
        ({"size": 0.41}, {"size": 0.38}, "is 0.19 times the usual size: other units?"),
        ({"jump": 2.9}, {"jump": 3.1}, "jumps by 3 times its size at frame 20"),
        ({"seen": 9}, {"seen": 7}, "has 82% of its joints unseen"),
    ],
)
def test_where_a_clip_becomes_odd(usual, odd, reason):
    assert audit(dataset([stick(**odd), stick(**usual), *[stick()] * 3])).odd == {0: [reason]}


def test_what_is_usual_in_a_data_set_is_not_odd():
    assert not audit(dataset([stick(seen=3), stick(seen=10), stick(seen=10)])).odd
    assert not audit(dataset([stick(1), stick(1).repeat(2, 0), stick(90)], labels=list("aab"))).odd
    assert not audit(dataset([stick(jump=9)[:, :1]] * 2)).odd
