import numpy as np
import pytest

from crispgraph.skeleton.live import clock
from crispgraph.skeleton.live.detector import Detector
from crispgraph.skeleton.live.time_unit import in_seconds
from tests.skeleton.live.states import assert_holds, row, state_of

FRAME = 1 / 30


def advanced(detector, elapsed, is_seen=True, **state):
    given = state_of(detector, **state), row(elapsed), np.array([[is_seen]])
    time, frames = clock.advance(np, detector, *given)
    return time | {"frames": frames}


def test_a_clock_starts_when_somebody_is_first_seen(detector):
    assert not np.any(list(advanced(detector, 7, is_seen=False).values()))
    for elapsed in (0, 7):
        found = advanced(detector, elapsed)
        assert_holds(found, pace=FRAME, beats=1, unseen=0, ahead=0, waited=FRAME, frames=1)


def test_the_pace_is_a_running_mean_in_which_the_first_frame_counts_four_times(detector):
    before = {"pace": 0.04, "beats": 6, "unseen": 0.1, "waited": 0.06}
    found = advanced(detector, 0.14, **before)
    assert_holds(found, pace=0.05, beats=7, unseen=0, waited=0.2, frames=1.5)
    assert_holds(advanced(detector, 0.14, is_seen=False, **before), beats=7, unseen=0.24)
    assert_holds(advanced(detector, 0.088, pace=0.04, beats=44), pace=0.041, beats=44)


def test_a_pause_counts_for_ten_frames_and_those_that_came_early(detector):
    assert_holds(advanced(detector, 9, pace=FRAME, beats=5), pace=2 * FRAME)
    assert_holds(advanced(detector, 9, pace=FRAME, beats=5, ahead=9 * FRAME), pace=3 * FRAME)


@pytest.mark.parametrize(
    ("elapsed", "before", "after"), [(0.0039, 1, 1 + FRAME), (0.0041, 1, 0), (0, 1.99, 2)]
)
def test_a_burst_runs_ahead_by_two_seconds_at_most(detector, elapsed, before, after):
    assert_holds(advanced(detector, elapsed, pace=FRAME, beats=1, ahead=before), ahead=after)


def test_without_a_training_rate_every_frame_counts_once(micro):
    assert_holds(advanced(Detector(micro, None), 0.2, pace=0.2, beats=9), frames=1)


@pytest.mark.parametrize(
    ("state", "patience"),
    [({}, 0.505), ({"pace": 0.2}, 0.82), ({"ahead": 1}, 1.505), ({"unseen": 0.4}, 0.105)],
)
def test_a_track_breaks_after_half_a_second_or_four_slow_frames(detector, state, patience):
    elapsed = np.float32([[patience - 0.002], [patience + 0.002]])
    found = clock.is_broken(np, detector, state_of(detector, beats=1, **state), elapsed)
    assert found.tolist() == [[False], [True]]
    assert not clock.is_broken(np, detector, state_of(detector, **state), elapsed).any()


@pytest.mark.parametrize("rate", [0.5, 30, 1000])
def test_flushing_breaks_the_most_patient_track(micro, profiled, rate):
    detector = Detector(profiled(micro, rate), None)
    state = state_of(detector, beats=1, ahead=2, pace=10 / rate + 2 / 5)
    assert clock.is_broken(np, detector, state, row(clock.flushing_seconds(detector)))


@pytest.mark.parametrize(
    ("interval", "unit"),
    [(0.01, 1), (0.33, 1), (40, 1e-3), (5, 1e-3), (250, 1e-3), (4e4, 1e-6), (4e7, 1e-9)]
    # No unit makes these a likely frame rate, so they are frame numbers.
    + [(interval, FRAME / interval) for interval in (0.34, 1, 4, 280, 1e15)],
)
def test_the_unit_of_times_is_told_despite_a_pause(interval, unit):
    times = interval * np.r_[0:3, 900:940]
    assert in_seconds(times, FRAME) == pytest.approx(times * unit)
    assert in_seconds(times[:3], FRAME) == pytest.approx(times[:3] * unit)
    assert in_seconds(times[:2], FRAME) == pytest.approx(times[:2])
