"""A stream without a spotter, with what its windows see written by hand."""

import numpy as np
import pytest

from crispgraph.skeleton.live import scanning
from crispgraph.skeleton.live.detector import Detector
from crispgraph.skeleton.model.readout import Looks
from tests.skeleton.live.states import assert_holds, row, shares, state_of

FIRST, SECOND = shares(1), shares(0, 1)
OPEN = {"label": FIRST, "best": 0.9, "start": 20, "stop": 0, "weight": 4}


@pytest.fixture
def detector(scanner, profiled):
    """A tick is a frame, and its classes last from 6 to 75."""
    return Detector(profiled(scanner), None, background=["wave"])


@pytest.fixture
def followed(detector, monkeypatch):
    def follow(before, *windows, detector=detector):
        """Each window has a class, a score, a start and a stop."""
        columns = list(map(row, zip(*windows, (0, 0, 1, 0), strict=True)))
        monkeypatch.setattr(scanning, "_sightings", lambda *_: columns)
        return scanning.follow(np, detector, state_of(detector, **before))

    return follow


@pytest.mark.parametrize(
    ("best", "length", "needed"), [(0.75, 20, 7), (0.75, 40, 14), (0.9, 50, 7), (1.2, 50, 0)]
)
def test_a_doubtful_or_long_gesture_needs_the_support_of_more_windows(
    detector, best, length, needed
):
    def judged(windows):
        run = OPEN | {"best": best, "start": length + 3, "stop": 3, "weight": windows}
        return scanning.judge(np, detector, state_of(detector, **run))

    label, confidence, is_event = judged(needed + 0.01)
    assert (label.argmax(), confidence.item()) == (0, pytest.approx(min(best, 1)))
    assert is_event and not judged(needed - 0.01)[2]
    detector.threshold = 0
    assert judged(0)[2]


def test_support_is_the_windows_that_see_the_best_ones_gesture(followed):
    windows = [(1, 0.8, 18, 0), (1, 1.1, 20, 0.5), (1, 0, 20, 0), (0, 0.9, 20, 0), (1, 0.8, 40, 15)]
    found = followed({"weight": 9}, *windows)
    assert_holds(
        found, label=SECOND, smooth=SECOND, best=1.1, start=20, stop=0.5, weight=2, doubt=0
    )
    assert_holds(followed(OPEN | {"label": SECOND}, *windows), weight=6)
    assert_holds(followed({}), best=0, start=0, stop=0, weight=0, doubt=0, last_stop=0)


@pytest.mark.parametrize(
    ("window", "expected"),
    [
        ((0, 0.84, 15, 0.5), {"best": 0.9, "start": 21, "stop": 0.5, "weight": 5, "doubt": 0}),
        ((0, 0.95, 25, 0.8), {"best": 0.95, "start": 25, "stop": 0.8, "doubt": 1}),
        ((0, 0.82, 25, 0), {"best": 0.9, "start": 21, "stop": 1, "weight": 5, "doubt": 1}),
        ((1, 0.91, 15, 0), {"label": SECOND, "best": 0.91, "start": 15, "weight": 1, "doubt": 0}),
        ((1, 0.9, 15, 0), {"label": FIRST, "start": 21, "stop": 1, "weight": 4, "doubt": 1}),
        ((0, 0, 15, 0), {"smooth": shares(0.9), "stop": 1, "weight": 4, "doubt": 1}),
    ],
)
def test_a_run_goes_on_while_it_is_seen_nearly_at_its_best(followed, window, expected):
    assert_holds(followed(OPEN, window), **expected)


def test_a_gesture_elsewhere_ends_the_run_even_before_its_expected_end(followed):
    early = OPEN | {"stop": -3}
    assert_holds(followed(early), stop=-2, doubt=0)
    assert_holds(followed(early, (1, 1, 60, 15)), label=FIRST, best=0.9, weight=4, doubt=1)


def test_windows_that_still_see_the_last_event_lengthen_it(followed):
    last = {"last_start": 24, "last_stop": 4, "last_class": 1}
    assert_holds(followed(last, (1, 0.9, 22, 2)), best=0, last_start=25, last_stop=2)
    assert_holds(followed(last, (0, 0.9, 22, 2)), best=0, last_stop=5)
    assert_holds(followed(last, (1, 0.9, 7, 0)), best=0.9, last_stop=5)
    assert_holds(followed(last, (1, 0.9, 22, -2)), last_stop=1e-3)


def test_a_pose_may_waver_for_six_ticks(followed, scanner, profiled):
    poses = Detector(profiled(scanner, shortest=1, longest=1), None)
    assert_holds(followed(OPEN | {"stop": 4}, detector=poses), doubt=0)
    assert_holds(followed(OPEN | {"stop": 5}, detector=poses), doubt=1)
    found = followed(OPEN | {"stop": 5}, (0, 0.1, 4, 0), detector=poses)
    assert_holds(found, start=21, stop=0, doubt=0)


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({}, {"target": 1, "score": 0.9 * 0.8 / 0.8, "start": 18, "stop": 1}),
        ({"familiarity": 1.6}, {"score": 0.72}),
        ({"familiarity": 1.5}, {"score": 0}),
        ({"probabilities": np.eye(8)[7]}, {"score": 0}),
        ({"movement": 0.4}, {"score": 0.9}),
        ({"movement": 0.39}, {"score": 0}),
        ({"count": 15}, {"score": 0.9, "start": 13.5}),
        ({"count": 14}, {"score": 0}),
        ({"span": 4}, {"score": 0.9, "start": 4.5}),
        ({"edges": [0.5, -0.19]}, {"score": 0.9}),
        ({"edges": [0.5, -0.21]}, {"score": 0}),
        ({"edges": [-2, 0.7]}, {"score": 0.9, "start": 60, "stop": -14}),
        ({"edges": [-2, 0.8]}, {"score": 0}),
        ({"edges": [-2, 0.8], "lasting": 1}, {"score": 0.9}),
        ({"edges": [-9, 0], "count": 30}, {"start": 30}),
        ({"edges": [2, 0]}, {"start": 1}),
    ],
)
def test_a_window_of_20_frames_is_scored_against_its_class(
    detector, monkeypatch, changes, expected
):
    given = {"probabilities": shares(0.1, 0.9), "wholeness": 0.8, "familiarity": 3, "movement": 1}
    given |= {"edges": [0.1, -0.05], "count": 80, "span": 1} | changes
    looks = Looks._make(row(given[name])[None] for name in Looks._fields)

    def look(_, __, ___, starts, stops):
        assert (starts, stops) == (min(20 / given["span"], given["count"]), 0)
        return looks

    monkeypatch.setattr(scanning, "look", look)
    detector.lasting[1] = given.get("lasting", 0)
    detector.windows = np.float32([20])
    found = scanning._sightings(np, detector, state_of(detector, **given))
    assert_holds(dict(zip(("target", "score", "start", "stop"), found, strict=True)), **expected)
