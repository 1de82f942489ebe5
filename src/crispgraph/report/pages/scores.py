"""The part of a report on labelled clips: scores, confused classes, and every mistake."""

from typing import Any, NamedTuple

from crispgraph.report.pages.confusion import FEW_CLASSES, Confusion, surest_first
from crispgraph.report.pages.sketches import pose_strip
from crispgraph.skeleton.recognizer import Recognizer
from crispgraph.skeleton.scoring.evaluation import Evaluation

MOST_DRAWN = 30
STAND_INS = {"held_out": "the rehearsal", "cv": "a fold's model", "test": None}
"""For each kind of score, what answered in place of the saved model."""


class Scored(NamedTuple):
    """`kind` is "held_out" for the rehearsal's answers, "cv" for those of cross-validation, and
    "test" for the saved model's own."""

    heading: str
    evaluation: Evaluation
    kind: str


def scores_section(model: Recognizer, scored: Scored) -> dict[str, Any]:
    evaluation, stand_in = scored.evaluation, STAND_INS[scored.kind]
    order = surest_first(evaluation)
    wrong = order[evaluation.truth[order] != evaluation.predicted[order]]
    data = evaluation.data.select(wrong)
    saved = model.predict(data.clips, data.sources) if stand_in else evaluation.predicted[wrong]
    mistakes = [
        {
            "source": data.sources[place],
            "truth": evaluation.truth[row],
            "guess": evaluation.predicted[row],
            "confidence": evaluation.confidences[row],
            "saved_guess": str(saved[place]),
            "strip": pose_strip(data.clips[place], model.layout) if place < MOST_DRAWN else None,
        }
        for place, row in enumerate(wrong)
    ]
    return evaluation.summary() | {
        "heading": scored.heading,
        "stand_in": stand_in,
        "unknown": evaluation.unknown_labels,
        "confusion": Confusion.of(evaluation),
        "few_classes": FEW_CLASSES,
        "mistakes": mistakes,
    }
