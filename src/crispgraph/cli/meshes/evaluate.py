"""`crispgraph mesh evaluate`."""

import warnings
from pathlib import Path
from typing import Any

import numpy as np

from crispgraph.cli.meshes.reading import read_folder
from crispgraph.cli.output import note, progress_bar, show
from crispgraph.cli.paths import check_outputs, open_model
from crispgraph.core.errors import InputError
from crispgraph.core.file_kinds import REPORT
from crispgraph.formats.meshes.folders import MeshData
from crispgraph.shapes.copies import to_score, unfairness
from crispgraph.shapes.evaluation import evaluate_pairs, summary_of


def run(
    model: Path | None, path: Path, refine: bool | None, report: Path | None, as_json: bool
) -> None:
    check_outputs((report, REPORT))
    trained = open_model(model, "shape matcher", "shape segmenter") if model else None
    title = f"{model.name if model else 'No training'} on {path}"
    result = score(read_folder(path), trained, refine, report, title)
    show(result, [score_line(result)], as_json)


def score(
    data: MeshData, model: Any, refine: bool | None, report: Path | None, title: str
) -> dict[str, Any]:
    """`model` is a segmenter, a matcher or None."""
    if model and model.KIND == "shape segmenter":
        check_no_report(report)
        # `score_line` says it if the test is unfair.
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            return model.evaluate(data.meshes, data.labels)
    if data.has_names:
        raise InputError(
            f"The labels of {data.sources[0]} name parts, and scoring a map needs template "
            "indices. Give those, or a model that was trained on parts."
        )
    copies = model.trained_on(data.meshes) if model else np.zeros(len(data.meshes), bool)
    kept, counts = to_score(copies)
    meshes, labels = [data.meshes[n] for n in kept], [data.labels[n] for n in kept]
    with progress_bar("Matching") as progress:
        describe = model.describe if model else None
        results = evaluate_pairs(meshes, labels, describe, refine, progress)
    if report:
        from crispgraph.report.pages.maps import write_report

        title += f". {unfair}" if (unfair := unfairness(counts)) else ""
        write_report(report, title, meshes, labels, [data.sources[n] for n in kept], results)
        note(f"Wrote {report}.")
    return summary_of(results) | counts


def check_no_report(report: Path | None) -> None:
    if report:
        raise InputError("A report shows maps, not parts. Draw those with `mesh segment --plot`.")


def score_line(scores: dict[str, Any]) -> str:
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
