import numpy as np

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
