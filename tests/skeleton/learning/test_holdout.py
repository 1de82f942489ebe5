import numpy as np
import pytest

from crispgraph.skeleton.learning.holdout import choose_held_out


def held_out(targets, groups=None, first=None, seed=0):
    first = np.arange(len(targets)) if first is None else np.array(first)
    return choose_held_out(np.array(targets), groups, first, np.random.default_rng(seed))


@pytest.mark.parametrize("groups", [None, ["one"] * 41])
def test_a_fifth_of_each_class_is_held_out_but_never_its_only_clip(groups):
    targets = np.repeat(range(5), [1, 2, 7, 8, 23])
    assert np.bincount(targets, held_out(targets, groups)).tolist() == [0, 1, 1, 2, 5]


@pytest.mark.parametrize(("people", "taken"), [(2, 1), (7, 1), (8, 2), (20, 4)])
def test_whole_groups_come_as_near_to_a_fifth_as_they_can(people, taken):
    found = held_out([0, 1, 2] * people, np.repeat(range(people), 3))
    assert sorted(found.reshape(people, 3).sum(axis=1)) == [0] * (people - taken) + [3] * taken


@pytest.mark.parametrize("seed", range(8))
def test_every_class_keeps_a_group_to_learn_from(seed):
    assert held_out([0, 1, 2, 0, 1], list("aaabb"), seed=seed).tolist() == [0, 0, 0, 1, 1]
    assert held_out(np.arange(20) // 2, range(20), seed=seed).reshape(10, 2).sum(axis=1).max() == 1
    assert not held_out([0, 0, 1, 1], list("aabb"), seed=seed).any()


def test_a_copy_follows_its_original_unless_it_is_all_that_its_class_has():
    def outcomes(targets):
        return {tuple(held_out(targets, first=[0, 1, 0], seed=seed)) for seed in range(8)}

    assert outcomes([0, 0, 0]) == {(1, 0, 1), (0, 1, 0)}
    assert outcomes([0, 0, 1]) == {(0, 0, 0), (0, 1, 0)}
