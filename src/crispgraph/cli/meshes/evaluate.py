"""`crispgraph mesh evaluate`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from crispgraph.cli.arguments import AsJson, Report
from crispgraph.cli.meshes.arguments import FOLDER, Refine, after_a_model
from crispgraph.cli.output import note, progress_bar, show
from crispgraph.cli.paths import check_outputs, open_model
from crispgraph.core.file_kinds import REPORT


def evaluate(
    paths: Annotated[list[Path], typer.Argument(metavar="[MODEL] DATA", help=FOLDER)],
    refine: Refine = None,
    report: Report = None,
    as_json: AsJson = False,
) -> None:
    """Match pairs of labelled meshes and measure the errors, or score a model of parts."""
    from crispgraph.workflows.mesh_files import read_surfaces

    model_path, (data,) = after_a_model(paths, "DATA")
    check_outputs((report, REPORT))
    model = model_path and open_model(model_path, "shape matcher", "shape segmenter")
    with progress_bar("Reading") as progress:
        tested = read_surfaces(data, progress)
    title = f"{model_path.name if model_path else 'No training'} on {data}"
    result = scores_of(model, tested, refine, report, title)
    show(result, [score_line(result)], as_json)


def scores_of(
    model: Any, data: Any, refine: bool | None, report: Path | None, title: str
) -> dict[str, Any]:
    from crispgraph.workflows.mesh_models import score

    with progress_bar("Matching") as progress:
        result = score(model, data, refine, report, title, progress)
    if report:
        note(f"Wrote {report}.")
    return result


def score_line(scores: dict[str, Any]) -> str:
    from crispgraph.shapes.copies import unfairness

    if "parts" in scores:
        worst = min(scores["parts"], key=scores["parts"].get)
        line = (
            f"{scores['accuracy']:.1%} of the area has the right part; the worst is {worst}, with "
            f"an overlap of {scores['parts'][worst]:.1%}; meshes: {scores['meshes']:,}."
        )
    else:
        line = (
            f"Mean geodesic error × 100: {100 * scores['mean_error']:.2f}; {scores['exact']:.1%} "
            f"of matches exact; quality {scores['quality']:.2f}; pairs of meshes: "
            f"{scores['pairs']:,}."
        )
    if scores["left_out"]:
        return f"{line} Left out meshes that were trained on: {scores['left_out']:,}."
    return f"{line} {unfair}" if (unfair := unfairness(scores)) else line
