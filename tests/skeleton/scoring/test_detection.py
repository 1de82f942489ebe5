import numpy as np

from crispgraph.skeleton.data.dataset import Recording, Span
from crispgraph.skeleton.live.stream import Event
from crispgraph.skeleton.scoring.trial import Trial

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
