"""`crispgraph complete train`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

import typer

from crispgraph.cli.arguments import AsJson, Output, Seed
from crispgraph.cli.output import note, show, stop_unless_leader
from crispgraph.cli.paths import check_outputs
from crispgraph.cli.ratings.arguments import Ratings
from crispgraph.cli.ratings.evaluate import lists_line, score_lines
from crispgraph.cli.training import saved_line, training_on
from crispgraph.core.file_kinds import MODEL
from crispgraph.workflows.notes import passed_to

Edges = Annotated[
    Path | None, typer.Option(metavar="EDGES", help="Two ids and perhaps a weight in each row.")
]
Features = Annotated[
    Path | None,
    typer.Option(metavar="TABLE", help="An id and its numbers or categories in each row."),
]


def train(
    ratings: Ratings,
    output: Output,
    user_graph: Edges = None,
    item_graph: Edges = None,
    user_features: Features = None,
    item_features: Features = None,
    test: Annotated[
        Path | None, typer.Option(metavar="RATINGS", help="Ratings to score and never train on.")
    ] = None,
    rank: Annotated[int, typer.Option(min=0, help="Factors for each user and item.")] = 15,
    sweeps: Annotated[
        int | None, typer.Option(min=1, help="Fewer are quicker; by default 80 to 300, by size.")
    ] = None,
    seed: Seed = 0,
    as_json: AsJson = False,
) -> None:
    """Learn from ratings or clicks. Each graph is used only as far as it helps on held-out ones."""
    from crispgraph.completion.completer import MatrixCompleter
    from crispgraph.formats.ratings.reading import read_ratings
    from crispgraph.workflows.ratings import describe_trained, read_sides, score

    stop_unless_leader()  # The sampler shares no work between processes.
    check_outputs((output, MODEL))
    with passed_to(note) as notes:
        taught, tested = read_ratings(ratings, notes), test and read_ratings(test, notes)
    given = {"row_graph": user_graph, "column_graph": item_graph}
    given |= {"row_features": user_features, "column_features": item_features}
    files = {name: path for name, path in given.items() if path}
    sides = read_sides(taught, files, note)
    with training_on(ratings) as progress:
        model = MatrixCompleter(rank=rank, sweeps=sweeps, random_state=seed)
        model.fit(taught, **sides, progress=progress)
    model.save(output)

    result = {"model": str(output)} | describe_trained(model, taught, ratings, note)
    if tested:
        result["test"] = score(model, tested, note)
    show(result, _lines(result, model, files, output), as_json)


def _lines(
    result: dict[str, Any], model: Any, files: dict[str, Path], output: Path
) -> Iterator[str]:
    of_clicks = model.fitted_.is_of_clicks
    yield from _validation_lines(model) or ["No estimate: too few ratings to hold any out."]
    for name, strength in model.strengths_.items():
        use = f"strength {strength:g}" if strength else "no clear gain for ids that have ratings"
        in_ratings = "" if of_clicks else f"; in predicting ratings, {use}"
        yield f"{files[name]}: {model.signals_[name]:.0%} of the ranking{in_ratings}."
    if "test" in result:
        yield from score_lines(result["test"])
    yield saved_line(
        output,
        f"{result['users']:,} users and {result['items']:,} items from {result['ratings']:,} "
        + ("clicks" if of_clicks else "ratings"),
    )


def _validation_lines(model: Any) -> list[str]:
    scores, lines = model.validation_ or {}, []
    if scores.get("users"):
        whose = "each user's latest" if scores["held_out"] == "latest" else "a random share"
        lines.append(f"Validation, with {whose} held out: {lists_line(scores)}")
    if "rmse" in scores:
        unaided = f"{scores['without_graphs']:#.4g} without graphs, " * bool(model.strengths_)
        lines.append(
            f"Validation: RMSE {scores['rmse']:#.4g} on {scores['ratings']:,} random held-out "
            f"ratings ({unaided}{scores['biases_only']:#.4g} with biases alone). "
            "These were short runs, so expect the saved model to do better."
        )
    return lines
