"""Following a gesture, from sightings that are written by hand."""

import numpy as np
import pytest

from crispgraph.skeleton.live import runs
from crispgraph.skeleton.live.spotting import Sight
from tests.skeleton.live.states import assert_holds, row, shares, state_of

FIRST, SECOND = shares(1), shares(0, 1)
OPEN = {"label": FIRST, "smooth": shares(0.8), "votes": FIRST, "best": 0.8, "start": 9, "age": 20}


def followed(detector, before, classes, ended=0, start=2, stop=0):
    state = state_of(detector, **{"span": 1} | before)
    return runs.follow(np, detector, state, Sight(*map(row, (classes, ended, start, stop))))


def test_a_run_opens_when_a_class_is_likely_now_and_on_average(detector):
    def opens(before, classes):
        return runs.is_open(followed(detector, before, classes)).item()

    assert opens({}, shares(0.41)) and not opens({}, shares(0.39))
    assert not opens({"smooth": shares(0.9)}, shares(0.19))
    assert not opens({}, [0] * 7 + [1])
    assert_holds(followed(detector, {}, shares(0.39)), best=0, start=0, stop=0, doubt=0)
    detector.threshold = 0.1
    assert opens({}, shares(0.21))


def test_a_new_run_owes_nothing_to_the_last(detector):
    stale = {"weight": 5, "age": 20, "sure": 1, "label": FIRST, "last_stop": 4, "last_start": 999}
    found = followed(detector, stale, shares(0.1, 0.8), ended=0.6, start=0.5, stop=3)
    smooth = shares(0.05, 0.4)
    assert_holds(found, label=SECOND, smooth=smooth, votes=smooth, best=0.4, start=1, age=1)
    assert_holds(found, doubt=0, sure=0, stop=0, last_run=0, last_stop=5, last_start=999)


@pytest.mark.parametrize(
    ("ended", "last_run", "opens"), [(0.6, 6, False), (0.6, 6.1, True), (0.4, 1, True)]
)
def test_the_end_that_closed_a_run_opens_no_other(detector, ended, last_run, opens):
    found = followed(detector, {"last_run": last_run}, FIRST, ended, stop=3)
    assert runs.is_open(found) == opens


@pytest.mark.parametrize(
    ("start", "ended", "span", "say"),
    [(4, 0, 1, 0.64), (16, 0, 1, 0.16), (8, 0, 2, 0.16), (4, 0.25, 1, 0.64 * 1.75)],
)
def test_the_start_is_a_mean_in_which_early_and_final_sightings_weigh_most(
    detector, start, ended, span, say
):
    before = OPEN | {"weight": 1, "age": 12, "span": span}
    found = followed(detector, before, shares(0.8), ended, start)
    mean = (0.8 * 10 + say * start) / (0.8 + say)
    assert_holds(found, start=mean, weight=0.8 + say, age=12 + span)
    settled = followed(detector, before | {"age": 23.5}, shares(0.8), ended, start)
    assert_holds(settled, start=10, age=24)


def test_the_votes_are_those_of_the_runs_best_moments(detector):
    assert_holds(followed(detector, OPEN, shares(0.66, 0.2)), votes=shares(0.73, 0.1), best=0.8)
    assert_holds(followed(detector, OPEN, shares(0.62, 0.2)), votes=FIRST, best=0.8)
    assert_holds(followed(detector, OPEN, FIRST), votes=shares(0.9), best=0.9)


def test_doubt_grows_as_a_run_fades_and_faster_once_its_end_is_seen(detector):
    before = OPEN | {"doubt": 0.1, "stop": 2, "sure": 0.3}
    assert_holds(followed(detector, before, shares(0.41), 0.49), doubt=0, stop=0, sure=0)
    assert_holds(followed(detector, before, shares(0.39)), doubt=0.37, stop=3, sure=0.3)
    assert_holds(followed(detector, before | {"span": 2}, shares(0.39)), doubt=0.64)
    found = followed(detector, before, shares(0.6), 0.8, stop=1.5)
    assert_holds(found, doubt=0.1 + 0.75 * 0.48 / 0.8, stop=1.5, sure=0.48)
    lasting = followed(detector, before | {"label": np.eye(8)[6]}, shares())
    assert_holds(lasting, doubt=0.1 + 0.27 * 0.65)
    assert runs.is_over({"doubt": row([0.99, 1])}).tolist() == [[False, True]]


@pytest.mark.parametrize(
    ("best", "since", "label", "start"),
    [
        (0.29, 3, SECOND, 3),  # twice as likely: another run
        (0.31, 3, FIRST, 10),
        (0.31, 5.1, SECOND, 10),  # it began about then too: the same run, renamed
        (0.31, 4.9, FIRST, 10),
        (0.85, 9, SECOND, 10),
        (0.87, 9, FIRST, 10),
    ],
)
def test_a_rival_replaces_the_run_or_renames_it(detector, best, since, label, start):
    before = OPEN | {"best": best, "smooth": shares(0.2, 0.6)}
    assert_holds(
        followed(detector, before, shares(0.2, 0.6), start=since), label=label, start=start
    )


@pytest.mark.parametrize(
    ("best", "threshold", "is_shown"),
    [(0.61, 0.7, True), (0.59, 0.7, False), (0.5, 0.5, True), (0, 0, False)],
)
def test_a_run_is_shown_once_it_has_been_likely(detector, best, threshold, is_shown):
    detector.threshold = threshold
    state = state_of(detector, label=SECOND, smooth=shares(0.5, 0.25), best=best)
    assert [one.item() for one in runs.going_on(np, detector, state)] == [1, 0.25, is_shown]


def test_a_closed_run_leaves_its_end_even_if_that_is_now(detector):
    found = runs.closed(np, state_of(detector, **OPEN, doubt=1, stop=2))
    assert_holds(found, best=0, doubt=0, start=0, last_run=2)
    assert 0 < runs.closed(np, state_of(detector, **OPEN))["last_run"] < 0.01


@pytest.mark.parametrize(
    ("other", "expected"),
    [
        ((7, 6), True),
        ((12, 7.9), True),
        ((12, 8), False),
        ((30, 6.9), True),
        ((30, 7), False),
        ((6, 6), False),
    ],
)
def test_stretches_overlap_if_they_share_over_half_of_the_shorter(other, expected):
    assert runs.overlap(np, 10, 4, *other) == expected
