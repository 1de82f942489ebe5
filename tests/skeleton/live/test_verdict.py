"""Judging a run, with the clip network's answer written by hand."""

import numpy as np
import pytest

from crispgraph.skeleton.live import verdict
from crispgraph.skeleton.model.readout import Looks
from tests.skeleton.live.states import row, shares, state_of

RUN = {"label": shares(1), "votes": shares(0.8, 0.1), "best": 0.8, "sure": 0.9, "is_cut": 0}
RUN |= {"start": 12, "stop": 2, "count": 33, "span": 1, "last_class": 5}
LOOKS = {"probabilities": shares(0.9, 0.1), "wholeness": 0.9, "familiarity": 2, "movement": 1}


@pytest.fixture
def judged(detector, monkeypatch):
    """The class, the confidence, whether it is an event, and the window that was looked at."""

    def judge(**changes):
        given, window = RUN | LOOKS | changes, []

        def look(_, __, ___, *ends):
            window.extend(end.item() for end in ends)
            return Looks(**{name: row(given[name])[None] for name in LOOKS}, edges=row(0)[None])

        monkeypatch.setattr(verdict, "look", look)
        label, confidence, is_event = verdict.judge(np, detector, state_of(detector, **given))
        return label.argmax(), confidence.item(), is_event.item(), window

    return judge


def test_the_confidence_is_a_product_of_what_both_networks_saw(judged):
    seen = {"votes": shares(0.45, 0.15), "best": 0.48, "sure": 0.35}
    seen |= {"probabilities": shares(0.2, 0.8), "wholeness": 0.5, "familiarity": 1.5}
    spotted, agreement, support = 0.6 * 0.48 / 0.45, np.sqrt(0.25 * 0.8), np.sqrt(0.5 * 0.75)
    score = spotted * agreement * support
    assert judged(**seen)[:2] == (1, pytest.approx((score * 0.4**0.25) ** 0.5, 1e-3))
    # A run that is cut off had no end to be seen.
    assert judged(**seen, is_cut=1)[1] == pytest.approx((score * 0.53**0.25) ** 0.5, 1e-3)


def test_each_factor_is_bounded(judged):
    assert judged(familiarity=9) == judged(familiarity=2)
    assert judged(familiarity=-1)[1] == pytest.approx(0, abs=1e-6)
    assert judged(best=0.95) == judged(best=1)
    sure = {"votes": shares(1), "probabilities": shares(1), "best": 1, "sure": 1, "wholeness": 1}
    assert judged(**sure)[1] == 1


def test_an_event_is_confident_and_audible_and_moves(judged, detector):
    _, confidence, is_event, _ = judged()
    assert is_event and judged(movement=0.21)[2] and not judged(movement=0.19)[2]
    assert not judged(votes=np.eye(8)[7], probabilities=np.eye(8)[7])[2]
    for threshold, is_event in [(confidence, True), (confidence + 1e-3, False)]:
        detector.threshold = threshold
        assert judged()[2] == is_event


@pytest.mark.parametrize(
    ("last", "is_event"),
    [
        ((0, 20, 7.1), True),  # it shares under half with the last event
        ((0, 20, 6.9), False),
        ((0, 12, 8), False),  # it holds the last event, which was of its class
        ((5, 12, 8), True),
        ((5, 12, 7), True),
        ((5, 12, 6.9), False),  # of another class, it must add as much again
    ],
)
def test_a_run_that_repeats_the_last_event_is_none(judged, last, is_event):
    names = "last_class", "last_start", "last_stop"
    assert judged(**dict(zip(names, last, strict=True)))[2] == is_event


@pytest.mark.parametrize(
    ("run", "window"),
    [
        ({}, [12, 2]),
        ({"start": 500}, [27, 2]),
        ({"start": 500, "span": 2}, [14.5, 2]),
        ({"span": 100}, [3, 2]),
        ({"start": 1}, [3, 2]),
        ({"count": 8}, [8, 2]),
        ({"count": 2}, [2, 1]),
    ],
)
def test_the_window_is_the_runs_end_within_what_is_kept(judged, run, window):
    assert judged(**run)[3] == window
