"""`crispgraph graph train`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

import typer

from crispgraph.cli.arguments import AsJson, Checkpoint, Device, Output, Seed
from crispgraph.cli.graphs.arguments import Data, Features, Labels
from crispgraph.cli.graphs.evaluate import errors_of
from crispgraph.cli.output import note, show
from crispgraph.cli.paths import check_outputs
from crispgraph.cli.training import checkpoint_for, saved_line, training_on
from crispgraph.core.file_kinds import CHECKPOINT, MODEL


def train(
    data: Data,
    output: Output,
    features: Features = None,
    labels: Labels = None,
    directed: Annotated[
        bool, typer.Option("--directed", help="Edges lead from source to target only.")
    ] = False,
    architecture: Annotated[
        str | None,
        typer.Option(
            help="auto, linear, features, structure, powers, gcn, chebnet or monet; for nodes also "
            "graph, degrees and diffusion."
        ),
    ] = None,
    regress: Annotated[
        bool,
        typer.Option(
            "--regress", help="The labels are measurements, even if they look like classes."
        ),
    ] = False,
    seed: Seed = 0,
    device: Device = "cpu",
    checkpoint: Checkpoint = None,
    as_json: AsJson = False,
) -> None:
    """Learn a class or a measurement for nodes or, from a TU folder, for whole graphs."""
    from crispgraph.workflows.graph_data import read_graph_data
    from crispgraph.workflows.graph_models import estimator_for, fit_and_test, things_in

    checkpoint = checkpoint_for(output, checkpoint)
    check_outputs((output, MODEL), (checkpoint, CHECKPOINT))
    found = read_graph_data(data, features, labels, directed, regress, note)
    settings = {"random_state": seed, "device": device}
    settings |= {"architecture": architecture} if architecture else {}
    model = estimator_for(found, regress, labels or data, note, **settings)
    with training_on(data) as progress:
        result = fit_and_test(model, found, directed, progress=progress, checkpoint=checkpoint)
    model.save(output)
    lines = _lines(result, model.validation_score_, things_in(found), output)
    show({"model": str(output)} | result, lines, as_json)


def _lines(result: dict[str, Any], score: float | None, things: str, output: Path) -> Iterator[str]:
    classes = result.get("classes")
    form = "{:.1%}" if classes else "R² {:z.3f}"
    if score is None:
        yield f"No estimate: too few different labelled {things} to hold any out."
    else:
        yield (
            f"Validation: {form.format(score)}{' right' if classes else ''}. These {things} chose "
            "the model, so expect a little less."
        )
        plain = {"constant": "commonest class" if classes else "mean"}
        scores = (
            f"{plain.get(name, name + ' alone')} {form.format(value)}"
            for name, value in result["baselines"].items()
        )
        yield f"Baselines on the same {things}: {', '.join(scores)}."
    if "accuracy" in result:
        yield f"Test: {result['accuracy']:.1%} of {result['tested']:,} {things} right."
    if "r2" in result:
        yield f"Test, on {result['tested']:,} {things}: {errors_of(result)}."
    learned = f"{len(classes)} classes" if classes else "a measurement"
    yield saved_line(
        output,
        f"{result['architecture']}, {learned} from {result['taught']:,} labelled {things}, "
        f"{result['weights']:,} weights",
    )
