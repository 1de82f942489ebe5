"""The times of events, from runs that are written by hand."""

import numpy as np
import pytest

from crispgraph.skeleton.live import step, verdict
from tests.skeleton.live.states import assert_holds, row, shares, state_of

POSE = np.random.default_rng(0).random((1, 21, 3), np.float32)
RUN = {"label": shares(0, 0, 1), "smooth": shares(0, 0, 0.75), "best": 0.9, "start": 10, "stop": 2}
CLOCK = {"seconds": [0.1] * 33, "interval": 0.03, "waited": 0.04, "pace": 1 / 30, "beats": 9}


def stepped(detector, monkeypatch, elapsed, is_event=True, **state):
    judged = row(RUN["label"]), row(0.8), np.array([[is_event]])
    monkeypatch.setattr(verdict, "judge", lambda *_: judged)
    before = state_of(detector, **RUN | CLOCK | state)
    event, after = step.step(np, detector, before, POSE, row(elapsed))
    return after | {"event": event}


def test_an_events_ages_count_from_this_frame(detector, monkeypatch):
    found = stepped(detector, monkeypatch, 0.02, doubt=1)
    assert_holds(found, event=[2, 0.8, 1 - 0.03 + 0.06, 0.2 + 0.06], best=0, doubt=0)
    assert_holds(found, last_start=10, last_stop=2, last_class=2, last_run=2)


def test_a_rejected_run_closes_and_is_not_the_last_event(detector, monkeypatch):
    found = stepped(detector, monkeypatch, 0.02, is_event=False, doubt=1)
    assert_holds(found, event=[-1, 0, 0, 0], best=0, last_start=0, last_run=2)


def test_a_break_settles_the_run_and_the_frame_begins_a_fresh_track(detector, monkeypatch):
    found = stepped(detector, monkeypatch, 5)
    assert_holds(found, event=[2, 0.8, 1 - 0.03 + 5.04, 0.2 + 5.04])
    assert_holds(found, **step.step(np, detector, state_of(detector), POSE, row(0))[1])
    assert_holds(stepped(detector, monkeypatch, 5, best=0), event=[-1, 0, 0, 0])


def test_what_is_going_on_has_lasted_until_this_frame(detector):
    found = step.current(np, detector, state_of(detector, **RUN | CLOCK))
    assert found[0] == pytest.approx([2, 0.75, 1 - 0.03 + 0.04])
    assert step.current(np, detector, state_of(detector)).tolist() == [[-1, 0, 0]]
