"""Choosing, describing and scoring a matcher or a segmenter. Without one, no torch is imported."""

import warnings
from pathlib import Path
from typing import Any

import numpy as np

from crispgraph.core.errors import InputError
from crispgraph.core.progress import Progress
from crispgraph.formats.meshes.folders import MeshData
from crispgraph.shapes.copies import to_score, unfairness
from crispgraph.shapes.evaluation import evaluate_pairs, summary_of

MATCHER, SEGMENTER = "shape matcher", "shape segmenter"


def estimator_for(
    parts: bool, architecture: str = "diffusion", objective: str = "labelling", **settings: Any
) -> Any:
    from crispgraph.shapes.matcher import ShapeMatcher
    from crispgraph.shapes.segmenter import ShapeSegmenter

    if not parts:
        return ShapeMatcher(architecture=architecture, objective=objective, **settings)
    if (architecture, objective) != ("diffusion", "labelling"):
        raise InputError("--architecture and --objective are for matching. Leave them out.")
    return ShapeSegmenter(**settings)


def describe_trained(model: Any, data: MeshData) -> dict[str, Any]:
    result = {"kind": model.KIND, "meshes": len(data.meshes), "weights": model.n_weights_}
    if model.KIND == SEGMENTER:
        return result | {"parts": model.classes_.tolist()}
    result |= {"architecture": model.architecture, "objective": model.objective}
    return result | {"template_vertices": len(model.classes_)}


def score(
    model: Any,
    data: MeshData,
    refine: bool | None = None,
    report: Path | None = None,
    title: str = "Scores",
    progress: Progress | None = None,
) -> dict[str, Any]:
    """Of a segmenter, of a matcher, or with None, of matching by geometry alone.

    The result counts the `copies` of training meshes, and those of them that were `left_out`.
    """
    if model and model.KIND == SEGMENTER:
        check_no_report(report)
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
    results = evaluate_pairs(meshes, labels, model.describe if model else None, refine, progress)
    if report:
        from crispgraph.report.pages.maps import write_report

        title += f". {unfair}" if (unfair := unfairness(counts)) else ""
        write_report(report, title, meshes, labels, [data.sources[n] for n in kept], results)
    return summary_of(results) | counts


def check_no_report(report: Path | None) -> None:
    if report:
        raise InputError("A report shows maps, not parts. Draw those with `mesh segment --plot`.")
