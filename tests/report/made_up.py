"""Results whose every answer is chosen by the test, and names that are hard to show."""

import numpy as np

from crispgraph.skeleton.data.dataset import Dataset, Recording, Span
from crispgraph.skeleton.live.stream import Event
from crispgraph.skeleton.scoring.evaluation import Evaluation
from crispgraph.skeleton.scoring.trial import Trial

ARABIC, LONG = "تلويح باليد", "A_LONG_NAME_WITHOUT_A_SPACE_" * 3
NAMES = ["向左挥手然后握拳", "ゆっくりとみぎにスワイプする動作", ARABIC, LONG, "<b> & $a_$ " * 6]


def evaluation_of(answers, clip):
    """`answers` are (truth, guess, confidence). The file of the nth is data/<truth>/<n>.npy."""
    classes = sorted({label for answer in answers for label in answer[:2]})
    probabilities = np.zeros((len(answers), len(classes)))
    for row, (_, guess, confidence) in zip(probabilities, answers, strict=True):
        row[classes.index(guess)] = confidence
    labels = [answer[0] for answer in answers]
    sources = [f"data/{label}/{number}.npy" for number, label in enumerate(labels)]
    subjects = [labels[number % 2] for number in range(len(labels))]
    return Evaluation(
        Dataset([clip] * len(labels), labels, sources, subjects), classes, probabilities
    )


def trial_of(first, second):
    """A minute at 10 frames a second, on a clock that starts at 100 s."""
    spans = [Span(first, 10, 20), Span(first, 100, 120), Span(second, 200, 220)]
    recording = Recording(np.zeros((601, 1, 2)), 100 + np.arange(601) / 10, spans, f"{first}/7.npy")
    events = [
        Event(first, 101, 102, 0.99),  # right
        Event(first, 111.5, 112, 0.85),  # loose
        Event(second, 120, 122, 0.55),  # right, but below the default threshold
        Event(second, 140, 141, 0.75),  # false
    ]
    return Trial([recording], [[(event, event.end + 0.2) for event in events]], 0.1)
