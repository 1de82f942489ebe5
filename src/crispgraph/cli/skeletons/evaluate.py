"""`crispgraph evaluate`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from crispgraph.cli.arguments import AsJson, Model, Report, Split
from crispgraph.cli.output import live_line, note, score_line, show
from crispgraph.cli.paths import check_outputs, open_model
from crispgraph.cli.skeletons.reading import Data, read_for, with_read_options
from crispgraph.core.errors import InputError
from crispgraph.core.file_kinds import REPORT, SCORED_CLIPS
from crispgraph.formats.skeletons.read import read_dataset
from crispgraph.skeleton.body.layout import listed
from crispgraph.skeleton.data.copies import without_copies
from crispgraph.skeleton.recognizer import Recognizer
from crispgraph.skeleton.scoring.evaluation import Evaluation
from crispgraph.skeleton.scoring.trial import LOWEST_THRESHOLD

WEAKEST_CLASSES = 5


@with_read_options
def evaluate(
    model_path: Model,
    data: Data,
    split: Split = None,
    report: Report = None,
    predictions: Annotated[
        Path | None, typer.Option(metavar="FILE.csv", help="Write a row for each clip.")
    ] = None,
    as_json: AsJson = False,
    *,
    reading: dict[str, Any],
) -> None:
    """Score a model on labelled clips; on whole recordings, score `stream` and `segment` too."""
    check_outputs((report, REPORT), (predictions, SCORED_CLIPS), inputs=[data])
    model: Recognizer = open_model(model_path, "skeleton").with_reading(**reading)
    dataset = read_for(model, read_dataset, data, reading)
    note(*dataset.notes)
    if split is None and "test" in (dataset.splits or ()):
        split = "test"
        note(f"Scoring the test split of {data}. Add --split all for every clip.")
    copies = 0
    if split not in (None, "all"):
        training, dataset = dataset.part("train", "validation"), dataset.part(split)
        if not dataset.clips:
            raise InputError(f"{data} has no clips in the split {split!r}. Try --split all.")
        if split == "test":
            dataset, copies = without_copies(dataset, training)
    if copies and not dataset.clips:
        raise InputError(
            f"All {copies} test clips of {data} are copies of its training clips, so a score would "
            "say nothing. Give other recordings, or add --split all."
        )

    is_taught = model.trained_on(dataset.clips)
    if split in (None, "test") and is_taught.any() and not is_taught.all():
        dataset, copies = dataset.select((~is_taught).nonzero()[0]), copies + int(is_taught.sum())
        is_taught = is_taught[~is_taught]

    evaluation = Evaluation.of(model, dataset)
    if unknown := evaluation.unknown_labels:
        note(f"The model was not taught {listed(unknown)}: those clips count as mistakes.")
    result = evaluation.summary()
    result |= {"test_copies": copies, "trained_on": int(is_taught.sum())}
    recordings, trial = dataset.recordings_of(split), None
    if recordings:
        if not model.profile.frame_rate and any(one.times is None for one in recordings):
            note(
                "The recordings hold no times, so 30 frames a second is assumed. Set it with --fps."
            )
        trial = model.replay(recordings)
        result |= {"events": trial.scores()} | model.segment_scores(recordings)
    elif dataset.untrimmed:
        note("No event scores: every recording holds clips of several splits.")
    if predictions:
        from crispgraph.report.predictions import write_predictions

        write_predictions(predictions, evaluation)
        note(f"Wrote {predictions}.")
    if report:
        from crispgraph.report.pages.skeleton import Scored, Streamed, write_report

        scored = Scored(f"Scores on {data.name or data}", evaluation, "test")
        live = None
        if trial:
            live = Streamed("Live events", trial, model.replay(recordings, LOWEST_THRESHOLD), False)
        write_report(report, model_path.name, model, dataset, scored, live)
        note(f"Wrote {report}.")
    show(result, _lines(result), as_json)


def _lines(result: dict[str, Any]) -> list[str]:
    lines = [score_line("Accuracy", result)]
    if copies := result.get("test_copies"):
        lines.append(f"{copies} test clips are copies of training clips: they are not scored.")
    if taught := result["trained_on"]:
        lines.append(f"The model was trained on {taught} of these clips, so this is no fair test.")
    recalls = {
        label: one["recall"] for label, one in result["classes"].items() if one["recall"] < 1
    }
    if weakest := sorted(recalls, key=recalls.__getitem__)[:WEAKEST_CLASSES]:
        lines.append(f"Weakest classes: {', '.join(f'{c} {recalls[c]:.0%}' for c in weakest)}.")
    if events := result.get("events"):
        lines.append(live_line("Live events", events))
        frames, bouts = result["frames"], result["bouts"]
        lines += [
            f"Segmented frames: {frames['accuracy']:.1%} of {frames['marked']:,} marked frames "
            f"right; {frames['balanced_accuracy']:.1%} per class; "
            f"{frames['unmarked_labelled']:.1%} of the others got a label.",
            live_line("Segmented bouts", bouts),
        ]
    return lines
