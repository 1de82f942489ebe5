"""`crispgraph mesh train`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

import typer

from crispgraph.cli.arguments import AsJson, Checkpoint, Device, Output, Report, Seed
from crispgraph.cli.meshes.arguments import FOLDER
from crispgraph.cli.meshes.evaluate import score_line, scores_of
from crispgraph.cli.output import progress_bar, show
from crispgraph.cli.paths import check_outputs
from crispgraph.cli.training import checkpoint_for, saved_line, training_on
from crispgraph.core.errors import InputError
from crispgraph.core.file_kinds import CHECKPOINT, MODEL, REPORT


def train(
    data: Annotated[Path, typer.Argument(metavar="DATA", help=FOLDER)],
    output: Output,
    test: Annotated[
        Path | None, typer.Option(metavar="DATA", help="Other meshes, on which to score the model.")
    ] = None,
    parts: Annotated[
        bool, typer.Option("--parts", help="The labels are parts, though they are numbers.")
    ] = False,
    architecture: Annotated[
        str,
        typer.Option(
            help="diffusion for any triangulation; monet or geodesic for exact matches on meshes "
            "that all share one."
        ),
    ] = "diffusion",
    objective: Annotated[str, typer.Option(help="labelling or siamese.")] = "labelling",
    steps: Annotated[
        int | None,
        typer.Option(
            min=1, help="How many steps to train.", show_default="by the number of meshes"
        ),
    ] = None,
    report: Report = None,
    seed: Seed = 0,
    device: Device = "cpu",
    checkpoint: Checkpoint = None,
    as_json: AsJson = False,
) -> None:
    """Learn to match meshes, or to name their parts, from labelled ones."""
    from crispgraph.workflows.mesh_files import read_surfaces
    from crispgraph.workflows.mesh_models import check_no_report, describe_trained, estimator_for

    checkpoint = checkpoint_for(output, checkpoint)
    if report and not test:
        raise InputError("A report needs meshes that were not trained on. Give them with --test.")
    check_outputs((output, MODEL), (report, REPORT), (checkpoint, CHECKPOINT))
    with progress_bar("Reading") as progress:
        taught, tested = read_surfaces(data, progress), test and read_surfaces(test, progress)
    if parts := parts or taught.has_names:
        check_no_report(report)
    elif tested and len(tested.meshes) < 2:
        raise InputError(f"{test} has one mesh, and a score needs a pair. Add another.")

    settings = {"steps": steps, "random_state": seed, "device": device}
    model = estimator_for(parts, architecture, objective, **settings)
    with training_on(data) as progress:
        model.fit(taught.meshes, taught.labels, progress=progress, checkpoint=checkpoint)
    model.save(output)

    result = {"model": str(output)} | describe_trained(model, taught)
    if tested:
        result["test"] = scores_of(model, tested, None, report, f"{output.name} on {test}")
    show(result, _lines(result, output), as_json)


def _lines(result: dict[str, Any], output: Path) -> Iterator[str]:
    if "test" in result:
        yield f"Test: {score_line(result['test'])}"
    if "parts" in result:
        learned = f"{len(result['parts']):,} parts"
    else:
        learned = f"{result['architecture']}, {result['template_vertices']:,} template vertices"
    yield saved_line(
        output, f"{learned} from {result['meshes']:,} meshes, {result['weights']:,} weights"
    )
