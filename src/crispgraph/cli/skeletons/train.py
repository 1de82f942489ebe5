"""`crispgraph train`."""

from pathlib import Path
from statistics import mean, stdev
from typing import Annotated, Any

import typer

from crispgraph.cli.arguments import AsJson, Checkpoint, Device, Output, Report, Seed
from crispgraph.cli.output import (
    cues_line,
    live_line,
    live_title,
    note,
    progress_bar,
    score_line,
    show,
    stop_unless_leader,
)
from crispgraph.cli.paths import check_outputs, checkpoint_for
from crispgraph.cli.skeletons.reading import Data, read_test, with_read_options
from crispgraph.core.errors import InputError
from crispgraph.core.file_kinds import CHECKPOINT, MODEL, REPORT
from crispgraph.formats.skeletons.read import read_dataset
from crispgraph.skeleton.data.copies import without_copies
from crispgraph.skeleton.data.dataset import Dataset
from crispgraph.skeleton.learning.recipes import resolve_recipe
from crispgraph.skeleton.model.cues import checked_choices
from crispgraph.skeleton.recognizer import KIND
from crispgraph.skeleton.scoring.evaluation import Evaluation
from crispgraph.skeleton.scoring.trial import LOWEST_THRESHOLD
from crispgraph.training.ranks import rank_and_count


@with_read_options
def train(
    data: Data,
    output: Output,
    recipe: Annotated[str, typer.Option(help="default, tiny, micro or paper.")] = "default",
    test: Annotated[
        Path | None, typer.Option(metavar="DATA", help="Clips to score and never train on.")
    ] = None,
    cv: Annotated[
        bool, typer.Option("--cv", help="Cross-validate first, by subject where known.")
    ] = False,
    folds: Annotated[int, typer.Option(min=2, help="The most folds for --cv.")] = 5,
    seeds: Annotated[
        int, typer.Option(min=1, max=1000, help="Repeat --cv with this many seeds.")
    ] = 1,
    jobs: Annotated[int, typer.Option(min=1, help="How many folds of --cv train at once.")] = 1,
    mirror: Annotated[
        bool, typer.Option("--mirror", help="Learn mirror images too; left and right then merge.")
    ] = False,
    use: Annotated[
        list[str] | None,
        typer.Option("--use-cue", metavar="CUE", help="Always use speed, size or place."),
    ] = None,
    ignore: Annotated[
        list[str] | None, typer.Option("--ignore-cue", metavar="CUE", help="Never use it.")
    ] = None,
    seed: Seed = 0,
    device: Device = "cpu",
    checkpoint: Checkpoint = None,
    report: Report = None,
    as_json: AsJson = False,
    *,
    reading: dict[str, Any],
) -> None:
    """Train a recogniser, and estimate its accuracy on clips that it had not seen."""
    resolve_recipe(recipe)
    if both := set(use or ()) & set(ignore or ()):
        raise InputError(f"The cue {min(both)} is both used and ignored. Choose one.")
    cues = checked_choices(dict.fromkeys(use or (), True) | dict.fromkeys(ignore or (), False))
    if (seeds > 1 or jobs > 1) and not cv:
        raise InputError("--seeds and --jobs are for cross-validation. Add --cv.")
    if jobs > 1 and rank_and_count()[1] > 1:
        raise InputError("Under torchrun, all processes train each fold. Leave out --jobs.")
    checkpoint = checkpoint_for(output, checkpoint)
    check_outputs((output, MODEL), (report, REPORT), (checkpoint, CHECKPOINT))
    training, testing = _read(data, test, reading)
    testing, copies = _without_copies(testing, training, test) if testing else (None, 0)

    from crispgraph.skeleton.classifier import SkeletonClassifier
    from crispgraph.skeleton.validation import cross_validate, rehearsal_of

    estimator = SkeletonClassifier(recipe, None, seed, mirror, device, cues)
    result: dict[str, Any] = {"model": str(output), "kind": KIND, "clips": len(training.clips)}
    evaluations: dict[str, Evaluation] = {}
    repeats: list[Evaluation] = []
    if cv:
        with progress_bar("Cross-validating") as progress:
            each = [(seed + more) % 2**32 for more in range(seeds)]
            repeats = cross_validate(estimator, training, folds, each, jobs, progress)
        evaluations["cv"] = repeats[0]
    with progress_bar("Training") as progress:
        estimator.fit(training, progress=progress, checkpoint=checkpoint)
    stop_unless_leader()
    model, rehearsal = estimator.recognizer_, rehearsal_of(estimator, training)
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
    if testing or copies:
        result["test_copies"] = copies
    if copies:
        rest = "they are not scored" if testing else "none is left to score"
        lines.append(f"{copies} test clips are copies of training clips: {rest}.")
    if seeds > 1:
        found = result["cv"]["accuracy_by_seed"] = [one.summary()["accuracy"] for one in repeats]
        lines.append(
            f"Cross-validation over {seeds} seeds: {mean(found):.1%} ± {stdev(found):.1%}."
        )
    best = next(reversed(evaluations), None)
    if best:
        result |= {score: result[best][score] for score in ("accuracy", "balanced_accuracy")}
    else:
        lines.append("No estimate: no clip could be held out without losing its class.")
    if cues_used := result.setdefault("cues", model.cues_):
        lines.append(f"Cues: {cues_line(cues_used)}.")
    live = None
    if trial := estimator.live_trial_:
        result["live"] = trial.summary()
        live = live_title(result["live"]), trial, trial, True
        lines.append(live_line(live[0], result["live"]))
    if recordings := testing and testing.recordings_of("test" if testing.splits else None):
        result["test"]["events"] = (trial := model.replay(recordings)).scores()
        lines.append(live_line("Live test", result["test"]["events"]))
        if report:
            live = ("Live test", trial, model.replay(recordings, LOWEST_THRESHOLD), False)
    lines.append(
        f"Saved {output}: {len(model.classes_)} classes from all {len(training.clips)} training "
        f"clips, {model.n_weights_:,} weights, {output.stat().st_size / 1000:.0f} kB."
    )
    if report:
        from crispgraph.report.pages.skeleton import Scored, Streamed, write_report

        scored = Scored(titles[best], evaluations[best], best) if best else None
        streamed = Streamed(*live) if live else None
        write_report(report, output.name, model, training, scored, streamed)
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


def _without_copies(
    testing: Dataset, training: Dataset, test: Path | None
) -> tuple[Dataset | None, int]:
    testing, copies = without_copies(testing, training)
    if test and not testing.clips:
        raise InputError(
            f"All {copies} clips of {test} are copies of training clips, so a score would say "
            "nothing. Give other recordings, or leave out --test."
        )
    return testing if testing.clips else None, copies


def _held_out_title(training: Dataset, rehearsal: Evaluation | None) -> str:
    if rehearsal and set(rehearsal.data.splits or ()) == {"validation"}:
        return "Held-out estimate, on the validation clips"
    if rehearsal and len(set(training.subjects or ())) > 1:
        return (
            f"Held-out estimate, on subject {', '.join(sorted(set(rehearsal.data.subjects or ())))}"
        )
    return "Held-out estimate"
