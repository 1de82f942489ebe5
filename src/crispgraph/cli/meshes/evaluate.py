"""`crispgraph mesh evaluate`."""

from pathlib import Path
from typing import Any

from crispgraph.cli.meshes.reading import Describe, descriptors_of, read_folder
from crispgraph.cli.output import note, progress_bar, show
from crispgraph.cli.paths import check_outputs
from crispgraph.core.file_kinds import REPORT
from crispgraph.formats.meshes.folders import MeshData
from crispgraph.shapes.evaluation import evaluate_pairs, summary_of


def run(
    model: Path | None, path: Path, refine: bool | None, report: Path | None, as_json: bool
) -> None:
    check_outputs((report, REPORT))
    describe, title = descriptors_of(model), f"{model.name if model else 'No training'} on {path}"
    result = score(read_folder(path), describe, refine, report, title)
    show(result, [score_line(result)], as_json)


def score(
    data: MeshData, describe: Describe | None, refine: bool | None, report: Path | None, title: str
) -> dict[str, Any]:
    with progress_bar("Matching") as progress:
        results = evaluate_pairs(data.meshes, data.labels, describe, refine, progress)
    if report:
        from crispgraph.report.shapes import write_report

        write_report(report, title, data.meshes, data.sources, results)
        note(f"Wrote {report}.")
    return summary_of(results)


def score_line(scores: dict[str, Any]) -> str:
    return (
        f"Mean geodesic error × 100: {100 * scores['mean_error']:.2f}; {scores['exact']:.1%} of "
        f"matches exact; pairs of meshes: {scores['pairs']:,}."
    )
