"""The steps of counting, each against its formula or a case worked by hand."""

import itertools

import numpy as np
import pytest

from crispgraph.skeleton.counting import merit
from crispgraph.skeleton.counting.choosing import choose
from crispgraph.skeleton.counting.clock import at_steps, steps_of
from crispgraph.skeleton.counting.edges import edges_of
from crispgraph.skeleton.counting.labelling import steady_classes
from crispgraph.skeleton.counting.matching import Cycle, matches
from crispgraph.skeleton.counting.ranges import ranges_of
from crispgraph.skeleton.counting.series import Series, series_in
from crispgraph.skeleton.counting.views import View, centred, views_of
from crispgraph.skeleton.counting.windows import Windows


def swings(starts, length=40, steps=600):
    phases = (np.arange(steps)[:, None] - starts).clip(0, length) / length
    return (np.sin(np.pi * phases) ** 2).sum(axis=1, keepdims=True)


def series_of(starts, likeness=0.9, signals=None, is_pose=True):
    """Cycles of 40 steps, whose direction is as long as a swing of height 1 makes it."""
    signals = swings(starts) if signals is None else signals
    view = View(signals, 0 * signals[:, 0], 0, 16, signals if is_pose else None)
    pairs = np.broadcast(starts, likeness)
    return Series(view, [Cycle(at, 40, like, np.sqrt([1.5])) for at, like in pairs])


def test_steps_follow_the_usual_interval_and_shorten_a_long_silence():
    times = 5 + np.r_[0:30, 32:40, 9000] / 7
    assert steps_of(times, 39) == pytest.approx(np.r_[0:30, 32:40, 39 + 90])
    assert steps_of(np.array([3, 3, 4, 4, 6, 6]), 6) == pytest.approx(
        [0, 2 / 3, 4 / 3, 8 / 3, 4, 5], abs=1e-3
    )
    assert steps_of(np.ones(3), 3).tolist() == [0, 1, 2]


def test_values_are_interpolated_past_their_own_gaps():
    values = np.array([[1, 0, np.nan], [np.nan, 8, np.nan], [9, 2, np.nan]])
    found = at_steps(values, np.array([0, 1, 4]), np.array([1, 2]))
    assert found.tolist() == [[3, 8, 0], [5, 6, 0]]


def test_windows_hold_the_means_of_their_bins_and_compare_by_shape_and_size():
    signals = np.random.default_rng(0).normal(size=(100, 2))
    windows = Windows(signals)
    assert windows.lengths == pytest.approx(6 * 2 ** (np.arange(14) / 4))
    [own, other, last, _, _], exists = windows.near(8, 10.0, np.array([0, 3, 35, 36, -7]))
    assert exists.tolist() == [True, True, True, False, False]
    assert windows.start[[own, other, last]].tolist() == [10, 16, 80]
    a, b = (signals[at : at + 24].reshape(12, 2, 2).mean(axis=1) for at in (10, 16))
    np.testing.assert_allclose(windows.values(own), a, atol=1e-5)

    def product(a, b):
        slopes = [np.polyfit(np.arange(12), one, 1)[0] for one in (a, b)]
        drift = slopes[0] @ slopes[1] * 12 * np.arange(12).var()
        return ((a - a.mean(axis=0)) * b).sum() - 0.7 * drift

    expected = 2 * product(a, b) / (product(a, a) + product(b, b))
    assert windows.likeness(np.array([own, other]), a) == pytest.approx([1, expected], abs=1e-4)
    cosine = np.cos(np.pi * np.arange(1, 24, 2) / 12)
    swing = np.outer(cosine, cosine @ a / 6).var(axis=0).sum()
    assert windows.swing[own] == pytest.approx(swing, 1e-4)
    assert windows.purity[own] == pytest.approx(swing / a.var(axis=0).sum(), 1e-4)


def test_a_placement_is_the_centre_in_radii_and_the_log_of_the_size():
    steps = np.arange(9.0)
    square = np.array([[1, 1], [1, -1], [-1, 1], [-1, -1]]) * 2**0.5
    person = square * np.exp((steps - 4) / 10)[:, None, None] + steps[:, None, None] * [6, 0]
    pose, placement = views_of(person, steps)
    np.testing.assert_allclose(pose.poses, [square / 4] * 9, atol=1e-6)
    assert (pose.freedom, pose.is_pose, placement.is_pose) == (5, True, False)
    strides = np.linalg.norm(np.diff(placement.signals, axis=0), axis=1)
    assert strides == pytest.approx([np.hypot(6 / 2, 0.1)] * 8, 1e-4)
    person[3:6, 0] = np.nan
    assert centred(person, steps)[0][:, 0] == pytest.approx(6 * steps, abs=0.03)


def test_the_jitter_is_the_variance_of_the_noise_that_is_left():
    noise = np.random.default_rng(0).normal(size=(3000, 1, 2))
    [view] = views_of(noise, np.arange(3000.0))
    assert view.jitter.mean() == pytest.approx(1 / (1 + 1 / 1.5), rel=0.05)


@pytest.mark.parametrize(
    ("turn", "bend", "is_slight"),
    [(0.29, 0, True), (0.31, 0, False), (0.1, 0.049, True), (0.1, 0.051, False)],
)
def test_a_camera_turns_the_pose_a_little_and_does_not_bend_it(turn, bend, is_slight):
    pose = np.array([[1, 0], [-1, 0]]) / 2**0.5
    change = turn * pose[:, ::-1] + bend * pose
    view = View(None, None, 0, 1, np.array([pose - change / 2, pose + change / 2]))
    assert view.is_slight_turn(np.arange(2), np.array([-1, 1])) == is_slight


def test_evidence_sums_log_ratios_but_the_best_and_is_less_after_other_movement():
    def ratio(likeness, search=1.6):
        return np.log((1.02 - np.tanh(search / 4)) / (1.02 - likeness))

    likeness = [0.7, 0.95, 0.8]
    assert merit.evidence(series_of([0, 40, 80], likeness)) == pytest.approx(
        ratio(0.7) + ratio(0.8)
    )
    # Always lively: four quarters of a cycle are passed over.
    found = merit.evidence(series_of([10, 50, 130], likeness, np.arange(600.0)[:, None]))
    assert found == pytest.approx(ratio(0.7) + ratio(0.8, 1.6 + 0.8 * np.log(5)))


def test_cycles_from_top_to_top_are_worth_a_quarter_less():
    starts = [100, 200, 300]
    worth = 3 * (0.9 - 0.4) * 40**0.3 * 1.5**0.2
    assert merit.worth(series_of(starts)) == pytest.approx(worth)
    rests_on_top = np.ones((600, 1))
    rests_on_top[[*starts, *np.add(starts, 40)]] = 0
    assert merit.worth(series_of(starts, signals=rests_on_top)) == pytest.approx(0.75 * worth)


def test_clutter_is_the_lively_time_within_ten_cycles_that_is_not_taken():
    taken = np.isin(np.arange(2000), np.arange(1001, 1080))
    for speed, liveliness in [(1, 1), (0.025, 0.25)]:
        series = series_of([1000, 1040], signals=speed * np.arange(2000.0)[:, None])
        assert merit.clutter(series, taken) == pytest.approx(19.75 * liveliness)


def starts_of(*candidates):
    return [[cycle.start for cycle in one.cycles] for one in choose(candidates, 600)]


def test_a_series_stands_if_chance_does_not_explain_it():
    least = 1.02 - (1.02 - np.tanh(0.4)) / np.exp(1.3)
    assert starts_of(series_of([0, 40], least + 0.005)) == [[0, 40]]
    assert starts_of(series_of([0, 40], least - 0.005)) == []
    assert starts_of(series_of([0, 40], least + 0.05, swings([0, 40, 120, 160]))) == []


def test_the_worthier_series_takes_what_both_claim_and_a_pose_before_a_placement():
    first = series_of([0, 40, 80, 120], 0.99)
    assert starts_of(series_of([147, 187, 227], 0.99), first) == [[0, 40, 80, 120], [187, 227]]
    assert starts_of(series_of([149, 189], 0.99), first) == [[0, 40, 80, 120], [149, 189]]
    for count, stands in [(5, False), (6, True)]:
        placement = series_of(120 + 40 * np.arange(count), 1.0, is_pose=False)
        assert starts_of(placement, first)[1:] == [[*range(160, 360, 40)]] * stands


def test_edges_are_where_a_swing_leaves_its_rest_and_a_brief_pause_is_shared():
    signals = swings([50, 96, 151])
    found = edges_of([series_of([155], signals=signals), series_of([47, 99], signals=signals)])
    np.testing.assert_allclose(found, [(50, 93, 1), (93, 136, 1), (151, 191, 0)], atol=0.9)


def test_a_range_is_between_extremes_without_spikes_gaps_or_the_cameras_drift():
    frames = np.zeros((13, 5, 2))
    frames[:, 0, 1] = [0, 0, 3, 3, 3, 0, 0, -1, -1, -1, 0, 0, 0]
    frames[6, 1, 1], frames[:, 4], frames[3, 2] = 9, np.nan, np.nan
    frames[..., 0] += np.arange(13)[:, None]
    assert ranges_of(np.concatenate([frames, frames[:2] * np.nan])) == pytest.approx(
        [4, 0, 0, 0, 0]
    )


@pytest.mark.parametrize("way", [1, -1])
def test_matches_follow_a_slowing_pace_but_no_movement_that_does_not_come_back(way):
    parts = [swings([0], length, length) for length in (24, 24, 34, 48, 68)]
    outward = np.r_[1.2 * swings([0], 68, 34), np.full((200, 1), 1.2)]
    signals = np.concatenate([*parts, outward])[::way]
    windows = Windows(signals)
    first = windows.near(8, 0.0 if way > 0 else len(signals) - 24.0, 0)[0]
    found = [cycle.length for _, cycle in matches(windows, first, windows.values(first), way)]
    assert found == pytest.approx([24, 34, 48, 68], rel=0.2)


@pytest.mark.parametrize(
    ("least", "jitter", "is_found"),
    [(0.9, 0, True), (1.3, 0, False), (0, 0.2, True), (0, 0.4, False)],
)
def test_a_series_starts_from_a_swing_that_is_large_and_clear(least, jitter, is_found):
    """Its variance, 1/8, must be 20 times that of the noise in a mean of its 40 steps."""
    view = View(swings([0, 40, 80], steps=120), np.full(120, jitter), least, 16, None)
    assert any(series_in(view)) == is_found


@pytest.mark.parametrize("seed", range(10))
def test_steady_classes_are_the_best_of_all_labellings(seed):
    shares = np.random.default_rng(seed).dirichlet([0.1] * 3, 6)

    def score(path):
        changes = np.count_nonzero(np.diff(path))
        return np.log(shares[range(6), path].clip(0.05)).sum() - changes * (0.1 + np.log(20))

    best = max(map(score, itertools.product(range(3), repeat=6)))
    assert score(steady_classes(shares)) == pytest.approx(best)
