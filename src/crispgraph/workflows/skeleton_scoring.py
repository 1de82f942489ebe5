"""Scoring a recogniser fairly: on the test split, and without copies of its training clips."""

from pathlib import Path
from typing import Any
from warnings import warn

from crispgraph.core.errors import InputError
from crispgraph.core.names import listed
from crispgraph.core.writing import PathLike
from crispgraph.skeleton.data.copies import without_copies
from crispgraph.skeleton.data.dataset import Dataset
from crispgraph.skeleton.recognizer import Recognizer
from crispgraph.skeleton.scoring.evaluation import Evaluation
from crispgraph.skeleton.scoring.trial import LOWEST_THRESHOLD
from crispgraph.workflows.notes import Note, split_to_score
from crispgraph.workflows.skeleton_reading import ASSUMED_RATE


class Scores:
    """Of the clips in a split, or "all"; and of `stream` and `segment` on its whole recordings.

    `source` names the data in messages.
    """

    def __init__(
        self,
        model: Recognizer,
        data: Dataset,
        split: str | None = None,
        source: PathLike = "the data",
        note: Note = warn,
    ) -> None:
        split = split_to_score(split, data.splits or (), source, "clip", note)
        data, self._copies = _clips_of(data, split, source)
        is_taught = model.trained_on(data.clips)
        self._taught = int(is_taught.sum())
        if split in (None, "test") and 0 < self._taught < len(is_taught):
            data = data.select((~is_taught).nonzero()[0])
            self._copies, self._taught = self._copies + self._taught, 0

        self.model, self.evaluation = model, Evaluation.of(model, data)
        if unknown := self.evaluation.unknown_labels:
            note(f"The model was not taught {listed(unknown)}: those clips count as mistakes.")
        self._recordings = data.recordings_of(split)
        if not model.profile.frame_rate and any(one.times is None for one in self._recordings):
            note(ASSUMED_RATE)
        if data.untrimmed and not self._recordings:
            note("No event scores: every recording holds clips of several splits.")
        self.trial = model.replay(self._recordings) if self._recordings else None

    def summary(self) -> dict[str, Any]:
        result = self.evaluation.summary()
        result |= {"test_copies": self._copies, "trained_on": self._taught}
        if self.trial:
            result |= {"events": self.trial.scores()} | self.model.segment_scores(self._recordings)
        return result

    def write_report(self, report: Path, name: str, title: str = "Scores") -> None:
        from crispgraph.report.pages.skeleton import Scored, Streamed, write_report

        scored, live = Scored(title, self.evaluation, "test"), None
        if self.trial:
            sweep = self.model.replay(self._recordings, LOWEST_THRESHOLD)
            live = Streamed("Live events", self.trial, sweep, is_estimate=False)
        write_report(report, name, self.model, self.evaluation.data, scored, live)


def _clips_of(data: Dataset, split: str | None, source: PathLike) -> tuple[Dataset, int]:
    """A split's clips, and how many copies of the data's training clips were left out."""
    if split in (None, "all"):
        return data, 0
    if not (chosen := data.part(split)).clips:
        raise InputError(f"{source} has no clips in the split {split!r}. Try --split all.")
    if split != "test":
        return chosen, 0
    chosen, copies = without_copies(chosen, data.part("train", "validation"))
    if not chosen.clips:
        raise InputError(
            f"All {copies} test clips of {source} are copies of its training clips, so a score "
            "would say nothing. Give other recordings, or add --split all."
        )
    return chosen, copies
