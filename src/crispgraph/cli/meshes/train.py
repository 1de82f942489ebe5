"""`crispgraph mesh train`."""

from pathlib import Path
from typing import Any

from crispgraph.cli.meshes.evaluate import check_no_report, score, score_line
from crispgraph.cli.meshes.reading import read_folder
from crispgraph.cli.output import progress_bar, show, stop_unless_leader
from crispgraph.cli.paths import check_outputs
from crispgraph.core.errors import InputError
from crispgraph.core.file_kinds import CHECKPOINT, MODEL, REPORT


def run(
    path: Path,
    output: Path,
    test: Path | None,
    report: Path | None,
    checkpoint: Path,
    parts: bool,
    settings: dict[str, Any],
    as_json: bool,
) -> None:
    if report and not test:
        raise InputError("A report needs meshes that were not trained on. Give them with --test.")
    check_outputs((output, MODEL), (report, REPORT), (checkpoint, CHECKPOINT))
    data, tested = read_folder(path), test and read_folder(test)
    if parts := parts or data.has_names:
        check_no_report(report)
    elif tested and len(tested.meshes) < 2:
        raise InputError(f"{test} has one mesh, and a score needs a pair. Add another.")

    model = _blank_model(parts, settings)
    try:
        with progress_bar("Training") as progress:
            model.fit(data.meshes, data.labels, progress=progress, checkpoint=checkpoint)
    except InputError as error:
        raise InputError(f"Cannot train on {path}: {error}") from error
    stop_unless_leader()
    model.save(output)

    result: dict[str, Any] = {
        "model": str(output),
        "kind": model.KIND,
        "meshes": len(data.meshes),
        "weights": model.n_weights_,
    }
    if parts:
        result["parts"], learned = model.classes_.tolist(), f"{len(model.classes_):,} parts"
    else:
        result |= {"architecture": model.architecture, "objective": model.objective}
        result["template_vertices"] = len(model.classes_)
        learned = f"{model.architecture}, {len(model.classes_):,} template vertices"
    lines = [
        f"Saved {output}: {learned} from {len(data.meshes):,} meshes, {model.n_weights_:,} "
        f"weights, {output.stat().st_size / 1000:,.0f} kB."
    ]
    if tested:
        result["test"] = score(tested, model, None, report, f"{output.name} on {test}")
        lines.insert(0, f"Test: {score_line(result['test'])}")
    show(result, lines, as_json)


def _blank_model(parts: bool, settings: dict[str, Any]) -> Any:
    from crispgraph.shapes.matcher import ShapeMatcher
    from crispgraph.shapes.segmenter import ShapeSegmenter

    if not parts:
        return ShapeMatcher(**settings)
    if (settings["architecture"], settings["objective"]) != ("diffusion", "labelling"):
        raise InputError("--architecture and --objective are for matching. Leave them out.")
    return ShapeSegmenter(settings["steps"], settings["random_state"], settings["device"])
