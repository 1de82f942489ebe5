"""`crispgraph mesh evaluate`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from crispgraph.cli.meshes.reading import read_folder
from crispgraph.cli.output import note, progress_bar, show
from crispgraph.cli.paths import check_outputs, open_model
from crispgraph.core.file_kinds import REPORT
from crispgraph.formats.meshes.folders import MeshData
from crispgraph.shapes.copies import to_score, unfairness
from crispgraph.shapes.evaluation import evaluate_pairs, summary_of

if TYPE_CHECKING:  # without a model, torch is not imported
    from crispgraph.shapes.matcher import ShapeMatcher


def run(
    model: Path | None, path: Path, refine: bool | None, report: Path | None, as_json: bool
) -> None:
    check_outputs((report, REPORT))
    matcher = open_model(model, "shape matcher") if model else None
    title = f"{model.name if model else 'No training'} on {path}"
    result = score(read_folder(path), matcher, refine, report, title)
    show(result, [score_line(result)], as_json)


def score(
    data: MeshData,
    model: "ShapeMatcher | None",
    refine: bool | None,
    report: Path | None,
    title: str,
) -> dict[str, Any]:
    copies = model.trained_on(data.meshes) if model else np.zeros(len(data.meshes), bool)
    kept, counts = to_score(copies)
    meshes, labels = [data.meshes[n] for n in kept], [data.labels[n] for n in kept]
    with progress_bar("Matching") as progress:
        describe = model.describe if model else None
        results = evaluate_pairs(meshes, labels, describe, refine, progress)
    if report:
        from crispgraph.report.shapes import write_report

        title += f". {unfair}" if (unfair := unfairness(counts)) else ""
        write_report(report, title, meshes, [data.sources[n] for n in kept], results)
        note(f"Wrote {report}.")
    return summary_of(results) | counts


def score_line(scores: dict[str, Any]) -> str:
    line = (
        f"Mean geodesic error × 100: {100 * scores['mean_error']:.2f}; {scores['exact']:.1%} of "
        f"matches exact; pairs of meshes: {scores['pairs']:,}."
    )
    if scores["left_out"]:
        return f"{line} Left out meshes that were trained on: {scores['left_out']:,}."
    return f"{line} {unfair}" if (unfair := unfairness(scores)) else line
