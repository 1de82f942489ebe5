"""All that is known of a recogniser when its training ends."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from crispgraph.skeleton.classifier import SkeletonClassifier
from crispgraph.skeleton.data.dataset import Dataset
from crispgraph.skeleton.recognizer import KIND
from crispgraph.skeleton.scoring.evaluation import Evaluation
from crispgraph.skeleton.scoring.trial import LOWEST_THRESHOLD
from crispgraph.skeleton.validation import rehearsal_of
from crispgraph.workflows.model_facts import live_title
from crispgraph.workflows.skeleton_reading import TrainingData


class TrainingScores:
    """Of an estimator that was fitted on `data.training`. `repeats` come from `cross_validate`.

    Attributes:
        evaluations: whichever there are of "held_out", "cv" and "test". The last is the best.
        titles: what each of those rests on.
    """

    def __init__(
        self, estimator: SkeletonClassifier, data: TrainingData, repeats: Sequence[Evaluation] = ()
    ) -> None:
        self.model, self.data, self.repeats = estimator.recognizer_, data, repeats
        training, testing, _ = data
        rehearsal = rehearsal_of(estimator, training)
        found = {
            "held_out": rehearsal,
            "cv": repeats[0] if repeats else None,
            "test": testing and Evaluation.of(self.model, testing),
        }
        self.evaluations = {name: one for name, one in found.items() if one}
        self.titles = {
            "held_out": _held_out_title(training, rehearsal),
            "cv": "Cross-validation" + " by subject" * (len(set(training.subjects or ())) > 1),
            "test": "Test",
        }
        self._best = next(reversed(self.evaluations), None)
        self._marked = testing.recordings_of("test" if testing.splits else None) if testing else []
        self._live_estimate = estimator.live_trial_
        self._live_test = self.model.replay(self._marked) if self._marked else None

    def summary(self) -> dict[str, Any]:
        model, (training, testing, copies) = self.model, self.data
        result: dict[str, Any] = {"kind": KIND, "clips": len(training.clips)}
        result |= {"classes": model.classes_.tolist(), "weights": model.n_weights_}
        result |= {name: evaluation.summary() for name, evaluation in self.evaluations.items()}
        if testing or copies:
            result["test_copies"] = copies
        if len(self.repeats) > 1:
            result["cv"]["accuracy_by_seed"] = [one.summary()["accuracy"] for one in self.repeats]
        if best := self._best:
            result |= {score: result[best][score] for score in ("accuracy", "balanced_accuracy")}
        result["cues"] = model.cues_
        if self._live_estimate:
            result["live"] = self._live_estimate.summary()
        if self._live_test:
            result["test"]["events"] = self._live_test.scores()
        return result

    def write_report(self, report: Path, name: str) -> None:
        from crispgraph.report.pages.skeleton import Scored, Streamed, write_report

        model, training, best, live = self.model, self.data.training, self._best, None
        if trial := self._live_test:
            sweep = model.replay(self._marked, LOWEST_THRESHOLD)
            live = Streamed("Live test", trial, sweep, is_estimate=False)
        elif trial := self._live_estimate:
            live = Streamed(live_title(trial.summary()), trial, trial, is_estimate=True)
        scored = Scored(self.titles[best], self.evaluations[best], best) if best else None
        write_report(report, name, model, training, scored, live)


def _held_out_title(training: Dataset, rehearsal: Evaluation | None) -> str:
    if rehearsal and set(rehearsal.data.splits or ()) == {"validation"}:
        return "Held-out estimate, on the validation clips"
    if rehearsal and len(set(training.subjects or ())) > 1:
        return (
            f"Held-out estimate, on subject {', '.join(sorted(set(rehearsal.data.subjects or ())))}"
        )
    return "Held-out estimate"
