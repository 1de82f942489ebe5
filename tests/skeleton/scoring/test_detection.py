from dataclasses import replace

import numpy as np
import pytest

from crispgraph.skeleton.data.dataset import Recording, Span
from crispgraph.skeleton.data.synthetic import synthetic_session
from crispgraph.skeleton.live.detector import Detector
from crispgraph.skeleton.live.stream import Event
from crispgraph.skeleton.scoring import detection
from crispgraph.skeleton.scoring.detection import detect, event_scores, judge_events, overlap
from crispgraph.skeleton.scoring.trial import Trial, gestures_in

SPANS = [Span("a", 0, 10), Span("b", 20, 30), Span("a", 40, 50)]
CLAIMS = [("a", 0, 9, 0.9), ("a", 1, 10, 0.8), ("a", 20, 30, 0.75), ("a", 47, 50, 0.7)]
TRIAL = Trial(
    [Recording(np.zeros((61, 1, 2)), np.arange(61.0), SPANS, "")],
    [[(Event(*claim), claim[2] + 3) for claim in [*CLAIMS, ("b", 20, 30, 0.6)]]],
    period=1,
)


def test_a_gesture_counts_once_and_loose_edges_are_no_false_alarm():
    found = TRIAL.scores()
    assert (found["precision"], found["recall"], found["median_delay"]) == (1 / 4, 1 / 3, 2)
    assert (found["found"], found["missed"], found["loose"]) == (1, 2, 2)
    assert (found["false_alarms_per_minute"], found["loose_per_minute"]) == (1, 2)


def test_the_threshold_and_the_power_move_the_scores():
    assert (TRIAL.scores(0.85)["f1"], TRIAL.scores(0.5)["f1"]) == (2 / 4, 4 / 8)
    assert TRIAL.raised_to(2).scores() == TRIAL.scores(0.7**0.5)


def test_a_summary_says_what_it_rests_on():
    origin = {"basis": "marked recordings", "held_out": True, "clips": None}
    assert TRIAL.summary() == TRIAL.scores() | origin


def test_rates_are_for_each_minute_of_all_recordings():
    untimed = Recording(np.zeros((91, 1, 2)), None, [], "")
    found = event_scores([*TRIAL.recordings, untimed], [*TRIAL.events(), []], period=2)
    assert (found["minutes"], found["events"], found["gestures"]) == (4, 4, 3)
    assert (found["false_alarms_per_minute"], found["loose_per_minute"]) == (1 / 4, 2 / 4)


def test_nothing_to_find_and_nothing_found_score_zero():
    found = event_scores([Recording(np.zeros((1, 1, 2)), None, [], "")], [[]], 1)
    assert found.pop("median_delay") is None
    assert set(found.values()) == {0}


@pytest.mark.parametrize(
    ("other", "expected"), [((4, 12), 0.2), ((3, 4), 0.25), ((6, 9), 0), ((6.5, 9), -1)]
)
def test_overlap_is_intersection_over_union(other, expected):
    assert overlap((2, 6), other) == overlap(other, (2, 6)) == expected
    assert overlap((3, 3), (3, 3)) == 1


@pytest.mark.parametrize(
    ("start", "verdict"), [(25, "right"), (25.1, "loose"), (29.9, "loose"), (30, "false")]
)
def test_an_event_must_cover_half_of_its_gesture(start, verdict):
    assert judge_events(TRIAL.recordings[0], [(Event("b", start, 30, 1), 31)], 1)[0][0] == verdict


def test_marks_take_the_classes_spelling_and_the_background_is_no_gesture(micro):
    marked = replace(TRIAL.recordings[0], spans=[Span(one, 0, 9) for one in ("GRAB", "Wave", "x")])
    [found] = gestures_in([marked], Detector(micro, None, background=["wave"]))
    assert [span.label for span in found.spans] == ["grab", "x"]


def test_recordings_in_blocks_give_a_streams_events_and_when_they_came(micro, monkeypatch):
    monkeypatch.setattr(detection, "_TRACKS_AT_ONCE", 2)
    monkeypatch.setattr(detection, "_FRAMES_AT_ONCE", 7)
    frames, spans = synthetic_session(["circle", "grab"], seed=5)
    times = 50 + np.random.default_rng(0).uniform(0.02, 0.05, len(frames)).cumsum()
    stops = len(frames), spans[0][2], spans[1][2]
    recordings = [Recording(frames[:stop], times[:stop], [], "") for stop in stops]
    for one, found in zip(
        recordings, detect(Detector(micro, micro.spotter), recordings), strict=True
    ):
        stream = micro.stream()
        pushed = [
            (e, t) for f, t in zip(one.frames, one.times, strict=True) for e in stream.push(f, t)
        ]
        pushed += [(event, one.times[-1]) for event in stream.flush()]
        assert pushed
        for (event, at), (expected, time) in zip(found, pushed, strict=True):
            assert (vars(event), at) == (pytest.approx(vars(expected), abs=1e-3), time)
