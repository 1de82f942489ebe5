import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from crispgraph.skeleton.body.identity import IdentityKeeper, keep_identities


def flat(people):
    return people.reshape(len(people), -1, 2)


@given(st.integers(0, 1000), st.integers(2, 4))
def test_reordering_and_losses_are_undone_causally(seed, count):
    rng = np.random.default_rng(seed)
    people = rng.random((1, count, 5, 2)) + rng.normal(0, 0.02, (30, count, 5, 2)).cumsum(axis=0)
    people += 4 * np.arange(count)[:, None, None]
    people[1:][rng.random((29, count)) < 0.3] = np.nan
    people[1:][rng.random((29, count, 5)) < 0.2] = np.nan
    shuffled = np.array([people[0], *(rng.permutation(frame) for frame in people[1:])])
    assert_array_equal(keep_identities(flat(shuffled), count), flat(people))
    assert_array_equal(keep_identities(flat(shuffled[:9]), count), flat(people[:9]))


def test_people_who_cross_keep_going():
    pose = np.random.default_rng(0).random((5, 2))
    paths = np.linspace([-2, 2], [2, -2], 20)
    people = pose + paths[:, :, None, None] * [1, 0]
    left_first = np.take_along_axis(people, paths.argsort(axis=1)[:, :, None, None], axis=1)
    assert_array_equal(keep_identities(flat(left_first), 2), flat(people))


def test_a_newcomer_takes_the_free_slot():
    near = np.random.default_rng(0).random((5, 2))
    far, nobody = near + 5, near * np.nan
    for seen, expected in [
        ((far, near), (near, far)),
        ((nobody, far),) * 2,
        ((nobody, near), (near, nobody)),
    ]:
        assert_array_equal(
            keep_identities(flat(np.array([(near, nobody), seen])), 2)[1], np.vstack(expected)
        )


def test_the_quick_test_for_whole_clips_agrees_with_following_each_frame():
    random, changed = np.random.default_rng(0), 0
    for trial in range(200):
        clip = random.normal(size=(8, 2, 1, 3)).cumsum(axis=0) + random.normal(0, 0.3, (8, 2, 4, 3))
        clip[:, 1] += random.uniform(0, 12)
        if trial % 3 == 0:
            clip[5:] = clip[5:, ::-1].copy()
        if trial % 5 == 0:
            clip[:, trial % 2] = clip[3] = np.nan
        clip, keeper = clip.reshape(8, 8, 3), IdentityKeeper(2)
        expected = np.stack([keeper.assign(frame) for frame in clip])
        np.testing.assert_array_equal(keep_identities(clip, 2), expected)
        changed += not np.array_equal(clip, expected, equal_nan=True)
    assert 30 < changed < 100
