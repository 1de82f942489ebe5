"""`crispgraph evaluate`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from crispgraph.cli.arguments import AsJson, Model, Report, Split
from crispgraph.cli.output import live_line, note, score_line, show
from crispgraph.cli.paths import check_outputs, open_model
from crispgraph.cli.skeletons.reading import Data, read_noting, with_read_options
from crispgraph.core.file_kinds import REPORT, SCORED_CLIPS
from crispgraph.formats.skeletons.read import read_dataset
from crispgraph.skeleton.recognizer import Recognizer
from crispgraph.workflows.skeleton_scoring import Scores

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
    scores = Scores(model, read_noting(model, read_dataset, data), split, data, note)
    result = scores.summary()
    if predictions:
        from crispgraph.report.predictions import write_predictions

        write_predictions(predictions, scores.evaluation)
        note(f"Wrote {predictions}.")
    if report:
        scores.write_report(report, model_path.name, f"Scores on {data.name or data}")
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
