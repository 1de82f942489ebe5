"""`crispgraph train`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import typer

from crispgraph.cli.arguments import AsJson, Data, Report, check_outputs, read_test
from crispgraph.cli.output import note, progress_bar, score_line, show
from crispgraph.cli.reading import with_read_options
from crispgraph.core.errors import InputError
from crispgraph.formats.datasets import read_dataset
from crispgraph.skeleton.dataset import Dataset
from crispgraph.skeleton.evaluation import Evaluation
from crispgraph.skeleton.recipes import resolve_recipe


@with_read_options
def train(
    data: Data,
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="MODEL", help="The model file to write.")
    ],
    recipe: Annotated[str, typer.Option(help="default, tiny or paper.")] = "default",
    test: Annotated[
        Path | None, typer.Option(metavar="DATA", help="Clips to score and never train on.")
    ] = None,
    cv: Annotated[
        bool, typer.Option("--cv", help="Cross-validate first, by subject where known.")
    ] = False,
    folds: Annotated[int, typer.Option(min=2, help="The most folds for --cv.")] = 5,
    mirror: Annotated[
        bool, typer.Option("--mirror", help="Learn mirror images too; left and right then merge.")
    ] = False,
    seed: Annotated[int, typer.Option(min=0, max=2**32 - 1, help="Same seed, same model.")] = 0,
    device: Annotated[str, typer.Option(help="Where torch trains.")] = "cpu",
    report: Report = None,
    as_json: AsJson = False,
    *,
    reading: dict[str, Any],
) -> None:
    """Train a recogniser, and estimate its accuracy on clips that it had not seen."""
    resolve_recipe(recipe)
    check_outputs([output, report], inputs=[data, test])
    training, testing = _read(data, test, reading)

    from crispgraph.skeleton.classifier import SkeletonClassifier
    from crispgraph.skeleton.validation import cross_validate, fit_dataset

    estimator = SkeletonClassifier(recipe, training.layout, seed, mirror, device)
    result: dict[str, Any] = {"model": str(output), "clips": len(training.clips)}
    evaluations: dict[str, Evaluation] = {}
    if cv:
        with progress_bar("Cross-validating") as progress:
            evaluations["cv"] = cross_validate(estimator, training, folds, progress)
    with progress_bar("Training") as progress:
        rehearsal = fit_dataset(estimator, training, progress)
    model = replace(estimator.recognizer_, reading=training.reading)
    model.save(output)

    evaluations = ({"held_out": rehearsal} if rehearsal else {}) | evaluations
    if testing:
        evaluations["test"] = Evaluation.of(model, testing)
    titles = {
        "held_out": _held_out_title(training, rehearsal),
        "cv": "Cross-validation" + " by subject" * (len(set(training.subjects or ())) > 1),
        "test": "Test",
    }
    result |= {"classes": model.classes_.tolist(), "weights": model.n_weights_}
    result |= {name: evaluation.summary() for name, evaluation in evaluations.items()}
    lines = [score_line(titles[name], result[name]) for name in evaluations]
    best = next(reversed(evaluations), None)
    if best:
        result |= {score: result[best][score] for score in ("accuracy", "balanced_accuracy")}
    else:
        lines.append("No estimate: no clip could be held out without losing its class.")
    lines.append(
        f"Saved {output}: {len(model.classes_)} classes from all {len(training.clips)} training "
        f"clips, {model.n_weights_:,} weights, {output.stat().st_size / 1000:.0f} kB."
    )
    if report:
        from crispgraph.report.page import write_report

        scored = (titles[best], evaluations[best]) if best else None
        write_report(report, output.name, model, training, scored)
        note(f"Wrote {report}.")
    show(result, lines, as_json)


def _read(data: Path, test: Path | None, reading: dict[str, Any]) -> tuple[Dataset, Dataset | None]:
    with progress_bar("Reading") as progress:
        whole = read_dataset(data, progress=progress, **reading)
    training, testing = whole.part("train", "validation"), whole.part("test")
    if len(set(training.labels)) < 2:
        raise InputError(
            f"{data} has {'only one class' if training.labels else 'no clips'} to train on. "
            "A recogniser needs at least two classes, each in a folder of its own."
        )
    notes = list(whole.notes)
    if testing.clips:
        notes.append(f"{data} marks {len(testing.clips)} clips as test: they are not trained on.")
    if test:
        testing = read_test(test, whole, reading)
        notes += testing.notes
    note(*dict.fromkeys(notes))
    return training, testing if testing.clips else None


def _held_out_title(training: Dataset, rehearsal: Evaluation | None) -> str:
    if "validation" in (training.splits or ()):
        return "Held-out estimate, on the validation clips"
    if rehearsal and len(set(training.subjects or ())) > 1:
        return (
            f"Held-out estimate, on subject {', '.join(sorted(set(rehearsal.data.subjects or ())))}"
        )
    return "Held-out estimate"
