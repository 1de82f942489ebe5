"""`crispgraph train`."""

from collections.abc import Iterator
from pathlib import Path
from statistics import mean, stdev
from typing import Annotated, Any

import typer

from crispgraph.cli.arguments import AsJson, Checkpoint, Device, Output, Report, Seed
from crispgraph.cli.output import (
    cues_line,
    live_line,
    note,
    progress_bar,
    score_line,
    show,
    stop_unless_leader,
)
from crispgraph.cli.paths import check_outputs
from crispgraph.cli.skeletons.reading import Data, with_read_options
from crispgraph.cli.training import checkpoint_for, saved_line
from crispgraph.core.errors import InputError
from crispgraph.core.file_kinds import CHECKPOINT, MODEL, REPORT
from crispgraph.skeleton.learning.recipes import resolve_recipe
from crispgraph.skeleton.model.cues import checked_choices
from crispgraph.training.ranks import rank_and_count
from crispgraph.workflows.model_facts import live_title
from crispgraph.workflows.skeleton_reading import read_for_training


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
    with progress_bar("Reading") as progress:
        clips = read_for_training(data, test, progress, note, **reading)

    from crispgraph.skeleton.classifier import SkeletonClassifier
    from crispgraph.skeleton.validation import cross_validate
    from crispgraph.workflows.skeleton_training import TrainingScores

    estimator, repeats = SkeletonClassifier(recipe, None, seed, mirror, device, cues), []
    if cv:
        with progress_bar("Cross-validating") as progress:
            each = [(seed + more) % 2**32 for more in range(seeds)]
            repeats = cross_validate(estimator, clips.training, folds, each, jobs, progress)
    with progress_bar("Training") as progress:
        estimator.fit(clips.training, progress=progress, checkpoint=checkpoint)
    stop_unless_leader()
    estimator.recognizer_.save(output)

    scores = TrainingScores(estimator, clips, repeats)
    result = {"model": str(output)} | scores.summary()
    if report:
        scores.write_report(report, output.name)
        note(f"Wrote {report}.")
    show(result, _lines(result, scores.titles, output), as_json)


def _lines(result: dict[str, Any], titles: dict[str, str], output: Path) -> Iterator[str]:
    yield from (score_line(title, result[name]) for name, title in titles.items() if name in result)
    if copies := result.get("test_copies"):
        rest = "they are not scored" if "test" in result else "none is left to score"
        yield f"{copies} test clips are copies of training clips: {rest}."
    if found := result.get("cv", {}).get("accuracy_by_seed"):
        yield f"Cross-validation over {len(found)} seeds: {mean(found):.1%} ± {stdev(found):.1%}."
    if "accuracy" not in result:
        yield "No estimate: no clip could be held out without losing its class."
    if result["cues"]:
        yield f"Cues: {cues_line(result['cues'])}."
    if live := result.get("live"):
        yield live_line(live_title(live), live)
    if events := result.get("test", {}).get("events"):
        yield live_line("Live test", events)
    learned = f"{len(result['classes'])} classes from all {result['clips']} training clips"
    yield saved_line(output, f"{learned}, {result['weights']:,} weights")
